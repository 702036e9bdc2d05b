"""The formgrader lists only those with a folder in `submitted/`, so a download is copied there.

A note marks such a folder, with a hash of what we wrote. While that holds, it is no new attempt.
"""

import shutil
from pathlib import Path

from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.files import write_file
from autograder.instructor.course_folder.record import hash_of

NOTE = "rebuilt-by-grade-class.txt"
_TEXT = "The originals are in the course site's download.\n"


def is_our_copy(inbox: Path) -> bool:
    """Not if the instructor has changed it since."""
    note = inbox / NOTE
    return note.is_file() and note.read_text("utf-8", "replace") in (_TEXT, _sealed(inbox))


def may_overwrite(inbox: Path) -> bool:
    """Never work that came by another way, such as `nbgrader collect`."""
    return is_our_copy(inbox) or not any(inbox.glob("[!.]*"))


def unseal(inbox: Path) -> None:
    """Before writing, so that what a killed run leaves is still known to be ours."""
    write_file(inbox / NOTE, _TEXT)


def seal(inbox: Path) -> None:
    write_file(inbox / NOTE, _sealed(inbox))


def clear_away(released: Released, student: str, *steps: str) -> None:
    """Only what we wrote. It is moved first, since half a copy would pass for an attempt."""
    for step in steps:
        folder = released.folder(step, student)
        if folder.is_dir() and (step != "submitted" or is_our_copy(folder)):
            shutil.rmtree(bin := folder.with_name(f".{folder.name}.old"), ignore_errors=True)
            shutil.rmtree(folder.rename(bin), ignore_errors=True)


def _sealed(inbox: Path) -> str:
    files = {path.name: path for path in inbox.glob("[!.]*") if path.name != NOTE}
    return f"{_TEXT}{hash_of(files)}\n"
