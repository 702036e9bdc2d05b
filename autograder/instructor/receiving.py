"""Adds what has been handed in to the record: all of it, or after a refusal none."""

import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from autograder.errors import WorkbookError
from autograder.instructor.batch.jobs import Jobs
from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.gradebook import Ledger
from autograder.instructor.course_folder.record import (
    CANVAS,
    MOODLE,
    NBGRADER,
    SCHOOL,
    Attempt,
    Record,
    write_slip,
)
from autograder.instructor.intake.claims import Known
from autograder.instructor.intake.classmates import strangers
from autograder.instructor.intake.enrolment import Enrolment, Person
from autograder.instructor.intake.from_download import take_in
from autograder.instructor.intake.from_nbgrader import collected
from autograder.instructor.intake.model import Fate, Intake
from autograder.instructor.intake.people import identify, on_record
from autograder.instructor.intake.recording import Arrival, Reading, read_all
from autograder.instructor.intake.returning import note_returns
from autograder.instructor.intake.roster import id_key, is_a_name, read_table, spellings, table_of
from autograder.instructor.intake.splits import Split, likely_splits
from autograder.instructor.intake.student_ids import Enrolled, unpin_set_aside
from autograder.instructor.intake.wrong_download import Sibling, refuse_if_anothers, refuse_if_wrong


@dataclass(frozen=True)
class Request:
    download: Path | None = None  # besides what lies in `submitted/`
    pattern: str | None = None
    roster: Path | None = None
    only: Collection[str] | None = None  # whose work to take in, by id; None for everyone's
    force: bool = False  # read and judge theirs again, changed or not
    earlier: Sequence[tuple[str, Path]] = ()  # by id, the folders that Collect passed over
    refusal: str = ""  # why no answer may run here; whoever needs a new verdict gets no mark

    def is_for(self, person: Person) -> bool:
        """By their id, or by a folder's name. A bare number may be someone else's id."""
        folders = (each for each in person.attempts if each.kind == SCHOOL)
        names = (each.id for each in folders if each.site == NBGRADER or not each.id.isdecimal())
        return self.only is None or any(id in self.only for id in (person.id, *names))


@dataclass(frozen=True)
class Received:
    record: Record
    people: list[Person]
    arrivals: list[Arrival]  # all that was found, in `submitted/` and in the download
    skipped: list[Fate]
    strangers: set[str]  # in the gradebook only under another assignment's numbers
    unused_ids: set[str]  # that were given once, and are now no one's in the course
    splits: list[Split]


def receive(request: Request, ledger: Ledger, jobs: Jobs) -> Received:
    released = ledger.released
    record = Record.load(released)
    unpin_set_aside(record)
    if request.roster:
        table = read_table(request.roster)
        record.rosters[table.kind] = [table.header, *table.rows]
    others = [Released.load(released.layout, name) for name in released.layout.released()]
    others = [other for other in others if other.name != released.name]
    records = {other.name: Record.load(other) for other in others}
    enrolled = _enrolled(ledger, records)
    with _scratch(released) as scratch:
        reading = Reading(released, scratch, [_sibling(other, ledger) for other in others])

        def read(intake: Intake, download: Path | None = None) -> list[Arrival]:
            hand_ins = [each.placed_in(download) if download else each for each in intake.hand_ins]
            map = partial(jobs.shown, "Reading")
            arrivals = read_all(hand_ins, record, reading, map, again=request.force)
            record.attempts += [each.attempt for each in arrivals if each.is_new]
            return arrivals

        earlier, inboxes = list(record.attempts), released.folders("submitted")
        if request.only is not None:
            inboxes = {id: inboxes[id] for id in request.only if id in inboxes}
        arrivals = read(intake := collected(released, [*inboxes.items(), *request.earlier]))
        skipped, before = intake.skipped, record.downloads
        shown = [each.attempt for each in arrivals if each.is_new]
        if request.download:
            known = _known(released, record, enrolled)
            intake = take_in(request.download.absolute(), scratch, known, request.pattern)
            found, record.pattern = (
                read(intake, request.download),
                request.pattern or record.pattern,
            )
            _require_groups(found, record)
            if request.only is not None:
                found = _chosen(found, request, record, enrolled)
                record.attempts = earlier + [e.attempt for e in arrivals + found if e.is_new]
            elif fits := [each.meant_for for each in found if each.is_new]:
                attempts = [each.attempt for each in found]
                refuse_if_wrong(str(request.download), attempts, fits, earlier, released)
                refuse_if_anothers(request.download, attempts, earlier, records, released)
            shown += [each.attempt for each in found]
            arrivals, skipped = arrivals + found, skipped + _left_out(intake, found)
        people = identify(record, enrolled)
        if record.attempts or not record.set_aside:  # or else there are marks to withdraw
            _require_someone(request, people)
        if request.download and request.force:
            note_returns(record, people, (each.attempt for each in found), choose=True)
            people = identify(record, enrolled)
        note_returns(record, people, shown, choose=False)
        reading.keep(each.attempt for each in arrivals if each.is_new)
    for number in {each.seen for each in record.attempts if each.seen > before}:
        write_slip(released, number, (request.download or Path()).absolute())
    record.save(released)
    unknown = set(strangers(record, records.values())) - {each.id for each in people}
    everyone = [*people, *enrolled.people]
    unused = _given_up(record, records.values()) - {each.id for each in everyone}
    return Received(record, people, arrivals, skipped, unknown, unused, likely_splits(everyone))


def _given_up(record: Record, others: Collection[Record]) -> set[str]:
    exports = (each.rosters[CANVAS] for each in (record, *others) if CANVAS in each.rosters)
    previews = {id for rows in exports for id in table_of(rows).test_students()}
    return {*record.moves, *filter(is_a_name, record.unpinned.values()), *previews}


@contextmanager
def _scratch(released: Released) -> Iterator[Path]:
    folder = released.home / "unpacked"
    shutil.rmtree(folder, ignore_errors=True)  # left by a run that was killed
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _enrolled(ledger: Ledger, others: Mapping[str, Record]) -> Enrolled:
    numbers = {
        id
        for each in others.values()
        for key, id in each.students.items()
        if key == f"{MOODLE}:{id}"
    }
    people = [person for name, each in others.items() for person in on_record(name, each)]
    return Enrolled(ledger.names(), numbers, people)


def _sibling(other: Released, ledger: Ledger) -> Sibling:
    """Later by its due date, or else by when it was first released."""
    this = ledger.released
    ours, theirs = ledger.due(this.name), ledger.due(other.name)
    is_newer = (other.number, len(other.name), other.name) > (
        this.number,
        len(this.name),
        this.name,
    )
    return Sibling(other.name, other.selection, theirs > ours if ours and theirs else is_newer)


def _known(released: Released, record: Record, enrolled: Enrolled) -> Known:
    listed = [*Enrolment(record).people, *enrolled.people]
    ids = {*enrolled.names, *(attempt.id for attempt in record.attempts)}
    for each in listed:  # Moodle's numbers hold for one assignment
        numbers = (
            id for site, id in each.site_ids.items() if site != MOODLE or not each.assignment
        )
        ids |= {*numbers, *each.school_ids.values()}
    names = {each.name for each in listed} | {each.name for each in record.attempts}
    return Known(
        released.book,
        released.layout.released(),
        set(map(id_key, ids)),
        set().union(*map(spellings, names)),
        {attempt.origin for attempt in record.attempts},
        record.pattern,
        released.questions,
    )


def _require_groups(found: list[Arrival], record: Record) -> None:
    if MOODLE not in record.rosters and any(not each.attempt.id for each in found):
        raise WorkbookError(
            "Nothing was graded, because this is groups' work, and only Moodle's grading worksheet "
            "says who is in each group. Download that, and give it as --roster."
        )


def _chosen(
    found: list[Arrival], request: Request, record: Record, enrolled: Enrolled
) -> list[Arrival]:
    people = identify(deepcopy(record), enrolled)
    theirs = {_account(a) for each in people if request.is_for(each) for a in each.attempts}
    if not (chosen := [each for each in found if _account(each.attempt) in theirs and each.paths]):
        raise _nothing_from(request, str(request.download))
    return chosen


def _account(attempt: Attempt) -> tuple[str, str]:
    return attempt.kind, attempt.id


def _left_out(intake: Intake, taken: list[Arrival]) -> list[Fate]:
    paths = {path for each in intake.hand_ins for path in each.files}
    paths -= {path for each in taken for path in each.paths}
    return intake.skipped + [Fate(path, "not asked for by --student") for path in sorted(paths)]


def _require_someone(request: Request, people: list[Person]) -> None:
    present = [each for each in people if each.attempts]
    if not present:
        raise WorkbookError("Nothing has been handed in yet. Name a course site's download.")
    if not any(map(request.is_for, present)):
        raise _nothing_from(request, "The record")
    if request.roster and not any(each.is_listed for each in present):
        listed = next(each for each in people if each.is_listed)
        raise WorkbookError(
            f"No one on {request.roster} has handed anything in, going by id or by name. It has "
            f"ids such as {listed.wanted!r}, and the work {present[0].attempts[0].id!r}. Check "
            "that both are this assignment's, or add a column with the download's ids."
        )


def _nothing_from(request: Request, place: str) -> WorkbookError:
    return WorkbookError(
        f"{place} holds nothing from {min(request.only or [''])!r}. "
        "Use an id from the student_id column."
    )
