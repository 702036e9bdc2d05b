"""A student's standing in the gradebook, as plain data for pages and spreadsheets."""

import math
from dataclasses import dataclass, field
from datetime import datetime

from autograder.instructor.course_folder.results import Status

DAY = 86_400  # seconds


@dataclass(frozen=True, slots=True)
class Mark:
    score: float
    by_hand: bool  # the instructor gave this student a score
    comment: str | None
    by_group: bool = False  # the score is the one that they gave to the answer's group
    extra_credit: float = 0  # which is part of the score

    @property
    def by_a_person(self) -> bool:
        return self.by_hand or self.by_group or bool(self.extra_credit)


@dataclass(slots=True)
class Standing:
    id: str
    name: str
    status: Status
    reason: str
    late: bool | None  # None: nothing on record says
    submitted_at: datetime | None = None  # UTC
    seconds_late: float = 0
    penalty: float = 0.0
    review: dict[str, list[str]] = field(default_factory=dict)  # why, by flagged exercise
    marks: dict[str, Mark] = field(default_factory=dict)  # by exercise id; empty with no attempt
    is_flagged: bool = False  # as a whole, with the formgrader's own flag
    doubts: list[str] = field(default_factory=list)  # why, unless a person set that flag
    lacks_days: str = ""  # why its late penalty is yet to be taken
    waiting: list[str] = field(default_factory=list)  # answered questions that have no mark yet

    @property
    def label(self) -> str:
        return f"{self.id} ({self.name})" if self.name else self.id

    @property
    def raw_score(self) -> float:
        return round(float(sum(mark.score for mark in self.marks.values())), 6)

    @property
    def score(self) -> float:
        return round(max(0.0, self.raw_score - self.penalty), 6)

    @property
    def needs_review(self) -> bool:
        return bool(self.review or self.is_flagged or self.lacks_days)

    @property
    def needs_a_person(self) -> bool:
        return self.needs_review or self.status == "not_graded"

    @property
    def has_mark(self) -> bool:
        return self.status in ("graded", "unreadable")

    @property
    def note(self) -> str:
        """Why there is no mark, or why a person should look. Each reason is given once."""
        exercises: dict[str, list[str]] = {}
        for id, reasons in self.review.items():
            for reason in reasons:
                exercises.setdefault(reason, []).append(id)
        reasons = [f"{', '.join(ids)}: {reason}" for reason, ids in exercises.items()]
        whole = self.doubts or ["It is flagged in the formgrader."] * self.is_flagged
        waits = f"Not marked yet, so counted as 0: {', '.join(self.waiting)}." * bool(self.waiting)
        return " ".join(filter(None, [self.reason, self.lacks_days, *whole, *reasons, waits]))

    @property
    def lateness(self) -> str:
        return {True: "yes", False: "no", None: ""}[self.late]

    @property
    def days_late(self) -> int:
        return days(self.seconds_late)


def days(seconds: float) -> int:
    """Any part of a day counts as one."""
    return math.ceil(seconds / DAY)
