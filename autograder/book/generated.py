"""The files that are made by running a solution: a line of JSON, and then compressed data.

test_ID.outputs   what the solution gives on the public cases, if the checks have no reference
test_ID.mistakes  each known mistake's sentence and cost, and the fingerprints of its results
"""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from autograder.book.edits import edits_of, source_hash
from autograder.book.model import Exercise
from autograder.errors import WorkbookError, writing
from autograder.text import read_text

FORMAT = 1


def read(file: Path) -> tuple[dict[str, Any], bytes]:
    header = header_of(file)
    with _reading(file):
        return header, zlib.decompress(file.read_bytes().partition(b"\n")[2])


def header_of(file: Path) -> dict[str, Any]:
    with _reading(file), file.open("rb") as lines:
        header = json.loads(lines.readline())
    if header["format"] > FORMAT:
        raise WorkbookError(f"A newer transformer-workbook made {file}. Upgrade this one.")
    return header


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, zlib.error) as error:
        raise WorkbookError(
            f"{file} is missing or damaged. Copy it again from the assignment's zip, or, if you "
            "are its author, delete it and run `autograder stubs` on its book."
        ) from error


def write(file: Path, exercise: Exercise, data: bytes, **header: Any) -> None:
    line = json.dumps({"format": FORMAT, "source": source_hash(exercise), **header})
    with writing(file):
        file.write_bytes(line.encode() + b"\n" + zlib.compress(data, 9))


def prices_of(exercise: Exercise) -> dict[str, list[Any]]:
    return {edit.id: [edit.says, edit.cost] for edit in edits_of(exercise)}


def stored_prices(exercise: Exercise) -> dict[str, list[Any]]:
    """Each known mistake's sentence and cost, by id, as a grading finds them."""
    return header_of(file)["prices"] if (file := exercise.mistakes_file).is_file() else {}


def without_costs(file: Path) -> bytes:
    """All of a `.mistakes` file that decides which mistakes an answer is told of."""
    header = header_of(file)
    header["prices"] = {id: says for id, (says, _) in header["prices"].items()}
    return json.dumps(header).encode() + file.read_bytes().partition(b"\n")[2]


def is_stale(exercise: Exercise) -> bool:
    """Whether the solution has to be run again."""
    wanted = {exercise.mistakes_file} if exercise.edits_file.is_file() else set()
    if "@recorded" in read_text(exercise.checks):
        wanted.add(exercise.outputs_file)
    present = {file for file in (exercise.mistakes_file, exercise.outputs_file) if file.is_file()}
    return wanted != present or any(read(f)[0]["source"] != source_hash(exercise) for f in present)


def is_mispriced(exercise: Exercise) -> bool:
    """Whether a sentence or a cost has changed, for which nothing has to be run."""
    file = exercise.mistakes_file
    return file.is_file() and not prices_of(exercise).items() <= read(file)[0]["prices"].items()


def reprice(exercise: Exercise) -> None:
    header, data = read(exercise.mistakes_file)
    write(exercise.mistakes_file, exercise, data, prices=header["prices"] | prices_of(exercise))
