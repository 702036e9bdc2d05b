"""What a course's `nbgrader_config.py` installs, so that nbgrader's commands use our grader."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from nbgrader import api
from nbgrader.converters import Autograde
from nbgrader.converters.base import BaseConverter, NbGraderException
from nbgrader.plugins import ExportPlugin
from nbgrader.preprocessors import ClearSolutions
from traitlets import Bool
from traitlets.config import Config, Configurable

from autograder.book.stubs import without_solutions
from autograder.errors import WorkbookError
from autograder.instructor.batch.jobs import here
from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.config import layout_of
from autograder.instructor.course_folder.gradebook import Ledger, find_alembic, open_gradebook
from autograder.instructor.course_folder.migration import ready
from autograder.instructor.receiving import Request
from autograder.instructor.reports.spreadsheets import write_csv
from autograder.instructor.reports.summary import news
from autograder.instructor.updating import bring_up_to_date
from autograder.submission.cells import ANSWER

_clear_any_cell = ClearSolutions.preprocess_cell


class Workbook(Configurable):
    unconfined = Bool(False, help="Run students' code without confining it.").tag(config=True)


def install(config: Config) -> None:
    find_alembic()
    # Preprocessors would come too late: before the first one runs, nbgrader has skipped a
    # submission of `.py` files, and failed one whose notebook is renamed or malformed.
    Autograde.start = _start
    config.ExportApp.setdefault("plugin_class", Export)
    use_our_stubs()


def use_our_stubs() -> None:
    """Have `generate_assignment` make our cells' stubs as every other stub is made."""
    ClearSolutions.preprocess_cell = _clear_cell


def _clear_cell(step: ClearSolutions, cell: Any, resources: Any, index: int) -> tuple[Any, Any]:
    id = cell.metadata.get("nbgrader", {}).get("grade_id")
    if not cell.source.startswith(f"{ANSWER}{id}\n"):
        return _clear_any_cell(step, cell, resources, index)
    cell.source = without_solutions(cell.source, f"The cell {id}")
    return cell, resources


def _start(converter: Autograde) -> None:
    wanted = converter.coursedir.assignment_id
    ours = [name for name in layout_of(converter.coursedir).released() if fnmatchcase(name, wanted)]
    try:
        if not ours:
            BaseConverter.start(converter)
        elif ours == [wanted]:
            _autograde(converter)
        else:
            raise WorkbookError(f"{wanted} takes in {ours[0]}, which must be named by itself.")
    except WorkbookError as error:
        converter.log.error("%s", error)
        raise NbGraderException(str(error)) from error


def _autograde(converter: Autograde) -> None:
    """As `grade-class` does, but from `submitted/`. No kernel starts, and no cell runs."""
    course, jobs = converter.coursedir, here()
    released = Released.load(layout_of(course), course.assignment_id)
    if confined := not Workbook(config=converter.config).unconfined:
        remedy = "put c.Workbook.unconfined = True in nbgrader_config.py."
        jobs.require_confinement([released.layout.root], remedy)
    wanted, excluded = course.student_id, course.student_id_exclude.split(",")
    ids = [id for id in released.folders("submitted") if id == wanted or fnmatchcase(id, wanted)]
    if not (chosen := set(ids).difference(excluded)):
        raise WorkbookError(f"Nothing matches {released.folder('submitted', wanted)}")
    request = Request(only=chosen, force=converter.force)
    with released.lock(), open_gradebook(course) as gradebook:
        update = bring_up_to_date(
            released, gradebook, converter.config, jobs, request, confined=confined
        )
    students = [each for each in update.students if each.id in chosen]
    for each in students:
        converter.log.info("%s: %g/%g", each.id, each.raw_score, released.max_score)
    converter.log.info("%s", "\n".join(news(update)))
    if failed := [each.id for each in students if each.status == "not_graded"]:
        raise WorkbookError(f"Not graded, for the reasons above: {', '.join(failed)}")


class Export(ExportPlugin):
    """nbgrader's columns and then a status, with names that stay text."""

    HEADER = (
        *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
        *("raw_score", "late_submission_penalty", "score", "max_score", "status", "late"),
    )

    def export(self, gradebook: api.Gradebook) -> None:
        path = Path(self.to or "grades.csv")
        self.log.info("Exporting grades to %s", path)
        rows = [
            row
            for assignment in gradebook.assignments
            if not self.assignment or assignment.name in map(str, self.assignment)
            for row in self._rows(gradebook, assignment)
        ]
        write_csv(path, [self.HEADER, *rows])

    def _freeze(self, released: Released) -> None:
        """The marks are in the gradebook, so they are exported even if this cannot be done."""
        try:
            if released.state != "frozen":
                with released.lock():
                    ready(released)
        except WorkbookError as error:
            self.log.warning("%s", error)

    def _rows(self, gradebook: api.Gradebook, assignment: api.Assignment) -> Iterator[tuple]:
        layout, ledger = layout_of(self.parent.coursedir), None
        if assignment.name in layout.released():
            released = Released.load(layout, assignment.name)
            self._freeze(released)
            ledger = Ledger(gradebook, released, self.config)
        attempts = {attempt.student_id: attempt for attempt in assignment.submissions}
        for student in gradebook.students:
            if self.student and student.id not in map(str, self.student):
                continue
            attempt = attempts.get(student.id)
            raw = attempt.score if attempt else 0.0
            penalty = attempt.late_submission_penalty if attempt else 0.0
            standing = ledger.standing(student.id) if ledger else None
            yield (
                *(assignment.name, assignment.duedate, attempt and attempt.timestamp),
                *(student.id, student.last_name, student.first_name, student.email),
                *(raw, penalty, max(0.0, raw - penalty), assignment.max_score),
                *((standing.status, standing.lateness) if standing else ("", "")),
            )
