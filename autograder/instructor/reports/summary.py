"""What a run did, and all that an instructor should know before trusting its marks."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.days_late import place_for_days
from autograder.instructor.course_folder.record import Attempt
from autograder.instructor.course_folder.standing import Standing
from autograder.instructor.intake.model import Fate
from autograder.instructor.intake.splits import Split
from autograder.instructor.reports.class_page import headcount
from autograder.instructor.reports.pages import feedback_path
from autograder.instructor.reports.semester import semester_path
from autograder.terminal import counted

_LISTED = 10  # students or files in one of the summary's lists


@dataclass(frozen=True)
class Found:
    """An attempt that this run came across, and one of its students."""

    student: str
    attempt: Attempt
    paths: list[str]
    is_new: bool
    counts: bool


@dataclass(frozen=True)
class Update:
    released: Released
    students: list[Standing]  # everyone in the gradebook
    before: dict[str, float]  # the scores that the last run reported
    graded: int  # how many have a new result
    found: list[Found]
    skipped: list[Fate]
    by_arrival: list[str]  # those whose attempt counts only for having been seen last
    unlisted: list[str]  # those who are on no roster, if there is one
    splits: list[Split]  # in the whole course
    uploads: list[Path]
    notes: list[str]  # on groups, extensions and uploads
    counting: dict[str, Attempt | None]  # by student, the attempt that counts


def summary(update: Update) -> str:
    released, skipped = update.released, sum(not each.is_receipt for each in update.skipped)
    files = released.output("files.csv")
    places = [
        ("grades", released.output("grades.csv"), ""),
        ("semester", semester_path(released.layout), ""),
        *(("upload", path, "") for path in update.uploads),
        ("class page", released.output("class.html"), ""),
        ("feedback", feedback_path(released, "STUDENT"), ""),
        *[("files", files, f" ({skipped} skipped)" if skipped else "")] * files.exists(),
    ]
    lines = [f"  {label:<11}{os.path.relpath(path)}{note}" for label, path, note in places]
    return "\n".join([*news(update), *lines])


def rehearsed(update: Update) -> str:
    """Who was found, as whom, and what would become of each mark."""
    students = {each.id: each for each in update.students}
    lines = []
    for each in update.found:
        student, attempt = students[each.student], each.attempt
        source = " ".join(filter(None, (attempt.site, attempt.id, attempt.name, attempt.time)))
        state = "new" if each.is_new else "on record"
        effect = _change(student, update.before) if each.counts else "does not count"
        lines.append(f"{each.paths[0]} ({source}, {state})\n  {student.label}: {effect}")
    ending = "This was a dry run: nothing was written. A real one would say the above."
    return "\n".join([*lines, *news(update), ending])


def news(update: Update) -> Iterator[str]:
    students = update.students
    yield headcount(students)
    yield from _moves(update)
    flagged = sorted((s for s in students if s.needs_a_person), key=lambda s: s.has_mark)
    if review := sum(bool(each.review or each.is_flagged) for each in students):
        yield f"{counted(review, 'submission')} to review in the formgrader."
    for each in flagged[:_LISTED]:
        state = "needs review" if each.status == "graded" else each.status.replace("_", " ")
        yield f"✗ {each.label}, {state}. {each.note}"
    if len(flagged) > _LISTED:
        yield f"The class page lists {len(flagged) - _LISTED} more like these."
    if any(each.doubts for each in students):
        yield (
            "No mark clears a doubt about a whole submission. When you have settled one, open it "
            "in the formgrader and press Ctrl+Shift+F."
        )
    yield from _cautions(update)
    yield from update.notes


def _moves(update: Update) -> Iterator[str]:
    before, students = update.before, [s for s in update.students if s.status != "not_graded"]
    known = [each for each in students if each.id in before]
    rose = [each for each in known if each.score > before[each.id]]
    fell = [each for each in known if each.score < before[each.id]]
    new = sum(each.has_mark and each.id not in before for each in students)
    yield (
        f"{update.graded} graded anew in this run. "
        f"Marks: {new} new, {len(rose)} rose, {len(fell)} fell."
    )
    for verb, moved in ("rose", rose), ("fell", fell):
        yield from (f"  {verb}: {each.label}, {_change(each, before)}" for each in moved)


def _cautions(update: Update) -> Iterator[str]:
    who = {each.id: each.label for each in update.students}

    def named(ids: Iterable[str]) -> str:
        return listed([who.get(id, id) for id in ids])

    if update.by_arrival:
        yield (
            "No time says which attempt is the latest, so the one that was added to the record "
            f"last counts, for: {named(update.by_arrival)}."
        )
    counting = {each.student for each in update.found if each.counts}
    if stale := sorted({each.student for each in update.found} - counting):
        yield f"Another attempt counts, and not the one found in this run, for: {named(stale)}."
    if update.unlisted:
        yield f"Graded, but not on the roster: {named(update.unlisted)}."
    yield from _splits(update.splits, update.released.name)
    if lost := [each.path for each in update.skipped if each.matters]:
        yield f"Not used, though a mark may hang on it: {listed(lost)}. See the list of files."
    undated = sum(s.has_mark and not s.submitted_at and s.late is None for s in update.students)
    if update.released.terms.late_penalty and undated:
        work = counted(undated, "submission")
        yield (
            f"The site gives no time for {work}, so no late penalty applies there. For any that "
            f"is late, put its days under [days_late] in {place_for_days(update.released)}."
        )
    no_deadline = any(s.submitted_at and s.late is None for s in update.students)
    if update.released.terms.late_penalty and no_deadline:
        yield "There is a late penalty but no due date, so no time is late. Release it with --due."


def _splits(splits: list[Split], graded: str) -> Iterator[str]:
    """A line for each remedy."""
    pairs = defaultdict(list)
    for each in splits:
        pair = f"{each.id} as {' or '.join(each.others)}"
        pairs[each.assignment or graded, each.remedy].append(pair)
    for (name, remedy), found in pairs.items():
        command = f"autograder grade-class --name {name}"
        advice = {
            "run": f"To join the rows, run: {command}",
            "rename": f"To join the rows, move their work in submitted/ to the other id, and run: "
            f"{command}",
            "roster": "Give each student one row of a roster, with their usual id under student_id "
            f"and any other under username, and run: {command} --roster FILE",
        }
        has = "may have" if remedy == "roster" else "has"
        yield (
            f"A student in {name} {has} a second row in semester.csv: {listed(found)}. "
            + advice[remedy]
        )


def _change(student: Standing, before: dict[str, float]) -> str:
    now = f"{student.score:g}" if student.has_mark else student.status.replace("_", " ")
    if student.id not in before:
        return f"no mark → {now}"
    return (
        f"stays {now}" if before[student.id] == student.score else f"{before[student.id]:g} → {now}"
    )


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _LISTED} more" if len(names) > _LISTED else ""
    return ", ".join(names[:_LISTED]) + more
