"""What grading found for one student. The gradebook holds the scores; this holds the reasons."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.files import read_json, write_file, write_json
from autograder.report import ExerciseResult, Report

Status = Literal["graded", "absent", "unreadable", "not_graded"]


@dataclass
class Result:
    id: str
    name: str = ""
    site_id: str | None = None
    submitted_at: str | None = None  # ISO 8601
    late: bool | None = None  # the site's own flag
    status: Status = "absent"
    reason: str = ""  # why it is unreadable or not graded
    key: str = ""  # a hash of the answers and the checks
    copy_key: str = ""  # the same, of our copy of the answers under `submitted/`
    answers: dict[str, str] = field(default_factory=dict)  # by exercise id
    report: Report | None = None

    @classmethod
    def load(cls, released: Released, id: str) -> "Result | None":
        if not (path := _path(released, id)).is_file():
            return None
        stored = read_json(path)
        stored["report"] = stored["report"] and Report.from_dict(stored["report"])
        return cls(**stored)

    def save(self, released: Released) -> None:
        write_json(_path(released, self.id), vars(self))

    @property
    def by_exercise(self) -> dict[str, ExerciseResult]:
        return {result.id: result for result in self.report.exercises} if self.report else {}

    def stamp(self, released: Released, step: str) -> None:
        """By these files nbgrader tells that a folder is current, and returns feedback."""
        folder = released.folder(step, self.id)
        if self.submitted_at:
            write_file(folder / "timestamp.txt", self.submitted_at)
        else:
            (folder / "timestamp.txt").unlink(missing_ok=True)
        receipt = released.folder("submitted", self.id) / "submission_secret.txt"
        if receipt.is_file() and not receipt.is_symlink():
            write_file(folder / receipt.name, receipt.read_bytes())


def _path(released: Released, id: str) -> Path:
    return released.home / "results" / f"{id}.json"
