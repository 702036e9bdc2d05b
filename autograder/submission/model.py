"""A student's work as source text, whatever it came in."""

from dataclasses import dataclass, field

from autograder.course import EXERCISES
from autograder.submission.syntax import imports_in_use, is_stub


@dataclass(frozen=True)
class Source:
    text: str
    path: str  # as reports show it; unique within a submission


@dataclass(frozen=True)
class Submission:
    answers: dict[str, Source]  # by exercise id
    helpers: dict[str, Source] = field(default_factory=dict)  # by path, as `attention/utils.py`
    problems: dict[str, str] = field(default_factory=dict)  # by id: why it cannot be graded
    partial: bool = False  # a lone file, in which the other exercises are not missed
    scratch_names: frozenset[str] = frozenset()  # defined only in notebook cells that never run
    unread: tuple[str, ...] = ()  # for each other file that may hold work: why it is left out

    def is_started(self, id: str) -> bool:
        return id in self.answers and not is_stub(EXERCISES[id], self.answers[id].text)

    def uses(self, id: str) -> list[str]:
        """The other exercises that this answer imports and then refers to, in course order."""
        imported = imports_in_use(self.answers[id].text) if id in self.answers else set()
        return [other for other in EXERCISES if other in imported and other != id]
