"""A released assignment: where its files lie, and what grading it needs that students never get.

private/NAME/release.json     the selection, the secret, the terms and the book's path
private/NAME/autograder/      with hidden/, solutions/ and exercises/: see `frozen`
private/NAME/record.json      every attempt, and the rosters
private/NAME/downloads/       a slip for each download, which can be moved to set-aside/
private/NAME/work/            what was read of each attempt
private/NAME/cache/           verdicts, of each work and each answer, by a hash of it and the checks
private/NAME/results/ID.json  what was last entered in the gradebook for each student
private/NAME/groups.toml      marks for groups of answers, and groups.json: see `groups`
private/NAME/days_late.toml   for an assignment with no file: see `days_late`
private/NAME/reported.json    the scores that the last finished run reported
private/NAME/edited/          edited notebooks from `source/`, which a release has replaced
"""

import glob
import hashlib
import json
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout

from autograder.assignment import Assignment
from autograder.book import POINTS, Book, Exercise, load_book
from autograder.book.stubs import plain_solution
from autograder.errors import WorkbookError
from autograder.grading import Private
from autograder.instructor.course_folder import frozen
from autograder.instructor.course_folder.files import read_json, write_json
from autograder.instructor.course_folder.terms import Terms
from autograder.report import Report, total
from autograder.submission import Submission, read_solutions

_FORMAT = 2  # of release.json
_STORED = ("selection", "secret", "own_book", "state", "number")


@dataclass(frozen=True)
class Layout:
    """nbgrader's folders as the course's config places them, for jobs that never import it."""

    root: Path
    structure: str
    steps: dict[str, str]  # the folder's name for `source`, `submitted` and so on

    def folder(self, step: str, student: str, assignment: str) -> Path:
        return self.root / self.structure.format(
            nbgrader_step=self.steps[step], student_id=student, assignment_id=assignment
        )

    def released(self) -> list[str]:
        """The names of the course's assignments that are ours."""
        return sorted(path.parent.name for path in self.root.glob("private/*/release.json"))


@dataclass(frozen=True)
class Released:
    layout: Layout
    name: str
    selection: list[str]  # exercise ids
    secret: str
    terms: Terms = field(default_factory=Terms)
    own_book: str | None = None  # the instructor's folder, which only releasing again reads
    state: Literal["frozen", "interrupted", "unfrozen"] = "unfrozen"  # format 1 froze nothing
    number: int = 0  # of the assignments that the course had before it; format 1 did not say

    @classmethod
    def load(cls, layout: Layout, name: str | None) -> "Released":
        names = layout.released()
        if not names:
            raise WorkbookError(
                f"Nothing has been released in {layout.root}. Name the course folder with "
                "--course, or start with: autograder release"
            )
        name = name or (names[0] if len(names) == 1 else "workbook")
        if name not in names:
            raise WorkbookError(
                f"{layout.root} has no assignment called {name!r}. "
                f"Choose one with --name: {', '.join(names)}."
            )
        stored = read_json(layout.root / "private" / name / "release.json", _FORMAT)
        terms = Terms(late_penalty=stored.get("late_penalty", 0))  # all that format 1 had of them
        if "terms" in stored:
            terms = Terms.from_dict(stored["terms"])
        return cls(layout, name, terms=terms, **{k: stored[k] for k in _STORED if k in stored})

    def save(self) -> None:
        stored = {key: getattr(self, key) for key in _STORED} | {"terms": self.terms.to_dict()}
        write_json(self.home / "release.json", stored, _FORMAT)

    @property
    def home(self) -> Path:
        return self.layout.root / "private" / self.name

    @cached_property
    def book(self) -> Book:
        return load_book(self.home / "autograder")

    @property
    def exercises(self) -> list[Exercise]:
        return [self.book[id] for id in self.selection]

    @property
    def points(self) -> dict[str, float]:
        """What each marked item is worth: the exercises, and then the questions."""
        exercises = {id: self.terms.points.get(id, POINTS) for id in self.selection}
        return exercises | {id: each.points for id, each in self.terms.questions.items()}

    @property
    def max_score(self) -> float:
        return total(each for id, each in self.points.items() if id not in self.terms.bonus)

    @property
    def needed(self) -> list[Exercise]:
        """The exercises, and the earlier ones whose files they import or that are provided."""
        return self.needed_in(self.book)

    def needed_in(self, book: Book) -> list[Exercise]:
        return book.with_prerequisites(book[id] for id in (*self.selection, *self.terms.provide))

    @cached_property
    def provided(self) -> dict[str, str]:
        """The solutions that are handed out: those named, and the ungraded ones that they need."""
        if not self.terms.provide:
            return {}
        closure = self.book.with_prerequisites(self.book[id] for id in self.terms.provide)
        return {each.id: plain_solution(each) for each in closure if each.id not in self.selection}

    @property
    def questions(self) -> dict[str, str]:
        return {id: each.text for id, each in self.terms.questions.items()}

    @property
    def prices(self) -> dict[str, dict[str, float]]:
        return {id: each for id, each in self.terms.prices.items() if id in self.selection}

    @property
    def assignment(self) -> Assignment:
        """With its prices, which an exam's zip must not have."""
        terms, ids = self.terms, self.selection
        points = {id: each for id, each in self.points.items() if each != POINTS or id not in ids}
        bonus = [id for id in terms.bonus if id in self.points]
        whole = Assignment(
            self.name, ids, points, bonus, self.prices, terms.packages, terms.is_exam
        )
        return replace(whole, questions=self.questions, provided=self.provided)

    def to_run(self, work: Submission) -> Submission:
        """What the judge gets: the code alone, with any provided solution that it lacks."""
        return self.assignment.with_provided(replace(work, written={}))

    def marked(self, verdicts: Report) -> Report:
        return self.assignment.marked(verdicts, self.book)

    def folder(self, step: str, student: str = ".") -> Path:
        return self.layout.folder(step, student, self.name)

    def notebook(self, step: str, student: str = ".") -> Path:
        return self.folder(step, student) / f"{self.name}.ipynb"

    def folders(self, step: str) -> dict[str, Path]:
        """Each student's folder under `submitted/` or another step's, by id."""
        before, _, after = str(self.folder(step, "\0")).partition("\0")
        found = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}", include_hidden=True)
        return {path[len(before) :].removesuffix(after): Path(path) for path in sorted(found)}

    def output(self, ending: str) -> Path:
        """A file for the instructor, such as NAME-grades.csv."""
        return self.layout.root / f"{self.name}-{ending}"

    def lock(self) -> AbstractContextManager[object]:
        """Keep other runs out. The system drops it with the process, so a kill leaves no lock."""
        try:
            return FileLock(self.home / "run.lock").acquire(timeout=0)
        except Timeout as error:
            raise WorkbookError(f"{self.name} is being graded now. Let that run end.") from error

    def private(self) -> Private:
        return private_in(self.home, self.book, self.secret)

    def checks_hash(self, draft: Path | None = None) -> str:
        """Changes whenever the same answers might earn another verdict."""
        files = frozen.files_in(draft or self.home, *frozen.GRADING).items()
        hashes = {n: hashlib.sha256(frozen.as_judged(n, file)).hexdigest() for n, file in files}
        terms = [sorted(self.terms.packages), *sorted(self.terms.provide)]
        return digest([hashes, self.selection, self.secret, *terms])


def private_in(root: Path, book: Book, secret: str) -> Private:
    """For grading by the frozen folders under `root`, and the book in them."""
    return Private(secret, root / "hidden", read_solutions(book), engine=root / "autograder")


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=sorted).encode()).hexdigest()
