"""nbgrader's gradebook. Only the process that leads a run writes to it."""

import os
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path

from nbgrader import api
from nbgrader.coursedir import CourseDirectory
from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties
from nbgrader.utils import parse_utc
from sqlalchemy import select
from sqlalchemy.engine import make_url
from sqlalchemy.exc import DatabaseError
from sqlalchemy.orm import load_only
from traitlets.config import Config

from autograder.errors import WorkbookError
from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.flags import (
    enter_exercise,
    enter_question,
    flag_submission,
)
from autograder.instructor.course_folder.results import Result
from autograder.instructor.course_folder.standing import DAY, Mark, Standing, days

_OVERTAKEN = "The answer, its verdict or its worth has changed since it was marked by hand."


def find_alembic() -> None:
    """nbgrader runs `alembic` from PATH, which lacks it unless the environment is activated."""
    scripts, path = sysconfig.get_path("scripts"), os.environ.get("PATH", "")
    if scripts not in path.split(os.pathsep):
        os.environ["PATH"] = os.pathsep.join((scripts, path))


@contextmanager
def open_gradebook(course: CourseDirectory) -> Iterator[api.Gradebook]:
    find_alembic()
    if course.root not in sys.path:
        sys.path.append(course.root)  # where a course keeps its own late policy
    url = make_url(course.db_url)
    if url.get_backend_name() == "sqlite":
        url = url.set(database=str(Path(course.root, url.database or "")))
        url = url.update_query_dict({"timeout": "60"})  # wait for someone who is marking by hand
    try:
        with api.Gradebook(url, course.course_id) as gradebook:
            yield gradebook
    except DatabaseError as error:
        raise WorkbookError(
            f"The gradebook {course.db_url} cannot be used: {error.orig}. Close any program that "
            "has it open, and run the command again. If an older nbgrader made it, back it up "
            "and run: nbgrader db upgrade"
        ) from error


class Ledger:
    """One assignment's part of the gradebook."""

    def __init__(self, gradebook: api.Gradebook, released: Released, config: Config) -> None:
        self.db, self.released, self.config = gradebook.db, released, config
        try:
            notebook = gradebook.find_notebook(released.name, released.name)
        except api.MissingEntry as error:
            raise WorkbookError(
                f"The gradebook has no assignment called {released.name}. Release it again."
            ) from error
        self.assignment_id, self.notebook_id = notebook.assignment_id, notebook.id
        self.deadline = self.due(released.name)
        # Exercise ids by cell id. Naming the cells lets a query use the gradebook's only index.
        self.checks = {cell.id: cell.name.removesuffix("_check") for cell in notebook.grade_cells}
        self.answers = {cell.id: cell.name for cell in notebook.solution_cells}

    def names(self) -> dict[str, str]:
        """Of everyone in the gradebook, by id."""
        query = select(api.Student.id, api.Student.first_name, api.Student.last_name)
        return {id: " ".join(filter(None, name)) for id, *name in sorted(self.db.execute(query))}

    def due(self, assignment: str) -> datetime | None:
        return self.db.scalar(select(api.Assignment.duedate).filter_by(name=assignment))

    def standings(self) -> list[Standing]:
        return [self.standing(id) for id in self.names()]

    def enter(self, result: Result) -> None:
        """Record the automatic scores in one transaction, and leave what was marked by hand."""
        earlier = Result.load(self.released, result.id)
        student = self.db.get(api.Student, result.id) or api.Student(id=result.id)
        self.db.add(student)
        is_renamed = earlier.name and earlier.name != result.name
        if result.name and (is_renamed or not (student.last_name or student.first_name)):
            student.last_name, student.first_name = _last_and_first(result.name)
        if result.status in ("graded", "unreadable"):
            self._score(self._attempt(result.id) or self._new_attempt(result.id), result, earlier)
        elif result.status == "absent" != earlier.status and (notebook := self._attempt(result.id)):
            self._withdraw(notebook, result, earlier)
        self.db.commit()
        result.save(self.released)  # last, so that after a kill the change is still seen as one

    def _score(self, notebook: api.SubmittedNotebook, result: Result, earlier: Result) -> None:
        notebook.assignment.timestamp = parse_utc(result.submitted_at)
        notebook.assignment.extension = self._extension(notebook, result.extension, earlier)
        result.points = self.released.points
        for grade in self._grades(notebook):
            id = self.checks[grade.cell_id]
            enter = enter_question if id in self.released.terms.questions else enter_exercise
            enter(id, grade, result, earlier)
        flag_submission(notebook, result, earlier)
        for comment in notebook.comments if result.groups or earlier.groups else ():
            group = result.groups.get(self.answers[comment.cell_id])
            comment.auto_comment = (group and group.comment) or None

    def _withdraw(self, notebook: api.SubmittedNotebook, result: Result, earlier: Result) -> None:
        """The work has proved to be someone else's. What a person wrote stays, and is flagged."""
        if is_touched(notebook) or self._extension(notebook, None, earlier):
            self._score(notebook, result, earlier)
        else:
            for row in (*notebook.grades, *notebook.comments, notebook, notebook.assignment):
                self.db.delete(row)

    def restore_points(self) -> None:
        """Under 0.1.0, Generate let an edit in `source/` give the gradebook its own maximum."""
        assignment = self.released.assignment
        for cell, id in self.checks.items():
            if id in self.released.selection:
                self.db.get(api.GradeCell, cell).max_score = assignment.in_maximum(id)
        self.db.commit()

    def update_penalties(self) -> None:
        attempts = select(api.SubmittedNotebook).filter_by(notebook_id=self.notebook_id)
        for notebook in self.db.scalars(attempts).all():
            student = notebook.assignment.student_id
            result = Result.load(self.released, student)
            late = _seconds_late(notebook.assignment, result)
            penalty = self.penalty(student, notebook.score, late) if late else None
            notebook.late_submission_penalty = penalty
        self.db.commit()

    def seconds_late(self, student: str, time: str | None, extension: str | None) -> float | None:
        """Of an attempt that has not been entered, if it has a time and there is a deadline."""
        if not (time and self.deadline):
            return None
        earlier = Result.load(self.released, student)
        more = self._extension(self._attempt(student), extension, earlier) or timedelta()
        return max((parse_utc(time) - self.deadline - more).total_seconds(), 0)

    def _extension(
        self, notebook: api.SubmittedNotebook | None, until: str | None, earlier: Result
    ) -> timedelta | None:
        """The assignment's own, or else one that was granted in the gradebook."""
        if until and self.deadline:
            return max(parse_utc(until) - self.deadline, timedelta())
        return notebook.assignment.extension if notebook and not earlier.extension else None

    def standing(self, id: str) -> Standing:
        student = self.db.get(api.Student, id)
        result = Result.load(self.released, id)
        name = result.name or " ".join(filter(None, (student.first_name, student.last_name)))
        standing = Standing(id, name, result.status, result.reason, result.late)
        if not (notebook := self._attempt(id)):
            if result.status != "absent" or self.released.folder("submitted", id).exists():
                standing.status = "not_graded"
            return standing
        if result.status == "absent":  # entered by hand
            standing.status = "graded"
        attempt = notebook.assignment
        standing.submitted_at, standing.lacks_days = attempt.timestamp, result.lacks_days
        standing.seconds_late = _seconds_late(attempt, result)
        if result.days_late is not None or (attempt.timestamp and attempt.assignment.duedate):
            standing.late = standing.seconds_late > 0
        standing.penalty = notebook.late_submission_penalty or 0.0
        standing.is_flagged = bool(notebook.flagged)
        standing.doubts = result.doubts if notebook.flagged else []
        written = select(api.Comment.cell_id, api.Comment.manual_comment).where(
            api.Comment.notebook_id == notebook.id, api.Comment.cell_id.in_(self.answers)
        )
        comments = {self.answers[cell]: comment for cell, comment in self.db.execute(written)}
        for grade in self._grades(notebook):
            exercise = self.checks[grade.cell_id]
            by_hand, group = grade.manual_score is not None, result.groups.get(exercise)
            comment = comments.get(exercise) or (group and group.comment) or None
            by_group, extra = (
                bool(result.marked_group(exercise)) and not by_hand,
                grade.extra_credit,
            )
            standing.marks[exercise] = Mark(grade.score, by_hand, comment, by_group, extra or 0)
            if waits := result.needs_a_mark(exercise) and not by_hand:
                standing.waiting.append(exercise)
            if grade.needs_manual_grade and (not waits or result.open_reasons(exercise)):
                overtaken = [_OVERTAKEN] * (by_hand or bool(extra))
                standing.review[exercise] = [*result.open_reasons(exercise), *overtaken]
        return standing

    def _attempt(self, student: str) -> api.SubmittedNotebook | None:
        query = select(api.SubmittedNotebook).join(api.SubmittedAssignment)
        return self.db.scalar(
            query.where(
                api.SubmittedAssignment.assignment_id == self.assignment_id,
                api.SubmittedAssignment.student_id == student,
                api.SubmittedNotebook.notebook_id == self.notebook_id,
            )
        )

    def _new_attempt(self, student: str) -> api.SubmittedNotebook:
        """As `Gradebook.add_submission`, which would commit it before it had scores."""
        notebook = api.SubmittedNotebook(
            notebook_id=self.notebook_id,
            assignment=api.SubmittedAssignment(
                assignment_id=self.assignment_id, student_id=student
            ),
            grades=[api.Grade(cell_id=cell) for cell in self.checks],
            comments=[api.Comment(cell_id=cell) for cell in self.answers],
        )
        self.db.add(notebook)
        self.db.flush()
        return notebook

    def _grades(self, notebook: api.SubmittedNotebook) -> list[api.Grade]:
        grade = api.Grade
        wanted = (grade.auto_score, grade.manual_score, grade.score, grade.needs_manual_grade)
        query = select(grade).options(load_only(grade.cell_id, grade.extra_credit, *wanted))
        mine = query.where(grade.notebook_id == notebook.id, grade.cell_id.in_(self.checks))
        order = list(self.released.points).index
        return sorted(self.db.scalars(mine), key=lambda each: order(self.checks[each.cell_id]))

    def penalty(self, student: str, score: float, late: float) -> float:
        if self.released.terms.late_penalty:
            penalty = self.released.max_score * days(late) * self.released.terms.late_penalty / 100
        else:
            penalty = self._course_policy.late_submission_penalty(student, score, late)
        return min(max(penalty or 0.0, 0.0), score)

    @cached_property
    def _course_policy(self) -> LateSubmissionPlugin:
        """The late-submission plugin that the course's config names, or nbgrader's own."""
        step = AssignLatePenalties(config=self.config)
        return step.plugin_class(parent=step)


def is_touched(notebook: api.SubmittedNotebook) -> bool:
    """Whether a person has given it a mark, extra credit or a comment."""
    by_hand = [each.manual_comment for each in notebook.comments]
    by_hand += [mark for e in notebook.grades for mark in (e.manual_score, e.extra_credit)]
    return any(each is not None for each in by_hand)


def _seconds_late(attempt: api.SubmittedAssignment, result: Result) -> float:
    """The instructor's figure, or else nbgrader's, which fails on an extension with no due date."""
    if result.days_late is not None:
        return result.days_late * DAY
    return attempt.total_seconds_late if attempt.assignment.duedate else 0


def _last_and_first(name: str) -> tuple[str, str | None]:
    if "<" in name:  # the formgrader puts a name into its page unescaped, if it has both parts
        return name, None
    last, comma, first = name.partition(",")
    if not comma:
        first, _, last = name.rpartition(" ")
    return last.strip(), first.strip() or None
