"""The files that take the grades back to Canvas and Moodle."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.record import CANVAS, MOODLE, Record
from autograder.instructor.course_folder.standing import Standing
from autograder.instructor.intake.enrolment import Person
from autograder.instructor.intake.roster import Table, letters, table_of
from autograder.instructor.reports.spreadsheets import write_csv
from autograder.terminal import counted

Row = list[object]
Marked = dict[str, Standing]  # by the site's id


@dataclass
class Upload:
    rows: list[Row] = field(default_factory=list)
    note: str = ""  # what to know before uploading it


def write_uploads(
    released: Released, record: Record, people: list[Person], students: list[Standing]
) -> tuple[list[Path], list[str]]:
    """The files, and notes on them. Only those with a mark get a row, so no other grade changes."""
    standings = {each.id: each for each in students if each.has_mark}
    paths, notes = list[Path](), list[str]()
    for site, fill in {CANVAS: _canvas, MOODLE: _moodle}.items():
        roster = table_of(record.rosters[site]) if site in record.rosters else None
        listed = set(roster.site_ids()) if roster else None
        marked = {
            id: standings[person.id]
            for person in people
            if (id := person.site_ids.get(site, "")).isdecimal() and person.id in standings
            if listed is None or id in listed
        }
        path = released.output(f"{site.lower()}.csv")
        if not marked:
            path.unlink(missing_ok=True)  # or it would hold marks that no longer stand
            continue
        upload = fill(released, marked, roster)
        write_csv(path, upload.rows)
        paths.append(path)
        notes += filter(None, [upload.note])
        if short := {each.id for each in marked.values() if each.waiting}:
            notes.append(
                f"Do not upload {path.name} yet: it is short for {counted(len(short), 'student')}, "
                "whose written answers have no mark. Mark those, and run grade-class again."
            )
        if late := sorted({each.label for each in marked.values() if each.lacks_days}):
            notes.append(
                f"Do not upload {path.name} yet: it has no late penalty for {', '.join(late)}. "
                "Give their days under [days_late], and run grade-class again."
            )
        if left_out := sorted(standings.keys() - {each.id for each in marked.values()}):
            who = ", ".join(standings[id].label for id in left_out)
            notes.append(
                f"{path.name} has no row for these, whom {site} is not known to list: {who}."
            )
    return paths, notes


def _canvas(released: Released, marked: Marked, export: Table | None) -> Upload:
    """Canvas sets only a new assignment's points, so scores are scaled to an existing one's."""
    export = export or Table([""], [])
    title, points, note = released.name, None, ""
    if len(columns := _columns_titled(released.name, export)) == 1:
        title = export.header[columns[0]]
        rows = zip(export.column("student"), export.rows, strict=True)
        points = next(
            (_number(r[columns[0]]) for s, r in rows if letters(s) == "pointspossible"), None
        )
        if not points:
            note = f"Canvas's export gives {title} no points, so set them to {released.max_score}."
    else:
        note = (
            f"Canvas's upload is out of {released.max_score}, for a new assignment. To scale it to "
            f"an existing one, call just that one {title}, and give Canvas's export as --roster."
        )
    sections = dict(zip(export.site_ids(), export.column("section"), strict=True))
    out_of = points or released.max_score
    upload = Upload([["Student", "ID", "Section", title]], note)
    upload.rows.append(["Points Possible", "", "", int(out_of) if out_of % 1 == 0 else out_of])
    for id, student in marked.items():
        upload.rows.append([student.name, id, sections.get(id), _scaled(student, out_of, released)])
    return upload


def _columns_titled(name: str, export: Table) -> list[int]:
    """Canvas heads an assignment `Title (id)`."""
    found = (re.fullmatch(r"(.*?) ?[(（]\d+[)）]", heading.strip()) for heading in export.header)
    titles = {index: each[1] for index, each in enumerate(found) if each}
    exact = [index for index, title in titles.items() if title == name]
    return exact or [index for index, title in titles.items() if letters(title) == letters(name)]


def _moodle(released: Released, marked: Marked, worksheet: Table | None) -> Upload:
    """The grading worksheet, filled in. Its headings follow the site's language."""
    if not worksheet or not (maximum := _maximum(worksheet)):
        rows: list[Row] = [["Identifier", "Full name", "Grade", "Last modified (grade)"]]
        rows += [[f"Participant {id}", each.name, each.score, None] for id, each in marked.items()]
        scale = f"Moodle's upload is out of {released.max_score}"
        if worksheet:
            return Upload(rows, f"{scale}, since the worksheet gives no maximum grade.")
        remedy = "To scale it, and always for groups' work, give the worksheet as --roster."
        return Upload(rows, f"{scale}, and takes each folder for one student's. {remedy}")
    column, out_of = maximum
    grade = next(iter(_headed("grade", worksheet)), column - 1)
    # Comments follow the dates. They are left out, so that they stay as they are in Moodle.
    last = max(*worksheet.date_columns(), *_headed("identifier", worksheet), grade, column)
    kept = sorted({*range(last + 1)}.difference(_headed("feedbackcomments", worksheet)))
    upload = Upload([[worksheet.header[index] for index in kept]])
    for id, cells in zip(worksheet.site_ids(), worksheet.rows, strict=True):
        if id in marked:
            row: Row = [None if cell == "-" else cell for cell in cells]
            row[grade] = _scaled(marked[id], out_of, released)
            upload.rows.append([row[index] for index in kept])
    return upload


def _maximum(worksheet: Table) -> tuple[int, float] | None:
    """Its column and value. In another language: the last before the dates with one number."""
    before_dates = range(2, max(worksheet.date_columns(), default=0))
    is_english = _headed("grade", worksheet)
    for index in reversed(_headed("maximumgrade", worksheet) if is_english else before_dates):
        numbers = {number for row in worksheet.rows if (number := _number(row[index]))}
        if len(numbers) == 1:
            return index, numbers.pop()
    return None


def _headed(heading: str, table: Table) -> list[int]:
    return [index for index, each in enumerate(table.header) if letters(each) == heading]


def _scaled(student: Standing, out_of: float, released: Released) -> float:
    return round(student.score * out_of / released.max_score, 2)


def _number(cell: str) -> float | None:
    """Either site writes two decimals, or none, after the mark that its language uses."""
    found = re.fullmatch(r"(\d+|\d{1,3}(?:[,.'\s]\d{3})+(?=[.,]))(?:[.,](\d\d?))?", cell.strip())
    return float(f"{''.join(filter(str.isdecimal, found[1]))}.{found[2] or 0}") if found else None
