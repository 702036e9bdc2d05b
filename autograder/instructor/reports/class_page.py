"""The class page, for the instructor."""

import base64
import hashlib
import os
import re
import statistics
from collections import Counter
from functools import cache
from urllib.parse import quote

from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.files import write_file
from autograder.instructor.course_folder.groups import marks_path
from autograder.instructor.course_folder.standing import Standing
from autograder.instructor.reports.pages import feedback_path, findings
from autograder.instructor.reports.tallies import NOT_HANDED_IN, Tallies
from autograder.instructor.templates import render
from autograder.terminal import counted

_DOCSTRING = re.compile(r'^ *r?""".*?"""\n+', re.MULTILINE | re.DOTALL)


def write_class_page(released: Released, students: list[Standing]) -> None:
    @cache
    def link(id: str) -> str:
        return quote(in_course(feedback_path(released, id)))

    def in_course(path: os.PathLike[str]) -> str:
        return os.path.relpath(path, released.layout.root).replace(os.sep, "/")

    script = render("class.js.j2")
    page = render(
        "class.html.j2",
        released=released,
        headcount=headcount(students),
        students=students,
        tallies=Tallies(released, students),
        link=link,
        findings=findings,
        without_docstrings=lambda answer: _DOCSTRING.sub("", answer),
        counted=counted,
        marks_file=in_course(marks_path(released)),
        feedback_file=in_course(feedback_path(released, "ID")),
        NOT_HANDED_IN=NOT_HANDED_IN,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    write_file(released.output("class.html"), page)


def headcount(students: list[Standing]) -> str:
    statuses = Counter(student.status.replace("_", " ") for student in students)
    counts = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    text = f"{counted(len(students), 'student')}: {counts}."
    if scores := [student.score for student in students if student.status == "graded"]:
        text += f" Mean {statistics.mean(scores):.1f}, median {statistics.median(scores):.1f}."
    if late := sum(bool(student.late) for student in students):
        text += f" {late} late."
    if waiting := sum(len(student.waiting) for student in students):
        text += f" {counted(waiting, 'written answer')} to mark in the formgrader: 0 until then."
    return text
