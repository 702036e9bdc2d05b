"""The job for one student: get the verdict on their attempt, and file it where nbgrader looks."""

import json
import re
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any

from autograder.errors import WorkbookError
from autograder.instructor.course_folder import copies
from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.files import write_file
from autograder.instructor.course_folder.record import NBGRADER, Attempt
from autograder.instructor.course_folder.results import Result
from autograder.instructor.course_folder.verdicts import Verdicts
from autograder.instructor.reports.pages import feedback_text
from autograder.notebook import build_notebook
from autograder.report import Report
from autograder.submission import Submission
from autograder.submission.questions import heading


@dataclass(frozen=True)
class Task:
    id: str
    name: str
    attempt: Attempt | None  # the one that counts
    doubts: list[tuple[str, str]]  # about whose it is, or that it counts; by exercise id, or ""
    force: bool = False  # judge it even if its verdict is stored
    shown_again: Attempt | None = None  # an earlier one, which their last download held
    extension: str | None = None  # ISO 8601
    fault: str = ""  # why another attempt, which may be the best, has no verdict
    days_late: int | None = None
    lacks_days: str = ""


@dataclass(frozen=True)
class Contest:
    """A student's attempts, of which the best will count."""

    student: str
    attempts: list[Attempt]
    force: bool


@dataclass(frozen=True)
class StudentJob:
    verdicts: Verdicts
    confined: bool

    @property
    def released(self) -> Released:
        return self.verdicts.released

    def __call__(self, task: Task) -> tuple[Result, bool]:
        """The student's result, and whether it has a new verdict."""
        released, attempt = self.released, task.attempt
        earlier = Result.load(released, task.id)
        result, work = Result(task.id, task.name), Submission(released.book, {})
        if not attempt:
            if earlier.status != "absent":
                copies.clear_away(released, task.id, "submitted", "autograded", "feedback")
            return result, False
        if task.fault:
            raise WorkbookError(task.fault)
        if attempt.fault:
            raise WorkbookError(f"{attempt.fault} Give its download again.")
        result.submitted_at, result.late = attempt.time, attempt.late
        result.extension, result.points = task.extension, released.points
        result.days_late, result.lacks_days = task.days_late, task.lacks_days
        result.doubts = [why for id, why in task.doubts if not id]
        result.status, result.reason, is_new = "unreadable", attempt.problem, task.force
        if attempt.work:
            work = attempt.read(released)
            verdicts, is_new = self._verdicts_on(attempt, task.force)
            result.report = released.marked(verdicts)
            result.status, result.key = "graded", self.verdicts.key(attempt)
            answers = work.answers.items()
            result.answers = {id: each.text for id, each in answers if id in released.selection}
            handed_in = {*work.answers, *work.problems}
            missing = ", ".join(id for id in released.selection if id not in handed_in)
            result.reason = missing and f"No answer was found for {missing}."
            whole = [*result.report.review, *self._doubt_on_return(task, result.report)]
            result.doubts = list(dict.fromkeys(result.doubts + whole))
            result.review = _review(result.report, task.doubts)
            result.prose = work.prose
            for id in released.questions:
                reasons = work.written[id].doubts if id in work.written else []
                if reasons := reasons + [why for about, why in task.doubts if about == id]:
                    result.review[id] = reasons
        is_changed = replace(earlier, key=result.key, by_hand={}) != result
        if is_changed or not released.notebook("autograded", task.id).is_file():
            # If the run is cut short, no old page is left.
            copies.clear_away(released, task.id, "feedback")
            self._file_notebooks(attempt, work, result)
        result.stamp(released, "autograded")
        return result, is_new or (is_changed and not _is_same_work(result, earlier))

    def rate(self, contest: Contest) -> list[tuple[float, float]]:
        """For each attempt: its score, and the most that a person's review could make of it."""
        rated = []
        for attempt in contest.attempts:
            verdicts, _ = self._verdicts_on(attempt, contest.force)
            report = self.released.marked(verdicts)
            doubted = [each for each in report.exercises if each.review or report.review]
            rated.append((report.score, report.score + sum(e.max_score - e.score for e in doubted)))
        return rated

    def _verdicts_on(self, attempt: Attempt, force: bool = False) -> tuple[Report, bool]:
        """And whether they are new."""
        if not force and (stored := self.verdicts.stored(attempt)):
            return stored, False
        return self.verdicts.judge(attempt, confined=self.confined, afresh=force), True

    def _doubt_on_return(self, task: Task, report: Report) -> list[str]:
        if not (again := task.shown_again):
            return []
        other, _ = self._verdicts_on(again)
        now, then = (
            [each.score for each in one.exercises] for one in (report, self.released.marked(other))
        )
        why = (
            f"The last download shows an earlier attempt again, which earns {sum(then):g}. If the "
            f"student went back to it, give that download with --student {task.id}. If the "
            "download is an old one, give the newest again."
        )
        has_other_prose = task.attempt and task.attempt.prose != again.prose
        return [why] if now != then or has_other_prose else []

    def _file_notebooks(self, attempt: Attempt, work: Submission, result: Result) -> None:
        """Write the released notebook with these answers in it: nothing else of theirs is kept."""
        released = self.released
        notebook = build_notebook(
            released.book, released.name, released.exercises, work, assignment=released.assignment
        )
        # Whoever marks it by hand wants the answers, not the lessons.
        notebook["cells"] = [
            cell
            for cell in notebook["cells"]
            if (cell["cell_type"] == "code" and cell["id"] != "setup")
            or cell["id"] in released.questions
        ]
        inbox = released.folder("submitted", result.id)
        if not result.report:
            copies.clear_away(released, result.id, "submitted")
        elif attempt.site != NBGRADER and copies.may_overwrite(inbox):
            copies.unseal(inbox)
            write_file(released.notebook("submitted", result.id), json.dumps(notebook))
            result.stamp(released, "submitted")
            copies.seal(inbox)
        _show_scores(notebook, released, result)
        _show_prose(notebook, released, result)
        write_file(released.notebook("autograded", result.id), json.dumps(notebook))


def _is_same_work(result: Result, earlier: Result) -> bool:
    """If so, it is only marked anew, as after a change of prices, points or dates."""
    facts = attrgetter("key", "status", "submitted_at", "reason")
    return facts(result) == facts(earlier)


def _review(report: Report, doubts: list[tuple[str, str]]) -> dict[str, list[str]]:
    review = {}
    for each in report.exercises:
        if reasons := [*each.review, *(why for id, why in doubts if id == each.id)]:
            review[each.id] = list(dict.fromkeys(reasons))
    return review


def _show_prose(notebook: dict[str, Any], released: Released, result: Result) -> None:
    """The formgrader lets a Markdown cell's scripts run, so every sign becomes an HTML entity."""
    for cell in notebook["cells"]:
        if question := released.questions.get(id := cell["id"]):
            notes = [f"[{why}]" for why in result.review.get(id, ())]
            text = "\n\n".join([result.prose.get(id, "[Not answered.]"), *notes])
            inert = re.sub(r"[^\w ]", lambda sign: f"&#{ord(sign[0])};", text)
            style = "white-space: pre-wrap; word-break: normal; margin: 1em 0"
            cell["source"] = f'{heading(id, question)}\n\n<pre style="{style}">{inert}</pre>'


def _show_scores(notebook: dict[str, Any], released: Released, result: Result) -> None:
    """Give each check cell the outputs from which nbgrader would read the same score."""
    found = result.by_exercise
    cells = {cell["id"]: cell for cell in notebook["cells"]}
    for id in released.selection:
        text, score = (feedback_text(found[id]), found[id].score) if found else (result.reason, 0)
        cells[f"{id}_check"]["outputs"] = [
            {"output_type": "stream", "name": "stdout", "text": text},
            {
                "output_type": "execute_result",
                "execution_count": None,
                "metadata": {},
                "data": {"text/plain": str(float(min(score, released.assignment.in_maximum(id))))},
            },
        ]
