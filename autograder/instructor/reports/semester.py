"""The CSV of the whole course: a row for each student, and a column for each assignment."""

from collections import defaultdict
from pathlib import Path

from nbgrader import api
from sqlalchemy import Integer, cast, func, select

from autograder.errors import WorkbookError
from autograder.instructor.course_folder.assignment import Layout, Released
from autograder.instructor.course_folder.gradebook import Ledger
from autograder.instructor.intake.splits import Split
from autograder.instructor.reports import reported
from autograder.instructor.reports.spreadsheets import write_csv
from autograder.report import total


def semester_path(layout: Layout) -> Path:
    return layout.root / "semester.csv"


def write_semester(ledger: Ledger, splits: list[Split]) -> None:
    """From the gradebook, so it has the course's other nbgrader assignments too."""
    layout, (scores, unsettled) = ledger.released.layout, _scores(ledger)
    booked = ledger.db.execute(select(api.Assignment.name, api.Assignment.duedate)).all()
    order = sorted(booked, key=lambda each: (not each[1], each[1] or 0, len(each[0]), each[0]))
    waiting = {name: _not_graded(_files_of(layout, name)) for name, _ in order}
    stale = [name for name in layout.released() if _is_out_of_date(layout, name)]
    unsettled |= {(name, id) for name in stale for id in scores[name]}
    for name in layout.released():
        unsettled |= {(name, id) for id in reported.lacking_days(_files_of(layout, name))}
    for each in splits:
        name = each.assignment or ledger.released.name
        unsettled |= {(name, id) for id in (each.id, *each.others)}

    def cell(id: str, name: str) -> float | str | None:
        if id in waiting[name]:
            return "not graded"
        return scores[name].get(id, "absent") if scores[name] else None

    rows: list[list[object]] = [["student_id", "name", *waiting, "total", "needs_review"]]
    for id, name in ledger.names().items():
        cells = [cell(id, each) for each in waiting]
        to_review = [each for each in waiting if (each, id) in unsettled or id in waiting[each]]
        marks = (each for each in cells if isinstance(each, float))
        rows.append([id, name, *cells, float(total(marks)), " ".join(to_review)])
    write_csv(semester_path(layout), rows)


def _scores(ledger: Ledger) -> tuple[dict[str, dict[str, float]], set[tuple[str, str]]]:
    """By assignment and student, after the late penalty; and those that a person has yet to see."""
    notebook, attempt = api.SubmittedNotebook, api.SubmittedAssignment
    is_open = func.max(cast(api.Grade.needs_manual_grade, Integer))
    facts = (api.Assignment.name, attempt.student_id, notebook.late_submission_penalty)
    query = (
        select(*facts, notebook.flagged, func.sum(api.Grade.score), is_open)
        .select_from(api.Grade)
        .join(notebook, notebook.id == api.Grade.notebook_id)
        .join(attempt, attempt.id == notebook.assignment_id)
        .join(api.Assignment, api.Assignment.id == attempt.assignment_id)
        .group_by(notebook.id, notebook.flagged, *facts)
    )
    scores: dict[str, dict[str, float]] = defaultdict(dict)
    unsettled = set()
    for name, id, penalty, is_flagged, score, needs_a_mark in ledger.db.execute(query):
        scores[name][id] = round(scores[name].get(id, 0) + max(0.0, score - (penalty or 0)), 6)
        if is_flagged or needs_a_mark:
            unsettled.add((name, id))
    return scores, unsettled


def _files_of(layout: Layout, name: str) -> Released:
    """Good only for where an assignment's files lie."""
    return Released(layout, name, [], "")


def _not_graded(assignment: Released) -> set[str]:
    """Those whom its last run gave no mark, and those whose work has been collected since."""
    graded = assignment.folders("autograded")
    return {*reported.not_graded(assignment), *assignment.folders("submitted").keys() - graded}


def _is_out_of_date(layout: Layout, name: str) -> bool:
    try:
        return reported.is_out_of_date(Released.load(layout, name))
    except WorkbookError:  # its own next run says what is damaged
        return True
