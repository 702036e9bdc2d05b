"""The work under nbgrader's `submitted/`, by its folder's name."""

import os
from collections.abc import Iterable
from pathlib import Path

from autograder.errors import WorkbookError
from autograder.instructor.course_folder import copies
from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.record import NBGRADER, Attempt
from autograder.instructor.course_folder.results import Result
from autograder.instructor.intake.model import Fate, HandIn, Intake
from autograder.instructor.intake.times import read_timestamp
from autograder.submission import list_files
from autograder.submission.names import students_own

TIMESTAMP = "timestamp.txt"
SECRET_FILE = (
    "submission_secret.txt"  # the exchange files a student's feedback under a hash of this
)
_NOT_WORK = (TIMESTAMP, SECRET_FILE, copies.NOTE)


def collected(released: Released, inboxes: Iterable[tuple[str, Path]]) -> Intake:
    hand_ins, skipped = [], []
    for id, inbox in inboxes:
        if copies.is_our_copy(inbox):
            continue
        shown, when = os.path.relpath(inbox, released.layout.root), None
        try:
            names, problem = list(students_own(list_files(inbox))), ""
        except WorkbookError as error:
            names, problem = [], str(error)
        if TIMESTAMP in names:
            try:
                when = read_timestamp((inbox / TIMESTAMP).read_bytes()).isoformat()
            except WorkbookError as error:
                reason = f"The time of submission is not known. {error}"
                skipped.append(Fate(f"{shown}/{TIMESTAMP}", reason, matters=True))
        own = {f"{shown}/{name}": name for name in names if name not in _NOT_WORK}
        if not (files := {path: inbox / name for path, name in own.items()}):
            files, problem = {shown: inbox}, problem or "The submission holds no files."
        earlier = Result.load(released, id)
        is_mended = copies.NOTE in names or earlier.status == "unreadable"
        late = earlier.late if is_mended else None  # such a copy lacks the site's flag
        hand_ins.append(HandIn(Attempt(NBGRADER, id, time=when, late=late), files, own, problem))
    return Intake(hand_ins, skipped)


def time_of(inbox: Path) -> str | None:
    """As an attempt has it, if the folder gives a time that is clear."""
    try:
        return read_timestamp((inbox / TIMESTAMP).read_bytes()).isoformat()
    except (OSError, WorkbookError):
        return None
