"""The feedback page for each student."""

import re
import textwrap
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer, TextLexer

from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.files import write_file
from autograder.instructor.course_folder.results import Result
from autograder.instructor.course_folder.standing import Standing
from autograder.instructor.reports.deductions import deductions
from autograder.instructor.reports.tallies import state_of
from autograder.instructor.templates import render
from autograder.report import ExerciseResult
from autograder.terminal import Wrap, counted, format_exercise, is_missing, points, wrap

_FORMATTER = HtmlFormatter(linenos="inline")
_LONGEST_COLOURED = 20_000  # characters; colouring a megabyte would take seconds
_LINE = re.compile(r"( {0,4})(\S+(?: \S+)?  +| *)(.*)")  # the indent, a row's label, and the rest
_IN_AN_EXAM = "It does not pass every check. In this exam, the feedback does not say why."


class Line(NamedTuple):
    indent: int
    label: str
    text: str

    @property
    def is_code(self) -> bool:
        return bool(self.label) and not self.label.startswith(("−", "+"))


def feedback_text(result: ExerciseResult, wrap: Wrap = wrap) -> str:
    """The verdict as `make grade` words it, and why the score may differ from what that gave."""
    notes = []
    if is_missing(result):
        why = f"{result.id}.py was not among the files that you handed in."  # too late to reset it
        result = replace(result, checks=[replace(result.checks[0], message=why, cause=why)])
    if any(check.hidden for check in result.failures):
        notes.append("`make grade` does not run the instructor's hidden checks or fresh inputs.")
    if result.replaced:
        notes.append("An earlier mistake counts only once, so `make grade` may show less.")
    elif result.blocked_by:  # too late to fix that first, so say what this answer lost
        earlier, result = ", ".join(result.blocked_by), replace(result, blocked_by=[])
        notes.append(f"It ran with your own {earlier}, since it earned no more with the solution.")
    lines = [format_exercise(result, wrap), *_addition(result, wrap)]
    return "\n".join([*lines, *(wrap(note, 2) for note in notes)])


def _addition(result: ExerciseResult, wrap: Wrap) -> list[str]:
    """Where the costs of the named mistakes do not come to the mark by themselves."""
    costs = sum(each.cost for each in result.mistakes)
    has_run = result.status == "failed" and result.failures[0].clause != "found"
    if not (has_run and round(result.max_score - costs - result.score, 2)):
        return []
    lines = [f"  How {points(result.max_score)} comes to {points(result.score)}:"]
    for each in deductions(result, is_brief=True):
        cost = f"    {each.signed}  ".ljust(10)
        lines.append(cost + wrap(each.why, len(cost)).lstrip())
    return lines


def findings(result: ExerciseResult, *, verdict_only: bool = False) -> list[Line]:
    """The same for a page, which wraps lines itself and has a headline of its own."""
    if verdict_only and not is_missing(result):
        return [Line(0, "", _IN_AN_EXAM)] * (result.status == "failed")
    text = feedback_text(replace(result, path=""), lambda text, by: textwrap.indent(text, " " * by))
    parts = (_LINE.findall(line)[0] for line in text.split("\n")[1:])
    return [Line(max(0, len(indent) - 2), label, rest) for indent, label, rest in parts]


def feedback_path(released: Released, student: str) -> Path:
    return released.notebook("feedback", student).with_suffix(".html")


def write_feedback(released: Released, student: Standing) -> None:
    result = Result.load(released, student.id)
    discussed = {id for id, mark in student.marks.items() if mark.by_a_person or mark.comment}
    discussed |= {id for id, each in result.by_exercise.items() if each.failures or each.replaced}
    discussed |= result.prose.keys() | (student.review.keys() & result.by_exercise.keys())
    page = render(
        "feedback.html.j2",
        released=released,
        student=student,
        results=result.by_exercise,
        answers=result.answers,
        prose=result.prose,
        warnings=result.report.warnings if result.report else [],
        discussed=[id for id in student.marks if id in discussed],
        findings=findings,
        state_of=state_of,
        code=_coloured,
        counted=counted,
    )
    write_file(feedback_path(released, student.id), page)
    result.stamp(released, "feedback")


def _coloured(source: str) -> Markup:
    lexer = PythonLexer if len(source) <= _LONGEST_COLOURED else TextLexer
    return Markup(highlight(source, lexer(stripnl=False), _FORMATTER))
