"""What was last entered in the gradebook for one student, with the reasons that it cannot hold."""

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Literal

from autograder.book import POINTS
from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.files import read_json, write_file, write_json
from autograder.report import UNACCOUNTED, ExerciseResult, Report

Status = Literal["graded", "absent", "unreadable", "not_graded"]
_FORMAT = 2
_UNSEEN = "It has its group's mark, but came later, and behaves in a way that has many causes."


@dataclass(frozen=True)
class Membership:
    """An answer's group, and what the instructor gave to that."""

    id: str
    mark: float | None = None  # out of 10
    comment: str = ""
    is_settled: bool = False  # by that mark, so that no one need look at this answer

    def points(self, worth: float) -> float:
        return round((self.mark or 0) * worth / POINTS, 6)


@dataclass
class Result:
    id: str
    name: str = ""
    submitted_at: str | None = None  # ISO 8601
    late: bool | None = None  # the site's own flag
    status: Status = "absent"
    reason: str = ""  # why it is unreadable or not graded, or what it lacks
    key: str = ""  # the verdict's: a hash of the work and the checks
    answers: dict[str, str] = field(default_factory=dict)  # by exercise id, as are those below
    review: dict[str, list[str]] = field(default_factory=dict)  # why a person should look
    doubts: list[str] = field(default_factory=list)  # such reasons about the whole submission
    by_hand: dict[str, float | None] = field(default_factory=dict)  # manual marks, as they stood
    points: dict[str, float] = field(default_factory=dict)  # what those were out of
    extension: str | None = None  # ISO 8601; the assignment's own, and not the gradebook's
    days_late: int | None = None  # as the instructor gave them, in place of any time
    lacks_days: str = ""  # if it is late by no one knows how much: what to do about that
    report: Report | None = None  # at the assignment's prices, and in its points
    prose: dict[str, str] = field(default_factory=dict)  # the written answers, by question id
    groups: dict[str, Membership] = field(default_factory=dict, compare=False)  # set after the job
    is_our_flag: bool = field(default=False, compare=False)  # on the submission, and no person's

    @classmethod
    def load(cls, released: Released, id: str) -> "Result":
        if not (path := results_folder(released) / f"{id}.json").is_file():
            return cls(id)
        stored = read_json(path, _FORMAT)
        stored["report"] = stored["report"] and Report.from_dict(stored["report"])
        stored["groups"] = {id: Membership(**g) for id, g in stored.get("groups", {}).items()}
        return cls(**{each.name: stored[each.name] for each in fields(cls) if each.name in stored})

    def save(self, released: Released) -> None:
        write_json(results_folder(released) / f"{self.id}.json", vars(self), _FORMAT)

    @property
    def by_exercise(self) -> dict[str, ExerciseResult]:
        return {result.id: result for result in self.report.exercises} if self.report else {}

    def needs_a_mark(self, id: str) -> bool:
        """Whether it is a question that is answered, and has not been dropped."""
        return id in self.prose and bool(self.points.get(id))

    def marked_group(self, id: str) -> Membership | None:
        group = self.groups.get(id)
        return group if group and group.mark is not None else None

    def open_reasons(self, id: str) -> list[str]:
        """Why a person should still look, given any mark of the answer's group."""
        reasons = self.review.get(id, [])
        if not (group := self.marked_group(id)):
            return reasons
        return [why for why in reasons if why != UNACCOUNTED] + [_UNSEEN] * (not group.is_settled)

    def stamp(self, released: Released, step: str) -> None:
        """By this file nbgrader tells that a folder is current."""
        folder = released.folder(step, self.id)
        if self.submitted_at:
            write_file(folder / "timestamp.txt", self.submitted_at)
        else:
            (folder / "timestamp.txt").unlink(missing_ok=True)


def results_folder(released: Released) -> Path:
    return released.home / "results"


def ids_with_results(released: Released) -> list[str]:
    return sorted(path.stem for path in results_folder(released).glob("*.json"))
