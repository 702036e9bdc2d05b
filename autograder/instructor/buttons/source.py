"""The notebook in `source/` is the students' own, with the solutions in it. No mark reads it."""

import json
import os
from itertools import count
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import nbformat

from autograder.errors import WorkbookError
from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.files import write_file
from autograder.submission.cells import ANSWER
from autograder.text import read_text

Json = dict[str, Any]


def open_handout(released: Released) -> ZipFile:
    try:
        return ZipFile(path := released.output("student.zip"))
    except (OSError, BadZipFile) as error:
        raise WorkbookError(
            f"{path} is missing or damaged. Put back the zip that you handed out, or run: "
            f"autograder release --name {released.name}"
        ) from error


def write_source(released: Released) -> None:
    write_file(released.notebook("source"), json.dumps(_as_released(released)))


def _as_released(released: Released) -> Json:
    with open_handout(released) as handout:
        notebook = json.loads(handout.read(f"{released.name}.ipynb"))
    solutions = {path.stem: path for path in released.home.glob("solutions/*/*.py")}
    for cell in notebook["cells"]:
        if (id := cell["id"]) in released.selection and id in solutions:
            cell["source"] = f"{ANSWER}{id}\n{read_text(solutions[id])}".rstrip("\n")
    return notebook


def require_graded_cells_as_released(released: Released) -> None:
    """Other cells may be edited and added, and reach those who fetch from the exchange."""
    source = released.notebook("source")
    again = f"autograder release --name {released.name}"
    for other in sorted(set(source.parent.glob("*.ipynb")) - {source}):
        raise WorkbookError(
            f"Nothing was generated: {_shown(released, other)} would never be graded, since "
            f"{released.name} has one notebook. Move it to an assignment of its own."
        )
    if (cells := _cells_in(source)) is None:
        raise WorkbookError(f"{_shown(released, source)} is missing or damaged. Run: {again}")
    now, then = _graded(cells), _graded(_as_released(released)["cells"])
    if edits := [_edit(id, now, then) for id in then | now if now.get(id) != then.get(id)]:
        raise WorkbookError(
            f"Nothing was generated, because no mark would follow these edits in "
            f"{_shown(released, source)}: {'; '.join(edits)}.\n"
            "Points and written questions go in the assignment's file:\n"
            "  autograder release --from FILE\n"
            f"An exercise is changed in its book. To undo the edits:\n  {again}"
        )


def _graded(cells: list[Json]) -> dict[str, list[tuple[Any, ...]]]:
    """By nbgrader's id: the points, then all else that it knows a cell by."""
    graded: dict[str, list[tuple[Any, ...]]] = {}
    for cell in cells:
        marks = cell["metadata"].get("nbgrader", {})
        if any(roles := [marks.get(role, False) for role in ("grade", "solution", "task")]):
            known = (marks.get("points"), cell["cell_type"], cell["source"].strip(), *roles)
            graded.setdefault(marks.get("grade_id", ""), []).append(known)
    return graded


def _edit(id: str, now: dict[str, Any], then: dict[str, Any]) -> str:
    if len(now.get(id, ())) != len(then.get(id, ())):
        return f"{id} was {'added' if id in now else 'removed'}"
    points, was = now[id][0][0], then[id][0][0]
    if None not in (points, was) and points != was:
        return f"{id} has {points} points, not {was}"
    return f"{id} was changed"


def keep_edits(earlier: Released) -> str:
    """Before a release writes the notebook anew: save any edited one, and say where."""
    if not (source := earlier.notebook("source")).is_file() or _is_untouched(earlier):
        return ""
    copies = (earlier.home / "edited" / f"{earlier.name}-{number}.ipynb" for number in count(1))
    write_file(copy := next(path for path in copies if not path.exists()), source.read_bytes())
    return (
        f"{_shown(earlier, source)} was written anew, and edits to it do not carry over. "
        f"The earlier one is kept as {_shown(earlier, copy)}."
    )


def _is_untouched(released: Released) -> bool:
    try:
        now, then = _cells_in(released.notebook("source")) or [], _as_released(released)["cells"]
    except WorkbookError:  # there is nothing to hold it against
        return False
    texts = [[cell["source"].strip() for cell in cells] for cells in (now, then)]
    return texts[0] == texts[1] and _graded(now) == _graded(then)


def _cells_in(path: Path) -> list[Json] | None:
    try:
        return nbformat.read(path, 4).cells
    except (OSError, ValueError, AttributeError, nbformat.ValidationError):
        return None


def _shown(released: Released, path: Path) -> str:
    return os.path.relpath(path, released.layout.root)
