"""Collect keeps only a student's latest attempt, so the others go to the record from here."""

import glob
from collections.abc import Iterator, Sequence
from pathlib import Path

from autograder.instructor.batch.jobs import here
from autograder.instructor.buttons.steps import Step, Stock
from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.gradebook import Ledger, open_gradebook
from autograder.instructor.course_folder.migration import ready
from autograder.instructor.course_folder.record import NBGRADER, Record
from autograder.instructor.intake.from_nbgrader import time_of
from autograder.instructor.receiving import Request, receive


def collect(step: Step, released: Released, stock: Stock) -> None:
    """Work is read, and none of it is run."""
    with released.lock(), open_gradebook(step.coursedir) as gradebook:
        released = ready(released)
        ledger = Ledger(gradebook, released, step.config)

        def take_in(earlier: Sequence[tuple[str, Path]] = ()) -> None:
            if released.folders("submitted"):
                receive(Request(earlier=earlier), ledger, here())

        take_in()  # before it is written over
        stock()
        take_in(earlier := list(_passed_over(step, released)))
    if earlier:
        step.log.info("Earlier attempts that were added to the record: %d.", len(earlier))
    step.log.info(
        "Nothing was graded. For everyone's marks, press Generate Feedback, or run: "
        "autograder grade-class --name %s",
        released.name,
    )


def _passed_over(step: Step, released: Released) -> Iterator[tuple[str, Path]]:
    """None that is later than the one collected, so that `--before-duedate` holds."""
    attempts = Record.load(released).attempts
    known = {(each.id, each.time) for each in attempts if each.site == NBGRADER}
    for id, inbox in released.folders("submitted").items():
        latest = time_of(inbox)
        for folder in sorted(Path(step.inbound_path).glob(f"{glob.escape(id)}+{released.name}+*")):
            if (time := time_of(folder)) and latest and time < latest and (id, time) not in known:
                yield id, folder
