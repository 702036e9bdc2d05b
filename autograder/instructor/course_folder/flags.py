"""Enters each automatic score, and decides what is flagged for a person.

A change raises an exercise's flag. A new mark by hand clears it, as does the formgrader.
"""

from nbgrader import api

from autograder.book import POINTS
from autograder.instructor.course_folder.record import bare
from autograder.instructor.course_folder.results import Result
from autograder.submission.syntax import same_code


def flag_submission(notebook: api.SubmittedNotebook, result: Result, earlier: Result) -> None:
    """A doubt about the whole takes the submission's own flag, which no mark clears."""
    result.is_our_flag = earlier.is_our_flag and bool(notebook.flagged)
    is_new_work = (result.answers, result.prose) != (earlier.answers, earlier.prose)
    if not result.doubts and result.is_our_flag:
        notebook.flagged = result.is_our_flag = False
    elif set(result.doubts).difference(() if is_new_work else earlier.doubts):
        result.is_our_flag |= not notebook.flagged
        notebook.flagged = True


def enter_exercise(id: str, grade: api.Grade, result: Result, earlier: Result) -> None:
    manual, was_manual = grade.manual_score, earlier.by_hand.get(id, grade.manual_score)
    score = verdict.score if (verdict := result.by_exercise.get(id)) else 0.0
    is_unmarked = manual is None and was_manual is not None
    is_moved = grade.auto_score not in (score, _score_of_same_verdict(id, result, earlier))
    group, was_group = result.marked_group(id), earlier.marked_group(id)
    if group or was_group:  # a student's own mark wins, so for them this is no news
        score = group.points(result.points[id]) if group else score
        is_moved = manual is None and group != was_group
    is_touched = manual is not None or bool(grade.extra_credit)
    is_moved |= is_touched and earlier.points.get(id, POINTS) != result.points[id]
    if is_moved or _differ(id, result, earlier) or is_unmarked:
        is_open = bool(result.open_reasons(id)) or not result.report
        grade.needs_manual_grade = is_open or is_touched
    elif manual != was_manual:
        grade.needs_manual_grade = False
    grade.auto_score, result.by_hand[id] = score, manual


def enter_question(id: str, grade: api.Grade, result: Result, earlier: Result) -> None:
    """An answered one has no automatic score, so that in the formgrader only a mark resolves it."""
    manual, was_manual = grade.manual_score, earlier.by_hand.get(id, grade.manual_score)
    now, then = (
        (
            each.prose.get(id, "").split(),
            bool(each.review.get(id)),
            each.points.get(id),
            not each.report,
        )
        for each in (result, earlier)
    )
    waits = result.needs_a_mark(id)
    if manual is None and (waits or now != then or was_manual is not None):
        grade.needs_manual_grade = waits or id in result.review or not result.report
    elif now != then or manual != was_manual:
        grade.needs_manual_grade = now != then
    grade.auto_score, result.by_hand[id] = None if waits else 0.0, manual


def _differ(id: str, result: Result, earlier: Result) -> bool:
    """Whether there is something new to look at in this exercise, whatever its score."""
    answers = (bare(id, each.answers.get(id, "")) for each in (result, earlier))
    is_new = result.review.get(id) != earlier.review.get(id)
    now, then = _faults(id, result), _faults(id, earlier)
    is_new |= bool(now and then) and now != then  # as after a change to a helper file
    return is_new or bool(result.report) != bool(earlier.report) or not same_code(*answers)


def _faults(id: str, result: Result) -> list[str]:
    """The id of the answer's group, or else those of its known mistakes."""
    if group := result.groups.get(id):
        return [group.id]
    verdict = result.by_exercise.get(id)
    return sorted(each.id for each in verdict.mistakes) if verdict else []


def _score_of_same_verdict(id: str, result: Result, earlier: Result) -> float:
    """The earlier score, if only prices or points can have moved it. Or else one that none is."""
    now, then = result.by_exercise.get(id), earlier.by_exercise.get(id)
    is_same = now and then and (result.key, now.checks) == (earlier.key, then.checks)
    return then.score if then and is_same else -1
