"""The file that names a released assignment, and the workbook that the current folder is in."""

import json
import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from autograder.book import MANIFEST, PACKAGE, POINTS, Book, Exercise, load_book, with_built_in
from autograder.errors import WorkbookError
from autograder.pricing import repriced, scaled
from autograder.report import QuestionResult, Report, total
from autograder.submission import Source, Submission
from autograder.text import decode

FILE = "assignment.toml"
INSTALLED = "terms.toml"  # a copy in the package, for a zip that is installed and never unpacked
FORMAT = 1


@dataclass(frozen=True)
class Assignment:
    """Those of its terms that grading at home needs."""

    name: str = "workbook"
    selection: Sequence[str] = ()  # none means every exercise
    points: Mapping[str, float] = field(default_factory=dict)  # 10 for any that is not here
    bonus: Sequence[str] = ()
    prices: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # by exercise
    packages: Sequence[str] = ()
    is_exam: bool = False
    questions: Mapping[str, str] = field(default_factory=dict)  # the text of each written one
    provided: Mapping[str, str] = field(default_factory=dict)  # solutions that are handed out

    @property
    def is_released(self) -> bool:
        """Or else it is the whole book, for self-study, and no one else grades it."""
        return bool(self.selection)

    def to_text(self) -> str:
        fields = {"format": FORMAT, **vars(self)}
        lines = [
            f"{key} = {_as_toml(value)}"
            for key, value in fields.items()
            if value or key == "selection"
        ]
        return "\n".join(["# What `autograder grade` and `autograder submit` cover.", *lines, ""])

    def in_maximum(self, id: str) -> float:
        """A cell's points in nbgrader, whose maximum is their sum."""
        return 0 if id in self.bonus else self.points.get(id, POINTS)

    def marked(self, verdicts: Report, book: Book) -> Report:
        """At this assignment's prices, and in its points."""
        results = []
        for verdict in verdicts.exercises:
            result = repriced(verdict, book[id := verdict.id], self.prices.get(id, {}))
            result = scaled(result, self.points.get(id, POINTS))
            results.append(replace(result, bonus=id in self.bonus))
        return replace(verdicts, exercises=results)

    def with_questions(self, report: Report, work: Submission) -> Report:
        """If the report is of the whole assignment, and not of a few of its exercises."""
        if not {each.id for each in report.exercises}.issuperset(self.selection):
            return report
        questions = [
            QuestionResult(id, self.points.get(id, POINTS), id in self.bonus, id in work.prose)
            for id in self.questions
        ]
        warnings = list(dict.fromkeys([*report.warnings, *work.warnings(self.questions)]))
        return replace(report, questions=questions, warnings=warnings)

    def with_provided(self, work: Submission) -> Submission:
        """An edited one stays, since an answer may rely on the edit. In class it has a stand-in."""
        lacking = {
            id: Source(text, f"exercises/{work.book[id].path}")
            for id, text in self.provided.items()
            if id in work.book and not work.is_started(id)
        }
        problems = {id: why for id, why in work.problems.items() if id not in lacking}
        return replace(work, answers=work.answers | lacking, problems=problems)

    def start_of(self, exercise: Exercise) -> str:
        """What its file holds when it is handed out."""
        return self.provided.get(exercise.id, exercise.stub)


def _as_toml(value: object) -> str:
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{key} = {_as_toml(each)}" for key, each in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")  # as TOML demands


def find_root(start: Path = Path()) -> Path | None:
    """The workbook that a folder lies in."""
    chapters = _built_in_chapters()
    for folder in (start.absolute(), *start.resolve().parents):
        if (folder / FILE).is_file() or any((folder / "exercises" / c).is_dir() for c in chapters):
            return folder
    return None


@cache
def _built_in_chapters() -> set[str]:
    """`watch` asks a dozen times at each save."""
    return with_built_in().chapters


def find_book(start: Path = Path()) -> Book:
    """The book that came in the zip that a folder lies in; failing that, ours."""
    root = find_root(start)
    if root and (root / FILE).is_file() and (root / "autograder" / MANIFEST).is_file():
        return load_book(root / "autograder")
    return with_built_in()


def in_workbook(name: str) -> Path:
    """The path from here to a name at the top of the workbook; outside one, in this folder."""
    return Path(os.path.relpath((find_root() or Path()) / name))


def find_assignment(start: Path = Path()) -> Assignment:
    """That of the workbook that a folder lies in, or of the installed zip, or the whole course."""
    root = find_root(start)
    file = root / FILE if root and (root / FILE).is_file() else PACKAGE / INSTALLED
    if not file.is_file():
        return Assignment()
    damaged = f"{file} is damaged. Copy it again from the assignment's zip."
    try:
        fields = tomllib.loads(decode(file.read_bytes()))
        match fields:
            case {"format": int(version)} if version > FORMAT:
                raise WorkbookError(
                    f"{file} is for a newer transformer-workbook. Upgrade this one."
                )
            case {"format": int(), "name": str(name), "selection": list(selection)} if name:
                return Assignment(
                    name,
                    tuple(map(str, selection)),
                    _numbers(fields.get("points", {})),
                    tuple(map(str, fields.get("bonus", ()))),
                    {id: _numbers(each) for id, each in fields.get("prices", {}).items()},
                    tuple(map(str, fields.get("packages", ()))),
                    bool(fields.get("is_exam")),
                    {id: str(text) for id, text in fields.get("questions", {}).items()},
                    {id: str(text) for id, text in fields.get("provided", {}).items()},
                )
    except (OSError, ValueError, RecursionError, TypeError, AttributeError) as error:
        raise WorkbookError(f"{damaged} ({error})") from error
    raise WorkbookError(damaged)


def _numbers(table: dict[str, float]) -> dict[str, float]:
    return {id: total([number]) for id, number in table.items()}
