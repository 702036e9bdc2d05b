"""`release/NAME/`, which is all that the exchange hands out: the students' zip, unpacked.

Beside the notebook, this assignment's grader is imported in place of any that is installed.
"""

import logging
import os
from pathlib import Path
from typing import Any

from nbgrader.converters import GenerateAssignment
from nbgrader.converters.base import BaseConverter, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange.default import Exchange
from nbgrader.preprocessors import ClearSolutions
from nbgrader.utils import is_solution
from traitlets.config import Config

from autograder.book.stubs import without_solutions
from autograder.errors import WorkbookError, writing
from autograder.instructor.buttons.source import open_handout, require_graded_cells_as_released
from autograder.instructor.buttons.steps import Step, Stock, changed
from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.frozen import BOOK
from autograder.instructor.course_folder.gradebook import open_gradebook
from autograder.instructor.course_folder.migration import ready
from autograder.instructor.templates import render
from autograder.instructor.zips.handout import grader_files
from autograder.submission.cells import ANSWER


def generate_assignment(step: Step, released: Released, _: Stock) -> None:
    with released.lock():
        released = ready(released)
        require_graded_cells_as_released(released)
        if released.folder("release").exists() and not step.force:
            step.log.info("Skipping %s, which exists. Add --force.", released.folder("release"))
            return
        generate(released, step.coursedir)
    step.log.info("%s holds the notebook, the files and the grader.", released.folder("release"))


def release_assignment(step: Step, released: Released, stock: Stock) -> None:
    with released.lock():
        released, folder = ready(released), released.folder("release")
        if folder.is_dir() and not (folder / BOOK[0]).is_file():  # 0.1.0 put no grader there
            unpack_handout(released, folder)
        stock()


def note_on_exchange(released: Released, course: CourseDirectory) -> str:
    """Releasing again leaves the exchange as it was."""
    root = Exchange(config=course.config).root
    if not os.path.isdir(Path(course.root, root, course.course_id, "outbound", released.name)):
        return ""
    return (
        "The exchange still hands out the earlier release. In the course folder, run: "
        f"nbgrader release_assignment {released.name} --force"
    )


def generate(released: Released, course: CourseDirectory) -> None:
    """Run nbgrader's own step, without the course's headers and markers, and add our files."""
    log = logging.getLogger(__name__)
    log.setLevel(logging.ERROR)
    with open_gradebook(course) as gradebook:
        db_url = gradebook.engine.url.render_as_string(hide_password=False)
    step = GenerateAssignment(course, force=True, config=Config(), log=log)
    step.preprocessors = [
        _ClearAnswers if each is ClearSolutions else each for each in step.preprocessors
    ]
    whole = {"assignment_id": released.name, "student_id": ".", "notebook_id": "*"}
    try:
        with changed(course, db_url=db_url, **whole):
            BaseConverter.start(step)
    except NbGraderException as error:
        raise WorkbookError(f"nbgrader could not generate {released.name}. {error}") from error
    unpack_handout(released, released.folder("release"))


class _ClearAnswers(ClearSolutions):
    """Leaves each answer's cell as the zip has it. nbgrader's own stubs would pass for answers."""

    def preprocess_cell(self, cell: Any, resources: Any, index: int) -> tuple[Any, Any]:
        if not is_solution(cell):
            return super().preprocess_cell(cell, resources, index)
        if cell.source.startswith(ANSWER):
            cell.source = without_solutions(
                cell.source, f"The cell {cell.metadata.nbgrader.grade_id}"
            )
        return cell, resources


def unpack_handout(released: Released, folder: Path) -> None:
    """Add the files that the folder lacks."""
    with open_handout(released) as handout:
        names = (name for name in handout.namelist() if ".." not in name and name[0] != "/")
        files: dict[str, str | bytes] = {name: handout.read(name) for name in names}
        readme = handout.read("README.md").decode()
    # The engine that grades the class. It is the zip's own, unless 0.1.0 made that.
    files |= {name: data for name, data in grader_files(released) if not name.startswith(BOOK)}
    files["README.md"] = render("exchange.README.md.j2", name=released.name, readme=readme)
    files["Makefile"] = render("exchange.Makefile.j2")
    for name, data in files.items():
        if not (name.endswith("/") or (folder / name).exists()):
            with writing(folder / name) as file:
                file.write_bytes(data.encode() if isinstance(data, str) else data)
