"""The verdict, as plain data."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from autograder.book import POINTS

FORMAT = 1
UNACCOUNTED = "The grader cannot account for all that fails."  # a reason for review
WITHHELD = "withheld"  # the clause of the one failure that an exam shows at home


def total(points: Iterable[float]) -> float:
    """Without the dust of binary fractions, and an int if it is whole."""
    exact = round(sum(points), 6)
    return int(exact) if exact % 1 == 0 else exact


@dataclass
class CheckResult:
    name: str
    status: Literal["passed", "failed", "skipped"]
    message: str = ""
    clause: str = ""
    cause: str = ""  # the sentence of `message` that says why; equal causes are one mistake
    named: bool = False  # the cause is a mistake that the answer was shown to make
    hidden: bool = False  # the instructor's: a hidden check, or a run on fresh inputs


@dataclass
class Mistake:
    id: str  # stable, and a bare TOML key
    message: str
    cost: float  # out of the exercise's `max_score`


@dataclass
class Behaviour:
    """What an answer did on every small case and in every check, whatever its text."""

    exact: str  # a hash of all but the values
    sums: list[float]  # of the values, in units of their tolerance
    is_telling: bool  # or else it gave only errors, constants or the like, which have many causes

    def is_like(self, other: "Behaviour") -> bool:
        pairs = zip(self.sums, other.sums, strict=True)
        return self.exact == other.exact and all(abs(one - two) <= 1 for one, two in pairs)


@dataclass
class Workings:
    """What only an instructor may read of a verdict."""

    failures: list[CheckResult]  # in full, hidden ones too
    shares: dict[str, float]  # out of 10, for each clause that is charged


@dataclass
class ExerciseResult:
    id: str
    status: Literal["passed", "failed", "not_started"]
    score: float = 0.0
    max_score: float = POINTS
    checks: list[CheckResult] = field(default_factory=list)
    path: str = ""  # of the answer; empty if there is none
    blocked_by: list[str] = field(default_factory=list)  # earlier answers to fix first
    replaced: list[str] = field(default_factory=list)  # earlier answers swapped for the solution
    review: list[str] = field(default_factory=list)  # reasons why a person should look
    timed_out: float = 0  # if it ran out of time: the limit for one call, in seconds
    mistakes: list[Mistake] = field(default_factory=list)
    other_cost: float = 0  # of what fails for another reason than those mistakes
    bonus: bool = False  # it counts in the score, and not in the maximum
    # With these three, other prices give another score with no run. They stay out of 10.
    left: float = POINTS  # by the clauses that fail for no known mistake
    limit: float = POINTS  # the most that it may earn
    runner_up: "ExerciseResult | None" = None  # of its two runs, with stand-ins and without
    behaviour: Behaviour | None = field(default=None, repr=False)  # in class, if UNACCOUNTED
    workings: Workings | None = None  # if they were asked for

    @property
    def failures(self) -> list[CheckResult]:
        return [check for check in self.checks if check.status == "failed"]

    @property
    def is_withheld(self) -> bool:
        return any(check.clause == WITHHELD for check in self.checks)

    def add_up(self) -> None:
        """Give a failing answer its score."""
        costs = sum(mistake.cost for mistake in self.mistakes)
        self.score = float(max(0, min(round(self.left - costs, 6), self.limit)))
        self.other_cost = POINTS - min(self.left, self.limit + costs)


@dataclass
class QuestionResult:
    """A person marks it, so it is in the maximum and never in a report's score."""

    id: str
    max_score: float
    bonus: bool
    answered: bool


@dataclass
class Report:
    exercises: list[ExerciseResult]
    warnings: list[str] = field(default_factory=list)  # what was guessed, or could not be used
    review: list[str] = field(default_factory=list)  # reasons to look, about no one exercise
    questions: list[QuestionResult] = field(default_factory=list)

    @property
    def score(self) -> float:
        return float(total(exercise.score for exercise in self.exercises))

    @property
    def max_score(self) -> float:
        parts: list[ExerciseResult | QuestionResult] = [*self.exercises, *self.questions]
        return total(each.max_score for each in parts if not each.bonus)

    def to_dict(self) -> dict[str, Any]:
        fields = asdict(self)
        for exercise in fields["exercises"]:
            for key in ("left", "limit", "runner_up", "behaviour", "workings"):
                del exercise[key]  # the instructor's alone
        return {"format": FORMAT, "score": self.score, "max_score": self.max_score, **fields}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Report":
        exercises = []
        for exercise in data["exercises"]:
            checks = [CheckResult(**check) for check in exercise["checks"]]
            mistakes = [Mistake(**mistake) for mistake in exercise.get("mistakes", [])]
            result = ExerciseResult(**{**exercise, "checks": checks, "mistakes": mistakes})
            if behaviour := exercise.get("behaviour"):
                result.behaviour = Behaviour(**behaviour)
            if workings := exercise.get("workings"):
                failures = [CheckResult(**check) for check in workings["failures"]]
                result.workings = Workings(**{**workings, "failures": failures})
            if runner_up := exercise.get("runner_up"):
                [result.runner_up] = cls.from_dict({"exercises": [runner_up]}).exercises
            exercises.append(result)
        questions = [QuestionResult(**each) for each in data.get("questions", [])]
        return cls(exercises, data.get("warnings", []), data.get("review", []), questions)
