"""Reads the attempts in a download that are not yet on record."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from autograder.errors import WorkbookError
from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.record import (
    NBGRADER,
    Attempt,
    Record,
    hash_of,
    work_folder,
)
from autograder.instructor.intake.claims import is_read
from autograder.instructor.intake.model import HandIn
from autograder.instructor.intake.wrong_download import Sibling, meant_for

Map = Callable[[Callable[[Any], Any], list[HandIn]], Iterator[tuple[HandIn, Future[Any]]]]


@dataclass(frozen=True)
class Arrival:
    attempt: Attempt
    paths: list[str]  # of its files, in the download
    is_new: bool
    meant_for: str = ""  # another assignment, which it fits better


@dataclass(frozen=True)
class Reading:
    """The job that reads one attempt's files."""

    released: Released
    scratch: Path  # where what was read waits until the download is accepted
    siblings: Sequence[Sibling]

    def __call__(self, hand_in: HandIn) -> Arrival:
        attempt, paths, released = hand_in.attempt, list(hand_in.files), self.released
        book = released.book  # a fault in this is ours, unlike one in the reading
        try:
            work = hand_in.read(book, released.questions) if paths else None
        except WorkbookError as error:
            # The reader's example is the book's first exercise, which may not be assigned.
            example = rf"(?:(?<=such as )|(?<=starts with # exercise: )){next(iter(book))}\b"
            problem = re.sub(example, released.selection[0], str(error))
            return Arrival(replace(attempt, problem=problem), paths, True)
        if not work:
            return Arrival(attempt, paths, True)
        other = meant_for(work, hand_in.named, released, self.siblings)
        return Arrival(attempt.with_work(work, released, self.scratch), paths, True, other)

    def keep(self, attempts: Iterable[Attempt]) -> None:
        work_folder(self.released).mkdir(exist_ok=True)
        for name in {f"{attempt.work}.json" for attempt in attempts if attempt.work}:
            (self.scratch / name).replace(work_folder(self.released) / name)


def read_all(
    hand_ins: Iterable[HandIn], record: Record, reading: Reading, map: Map, *, again: bool
) -> list[Arrival]:
    """Files that are on record are not read again, unless that is asked for, or it failed."""
    on_record, seen = {_identity(each): each for each in record.attempts}, record.downloads + 1
    arrivals, unread, questions = [], [], reading.released.questions
    for hand_in in hand_ins:
        opened = {name: file for name, file in hand_in.named.items() if is_read(name, questions)}
        attempt = replace(hand_in.attempt, files=hash_of(opened or hand_in.named), seen=seen)
        earlier = on_record.get(_identity(attempt))
        if earlier and not (again or earlier.fault):
            arrivals.append(Arrival(earlier, list(hand_in.files), False))
        else:
            if earlier:
                attempt = replace(
                    attempt, seen=earlier.seen, is_chosen=earlier.is_chosen, late=earlier.late
                )
            unread.append(replace(hand_in, attempt=attempt))
    for hand_in, job in map(reading, unread):
        if error := job.exception():
            arrival = Arrival(replace(hand_in.attempt, fault=told(error)), [*hand_in.files], True)
        else:
            arrival = job.result()
            arrival = replace(arrival, attempt=arrival.attempt.after(record.attempts))
        is_new = arrival.attempt != on_record.get(_identity(arrival.attempt))
        arrivals.append(replace(arrival, is_new=is_new))
    return sorted(arrivals, key=lambda each: (each.attempt.id, each.attempt.time or "", each.paths))


def told(error: BaseException) -> str:
    return str(error) if isinstance(error, WorkbookError) else repr(error)


def _identity(attempt: Attempt) -> tuple[object, ...]:
    late = None if attempt.site == NBGRADER else attempt.late  # there, it is only inherited
    said = (attempt.name, attempt.time, late, attempt.upload)
    return attempt.site, attempt.id, *said, attempt.files
