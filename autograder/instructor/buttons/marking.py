"""Autograde, Generate Feedback and Release Feedback. Each does all that `grade-class` does."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import TemporaryDirectory

from nbgrader.apps.api import NbGraderAPI
from traitlets import Bool
from traitlets.config import Configurable

from autograder.errors import WorkbookError
from autograder.instructor.batch.jobs import here
from autograder.instructor.buttons.steps import Step, Stock, changed
from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.config import layout_of
from autograder.instructor.course_folder.files import write_file
from autograder.instructor.course_folder.gradebook import open_gradebook
from autograder.instructor.course_folder.record import NBGRADER
from autograder.instructor.course_folder.results import ids_with_results
from autograder.instructor.course_folder.standing import Standing
from autograder.instructor.intake.from_nbgrader import SECRET_FILE, TIMESTAMP, time_of
from autograder.instructor.receiving import Request
from autograder.instructor.reports.pages import feedback_path
from autograder.instructor.reports.reported import latest_considered
from autograder.instructor.reports.summary import Update, listed, news
from autograder.instructor.updating import bring_up_to_date

_with_equal_times = NbGraderAPI.get_autograded_students


class Workbook(Configurable):
    unconfined = Bool(False, help="Run students' code without confining it.").tag(config=True)


def autograde(step: Step, released: Released, _: Stock) -> None:
    """No kernel starts, and no cell runs."""
    if refusal := _why_no_answer_may_run(step, released):
        raise WorkbookError(refusal)
    with _up_to_date(step, released, force=step.force) as (update, students):
        for each in students:
            if each.status == "unreadable":
                step.log.warning("%s", _unreadable(update, each))
            elif each.has_mark:
                step.log.info("%s: %g/%g", each.id, each.raw_score, released.max_score)


def generate_feedback(step: Step, released: Released, _: Stock) -> None:
    with _up_to_date(step, released) as (update, students):
        marked = [each.id for each in students if each.has_mark]
        step.log.info(
            "Feedback with today's marks: %s",
            feedback_path(released, marked[0] if len(marked) == 1 else "STUDENT"),
        )


def release_feedback(step: Step, released: Released, stock: Stock) -> None:
    """nbgrader stops at the first page that it cannot send, so it is shown only the others."""
    with _up_to_date(step, released) as (update, students), TemporaryDirectory() as temporary:
        outbox, inboxes = replace(released.layout, root=Path(temporary)), _inboxes(update)
        marked, left_out = [each for each in students if each.has_mark], []
        for student in marked:
            page, id = feedback_path(released, student.id), inboxes.get(student.id)
            if not (id and _can_fetch(inbox := released.folder("submitted", id))):
                left_out.append(student.label)
                continue
            _address(page, inbox, outbox.folder("feedback", id, released.name))
        step.log.info("Pages to send: %d of %d.", len(marked) - len(left_out), len(marked))
        why = (
            f"Not sent, since they submitted no notebook through the exchange: {listed(left_out)}. "
            f"Return their pages another way, from {feedback_path(released, 'STUDENT')}"
        )
        if left_out and len(left_out) == len(marked):
            raise WorkbookError(why)
        if left_out:
            step.log.warning("%s", why)
        with changed(step.coursedir, root=temporary, student_id="*"):
            stock()


def _can_fetch(inbox: Path) -> bool:
    receipt = inbox / SECRET_FILE
    has_receipt = receipt.is_file() and re.fullmatch(rb"[ -~]+\s*", receipt.read_bytes())
    return bool(has_receipt and time_of(inbox) and any(inbox.glob("*.ipynb")))


def _address(page: Path, inbox: Path, folder: Path) -> None:
    """A student sees feedback only if there is a page for each notebook that they submitted."""
    for notebook in inbox.glob("*.ipynb"):
        write_file(copy := folder / f"{notebook.stem}.html", page.read_bytes())
        copy.chmod(0o644)  # which the exchange keeps, whatever the instructor's umask
    write_file(folder / TIMESTAMP, (inbox / TIMESTAMP).read_text("ascii", "ignore"))
    shutil.copyfile(inbox / SECRET_FILE, folder / SECRET_FILE)


def autograded_students(api: NbGraderAPI, name: str) -> set[str]:
    """To nbgrader, a student whose latest attempt does not count "needs autograding" for ever."""
    layout, students = layout_of(api.coursedir), _with_equal_times(api, name)
    if name in layout.released():
        released = Released.load(layout, name)
        latest = latest_considered(released)
        for id, inbox in released.folders("submitted").items():
            if (time := time_of(inbox)) and time <= latest.get(id, ""):
                students.add(id)
    return students


@contextmanager
def _up_to_date(
    step: Step, released: Released, *, force: bool = False
) -> Iterator[tuple[Update, list[Standing]]]:
    """Gives the students whom the step is for. At its end, it fails if any has no mark."""
    chosen, excluded = _chosen(step, released), step.coursedir.student_id_exclude.split(",")
    request = Request(only=chosen, force=force, refusal=_why_no_answer_may_run(step, released))
    confined = not Workbook(config=step.config).unconfined
    with released.lock(), open_gradebook(step.coursedir) as gradebook:
        update = bring_up_to_date(
            released, gradebook, step.config, here(), request, confined=confined
        )
        step.log.info("%s", "\n".join(news(update)))
        ids = {*(chosen or ()), *_inboxes(update)}.difference(excluded)
        students = [each for each in update.students if chosen is None or each.id in ids]
        yield update, students
    if waiting := [each.label for each in students if each.status == "not_graded"]:
        raise WorkbookError(f"No new mark or page, for the reasons above: {listed(waiting)}.")


def _chosen(step: Step, released: Released) -> set[str] | None:
    wanted, excluded = step.coursedir.student_id or "*", step.coursedir.student_id_exclude
    if wanted == "*" and not excluded:
        return None
    known = {*released.folders("submitted"), *ids_with_results(released)}
    chosen = {id for id in known if id == wanted or fnmatchcase(id, wanted)}
    if not (chosen := chosen.difference(excluded.split(","))):
        raise WorkbookError(f"Nothing matches {released.folder('submitted', wanted)}")
    return chosen


def _why_no_answer_may_run(step: Step, released: Released) -> str:
    try:
        if not Workbook(config=step.config).unconfined:
            remedy = "put c.Workbook.unconfined = True in nbgrader_config.py."
            here().require_confinement([released.layout.root], remedy)
    except WorkbookError as error:
        return str(error)
    return ""


def _inboxes(update: Update) -> dict[str, str]:
    """The folders of `submitted/` that this run took in, by student. A roster may rename one."""
    return {each.student: each.attempt.id for each in update.found if each.attempt.site == NBGRADER}


def _unreadable(update: Update, student: Standing) -> str:
    released, attempt = update.released, update.counting[student.id]
    place = f"the course site's download, and {released.output('files.csv').name} names it"
    if attempt and attempt.site == NBGRADER:
        place = str(released.folder("submitted", attempt.id))
    elif attempt and attempt.path:
        place = attempt.path
    dated = f", with a {TIMESTAMP} that says {attempt.time}" if attempt and attempt.time else ""
    return (
        f"{student.label} has 0, since nothing of theirs could be read. {student.reason}\n"
        f"Their work is in {place}\n"
        f"Put a mended copy in {released.folder('submitted', student.id)}{dated}. Autograde again."
    )
