"""The file that takes the grades back to Canvas or Moodle."""

import re
from collections.abc import Iterator
from pathlib import Path

from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.standing import Standing
from autograder.instructor.intake.roster import Table, letters, read_table
from autograder.instructor.reports.spreadsheets import write_csv

Row = list[object]


def write_upload(
    released: Released, site: str, students: list[Standing], roster: Path | None
) -> Path | None:
    """Only those with a mark get a row, so that an upload changes no one else's grade."""
    marked = {
        each.site_id: each
        for each in students
        if each.site_id and each.status in ("graded", "unreadable")
    }
    rows_for = {"Canvas": _canvas, "Moodle": _moodle}
    if not marked or site not in rows_for:
        return None
    table = read_table(roster) if roster else Table([""], [])
    path = released.output(f"{site.lower()}.csv")
    write_csv(path, rows_for[site](released, marked, table))
    return path


def _canvas(released: Released, marked: dict[str, Standing], roster: Table) -> Iterator[Row]:
    """Canvas's own export heads an assignment `Title (id)`. It offers to add any other title."""
    titles = (re.fullmatch(r"(.*) \(\d+\)", heading) for heading in roster.header)
    known = (each[0] for each in titles if each and letters(each[1]) == letters(released.name))
    sections = dict(zip(roster.column("id"), roster.column("section"), strict=True))
    yield ["Student", "ID", "Section", next(known, released.name)]
    yield ["Points Possible", "", "", released.max_score]
    for id, student in marked.items():
        yield [student.name, id, sections.get(id), student.score]


def _moodle(released: Released, marked: dict[str, Standing], roster: Table) -> Iterator[Row]:
    """The grading worksheet, filled in. Its headings follow the site's language."""
    maximum, dates = _column_of_maximum(roster), roster.date_columns()
    if not (roster.participants() and maximum and dates):
        yield ["Identifier", "Full name", "Grade", "Last modified (grade)"]
        for id, student in marked.items():
            yield [f"Participant {id}", student.name, student.score, None]
        return
    width = dates[-1] + 1  # comments follow `Last modified (grade)`, and must stay as they are
    yield [*roster.header[:width]]
    for id, cells in zip(roster.participants(), roster.rows, strict=True):
        if id in marked:
            row: Row = [None if cell == "-" else cell for cell in cells[:width]]
            out_of = float(cells[maximum].replace(",", "."))
            row[maximum - 1] = round(marked[id].score * out_of / released.max_score, 2)
            yield row


def _column_of_maximum(roster: Table) -> int | None:
    """The last column with one number all the way down. The grade's is the one before it."""
    for index in reversed(range(2, len(roster.header))):
        cells = {row[index].strip() for row in roster.rows}
        if len(cells) == 1 and re.fullmatch(r"\d+([.,]\d+)?", cells.pop()):
            return index
    return None
