"""`autograder import`"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Annotated

import typer

from autograder import terminal
from autograder.assignment import find_assignment, find_book
from autograder.book import Book
from autograder.errors import WorkbookError, writing
from autograder.student import workbook
from autograder.submission import Submission, list_files, read_submission
from autograder.submission.cells import ANSWER
from autograder.submission.model import module_name
from autograder.submission.names import students_own
from autograder.submission.syntax import imported_by
from autograder.text import read_text

_MODULE = re.compile(r"(?m)^[ \t]*(?:from|import) exercises\.(\w+)\.(\w+)")


def import_answers(
    path: Annotated[Path, typer.Argument(help="An earlier assignment's folder, zip or notebook.")],
) -> None:
    """Bring in your earlier answers. Nothing that you have written here is overwritten."""
    book, folder = find_book(), workbook.answers_folder()
    if folder.resolve().is_relative_to(path.resolve()):
        raise WorkbookError(f"{path} holds this very workbook. Name the earlier one by itself.")
    earlier, here = _read_with_imports(book, path), _work_in(book, folder)
    wanted = [id for id in earlier.book if id in book and earlier.is_started(id)]
    left = {id: why for id in wanted if (why := _why_left(id, earlier, here, folder))}
    files = {book[id].path: _as_file(earlier, id) for id in wanted if id not in left}
    for name, text in _needed_by(list(files.values()), earlier, book):
        if why := _why_helper_left(name, text, here, folder):
            left[name] = why
        else:
            files[name] = text
    for name, text in files.items():
        with writing(folder / name) as file:
            file.write_text(text, encoding="utf-8")
    lines = [f"Brought {terminal.counted(len(files), 'file')} from {path}."]
    lines += [f"✓ {(folder / name).as_posix()}" for name in files]
    lines += [f"· Left {name}: {why}" for name, why in (left | earlier.problems).items()]
    if others := sorted(_exercises_in(path) - {*earlier.book, *map(module_name, files)}):
        lines.append(f"· Left, since this workbook has no such exercise: {', '.join(others)}")
    terminal.show(terminal.wrap("\n".join(lines)))
    terminal.show_warnings(earlier.warnings([id for id in book if id not in left]))
    terminal.show(f"Next: {terminal.command()} grade")


def _read_with_imports(book: Book, path: Path) -> Submission:
    """An answer may import an exercise that this zip lacks, so the reader is told of those."""
    while True:
        work = read_submission(book, path)
        texts = (source.text for source in work.answers.values())
        chapters = {id: chapter for text in texts for chapter, id in _MODULE.findall(text)}
        if not (lacking := chapters.keys() - {*book, *map(module_name, work.helpers)}):
            return work
        model = replace(next(iter(book.values())), defines=[], needs=[], stub="")
        book = Book({id: replace(model, id=id, chapter=chapters[id]) for id in lacking} | book)


def _work_in(book: Book, folder: Path) -> Submission:
    with suppress(WorkbookError):  # each file is still looked at before it is written
        return read_submission(book, folder)
    return Submission(book, {})


def _as_file(work: Submission, id: str) -> str:
    return work.answers[id].text.removeprefix(f"{ANSWER}{id}\n").rstrip("\n") + "\n"


def _why_left(id: str, earlier: Submission, here: Submission, folder: Path) -> str:
    exercise, assignment = here.book[id], find_assignment()
    file = folder / exercise.path
    if id in assignment.provided:
        return "this assignment provides it."
    if here.is_started(id) and _as_file(here, id) == _as_file(earlier, id):
        return "it is already here."
    is_edited = file.is_symlink() or (file.exists() and read_text(file) != exercise.stub)
    if is_edited or here.is_started(id) or id in here.problems:
        reset = f"{terminal.command()} reset {id}"
        return f"you have work on it here. To replace that, run `{reset}`, and import again."
    return ""


def _needed_by(texts: list[str], earlier: Submission, book: Book) -> Iterator[tuple[str, str]]:
    """The path and text of each other file that these import."""
    files = {path: source.text for path, source in earlier.helpers.items()}
    files |= {earlier.book[id].path: _as_file(earlier, id) for id in earlier.answers.keys() - book}
    used = imported_by(texts, ((module_name(path), text) for path, text in files.items()))
    for path in sorted(path for path in files if module_name(path) in used):
        # A notebook's cell may call its helper anything, such as `/content/utils.py`.
        parts = PurePosixPath(f"/{path}".replace("\\", "/").rpartition("/exercises/")[2]).parts
        yield "/".join(part for part in parts if re.fullmatch(r"\w[\w .()-]*", part)), files[path]


def _why_helper_left(name: str, text: str, here: Submission, folder: Path) -> str:
    namesakes = [s.text for at, s in here.helpers.items() if module_name(at) == module_name(name)]
    if os.path.lexists(file := folder / name):
        namesakes.append(read_text(file) if file.is_file() else "")
    if any(each.strip() != text.strip() for each in namesakes):
        return (
            "you have another of that name here. Merge the two, since an earlier answer needs it."
        )
    return "it is already here." if namesakes else ""


def _exercises_in(path: Path) -> set[str]:
    """By their files and cells, since this zip's book may not know them."""
    files, found = list_files(path), set()
    for name in students_own(files):
        found |= {*re.findall(r"(?:^|/)exercises/\w+/(\w+)\.py$", name)}
        if name.endswith(".ipynb"):
            with suppress(WorkbookError):  # the reader has said why
                found |= {*re.findall(rf'"{ANSWER}(\w+)', files[name].decode(errors="replace"))}
    return found
