"""`autograder grade-class`: a run on the course itself, or a dry one on a copy of it."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from autograder.errors import WorkbookError
from autograder.instructor.batch.jobs import Jobs
from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.config import layout_of, open_course
from autograder.instructor.course_folder.gradebook import open_gradebook
from autograder.instructor.course_folder.rehearsal import rehearsal
from autograder.instructor.receiving import Request
from autograder.instructor.reports.summary import Update
from autograder.instructor.updating import bring_up_to_date


def grade_class(
    request: Request,
    folder: Path,
    name: str | None,
    jobs: Jobs,
    *,
    confined: bool = True,
    dry_run: bool = False,
) -> Update:
    course = open_course(folder)
    released, config = Released.load(layout_of(course), name), course.config
    private = [released.layout.root]
    if download := request.download:
        private.append(download.absolute())
        if download.resolve() == (released.layout.root / course.submitted_directory).resolve():
            if request.pattern:
                raise WorkbookError(f"{download} is nbgrader's own folder. Leave out --pattern.")
            request = replace(request, download=None)  # every run takes in what lies there
    with ExitStack() as stack:
        if dry_run:
            course, released = stack.enter_context(rehearsal(course, released))
        if confined:
            jobs.require_confinement([*private, released.layout.root], "add --unconfined.")
        stack.enter_context(released.lock())
        gradebook = stack.enter_context(open_gradebook(course))
        return bring_up_to_date(
            released, gradebook, config, jobs, request, confined=confined, with_pages=not dry_run
        )
