"""The one way to marks, for `grade-class` and for nbgrader's buttons.

    download → attempts → verdicts → marks → gradebook, CSVs, pages and uploads

Each step follows from the record and the frozen release, so a run can be killed or repeated.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from nbgrader.api import Gradebook
from traitlets.config import Config

from autograder.instructor.batch.jobs import Jobs
from autograder.instructor.batch.one_student import StudentJob, Task
from autograder.instructor.choosing import choose, overtaken
from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.days_late import days_given, start_days_file
from autograder.instructor.course_folder.gradebook import Ledger
from autograder.instructor.course_folder.groups import Groups
from autograder.instructor.course_folder.migration import ready
from autograder.instructor.course_folder.moving import (
    follow_moves,
    has_marks_by_hand,
    remove_unused,
)
from autograder.instructor.course_folder.record import Attempt
from autograder.instructor.course_folder.results import Result, ids_with_results
from autograder.instructor.course_folder.verdicts import Verdicts
from autograder.instructor.intake.counting import Counted
from autograder.instructor.intake.model import Fate
from autograder.instructor.intake.recording import told
from autograder.instructor.lateness import Lateness
from autograder.instructor.receiving import Received, Request, receive
from autograder.instructor.reports import reported
from autograder.instructor.reports.class_page import write_class_page
from autograder.instructor.reports.pages import write_feedback
from autograder.instructor.reports.semester import write_semester
from autograder.instructor.reports.spreadsheets import write_file_list, write_grades
from autograder.instructor.reports.summary import Found, Update
from autograder.instructor.reports.uploads import write_uploads


def bring_up_to_date(
    released: Released,
    gradebook: Gradebook,
    config: Config,
    jobs: Jobs,
    request: Request,
    *,
    confined: bool,
    with_pages: bool = True,
) -> Update:
    """The caller holds the assignment's lock."""
    released = ready(released)
    ledger, groups = Ledger(gradebook, released, config), Groups(released)
    days = days_given(released)  # before anything is changed, since it may be refused
    received = receive(request, ledger, jobs)
    before, moves = reported.scores(ledger), received.record.moves
    before = {moves[id]: score for id, score in before.items() if id in moves} | before
    joined = follow_moves(ledger, received.record, received.unused_ids)

    job = StudentJob(Verdicts(released, released.checks_hash(), request.refusal), confined)
    lateness = Lateness(ledger, received.people, days)
    _doubt_moves(received, ledger, lateness)
    choices = choose(received.people, lateness, ledger, job, jobs, request)
    tasks = list(_tasks(released, received, choices, lateness, request))
    graded = 0
    for task, done in jobs.shown("Grading", job, tasks):
        if error := done.exception():  # the fault is the grader's or the machine's: give no mark
            earlier = Result.load(released, task.id)
            result = replace(earlier, name=task.name, status="not_graded", reason=told(error))
        else:
            result, is_new = done.result()
            graded += is_new
            groups.place(result)
        ledger.enter(result)
    groups.save()
    start_days_file(released)
    remove_unused(ledger, received.unused_ids)  # again, now that set-aside work is withdrawn
    ledger.restore_points()
    ledger.update_penalties()

    students = [
        s for s in ledger.standings() if s.status != "absent" or s.id not in received.strangers
    ]
    found = list(_found(received, choices))
    write_grades(released, students)
    if found or request.download:
        write_file_list(
            released, [*_fates(found, released), *received.skipped], students, request.download
        )
    write_class_page(released, students)
    uploads, notes = write_uploads(released, received.record, received.people, students)
    marked = [each for each in students if each.marks and each.has_mark and with_pages]
    for _, page in jobs.shown("Feedback", partial(write_feedback, released), marked):
        page.result()
    reported.write(released, students, before, received.people)
    write_semester(ledger, received.splits)
    by_arrival = [id for id, choice in choices.items() if choice.is_by_arrival]
    unlisted = [p.id for p in received.people if received.record.rosters and not p.is_listed]
    return Update(
        released,
        students,
        before,
        graded,
        found,
        received.skipped,
        by_arrival,
        unlisted,
        received.splits,
        uploads,
        [
            *joined,
            *groups.notes(students),
            *lateness.notes(found, before),
            *overtaken(choices, students),
            *notes,
        ],
        {id: choice.attempt for id, choice in choices.items()},
    )


def _doubt_moves(received: Received, ledger: Ledger, lateness: Lateness) -> None:
    """What the instructor gave to an id stays there, if it cannot be told whom they meant."""
    at_work = {each.id: each for each in received.people if each.attempts}
    for old, new in received.record.former.items():
        doubts = [
            f"The line of {old} under {heading} may be meant for work that is now under {new}. "
            f"If so, change its id to {new}."
            for heading in lateness.left_behind(old, new)
        ]
        if old in at_work and has_marks_by_hand(ledger, old):
            doubts.append(
                f"Marks and comments by hand stay with {old}, but may be meant for work that is "
                f"now under {new}. Check both."
            )
        for id in at_work.keys() & {old, new}:
            at_work[id].doubts += doubts


def _tasks(
    released: Released,
    received: Received,
    choices: dict[str, Counted],
    lateness: Lateness,
    request: Request,
) -> Iterator[Task]:
    for person in received.people:
        choice = choices[person.id]
        doubts = [*(("", why) for why in person.doubts), *choice.doubts.items()]
        force = request.force and request.is_for(person)
        attempt, work = choice.attempt, received.record.shown_again.get(person.id)
        is_latest = released.terms.attempt == "latest"
        again = next((each for each in person.attempts if is_latest and each.work == work), None)
        extension = lateness.extensions.get(person.id)
        task = Task(person.id, person.name, attempt, doubts, force, again, extension, choice.fault)
        if attempt:
            late = lateness.is_said_late(person, attempt) or attempt.late
            task = replace(
                task,
                attempt=replace(attempt, late=late),
                days_late=lateness.days_given(person, attempt),
                lacks_days=lateness.lacks_days(person, attempt),
            )
        yield task
    for id in ids_with_results(released):
        if id not in choices:  # a roster has since dropped them, or shown whose their work is
            yield Task(id, Result.load(released, id).name, None, [])


def _found(received: Received, choices: dict[str, Counted]) -> Iterator[Found]:
    owners = defaultdict(list)
    for person in received.people:
        for account in dict.fromkeys((each.kind, each.id) for each in person.attempts):
            owners[account].append(person.id)
    for arrival in received.arrivals:
        attempt = arrival.attempt
        for id in owners[attempt.kind, attempt.id] if arrival.paths else ():
            counts = _is_as_good_as(attempt, choices[id].attempt)
            yield Found(id, attempt, arrival.paths, arrival.is_new, counts)


def _is_as_good_as(attempt: Attempt, counting: Attempt | None) -> bool:
    if not (counting and attempt.code):
        return attempt == counting
    return attempt.code == counting.code


def _fates(found: list[Found], released: Released) -> Iterator[Fate]:
    is_best = released.terms.attempt == "best"
    otherwise = "another attempt is the best" if is_best else "superseded by a later attempt"
    for each in found:
        reason = "" if each.counts else each.attempt.problem or otherwise
        yield from (Fate(path, reason, student=each.student) for path in each.paths)
