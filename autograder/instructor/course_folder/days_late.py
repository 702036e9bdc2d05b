"""`[days_late]`: how late each student's work is, where the instructor says so.

The table is in the assignment's file. One that was released with no file takes it in
days_late.toml, which needs no second release: that would freeze today's checks and scoring.
"""

import tomllib
from pathlib import Path

from autograder.errors import WorkbookError
from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.files import write_file
from autograder.text import read_text

_FORMAT = 1
_MOST_DAYS = 1000
_START = f"""\
# Add a line for each student, as in "ID" = 2. These are whole days, and 0 waives the penalty.
# After a change, run `autograder grade-class` again.
format = {_FORMAT}

[days_late]
"""


def days_given(released: Released) -> dict[str, int]:
    """By any id of a student's. The assignment's file has the last word."""
    path = _path(released)
    try:
        fields = tomllib.loads(read_text(path)) if path.is_file() else {}
        if (format := fields.pop("format", _FORMAT)) != _FORMAT:
            raise WorkbookError(f"It has format {format!r}. Upgrade transformer-workbook.")
        if not isinstance(table := fields.pop("days_late", {}), dict) or fields:
            raise WorkbookError("Each student's line goes below the heading [days_late].")
        return checked_days(table) | released.terms.days_late
    except WorkbookError as error:
        raise WorkbookError(f"{path}: {error}") from error
    except (ValueError, RecursionError) as error:
        raise WorkbookError(f'{path} cannot be read: {error}. Write a line as "ID" = 2') from error


def checked_days(table: dict[str, object]) -> dict[str, int]:
    checked = {}
    for id, days in table.items():
        if isinstance(days, dict):
            raise WorkbookError(f'The id after [days_late] that starts with "{id}." needs quotes.')
        if type(days) is not int or not 0 <= days <= _MOST_DAYS:
            raise WorkbookError(
                f"days_late.{id} is {days!r}. Give a whole number of days, from 0 to {_MOST_DAYS}."
            )
        checked[id] = days
    return checked


def place_for_days(released: Released) -> str:
    """Where a line goes, in words."""
    if released.terms.stated:
        return "the assignment's file, and release it again with --from"
    return f"private/{released.name}/{_path(released).name}, in the course folder"


def start_days_file(released: Released) -> None:
    if released.terms.late_penalty and not (released.terms.stated or _path(released).exists()):
        write_file(_path(released), _START)


def _path(released: Released) -> Path:
    return released.home / "days_late.toml"
