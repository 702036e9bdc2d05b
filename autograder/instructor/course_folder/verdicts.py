"""The costly step, and its cache: what the frozen release makes of each work, and each answer."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from autograder.errors import WorkbookError
from autograder.grading import Judging, grade_submission
from autograder.instructor.course_folder.assignment import Released, digest
from autograder.instructor.course_folder.files import read_json, write_json
from autograder.instructor.course_folder.record import Attempt
from autograder.report import UNACCOUNTED, ExerciseResult, Report
from autograder.submission import Submission
from autograder.worker.environment import time_limit


@dataclass(frozen=True)
class Verdicts:
    released: Released
    checks_hash: str
    refusal: str = ""  # why no new one can be had

    def key(self, attempt: Attempt) -> str:
        return digest([self.checks_hash, attempt.judged_as or attempt.work])

    def stored(self, attempt: Attempt) -> Report | None:
        """The earlier verdict, unless it ran out of time and there is more of that now."""
        if not (path := self._path(attempt)).is_file():
            return None
        report = Report.from_dict(read_json(path))
        is_stale = any(0 < each.timed_out < time_limit() for each in report.exercises)
        return None if is_stale else report

    def store(self, attempt: Attempt, report: Report) -> None:
        write_json(self._path(attempt), vars(report))

    def judge(self, attempt: Attempt, *, confined: bool, afresh: bool = False) -> Report:
        if self.refusal:
            raise WorkbookError(self.refusal)
        released = self.released
        work, private = released.to_run(attempt.read(released)), released.private()
        report = grade_submission(
            work,
            released.exercises,
            private=private,
            confined=confined,
            packages=released.terms.packages,
            through=lambda judging: partial(self._each_answer_once, judging, confined, afresh),
        )
        self.store(attempt, report)
        return report

    def _each_answer_once(
        self, judging: Judging, confined: bool, afresh: bool, work: Submission, ids: list[str]
    ) -> list[ExerciseResult]:
        """So a resubmission costs only what it changed."""
        keys = {id: [self.checks_hash, id, confined, work.within_reach(id).to_dict()] for id in ids}
        paths = {id: self.released.home / "cache" / f"{id}-{digest(keys[id])}.json" for id in ids}
        new = [id for id in ids if afresh or not paths[id].is_file()]
        results = {result.id: result for result in judging(work, new)}
        for id, result in results.items():
            if set(result.review) <= {UNACCOUNTED}:  # a hang or a crash may be the machine's
                write_json(paths[id], {"exercises": [result]})
        return [
            results.get(id) or Report.from_dict(read_json(paths[id])).exercises[0] for id in ids
        ]

    def _path(self, attempt: Attempt) -> Path:
        return self.released.home / "cache" / f"{self.key(attempt)}.json"
