"""An assignment's terms: all that its file says, beyond its name, its book and its selection."""

from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any, Literal


@dataclass(frozen=True)
class Question:
    points: float
    text: str  # Markdown


@dataclass(frozen=True)
class Terms:
    """The defaults are those of an assignment that was released without a file."""

    due: datetime | None = None  # as released. Lateness goes by the gradebook's, which may move
    late_penalty: float = 0  # per cent of the maximum, for each day or part of one
    intro: str = ""  # Markdown
    attempt: Literal["latest", "best"] = "latest"
    hints: int | None = None  # how many for each exercise; None is all
    feedback: Literal["full", "verdicts"] = "full"
    provide: list[str] = field(default_factory=list)  # exercises whose solutions are handed out
    packages: list[str] = field(default_factory=list)  # further imports that answers may use
    points: dict[str, float] = field(default_factory=dict)  # of the exercises that the file names
    bonus: list[str] = field(default_factory=list)  # ids that count in the score, not the maximum
    questions: dict[str, Question] = field(default_factory=dict)
    prices: dict[str, dict[str, float]] = field(default_factory=dict)  # by exercise; out of 10
    extensions: dict[str, datetime] = field(default_factory=dict)  # by student
    days_late: dict[str, int] = field(default_factory=dict)  # by student
    stated: list[str] = field(default_factory=list)  # the keys that the file has; none with no file

    @property
    def is_exam(self) -> bool:
        return self.feedback == "verdicts"

    def to_dict(self) -> dict[str, Any]:
        extensions = {id: time.isoformat() for id, time in self.extensions.items()}
        return asdict(self) | {"due": self.due and self.due.isoformat(), "extensions": extensions}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Terms":
        parsed: dict[str, Any] = {
            "due": stored["due"] and datetime.fromisoformat(stored["due"]),
            "questions": {id: Question(**each) for id, each in stored["questions"].items()},
            "extensions": {id: datetime.fromisoformat(t) for id, t in stored["extensions"].items()},
        }
        return cls(**stored | parsed)
