"""Settles what a release is to be, from its flags, its file and the last release."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path

from autograder.book import MANIFEST, PACKAGE, Book, first_part, with_built_in
from autograder.errors import WorkbookError
from autograder.instructor.assignment_file import AssignmentFile, nearest
from autograder.instructor.course_folder.assignment import Layout, Released
from autograder.instructor.course_folder.terms import Terms
from autograder.instructor.reports.spreadsheets import COLUMNS


@dataclass(frozen=True)
class Given:
    """A flag comes before the file, and the file before the last release."""

    selection: Sequence[str] = ()
    own_book: Path | None = None
    due: datetime | None = None
    late_penalty: float | None = None
    file: AssignmentFile | None = None

    def leaves(self, key: str, before: Terms) -> bool:
        """Whether what a flag once set still stands. What a file set goes with its line."""
        return not self.file or key not in (*self.file.terms.stated, *before.stated)


def settle(
    given: Given, layout: Layout, name: str, earlier: Released | None
) -> tuple[Released, Book]:
    """The release as it will be stored, and the books that it is drawn from."""
    base = earlier or Released(
        layout, name, [], secrets.token_hex(32), number=len(layout.released())
    )
    own_book = given.own_book or (given.file.book if given.file else None)
    if not own_book and given.leaves("book", base.terms):
        own_book = _remembered_book(base)
    book = with_built_in(own_book)
    terms = _terms(given, book, base.terms)
    selection = given.selection or (list(terms.points) if given.file else ())
    released = replace(
        base,
        selection=_select(book, selection, own_book, base),
        terms=terms,
        own_book=str(own_book.resolve()) if own_book else None,
        state="frozen",
    )
    if given.file:
        _require_prices_to_apply(given.file, released)
    _require_sense(released)
    for id in terms.provide:
        book.find(id)
    return released, book


def _remembered_book(earlier: Released) -> Path | None:
    if not earlier.own_book:
        return None
    if not (Path(earlier.own_book) / MANIFEST).is_file():
        raise WorkbookError(
            f"{earlier.name} was released from a book that is no longer in {earlier.own_book}. "
            "Say where it is with --book. Grading does not need it."
        )
    return Path(earlier.own_book)


def _terms(given: Given, book: Book, before: Terms) -> Terms:
    terms = given.file.terms_in(book) if given.file else before
    due = (before if given.leaves("due", before) else terms).due
    penalty = (before if given.leaves("late_penalty", before) else terms).late_penalty
    if given.late_penalty is not None:
        penalty = given.late_penalty
    return replace(terms, due=given.due or due, late_penalty=penalty)


def _select(
    book: Book, selection: Sequence[str], own_book: Path | None, earlier: Released
) -> list[str]:
    if not (selection or earlier.selection):
        return [each.id for each in first_part(book.listed_in(own_book or PACKAGE))]
    if not selection and (gone := [id for id in earlier.selection if id not in book]):
        raise WorkbookError(
            f"{earlier.name} has the exercise {gone[0]}, which no book has now. Put it back, name "
            "its book with --book, or select other exercises."
        )
    return [each.id for each in book.select(selection or earlier.selection)]


def _require_prices_to_apply(file: AssignmentFile, released: Released) -> None:
    for id in released.terms.prices.keys() - {*released.selection, *released.terms.points}:
        raise WorkbookError(
            f"{file.path}: [prices.{id}] is for no exercise of {released.name}. "
            f"{nearest(id, released.selection)}"
        )


def _require_sense(released: Released) -> None:
    name, terms = released.name, released.terms
    if not released.max_score:
        raise WorkbookError(f"{name} has a maximum of 0. Give points to what is not a bonus.")
    for id in set(COLUMNS).intersection(released.selection):
        raise WorkbookError(f"The CSV of grades has a column {id} already. Rename that exercise.")
    for id in set(terms.provide).intersection(released.selection):
        raise WorkbookError(f"{name} grades {id}, so it cannot provide it. Take one of them out.")
    for package in terms.packages:
        if not (package.isidentifier() and find_spec(package)):
            raise WorkbookError(
                f"{name} allows the package {package!r}, which cannot be imported here, where the "
                "class is graded. Install it, and give the name by which it is imported."
            )
    for id, time in terms.extensions.items():
        if not terms.due:
            raise WorkbookError(f"{id} has an extension, but {name} has no due date. Give it one.")
        if time < terms.due:
            raise WorkbookError(
                f"The extension of {id} ends before {name} is due, at {terms.due.isoformat()}. "
                "Correct it, or take it out of the file."
            )
