"""A run of grading, as `grade-class` and `nbgrader autograde` share it: many jobs, one writer."""

from collections.abc import Iterator
from pathlib import Path

from autograder.errors import WorkbookError
from autograder.instructor.batch.jobs import Jobs
from autograder.instructor.batch.one_student import StudentJob, received
from autograder.instructor.course_folder.gradebook import Ledger
from autograder.instructor.course_folder.results import Result
from autograder.instructor.intake.model import Student


def require_confinement(jobs: Jobs, private: list[Path], remedy: str) -> None:
    if reason := jobs.why_unconfined(*private):
        raise WorkbookError(
            f"Nothing was graded, because students' code cannot be confined: {reason}\n"
            f"Unconfined, it can read and change whatever you can. To accept that, {remedy}"
        )


def grade_all(
    students: list[Student], ledger: Ledger, jobs: Jobs, *, confined: bool, force: bool
) -> Iterator[tuple[Result, bool]]:
    """Yield each result, and whether it is new, once it is in the gradebook."""
    released = ledger.released
    job = StudentJob(released, released.checks_hash(), confined, force)
    for student, outcome in jobs.map(job, students):
        try:
            result, is_new = outcome.result()
        except Exception as error:  # the fault is the grader's or the machine's: give no mark
            result, is_new = received(student, Result.load(released, student.id)), False
            result.status = "not_graded"
            result.reason = str(error) if isinstance(error, WorkbookError) else repr(error)
            result.save(released)
        ledger.enter(result)
        yield result, is_new
