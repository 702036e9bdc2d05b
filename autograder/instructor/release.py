"""`autograder release`: the nbgrader course, its private folder and the students' zip."""

import re
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from nbgrader.coursedir import CourseDirectory

from autograder.author.refreshing import refresh
from autograder.book import MANIFEST, PACKAGE, Book, Exercise, first_part, load_book, with_built_in
from autograder.book.stubs import STARTER
from autograder.errors import WorkbookError
from autograder.grading import Private, grade_submission
from autograder.instructor.buttons.generating import generate
from autograder.instructor.buttons.source import keep_edits, write_source
from autograder.instructor.changes import what_changes
from autograder.instructor.course_folder.assignment import Released, private_in
from autograder.instructor.course_folder.config import (
    CONFIG,
    add_our_plugins,
    layout_of,
    open_course,
)
from autograder.instructor.course_folder.frozen import files_in, lay_out
from autograder.instructor.course_folder.gradebook import open_gradebook
from autograder.instructor.freezing import ALWAYS, Files, files_to_freeze
from autograder.instructor.zips.handout import write_handout
from autograder.submission import Source, Submission


def release(
    selection: Sequence[str],
    name: str,
    folder: Path,
    *,
    own_book: Path | None = None,
    due: datetime | None = None,
    late_penalty: float | None = None,
) -> tuple[Released, str]:
    """Release, or release again and say what changed. Every refusal comes before any writing."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", name):
        raise WorkbookError(f"{name!r} cannot name an assignment. Use letters, digits, - and _.")
    course = open_course(folder)
    if re.search(r"[\[*?]", course.root):
        raise WorkbookError(f"nbgrader cannot work in {course.root}. Use a path without [ * or ?.")
    layout = layout_of(course)
    earlier = Released.load(layout, name) if name in layout.released() else None
    own_book = own_book or _remembered_book(earlier)
    book = with_built_in(own_book)
    exercises = _select(book, selection, own_book, earlier)
    ids = [exercise.id for exercise in exercises]
    _require_room(course, name, ids, earlier)
    released = replace(
        earlier
        or Released(layout, name, ids, secrets.token_hex(32), number=len(layout.released())),
        selection=ids,
        own_book=str(own_book.resolve()) if own_book else None,
        state="frozen",
    )
    if late_penalty is not None:
        released = replace(released, terms=replace(released.terms, late_penalty=late_penalty))

    with _draft(files_to_freeze(book, exercises)) as draft:
        _try_out(draft, ids, released.secret)
        released.home.mkdir(parents=True, exist_ok=True)
        with released.lock(), open_gradebook(course) as gradebook:
            changes = what_changes(earlier, draft, ids) if earlier else ""
            if earlier and (kept := keep_edits(earlier)):
                changes = f"{changes}\n{kept}".strip()
            replace(released, state="interrupted").save()  # which stands if this run is killed
            lay_out(released.home, {**ALWAYS, **files_in(draft)})
            add_our_plugins(folder)
            dates = {"duedate": due.astimezone(UTC)} if due else {}
            gradebook.update_or_create_assignment(name, **dates)
            write_handout(released)
            write_source(released)
            generate(released, course)
            released.save()
    return released, changes


def parse_due(text: str) -> datetime:
    """ISO 8601 only, since nbgrader misreads `PST` and ` -0800`. With no zone, local time."""
    try:
        iso = re.sub(r" ?UTC$", "Z", text.strip())
        whole_day = re.fullmatch(r"\d{4}-\d\d-\d\d", iso)
        due = datetime.fromisoformat(f"{iso}T23:59:59" if whole_day else iso)
        return due.astimezone(UTC).astimezone(due.tzinfo)  # refuses one that overflows in UTC
    except (ValueError, OverflowError) as error:
        raise WorkbookError(
            f"{text!r} is not a due date. Write it as in: --due 2030-10-31T23:59-08:00"
        ) from error


def _remembered_book(earlier: Released | None) -> Path | None:
    if not (earlier and earlier.own_book):
        return None
    if not (Path(earlier.own_book) / MANIFEST).is_file():
        raise WorkbookError(
            f"{earlier.name} was released from a book that is no longer in {earlier.own_book}. "
            "Say where it is with --book. Grading does not need it."
        )
    return Path(earlier.own_book)


def _select(
    book: Book, selection: Sequence[str], own_book: Path | None, earlier: Released | None
) -> list[Exercise]:
    if selection:
        return book.select(selection)
    if not earlier:
        return first_part(book.listed_in(own_book or PACKAGE))
    if gone := [id for id in earlier.selection if id not in book]:
        raise WorkbookError(
            f"{earlier.name} has the exercise {gone[0]}, which no book has now. Put it back, name "
            "its book with --book, or select other exercises."
        )
    return book.select(earlier.selection)


def _require_room(
    course: CourseDirectory, name: str, ids: list[str], earlier: Released | None
) -> None:
    layout, attempts = layout_of(course), {}
    if any((layout.root / file).exists() for file in (CONFIG, "gradebook.db")):
        with open_gradebook(course) as gradebook:
            attempts = {each.name: each.num_submissions for each in gradebook.assignments}
    if not earlier:
        if name in attempts or layout.folder("source", ".", name).exists():
            raise WorkbookError(
                f"{layout.root} already has an assignment of its own called {name}. "
                "Choose another with --name."
            )
    elif {*ids} != {*earlier.selection} and (attempts.get(name) or earlier.folders("submitted")):
        raise WorkbookError(
            f"{name} has submissions, so its exercises cannot change. Choose another --name, or "
            f"release the same ones: {' '.join(earlier.selection)}"
        )


@contextmanager
def _draft(files: Files) -> Iterator[Path]:
    """A trial copy of the files. An error names the original of a file."""
    with TemporaryDirectory(prefix="workbook-") as temporary:
        lay_out(draft := Path(temporary).resolve(), files)
        try:
            yield draft
        except WorkbookError as error:
            message = str(error)
            for name, original in files.items():
                if isinstance(original, Path):
                    message = message.replace(str(draft / name), str(original))
            raise WorkbookError(message) from error


def _try_out(draft: Path, ids: list[str], secret: str) -> None:
    book = load_book(draft / "autograder")
    exercises = book.with_prerequisites(book.select(ids))
    list(refresh(book, exercises))
    private = private_in(draft, book, secret)
    _require_stubs_to_fail(exercises, private)
    _require_solutions_to_pass(exercises, private)


def _require_stubs_to_fail(exercises: Sequence[Exercise], private: Private) -> None:
    """Starter code runs, so it may earn some points. Any other stub earns none."""
    solutions = private.solutions
    for each in exercises:
        # The extra statement makes the stub run; an untouched one would score 0 at sight.
        stub = {each.id: Source(f"{each.stub}\npass\n", each.path)}
        work = Submission(solutions.book, solutions.answers | stub)
        [result] = grade_submission(work, [each], private=private).exercises
        is_starter = STARTER.search(solutions.answers[each.id].text)
        if result.status == "passed" if is_starter else result.score:
            remedy = "Give its starter code a fault that a check finds"
            if not is_starter:
                remedy = "Put all of its answer between the SOLUTION markers"
            raise WorkbookError(
                f"Nothing was released: the stub of {each.id} earns {result.score:g} points. "
                f"{remedy}, in {each.solution}"
            )


def _require_solutions_to_pass(exercises: Sequence[Exercise], private: Private) -> None:
    for result in grade_submission(private.solutions, exercises, private=private).exercises:
        if result.status != "passed" or result.score < result.max_score:
            reasons = "".join(f"\n  {check.name}\n{check.message}" for check in result.failures)
            raise WorkbookError(
                f"Nothing was released: the solution of {result.id} earns only {result.score:g} of "
                f"{result.max_score}. Mend it or its checks.{reasons}"
            )
