"""What releasing again changes."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import Any

from autograder.book import Book, generated, load_book
from autograder.errors import WorkbookError
from autograder.instructor.course_folder import frozen
from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.migration import ready

_KINDS = {
    "autograder/checks/": "checks",
    "hidden/": "hidden checks",
    "solutions/": "solutions",
    "exercises/": "lessons",
    "autograder/": "the grader",
}
_ORDER = (
    "exercises",
    "contracts",
    *_KINDS.values(),
    "titles and hints",
    "scoring",
    "the book's prices",
)


def what_changes(earlier: Released, released: Released, draft: Path) -> str:
    selection = released.selection
    try:
        earlier = ready(earlier)
        old, new = earlier.book, load_book(draft / "autograder")
        is_regraded = earlier.checks_hash() != released.checks_hash(draft)
        before = _contents(earlier.home, old)
    except WorkbookError:
        return "The last release is not all there to compare with, so any mark may change."
    changed: defaultdict[str, list[str]] = defaultdict(list)
    changed["exercises"] += [f"+{id}" for id in selection if id not in earlier.selection]
    changed["exercises"] += [f"-{id}" for id in earlier.selection if id not in selection]
    after = _contents(draft, new)
    for kind, name in sorted(before.keys() | after.keys()):
        came_or_went = name in old.keys() ^ new.keys()
        if before.get((kind, name)) != after.get((kind, name)) and not came_or_went:
            changed[kind].append(name)
    if old[earlier.selection[0]].format != new[selection[0]].format:
        changed["scoring"].append("no longer that of the version that last released it")
    lines = [f"  {kind:<18}{_listed(changed[kind])}" for kind in _ORDER if changed[kind]]
    terms = dict(_changed_terms(earlier, released))
    kinds = {kind for kind in _ORDER if changed[kind]} | terms.keys()
    if not (lines := lines + [f"  {key:<18}{change}" for key, change in terms.items()]):
        return "Nothing changed in the exercises, the checks or the grader."
    effect = "grades everyone again" if is_regraded else "uses the verdicts that it has"
    advice = "Hand out the new zip." if kinds - _unseen(released) else "Students need no new zip."
    return "\n".join(
        ["Changed since the last release:", *lines, f"{advice} The next grading {effect}."]
    )


def _unseen(released: Released) -> set[str]:
    """The changes that the zip does not hold, or that come too late to bear on anyone's work."""
    terms, prices = released.terms, {"prices", "the book's prices"}
    unseen = {"extensions", "days_late", "hidden checks"}
    if terms.due and terms.due < datetime.now(UTC):
        return unseen | prices | {"points", "bonus", "late_penalty", "attempt"}
    return unseen | prices if terms.is_exam else unseen


def _changed_terms(earlier: Released, released: Released) -> Iterator[tuple[str, str]]:
    kept = earlier.points.keys() & released.points.keys()
    before, after = _terms(earlier, kept), _terms(released, kept)
    for key, now in after.items():
        was = before[key]
        if isinstance(now, dict) and now != was:
            ids = [id for id in was | now if was.get(id) != now.get(id)]
            yield key, _listed([f"{id} {_change(was.get(id), now.get(id))}" for id in ids])
        elif now != was:
            yield key, "its text" if key in ("intro", "questions") else _change(was, now)


def _terms(released: Released, kept: set[str]) -> dict[str, Any]:
    terms = released.terms
    by_mistake = terms.prices.items()
    return {key: value for key, value in vars(terms).items() if key != "stated"} | {
        "points": {id: each for id, each in released.points.items() if id in kept},
        "questions": [each.text for each in terms.questions.values()],
        "prices": {f"{id}.{key}": cost for id, costs in by_mistake for key, cost in costs.items()},
    }


def _change(*values: object) -> str:
    def spelled(value: object) -> str:
        if isinstance(value, datetime):
            return value.isoformat()
        text = " ".join(value) if isinstance(value, list) else "" if value is None else str(value)
        return text or "not set"

    return " → ".join(map(spelled, values))


def _contents(root: Path, book: Book) -> dict[tuple[str, str], list[object]]:
    """By kind, and then by exercise id or else by file name."""
    contents = defaultdict[tuple[str, str], list[object]](list)
    for id, exercise in book.items():
        contents["contracts", id] = [exercise.stub, exercise.defines, exercise.needs]
        contents["titles and hints", id] = [exercise.title, exercise.hints]
        costs = [cost for _, cost in generated.stored_prices(exercise).values()]
        contents["the book's prices", id] = [costs]
    for name, file in frozen.files_in(root, *frozen.FOLDERS).items():
        if name not in frozen.BOOK and (data := frozen.as_judged(name, file)):
            folder = next(folder for folder in _KINDS if name.startswith(folder))
            id = PurePosixPath(name).name.partition(".")[0].removeprefix("test_")
            is_its_own = id in book and folder != "autograder/"
            contents[_KINDS[folder], id if is_its_own else name.removeprefix(folder)].append(data)
    return contents


def _listed(names: list[str]) -> str:
    return ", ".join(names[:6]) + (f" and {len(names) - 6} more" if len(names) > 6 else "")
