"""A student's standing in the gradebook, as plain data for pages and spreadsheets."""

import math
from dataclasses import dataclass, field
from datetime import datetime

from autograder.instructor.course_folder.results import Status


@dataclass(frozen=True, slots=True)
class Mark:
    score: float
    by_hand: bool  # the instructor changed the score, or added credit
    comment: str | None


@dataclass(slots=True)
class Standing:
    id: str
    name: str
    site_id: str | None
    status: Status
    reason: str
    late: bool | None  # None: nothing on record says
    submitted_at: datetime | None = None  # UTC
    seconds_late: float = 0
    penalty: float = 0.0
    needs_review: bool = False
    marks: dict[str, Mark] = field(default_factory=dict)  # by exercise id; empty with no attempt

    @property
    def raw_score(self) -> float:
        return round(float(sum(mark.score for mark in self.marks.values())), 6)

    @property
    def score(self) -> float:
        return round(max(0.0, self.raw_score - self.penalty), 6)

    @property
    def lateness(self) -> str:
        return {True: "yes", False: "no", None: ""}[self.late]

    @property
    def days_late(self) -> int:
        return days(self.seconds_late)


def days(seconds: float) -> int:
    """Any part of a day counts as one."""
    return math.ceil(seconds / 86_400)
