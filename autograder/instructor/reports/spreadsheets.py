"""The CSV of grades and the CSV of files. A name in them stays text, whatever it holds."""

import csv
import io
from collections.abc import Iterable
from operator import itemgetter
from pathlib import Path

from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.files import write_file
from autograder.instructor.course_folder.standing import Standing
from autograder.instructor.intake.model import Fate

# Of the grades. Each exercise and question gets one too, before the last.
COLUMNS = (
    *("student_id", "name", "status", "score", "max_score", "raw_score"),
    *("late", "days_late", "late_penalty", "submitted_at", "needs_review", "note"),
)


def write_grades(released: Released, students: list[Standing]) -> None:
    def row(student: Standing) -> dict[str, object]:
        marks = student.marks
        return {
            "student_id": student.id,
            "name": student.name,
            "status": student.status,
            "score": student.score,
            "max_score": released.max_score,
            "raw_score": student.raw_score,
            "late": student.lateness,
            "days_late": student.days_late or None,
            "late_penalty": student.penalty,
            "submitted_at": student.submitted_at and f"{student.submitted_at.isoformat()}Z",
            "needs_review": "yes" if student.needs_review or student.waiting else None,
            **{id: marks[id].score if marks else None for id in released.points},
            "note": student.note,
        }

    header = [*COLUMNS[:-1], *released.points, COLUMNS[-1]]
    write_csv(
        released.output("grades.csv"), [header, *map(itemgetter(*header), map(row, students))]
    )


def write_file_list(
    released: Released, files: Iterable[Fate], students: list[Standing], download: Path | None
) -> None:
    """Say what became of every file in the last download, and in `submitted/`."""
    outcomes = {each.id: (each.status, each.reason) for each in students}
    rows: list[tuple[str, ...]] = [
        (
            each.path,
            each.student,
            *(("skipped", each.reason) if each.reason else outcomes[each.student]),
        )
        for each in files
    ]
    path = released.output("files.csv")
    if not download and path.is_file():  # the other students' rows are known only from there
        relisted = {row[1] for row in rows if row[1]}
        with path.open(encoding="utf-8", errors="replace", newline="") as file:
            earlier = [tuple(row) for row in csv.reader(file) if relisted.isdisjoint(row[1:2])]
        rows = list(dict.fromkeys([*earlier[1:], *rows]))
    write_csv(path, [("file", "student_id", "outcome", "reason"), *rows])


def write_csv(path: Path, rows: Iterable[Iterable[object]]) -> None:
    """Write the rows, header first, as UTF-8. Numbers stay numbers, and None is an empty cell."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in rows)
    write_file(path, text.getvalue())


def _inert(cell: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running the text as a formula."""
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{cell}"
    return cell
