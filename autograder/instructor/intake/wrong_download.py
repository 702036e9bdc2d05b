"""Refuses a download that is not this assignment's, before it reaches the record."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import WorkbookError
from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.record import MOODLE, SET_ASIDE, Attempt, Record
from autograder.instructor.intake.folders import called
from autograder.instructor.intake.groups import MoodleGroups
from autograder.instructor.intake.roster import letters, table_of
from autograder.submission import Submission
from autograder.terminal import counted

_NEARLY_NOBODY = 0.2  # at most this share of the students has an answer
_NUMBERS = "these participants' numbers, which Moodle gives anew for each assignment"


@dataclass(frozen=True)
class Sibling:
    """Another assignment of the course."""

    name: str
    selection: Collection[str]
    is_later: bool


def meant_for(
    work: Submission, paths: Collection[str], released: Released, siblings: Sequence[Sibling]
) -> str:
    """The assignment that this work looks to be for, if that is another. They share exercises."""
    names = {called(part) for path in paths for part in re.split(r"[/.]", path)}
    if letters(released.name) in names:
        return ""
    ours = {each.id for each in released.needed}
    present = {*work.answers, *work.problems}
    for other in siblings:
        theirs = work.book.keys() & other.selection
        goes_beyond = other.is_later and any(map(work.is_started, theirs - ours))
        only_ours = {*released.selection} - theirs
        stops_short = theirs and theirs <= present and only_ours and present.isdisjoint(only_ours)
        if letters(other.name) in names or goes_beyond or stops_short:
            return other.name
    return ""


def refuse_if_wrong(
    download: str,
    found: Sequence[Attempt],
    others: Sequence[str],
    earlier: Sequence[Attempt],
    released: Released,
) -> None:
    """`others` has what `meant_for` said of each new attempt, and `earlier` is the record's."""
    if reason := next(_reasons(found, others, earlier, released), None):
        raise WorkbookError(
            f"Nothing was graded, and no mark changed: {download} does not look like a download "
            f"of {released.name}. {reason}\nCheck the download and --name. To take one student's "
            "work from it all the same, add --student ID."
        )


def refuse_if_anothers(
    download: Path,
    found: Sequence[Attempt],
    earlier: Sequence[Attempt],
    records: Mapping[str, Record],
    released: Released,
) -> None:
    """`records` has the other assignments', and `earlier` what this one's held before."""
    wanted = f"for-{released.name}"
    if wanted in (download.name, download.stem):
        return
    shown = set().union(*map(_signs, found))
    ours = sum(not shown.isdisjoint(_signs(each)) for each in earlier)
    for name, record in records.items():
        held = set().union(*map(_signs, record.attempts))
        worksheet = table_of(record.rosters.get(MOODLE, [[""]]))
        held |= set(map(_participant, worksheet.site_ids(), worksheet.names()))
        if MoodleGroups(worksheet, {each.name for each in record.attempts}).members:
            held = {sign for sign in held if sign[0] != _NUMBERS}  # a group keeps its number
        shared = [min(str(s[0]) for s in signs) for e in found if (signs := _signs(e) & held)]
        theirs = sum(not shown.isdisjoint(_signs(each)) for each in record.attempts)
        if 2 * len(shared) > len(found) and (theirs > ours or not ours):
            raise WorkbookError(
                f"Nothing was graded, and no mark changed: {download} looks like a download of "
                f"{name}, whose record already has {min(shared)}. Check the download and --name.\n"
                f"If it really is {released.name}'s too, rename it {wanted}"
                f"{download.suffix * download.is_file()}. If it went to {name} by mistake, move "
                f"its file from private/{name}/downloads/ to private/{name}/{SET_ASIDE}/."
            )


def _signs(attempt: Attempt) -> set[tuple[object, ...]]:
    """What a download of another assignment would not share, each led by its description."""
    site, said = attempt.site, (attempt.id, attempt.time, attempt.upload, attempt.files)
    signs: set[tuple[object, ...]] = set()
    if attempt.origin:
        signs.add((f"{site}'s assignment {attempt.origin.strip('_')}",))
    if site == MOODLE:  # its numbers tell, so the same files need not
        signs.add(_participant(attempt.id, attempt.name))
    elif attempt.files:
        signs.add(("these very attempts", site, *said))
    return signs


def _participant(id: str, name: str) -> tuple[object, ...]:
    return _NUMBERS, id, letters(name)


def _reasons(
    found: Sequence[Attempt], others: Sequence[str], earlier: Sequence[Attempt], released: Released
) -> Iterator[str]:
    for name, count in Counter(filter(None, others)).most_common(1):
        if 2 * count > len(others):
            yield f"{count} of its {counted(len(others), 'new attempt')} fit {name} better."
    students = {each.id for each in found if not (each.is_empty or each.fault)}
    answering = {each.id for each in found if each.answered}
    if students and len(answering) <= _NEARLY_NOBODY * len(students):
        problem = next((f" One says: {each.problem}" for each in found if each.problem), "")
        share = f"{len(answering)} of {counted(len(students), 'student')}"
        yield f"{share} answered any of {', '.join(released.selection)}.{problem}"
    site = found[0].site
    known = {each.origin for each in earlier if each.origin and each.site == site}
    if known and known.isdisjoint(origins := {each.origin for each in found}):
        now, before = (min(each).strip("_") for each in (origins, known))
        yield f"{site} calls its assignment {now}, and that of the earlier downloads {before}."
    if site == MOODLE:  # which numbers its participants anew for each assignment
        ids = {each.id for each in earlier if each.site == MOODLE}
        names = {each.name for each in earlier if each.site == MOODLE}
        renumbered = {each.id for each in found if each.name in names and each.id not in ids}
        if 2 * len(renumbered) > max(len(students), 2):
            yield "Its participants have other numbers than in the earlier downloads."
