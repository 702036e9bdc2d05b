"""Moves what a person entered in the gradebook, when a student's work changes its id."""

from collections.abc import Iterable
from dataclasses import replace

from nbgrader import api
from sqlalchemy import select

from autograder.instructor.course_folder import copies
from autograder.instructor.course_folder.gradebook import Ledger, is_touched
from autograder.instructor.course_folder.record import Record
from autograder.instructor.course_folder.results import Result, results_folder


def follow_moves(ledger: Ledger, record: Record, unused_ids: Iterable[str]) -> list[str]:
    """A note on each move. A run that is killed on the way leaves the rest on record."""
    notes = [
        f"The work of {old} is now under {new}, with any marks and comments by hand."
        for old, new in record.moves.items()
        if _move(ledger, old, new)
    ]
    remove_unused(ledger, unused_ids)
    if record.moves:
        record.moves = {}
        record.save(ledger.released)
    return notes


def has_marks_by_hand(ledger: Ledger, id: str) -> bool:
    work = _work(ledger, id)
    return bool(work and any(map(is_touched, work.notebooks)))


def _move(ledger: Ledger, old: str, new: str) -> bool:
    released, source, target = ledger.released, _work(ledger, old), _work(ledger, new)
    if source:
        result = replace(Result.load(released, old), id=new)
        if target:
            moved, result = result, Result.load(released, new)
            sides = (source, moved), (target, result)
            raised = [its.is_our_flag for work, its in sides if work.notebooks[0].flagged]
            result.is_our_flag = bool(raised) and all(raised)  # a person's flag stays theirs
            _merge(source, target)
            marks = (each for notebook in target.notebooks for each in notebook.grades)
            # Or the next step would take them for new marks, which clear the flag.
            result.by_hand |= {ledger.checks[each.cell_id]: each.manual_score for each in marks}
            for notebook in source.notebooks:
                for row in (*notebook.grades, *notebook.comments, notebook):
                    ledger.db.delete(row)
            ledger.db.delete(source)
        else:
            ledger.db.add(ledger.db.get(api.Student, new) or api.Student(id=new))
            source.student_id = new
        result.save(released)
        ledger.db.commit()
    _clear_away(ledger, old)
    return bool(source)


def _merge(source: api.SubmittedAssignment, target: api.SubmittedAssignment) -> None:
    """Both ids had work, so each mark by hand is flagged: it may be of the other attempt."""
    target.extension = max(filter(None, (source.extension, target.extension)), default=None)
    for theirs, ours in zip(source.notebooks, target.notebooks, strict=True):
        ours.flagged = ours.flagged or theirs.flagged
        comments = {each.name: each for each in ours.comments}
        for each in theirs.comments:
            _add_to(comments[each.name], each.manual_comment)
        grades = {each.cell_id: each for each in ours.grades}
        for each in theirs.grades:
            grade = grades[each.cell_id]
            for column, what in ("manual_score", "mark"), ("extra_credit", "extra credit"):
                given, kept = getattr(each, column), getattr(grade, column)
                if given is None or given == kept:
                    continue
                grade.needs_manual_grade = True
                if kept is None:
                    setattr(grade, column, given)
                else:
                    note = f"Under the id {source.student_id}, the {what} by hand was {given:g}."
                    _add_to(comments[each.name.removesuffix("_check")], note)


def _add_to(comment: api.Comment, text: str | None) -> None:
    if text and text != comment.manual_comment:
        comment.manual_comment = "\n\n".join(filter(None, (comment.manual_comment, text)))


def remove_unused(ledger: Ledger, ids: Iterable[str]) -> None:
    """Not a student with work in any assignment, or with details that the instructor gave."""
    for id in ids:
        student = ledger.db.get(api.Student, id)
        if student and (student.submissions or student.email or student.lms_user_id):
            continue
        _clear_away(ledger, id)
        if student:
            ledger.db.delete(student)
            ledger.db.commit()


def _clear_away(ledger: Ledger, id: str) -> None:
    copies.clear_away(ledger.released, id, "submitted", "autograded", "feedback")
    (results_folder(ledger.released) / f"{id}.json").unlink(missing_ok=True)


def _work(ledger: Ledger, id: str) -> api.SubmittedAssignment | None:
    query = select(api.SubmittedAssignment)
    return ledger.db.scalar(query.filter_by(assignment_id=ledger.assignment_id, student_id=id))
