"""What the class page tells, counted from the students' standings and verdicts."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from autograder.instructor.course_folder.assignment import Released, digest
from autograder.instructor.course_folder.record import bare
from autograder.instructor.course_folder.results import Membership, Result
from autograder.instructor.course_folder.standing import Standing
from autograder.report import ExerciseResult
from autograder.terminal import is_missing

NOT_HANDED_IN = "not handed in"
_BARS = 10


@dataclass
class MistakeTally:
    exercise: str
    id: str  # empty for a cause that the checks name, and that has no price of its own
    sentences: Counter[str] = field(default_factory=Counter)  # a slip's tell of lines and names
    cost: float = 0  # to the whole class, in points
    students: list[Standing] = field(default_factory=list)


@dataclass
class GroupTally:
    given: Membership
    verdict: ExerciseResult  # of its first member
    students: list[Standing] = field(default_factory=list)
    answers: dict[str, list[Standing]] = field(default_factory=dict)  # who wrote each

    @property
    def is_telling(self) -> bool:
        return bool(self.verdict.behaviour and self.verdict.behaviour.is_telling)


class Bar(NamedTuple):
    low: float
    high: float
    students: int


class Tallies:
    def __init__(self, released: Released, students: list[Standing]) -> None:
        self.graded = [each for each in students if each.status == "graded"]
        self.states: dict[str, dict[str, str]] = defaultdict(dict)  # by exercise, then student
        self.checks: dict[str, Counter[str]] = defaultdict(Counter)  # how many fail each
        self._max_score = released.max_score
        self._mistakes: dict[tuple[str, str], MistakeTally] = {}
        self._groups: dict[str, GroupTally] = {}
        self._same_work: dict[str, list[Standing]] = defaultdict(list)
        self._by_note: dict[tuple[bool, str], list[Standing]] = defaultdict(list)
        for student in self.graded:
            self._add(student, Result.load(released, student.id))
        for student in (each for each in students if each.needs_a_person):
            self._by_note[student.has_mark, student.note].append(student)

    @property
    def waiting(self) -> list[list[Standing]]:
        """Who needs a person, by reason. Those with no mark come first, and then the rare ones."""
        return sorted(self._by_note.values(), key=lambda alike: (alike[0].has_mark, len(alike)))

    @property
    def mistakes(self) -> list[MistakeTally]:
        """The costliest first."""
        return sorted(self._mistakes.values(), key=lambda m: (-m.cost, -len(m.students)))

    @property
    def groups(self) -> list[GroupTally]:
        """Those without a mark first, and then the largest."""
        groups = self._groups.values()
        return sorted(groups, key=lambda g: (g.given.mark is not None, -len(g.students)))

    @property
    def identical(self) -> list[list[Standing]]:
        return sorted((s for s in self._same_work.values() if s[1:]), key=len, reverse=True)

    @property
    def spread(self) -> list[Bar]:
        """Tenths of the maximum. The last takes in full marks, and any bonus beyond them."""
        scores = [each.score for each in self.graded]
        width = self._max_score / _BARS
        counts = Counter(min(int(round(score / width, 6)), _BARS - 1) for score in scores)
        return [Bar(bar * width, (bar + 1) * width, counts[bar]) for bar in range(_BARS)]

    def mean(self, id: str) -> float:
        return sum(s.marks[id].score for s in self.graded if id in s.marks) / len(self.graded)

    def _add(self, student: Standing, result: Result) -> None:
        answers = {id: bare(id, text) for id, text in result.answers.items()}
        failing = []
        for id, verdict in result.by_exercise.items():
            self.states[id][student.id] = state_of(verdict)
            if state_of(verdict) == "failed":
                failing.append(verdict)
                self.checks[id].update(sorted({check.name for check in verdict.failures}))
        for verdict in failing:
            for id, sentence, cost in _mistakes_in(verdict):
                new = MistakeTally(verdict.id, id)
                mistake = self._mistakes.setdefault((verdict.id, id or sentence), new)
                mistake.sentences[sentence] += 1
                mistake.cost += cost
                mistake.students.append(student)
        for id, given in result.groups.items():
            group = self._groups.setdefault(given.id, GroupTally(given, result.by_exercise[id]))
            group.students.append(student)
            group.answers.setdefault(answers[id], []).append(student)
        if any(each.id in answers for each in failing):  # right answers may well be the same
            started = [
                id for id, each in result.by_exercise.items() if each.status != "not_started"
            ]
            self._same_work[digest({id: answers.get(id) for id in started})].append(student)


def state_of(verdict: ExerciseResult) -> str:
    return NOT_HANDED_IN if is_missing(verdict) else verdict.status.replace("_", " ")


def _mistakes_in(verdict: ExerciseResult) -> Iterator[tuple[str, str, float]]:
    """The id, sentence and cost of each. Costs that pass what was lost are scaled down to it."""
    costs = sum(each.cost for each in verdict.mistakes)
    share = min(1, (verdict.max_score - verdict.score) / costs) if costs else 0
    yield from ((each.id, each.message, share * each.cost) for each in verdict.mistakes)
    named = {check.cause for check in verdict.failures if check.named}
    others = sorted(c for c in named if not any(each.message in c for each in verdict.mistakes))
    is_sole = len(others) == 1 and all(check.cause in named for check in verdict.failures)
    rest = verdict.max_score - verdict.score - share * costs
    yield from (("", cause, rest * is_sole) for cause in others)
