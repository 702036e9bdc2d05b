"""What a course's `nbgrader_config.py` installs, so that nbgrader's commands use our grader."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from nbgrader import api
from nbgrader.apps import api as formgrader
from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback
from nbgrader.exchange import default as exchange
from nbgrader.plugins import ExportPlugin
from nbgrader.validator import Validator
from traitlets.config import Config

from autograder.errors import WorkbookError
from autograder.instructor.buttons import collecting, generating, marking, steps, validating
from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.config import layout_of
from autograder.instructor.course_folder.gradebook import Ledger, find_alembic
from autograder.instructor.course_folder.migration import ready
from autograder.instructor.reports.reported import is_out_of_date
from autograder.instructor.reports.spreadsheets import write_csv


def install(config: Config) -> None:
    find_alembic()
    config.ExportApp.setdefault("plugin_class", Export)
    _take_over_buttons()


@cache  # the formgrader runs the config again for every request
def _take_over_buttons() -> None:
    """nbgrader's own hooks come too late: it has by then skipped loose files, or deleted pages."""
    for kind, action, reads in (
        (GenerateAssignment, generating.generate_assignment, "source"),
        (exchange.ExchangeReleaseAssignment, generating.release_assignment, "release"),
        (exchange.ExchangeCollect, collecting.collect, "release"),
        (Autograde, marking.autograde, "submitted"),
        (GenerateFeedback, marking.generate_feedback, "autograded"),
        (exchange.ExchangeReleaseFeedback, marking.release_feedback, "feedback"),
    ):
        kind.start = steps.taking_over(kind, action, reads)
    Validator.validate = validating.validate
    formgrader.capture_log = steps.capture_log
    formgrader.NbGraderAPI.get_autograded_students = marking.autograded_students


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

    def _prepare(self, released: Released) -> None:
        """The marks are in the gradebook, so they are exported whatever this warns of."""
        try:
            if released.state != "frozen":
                with released.lock():
                    ready(released)
            elif is_out_of_date(released):
                raise WorkbookError(
                    f"The marks of {released.name} are older than its release or its groups.toml, "
                    f"and may be wrong. Run autograder grade-class --name {released.name}, and "
                    "export again."
                )
        except WorkbookError as error:
            self.log.warning("%s", error)

    def _rows(self, gradebook: api.Gradebook, assignment: api.Assignment) -> Iterator[tuple]:
        layout, ledger = layout_of(self.parent.coursedir), None
        if assignment.name in layout.released():
            released = Released.load(layout, assignment.name)
            self._prepare(released)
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
