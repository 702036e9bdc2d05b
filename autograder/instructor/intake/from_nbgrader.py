"""The students who have a folder under nbgrader's `submitted/`, by that folder's name."""

import os

from autograder.errors import WorkbookError
from autograder.instructor.course_folder.assignment import COPY_NOTE, Released
from autograder.instructor.course_folder.results import Result
from autograder.instructor.intake.model import Intake, Skipped, Student
from autograder.instructor.intake.times import read_timestamp
from autograder.submission import list_files

_NOT_WORK = ("timestamp.txt", "submission_secret.txt", COPY_NOTE)


def collected(released: Released) -> Intake:
    students, skipped = [], []
    for id, inbox in released.inboxes().items():
        shown, when = os.path.relpath(inbox, released.layout.root), None
        try:
            names, problem = list(list_files(inbox)), ""
        except WorkbookError as error:
            names, problem = [], str(error)
        if "timestamp.txt" in names:
            try:
                when = read_timestamp((inbox / "timestamp.txt").read_bytes())
            except WorkbookError as error:
                reason = f"The time of submission is not known. {error}"
                skipped.append(Skipped(f"{shown}/timestamp.txt", reason))
        own = {f"{shown}/{name}": name for name in names if name not in _NOT_WORK}
        if not (files := {path: inbox / name for path, name in own.items()}):
            files, problem = {shown: inbox}, problem or "The submission holds no files."
        earlier = Result.load(released, id) if COPY_NOTE in names else None
        late = earlier.late if earlier else None  # our copy cannot hold the site's flag
        students.append(Student(id, "", None, when, late, files, own, problem))
    return Intake("nbgrader", students, skipped)
