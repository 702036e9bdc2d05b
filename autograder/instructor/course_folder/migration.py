"""Readies an assignment for grading. One that 0.1.0 released is frozen on its first use."""

import zlib
from dataclasses import replace
from zipfile import BadZipFile, ZipFile

from autograder.errors import WorkbookError
from autograder.instructor.course_folder import frozen
from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.old_results import start_record
from autograder.instructor.course_folder.record import DOWNLOADS, SET_ASIDE, record_path


def ready(released: Released) -> Released:
    """The assignment, with all that it froze in place. The caller holds its lock."""
    again = f"autograder release --name {released.name}"
    if released.state == "interrupted":
        raise WorkbookError(f"The last release of {released.name} did not finish. Run: {again}")
    if released.state == "unfrozen":
        frozen.lay_out(released.home, {**frozen.installed_engine(), **_book_in_zip(released)})
        released = replace(released, state="frozen")
        start_record(released, keep_verdicts=True)
        released.save()
    if not all((released.home / folder).is_dir() for folder in frozen.GRADING):
        raise WorkbookError(f"{released.home} lacks its checks. Restore them, or run: {again}")
    if not (record := record_path(released)).exists():
        if any(any(released.home.glob(f"{folder}/*")) for folder in (DOWNLOADS, SET_ASIDE)):
            raise WorkbookError(
                f"{record} is missing. Restore it. Or, to keep only the attempt that counted for "
                f"each student, empty {DOWNLOADS}/ and {SET_ASIDE}/ beside it, and give any roster "
                "again."
            )
        start_record(released, keep_verdicts=False)  # released again since they were given
    return released


def _book_in_zip(released: Released) -> dict[str, bytes]:
    """As it is there: a manifest that states no format keeps the scoring of 0.1.0."""
    path = released.output("student.zip")
    try:
        with ZipFile(path) as archive:
            names = [
                name
                for name in archive.namelist()
                if name.startswith(frozen.BOOK) and not name.endswith("/") and ".." not in name
            ]
            needed = {*frozen.BOOK[:2], *(f"test_{id}.py" for id in released.selection)}
            if missing := needed - {*names, *(name.rpartition("/")[2] for name in names)}:
                raise BadZipFile(f"it lacks {min(missing)}")
            return {name: archive.read(name) for name in names}
    except (OSError, BadZipFile, zlib.error) as error:
        raise WorkbookError(
            f"The checks that went out with {released.name} are only in {path}, which cannot be "
            f"read: {getattr(error, 'strerror', None) or error}. Put back the zip that you handed "
            "out, from the course site or a student. Or move to today's checks and scoring, which "
            f"may change marks, with: autograder release --name {released.name}"
        ) from error
