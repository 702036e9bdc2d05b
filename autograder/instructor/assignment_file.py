"""Reads the file of `release --from`. Each fault in it is named, with the nearest right word."""

import difflib
import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

from autograder.book import POINTS, Book
from autograder.book.loading import check_name
from autograder.errors import WorkbookError
from autograder.instructor.course_folder.days_late import checked_days
from autograder.instructor.course_folder.terms import Question, Terms
from autograder.instructor.reports.spreadsheets import COLUMNS
from autograder.text import read_text

FORMAT = 1
_SETTINGS = (
    *("format", "name", "due", "late_penalty", "intro", "book"),
    *("attempt", "hints", "feedback", "provide", "packages"),
)
_TABLES = ("exercises", "questions", "prices", "extensions", "days_late")
_MOST_POINTS = 10_000


@dataclass(frozen=True)
class AssignmentFile:
    """As written. Its exercises may still be chapters, and no book has been asked about them."""

    path: Path
    name: str
    book: Path | None
    terms: Terms

    def terms_in(self, book: Book) -> Terms:
        """With points for each exercise. One that is named by itself overrides its chapter."""
        written = self.terms
        try:
            groups = {name: book.select([name]) for name in written.points}
            for id in (*written.provide, *written.prices):
                book.find(id)
        except WorkbookError as error:
            raise WorkbookError(f"{self.path}: {error}") from error
        for id in written.questions.keys() & book.keys():
            raise WorkbookError(f"{self.path}: {id} is an exercise. Give the question another id.")
        widest_first = sorted(groups, key=lambda name: (name in book, -len(groups[name])))
        named_by = {each.id: name for name in widest_first for each in groups[name]}
        named_by |= {id: id for id in written.questions}
        return replace(
            written,
            points={id: written.points[named_by[id]] for id in book if id in named_by},
            bonus=[id for id, name in named_by.items() if name in written.bonus],
        )


def read_assignment(path: Path) -> AssignmentFile:
    if not path.is_file():
        raise WorkbookError(f"There is no file {path}. Give --from the assignment's TOML file.")
    try:
        fields = tomllib.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise WorkbookError(
            f"{path} cannot be read: {error}. Mend that line. Text goes in quotes, and a time "
            "has seconds, as in 2030-10-31T23:59:00-08:00."
        ) from error
    try:
        if (format := fields.get("format", FORMAT)) != FORMAT:
            raise WorkbookError(f"It has format {format!r}. Upgrade transformer-workbook.")
        _require_known(fields, (*_SETTINGS, *_TABLES), "key")
        if "name" not in fields:
            raise WorkbookError('It has no name. Start it with, for example: name = "hw1"')
        book = path.parent / _text(fields["book"], "book") if "book" in fields else None
        return AssignmentFile(path, _text(fields["name"], "name"), book, _terms(fields))
    except WorkbookError as error:
        raise WorkbookError(f"{path}: {error}") from error


def parse_due(text: str) -> datetime:
    """ISO 8601 only, since nbgrader misreads `PST` and ` -0800`. With no zone, local time."""
    try:
        iso = re.sub(r" ?UTC$", "Z", text.strip())
        whole_day = re.fullmatch(r"\d{4}-\d\d-\d\d", iso)
        due = datetime.fromisoformat(f"{iso}T23:59:59" if whole_day else iso)
        return due.astimezone(UTC).astimezone(due.tzinfo)  # refuses one that overflows in UTC
    except (ValueError, OverflowError) as error:
        raise WorkbookError(
            f"{text!r} is not a due date. Write it as in: 2030-10-31T23:59:00-08:00"
        ) from error


def nearest(word: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(word.lower(), known, n=1, cutoff=0.5)
    return f"Did you mean {close[0]}?" if close else f"Choose: {', '.join(known)}."


def _terms(fields: dict[str, Any]) -> Terms:
    exercises, questions, prices, extensions, days = (_table(fields.get(k, {}), k) for k in _TABLES)
    if "exercises" in fields and not exercises:
        raise WorkbookError("[exercises] is empty. Add a line such as: layer_norm = 10")
    exercises = {id: v if isinstance(v, dict) else {"points": v} for id, v in exercises.items()}
    for id, entry in exercises.items():
        _require_known(entry, ("points", "bonus"), f"key of exercises.{id}")
    feedback = _choice(fields, "feedback", "full", "verdicts")
    hints = fields.get("hints", 0 if feedback == "verdicts" else None)  # a hint may name a mistake
    if hints is not None and (type(hints) is not int or hints < 0):
        raise WorkbookError(f"hints is {hints!r}. Give a whole number, as in: hints = 2")
    return Terms(
        due=_time(fields["due"]) if "due" in fields else None,
        late_penalty=_number(fields.get("late_penalty", 0), "late_penalty", 100),
        intro=_markdown(fields.get("intro", ""), "intro"),
        attempt=_choice(fields, "attempt", "latest", "best"),
        hints=hints,
        feedback=feedback,
        provide=_names(fields, "provide"),
        packages=_names(fields, "packages"),
        points={
            id: _number(entry.get("points", POINTS), f"exercises.{id}", _MOST_POINTS)
            for id, entry in exercises.items()
        },
        questions={id: _question(id, entry) for id, entry in questions.items()},
        bonus=[id for id, entry in (exercises | questions).items() if _is_bonus(id, entry)],
        prices={id: _prices(id, entry) for id, entry in prices.items()},
        extensions={id: _extension(id, time) for id, time in extensions.items()},
        days_late=checked_days(days),
        stated=sorted(fields),
    )


def _question(id: str, entry: Any) -> Question:
    check_name(id, "[questions]")
    if id in COLUMNS or id.endswith("_check"):
        raise WorkbookError(f"[questions]: the name {id!r} is reserved. Choose another.")
    where = f"questions.{id}"
    _require_known(_table(entry, where), ("points", "text", "bonus"), f"key of {where}")
    if "points" not in entry or not (text := _markdown(entry.get("text", ""), f"{where}.text")):
        raise WorkbookError(f'[{where}] needs both points = 5 and text = "...". Add them.')
    return Question(_number(entry["points"], f"{where}.points", _MOST_POINTS), text)


def _is_bonus(id: str, entry: dict[str, Any]) -> bool:
    if not isinstance(bonus := entry.get("bonus", False), bool):
        raise WorkbookError(f"The bonus of {id} is {bonus!r}. Write true or false, with no quotes.")
    return bonus


def _prices(id: str, entry: Any) -> dict[str, float]:
    costs = _table(entry, f"prices.{id}").items()
    return {mistake: _number(cost, f"prices.{id}.{mistake}", POINTS) for mistake, cost in costs}


def _extension(id: str, time: Any) -> datetime:
    if isinstance(time, dict):
        raise WorkbookError(f'The id after [extensions] that starts with "{id}." needs quotes.')
    return _time(time)


def _require_known(table: dict[str, Any], known: Collection[str], what: str) -> None:
    for key in table:
        if key not in known:
            raise WorkbookError(f"{key!r} is not a {what}. {nearest(key, known)}")


def _table(value: Any, where: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise WorkbookError(f"{where} is not a table. Head it [{where}], with an entry a line.")
    for key in value.keys() & _SETTINGS:  # TOML gives every later line to the last heading
        raise WorkbookError(f"{key} stands below [{where}]. Move it above the first heading.")
    return value


def _choice(fields: dict[str, Any], key: str, *choices: str) -> Any:
    if (value := fields.get(key, choices[0])) not in choices:
        raise WorkbookError(f"{key} cannot be {value!r}. {nearest(str(value), choices)}")
    return value


def _number(value: Any, where: str, most: float) -> float:
    if type(value) not in (int, float) or not 0 <= value <= most:
        raise WorkbookError(f"{where} is {value!r}. Give a number from 0 to {most}.")
    return int(value) if value % 1 == 0 else value


def _text(value: Any, where: str) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise WorkbookError(f'{where} is not text. Write {where} = "..."')
    return value


def _markdown(value: Any, where: str) -> str:
    text = _text(value, where).strip()
    if marker := re.search("BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)", text):
        raise WorkbookError(f"{where} holds {marker[0]}, where nbgrader would cut. Reword it.")
    return text


def _names(fields: dict[str, Any], key: str) -> list[str]:
    names = fields.get(key, [])
    if not (isinstance(names, list) and all(isinstance(name, str) for name in names)):
        raise WorkbookError(f'{key} is not a list of names. Write {key} = ["..."]')
    return list(dict.fromkeys(names))


def _time(value: Any) -> datetime:
    return parse_due(value.isoformat() if isinstance(value, date) else str(value))
