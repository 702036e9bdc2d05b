"""Validate, on the course's own notebooks. What a student sees is up to `notebook.check`."""

import html
import shutil
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from nbgrader.coursedir import CourseDirectory
from nbgrader.validator import Validator

from autograder.errors import WorkbookError
from autograder.instructor.buttons.generating import unpack_handout
from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.config import layout_of
from autograder.instructor.course_folder.migration import ready

Outcome = dict[str, Any]
_stock: Callable[[Validator, str], Outcome] = Validator.validate


def validate(validator: Validator, filename: str) -> Outcome:
    layout, path = layout_of(CourseDirectory(config=validator.config)), Path(filename).resolve()
    try:
        for released in (Released.load(layout, name) for name in layout.released()):
            _refuse_students_work(released, path)
            if path == released.notebook("source").resolve():
                return _beside_its_grader(validator, released, path)
    except WorkbookError as error:
        said = str(error)
        return {"failed": [{"source": path.name, "error": html.escape(said), "raw_error": said}]}
    return _stock(validator, filename)


def _refuse_students_work(released: Released, path: Path) -> None:
    for step in ("submitted", "autograded"):
        for id, folder in released.folders(step).items():
            if path.is_relative_to(folder.resolve()):
                raise WorkbookError(
                    "Nothing was run: Validate would run a student's code unconfined, as you.\n"
                    "Press Autograde in the formgrader, or run:\n"
                    f"autograder grade-class --name {released.name} --student {id}"
                )


def _beside_its_grader(validator: Validator, released: Released, notebook: Path) -> Outcome:
    """The installed one would not know the instructor's own exercises, or their points."""
    with TemporaryDirectory() as folder:
        copy = shutil.copy(notebook, folder)
        with released.lock():
            unpack_handout(ready(released), Path(folder))
        return _stock(validator, copy)
