"""A student's work as source text, whatever it came in."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any, Self

from autograder.book import Book, Exercise, first_part
from autograder.submission.syntax import imports_in_use, is_stub


@dataclass(frozen=True)
class Source:
    text: str
    path: str  # as reports show it; unique within a submission


@dataclass(frozen=True)
class Doubt:
    """Something that the reader had to guess, or could not use."""

    text: str
    exercise: str = ""  # empty if it is about the whole submission
    review: bool = False  # a mark may be wrong, so a person should look; or else it only warns


@dataclass(frozen=True)
class Written:
    """The answer to a written question."""

    text: str = ""  # empty if it is not answered
    doubts: list[str] = field(default_factory=list)  # why a person should look, even so


@dataclass(frozen=True)
class Submission:
    book: Book = field(repr=False)  # whose exercises it answers
    answers: dict[str, Source]  # by exercise id
    helpers: dict[str, Source] = field(default_factory=dict)  # by path, as `attention/utils.py`
    problems: dict[str, str] = field(default_factory=dict)  # by id: why it cannot be graded
    partial: bool = False  # a lone file, in which the other exercises are not missed
    scratch_names: frozenset[str] = frozenset()  # bound in a notebook's other cells
    doubts: tuple[Doubt, ...] = ()
    # Answers that no file name or label points to: they only define an exercise's name.
    guessed: frozenset[str] = field(default=frozenset(), compare=False)
    written: dict[str, Written] = field(default_factory=dict)  # by question id

    def to_dict(self) -> dict[str, Any]:
        """What grading needs beside the book, as JSON can hold it."""
        fields = asdict(replace(self, book=Book())) | {"scratch_names": sorted(self.scratch_names)}
        left_out = {"book", "guessed"} if self.written else {"book", "guessed", "written"}
        return {name: value for name, value in fields.items() if name not in left_out}

    @classmethod
    def from_dict(cls, book: Book, fields: dict[str, Any]) -> Self:
        """Fields that a later version has added are passed over."""
        answers, helpers = (
            {name: Source(each["text"], each["path"]) for name, each in fields[kind].items()}
            for kind in ("answers", "helpers")
        )
        names = frozenset(fields["scratch_names"])
        doubts = tuple(Doubt(d["text"], d["exercise"], d["review"]) for d in fields["doubts"])
        written = {id: Written(**each) for id, each in fields.get("written", {}).items()}
        code = cls(book, answers, helpers, fields["problems"], fields["partial"], names, doubts)
        return replace(code, written=written)

    @property
    def prose(self) -> dict[str, str]:
        """The text of each written question's answer, where there is one."""
        return {id: each.text for id, each in self.written.items() if each.text}

    def is_started(self, id: str) -> bool:
        return id in self.answers and not is_stub(self.book[id], self.answers[id].text)

    def parts_held(self) -> list[Exercise]:
        """The exercises of the book's first part, and of each later one that it holds any of.

        A guess is not enough: old work may have a helper with a name that the book took later.
        """
        held = [self.book[id] for id in {*self.answers, *self.problems} - self.guessed]
        parts = {exercise.part for exercise in (*first_part(self.book.values()), *held)}
        return [exercise for exercise in self.book.values() if exercise.part in parts]

    def warnings(self, ids: Collection[str]) -> list[str]:
        """Every doubt about these exercises and questions, or about the whole."""
        texts = [each.text for each in self.doubts if not each.exercise or each.exercise in ids]
        texts += [why for id, each in self.written.items() if id in ids for why in each.doubts]
        return list(dict.fromkeys(texts))

    def reasons_to_review(self, id: str = "") -> list[str]:
        """Why a person should look at an exercise; with none, at the whole."""
        reasons = [each.text for each in self.doubts if each.review and each.exercise == id]
        return [self.problems[id], *reasons] if id in self.problems else reasons

    def uses(self, id: str) -> list[str]:
        """The earlier exercises that an answer uses, also through them and through its helpers."""
        files = [(module_name(path), source) for path, source in self.helpers.items()]
        files += [
            (other, self.answers[other]) for other in self.book.before(id) if other in self.answers
        ]
        used: set[str] = set()
        waiting = [self.answers[id]] if id in self.answers else []
        while waiting:
            file = waiting.pop()  # a helper may import only to pass the name on
            new = imports_in_use(file.text, all_count=file in self.helpers.values()) - used
            waiting += [source for name, source in files if name in new]
            used |= new
        return [other for other in self.book.before(id) if other in used]

    def within_reach(self, id: str) -> Self:
        """Only the files that can bear on an answer's verdict, erring towards more."""
        ids = {each.id for each in self.book.with_prerequisites([self.book[id]])}
        while True:
            answers = {each: self.answers[each] for each in self.answers if each in ids}
            text = "\n".join(file.text for file in (*answers.values(), *self.helpers.values()))
            takes_any = any(way in text for way in ("import_module", "__import__", "exec("))
            if not (more := {each for each in self.answers if takes_any or each in text} - ids):
                return type(self)(
                    self.book, answers, self.helpers, scratch_names=self.scratch_names
                )
            ids |= more

    @property
    def sources(self) -> dict[str, str]:
        """The text of each file that may run, by its path."""
        return {file.path: file.text for file in (*self.answers.values(), *self.helpers.values())}


def module_name(path: str) -> str:
    """What a helper file is imported as."""
    file = PurePosixPath(path)
    return file.parent.name if file.stem == "__init__" else file.stem
