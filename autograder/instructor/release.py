"""`autograder release`: the nbgrader course, its private folder and the students' zip."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from nbgrader.coursedir import CourseDirectory

from autograder.author.refreshing import refresh
from autograder.book import Exercise, load_book
from autograder.book.stubs import STARTER
from autograder.errors import WorkbookError
from autograder.grading import Private, grade_submission
from autograder.instructor.buttons.generating import generate, note_on_exchange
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
from autograder.instructor.prices import require_known_mistakes
from autograder.instructor.settling import Given, settle
from autograder.instructor.zips.answer_key import write_solutions
from autograder.instructor.zips.handout import write_handout
from autograder.instructor.zips.trimming import require_no_public_mistakes
from autograder.submission import Source, Submission


def release(given: Given, name: str, folder: Path) -> tuple[Released, str]:
    """Release, or release again and say what changed. Every refusal comes before any writing."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", name):
        raise WorkbookError(f"{name!r} cannot name an assignment. Use letters, digits, - and _.")
    course = open_course(folder)
    if re.search(r"[\[*?]", course.root):
        raise WorkbookError(f"nbgrader cannot work in {course.root}. Use a path without [ * or ?.")
    layout = layout_of(course)
    earlier = Released.load(layout, name) if name in layout.released() else None
    booked = _booked(course).get(name)
    if earlier and booked:
        earlier = _as_due(earlier, booked.due)
    released, book = settle(given, layout, name, earlier)
    _require_room(released, earlier, booked)

    with _draft(files_to_freeze(book, released.needed_in(book))) as draft:
        _try_out(draft, released)
        released.home.mkdir(parents=True, exist_ok=True)
        with released.lock(), open_gradebook(course) as gradebook:
            changes = what_changes(earlier, released, draft) if earlier else ""
            if earlier:
                notes = (changes, keep_edits(earlier), note_on_exchange(earlier, course))
                changes = "\n".join(filter(None, notes))
            replace(released, state="interrupted").save()  # which stands if this run is killed
            lay_out(released.home, {**ALWAYS, **files_in(draft)})
            add_our_plugins(folder)
            due = released.terms.due
            gradebook.update_or_create_assignment(name, duedate=due and due.astimezone(UTC))
            write_handout(released)
            write_solutions(released)
            write_source(released)
            generate(released, course)
            released.save()
    return released, changes


class _Booked(NamedTuple):
    """What the gradebook has of an assignment."""

    submissions: int
    due: datetime | None  # in UTC, with no zone


def _booked(course: CourseDirectory) -> dict[str, _Booked]:
    if not any(Path(course.root, file).exists() for file in (CONFIG, "gradebook.db")):
        return {}
    with open_gradebook(course) as gradebook:
        return {e.name: _Booked(e.num_submissions, e.duedate) for e in gradebook.assignments}


def _as_due(earlier: Released, booked: datetime | None) -> Released:
    """The formgrader may have moved the due date since."""
    zone = earlier.terms.due.tzinfo if earlier.terms.due else None
    due = booked and booked.replace(tzinfo=UTC).astimezone(zone)
    return replace(earlier, terms=replace(earlier.terms, due=due))


def _require_room(released: Released, earlier: Released | None, booked: _Booked | None) -> None:
    name = released.name
    if not earlier:
        if booked or released.folder("source").exists():
            raise WorkbookError(
                f"{released.layout.root} already has an assignment of its own called {name}. "
                "Choose another with --name."
            )
    elif released.points.keys() != earlier.points.keys() and (
        (booked and booked.submissions) or earlier.folders("submitted")
    ):
        raise WorkbookError(
            f"{name} has submissions, so its exercises and questions cannot change. Choose another "
            f"--name, or release the same ones: {' '.join(earlier.points)}. To drop one, give it "
            "0 points in the assignment's file."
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


def _try_out(draft: Path, released: Released) -> None:
    book = load_book(draft / "autograder")
    exercises = released.needed_in(book)
    list(refresh(book, exercises))
    require_known_mistakes(book, released.prices)
    if released.terms.is_exam:
        require_no_public_mistakes(exercises, draft)
    private = private_in(draft, book, released.secret)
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
