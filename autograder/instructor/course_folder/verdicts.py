"""The costly step, and its cache: a report for each work, as the frozen release judges it."""

from dataclasses import dataclass
from pathlib import Path

from autograder.errors import WorkbookError
from autograder.grading import grade_submission
from autograder.instructor.course_folder.assignment import Released, digest
from autograder.instructor.course_folder.files import read_json, write_json
from autograder.instructor.course_folder.record import Attempt
from autograder.report import Report
from autograder.worker.environment import time_limit


@dataclass(frozen=True)
class Verdicts:
    released: Released
    checks_hash: str
    refusal: str = ""  # why no new one can be had

    def key(self, attempt: Attempt) -> str:
        return digest([self.checks_hash, attempt.work])

    def stored(self, attempt: Attempt) -> Report | None:
        """The earlier verdict, unless it ran out of time and there is more of that now."""
        if not (path := self._path(attempt)).is_file():
            return None
        report = Report.from_dict(read_json(path))
        is_stale = any(0 < each.timed_out < time_limit() for each in report.exercises)
        return None if is_stale else report

    def store(self, attempt: Attempt, report: Report) -> None:
        write_json(self._path(attempt), vars(report))

    def judge(self, attempt: Attempt, *, confined: bool) -> Report:
        if self.refusal:
            raise WorkbookError(self.refusal)
        released = self.released
        work, private = attempt.read(released), released.private()
        report = grade_submission(
            work,
            released.exercises,
            private=private,
            confined=confined,
            packages=released.terms.packages,
        )
        self.store(attempt, report)
        return report

    def _path(self, attempt: Attempt) -> Path:
        return self.released.home / "cache" / f"{self.key(attempt)}.json"
