"""What the last finished run reported, and on what that rested."""

from typing import Any

from autograder.book import generated
from autograder.instructor.course_folder.assignment import Released, digest
from autograder.instructor.course_folder.days_late import days_given
from autograder.instructor.course_folder.files import read_json, write_json
from autograder.instructor.course_folder.gradebook import Ledger
from autograder.instructor.course_folder.groups import marks_path
from autograder.instructor.course_folder.standing import Standing
from autograder.instructor.intake.enrolment import Person
from autograder.text import read_text

_FILE = "reported.json"


def scores(ledger: Ledger) -> dict[str, float]:
    """Not the gradebook's scores, which a killed run or a mark by hand may have moved unseen."""
    if not _read(ledger.released):
        write(ledger.released, ledger.standings(), {}, [])
    return _read(ledger.released)["scores"]


def write(
    released: Released, students: list[Standing], before: dict[str, float], people: list[Person]
) -> None:
    now = {each.id: each.score for each in students if each.has_mark}
    waiting = {each.id for each in students if each.status == "not_graded"}
    now |= {id: score for id, score in before.items() if id in waiting}
    times = {each.id: [attempt.time or "" for attempt in each.attempts] for each in people}
    latest = {id: max(each) for id, each in times.items() if each and id not in waiting}
    reported = {"scores": now, "latest": latest, "not_graded": sorted(waiting)}
    reported["lacking_days"] = [each.id for each in students if each.lacks_days]
    write_json(released.home / _FILE, reported | {"basis": _basis(released)})


def _basis(released: Released) -> str:
    """A hash of all that the instructor sets, and that a mark hangs on."""
    terms, groups = released.terms.to_dict(), marks_path(released)
    rules = [terms[key] for key in ("due", "late_penalty", "attempt", "extensions")]
    rules += days_given(released).items()
    costs = [generated.stored_prices(each) for each in released.exercises]
    given = read_text(groups) if groups.is_file() else ""
    return digest([released.checks_hash(), released.assignment.to_text(), rules, costs, given])


def is_out_of_date(released: Released) -> bool:
    """Whether the last finished run gave its marks by another release, or other groups' marks."""
    basis = _read(released).get("basis")
    return basis is not None and basis != _basis(released)


def latest_considered(released: Released) -> dict[str, str]:
    """By student, the time of the last attempt that their mark takes into account."""
    return _read(released).get("latest", {})


def not_graded(released: Released) -> list[str]:
    return _read(released).get("not_graded", [])


def lacking_days(released: Released) -> list[str]:
    """Those whose late penalty is yet to be taken."""
    return _read(released).get("lacking_days", [])


def _read(released: Released) -> dict[str, Any]:
    return read_json(path) if (path := released.home / _FILE).is_file() else {}
