"""Writes the notebook that is released, and the one that is handed in."""

import re
from collections.abc import Sequence
from typing import Any

from autograder.assignment import Assignment
from autograder.book import Book, Exercise
from autograder.notebook.lessons import rules, sections, with_pictures, without_pictures
from autograder.submission import Submission
from autograder.submission.cells import ANSWER, FORMAT, HELPER, KEY, PROBLEM
from autograder.submission.gathering import stands_alone
from autograder.submission.questions import sheet
from autograder.submission.syntax import imported_by

Json = dict[str, Any]

_WELCOME = """\
Run the next cell first. Then, for each exercise, write your answer in the cell that starts with
`# exercise:`, run it, and run the check cell below it.

An answer is graded by itself, like a file: keep its first line, and keep its imports in it. Add
as many other cells as you like; the grader takes from them only what an answer uses. When you are
done, save this notebook and hand it in."""

_EARLIER = """\
## Earlier exercises

The exercises below build on these. They earn no points here: put your earlier answers in them."""

_PROVIDED = """\
## Provided solutions

The exercises below can build on these. They earn no points, and need no change."""

_QUESTIONS = """\
## Written questions

Double-click a question, and write your answer in its cell, as text. A person marks these."""

_SETUP = """\
# On Colab or another hosted notebook, first upload {archive} beside this notebook.
import importlib.metadata
import os
import subprocess
import sys
import tempfile
import zipfile

if not list(importlib.metadata.distributions(name="transformer-workbook")):
    grader = "." if os.path.exists("autograder/course.toml") else {archive!r}
    assert os.path.exists(grader), f"Upload {{grader}}, then run this cell again."
    pip = [sys.executable, "-m", "pip", "install", "--quiet", os.path.abspath(grader)]
    print(subprocess.run(pip, capture_output=True, text=True).stderr, end="")
    importlib.invalidate_caches()
elif os.path.exists({archive!r}) and not os.path.exists("autograder/course.toml"):
    sys.path.insert(0, tempfile.mkdtemp())  # the installed grader may be another assignment's
    zipfile.ZipFile({archive!r}).extractall(sys.path[0])

from autograder.notebook import connect

connect()"""

_CHECK = 'from autograder.notebook import check\n\ncheck("{id}")'


def build_notebook(
    book: Book,
    name: str,
    exercises: Sequence[Exercise],
    submission: Submission | None = None,
    *,
    assignment: Assignment | None = None,
    preface: str = "",
) -> Json:
    """The notebook as nbformat 4.5 JSON, with stubs where the submission has no answer."""
    work, assignment = submission or Submission(book, {}), assignment or Assignment()
    welcome = (f"# {name}", preface.strip(), _WELCOME, rules().strip())
    cells = [
        _markdown("welcome", "\n\n".join(filter(None, welcome))),
        _code("setup", _SETUP.format(archive=f"{name}-student.zip")),
    ]
    for number, (path, source) in enumerate(work.helpers.items()):
        cells.append(_code(f"helper-{number}", f"{HELPER}{path}\n{source.text}"))
    work = assignment.with_provided(work)
    if provided := [book[id] for id in assignment.provided if id in book]:
        cells += [_markdown("part-provided", _PROVIDED), *(_answer(e, work) for e in provided)]
    if earlier := [each for each in _also_needed(exercises, work) if each not in provided]:
        cells += [_markdown("earlier", _EARLIER), *(_answer(each, work) for each in earlier)]
    introduced = set()
    for exercise in exercises:
        chapter, points = exercise.chapter, assignment.in_maximum(exercise.id)
        its_cells = _graded(exercise, work, points)
        if chapter not in introduced and (introduction := sections(exercise)[chapter]):
            its_cells.insert(0, _markdown(f"chapter-{chapter}", introduction))
        introduced.add(chapter)
        cells += [_illustrated(cell, exercise, submission is not None) for cell in its_cells]
    if assignment.questions:
        cells.append(_markdown("part-questions", _QUESTIONS))
        cells += [_question(id, work, assignment) for id in assignment.questions]
    metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
        KEY: {"format": FORMAT, "is_copy": submission is not None},
    }
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def _graded(exercise: Exercise, work: Submission, points: float) -> list[Json]:
    """An exercise's lesson, answer and check, and any section that follows them, as the lab's."""
    id = exercise.id
    text = sections(exercise).get(id, f"## `{id}`: {exercise.title}")
    lesson, *closing = re.split(r"^(?=## \w)", text, flags=re.MULTILINE)
    answer = _answer(exercise, work)
    answer["metadata"] |= {"nbgrader": _nbgrader(id, solution=True), "deletable": False}
    check = _code(f"{id}_check", _CHECK.format(id=id))
    check["metadata"] = {
        "editable": False,
        "nbgrader": _nbgrader(f"{id}_check", grade=True, locked=True, points=points),
        "deletable": False,
    }
    cells = [_markdown(f"{id}-lesson", lesson.strip()), answer, check]
    if closing:
        cells.append(_markdown(f"{id}-closing", "".join(closing)))
    return cells


def _question(id: str, work: Submission, assignment: Assignment) -> Json:
    text = sheet(id, assignment.questions[id], work.prose.get(id, "")).rstrip()
    marks = _nbgrader(id, grade=True, solution=True, points=assignment.in_maximum(id))
    return _markdown(id, text) | {"metadata": {"nbgrader": marks, "deletable": False}}


def _illustrated(cell: Json, exercise: Exercise, is_copy: bool) -> Json:
    """A copy for handing in stays small: it only says what each picture shows."""
    if cell["cell_type"] != "markdown":
        return cell
    text, folder = cell["source"], exercise.lesson.parent
    return cell | {"source": without_pictures(text) if is_copy else with_pictures(text, folder)}


def _also_needed(exercises: Sequence[Exercise], work: Submission) -> list[Exercise]:
    """The exercises that the selected ones build on or import, but that are not selected."""
    ids = {exercise.id for exercise in exercises}
    texts = [source.text for id, source in work.answers.items() if id in ids]
    texts += [source.text for source in work.helpers.values()]
    others = {id: source.text for id, source in work.answers.items()}
    used = imported_by(texts, (others | dict.fromkeys(work.problems, "")).items())
    used |= {exercise.id for exercise in work.book.with_prerequisites(exercises)}
    return [exercise for id, exercise in work.book.items() if id in used - ids]


def _answer(exercise: Exercise, work: Submission) -> Json:
    label, source = f"{ANSWER}{exercise.id}\n", work.answers.get(exercise.id)
    if problem := work.problems.get(exercise.id):
        return _code(exercise.id, f"{label}{PROBLEM}{' '.join(problem.splitlines())}\n")
    if not source:
        return _code(exercise.id, label + exercise.stub.rstrip("\n"))
    if source.text.startswith(label) and stands_alone(source.text):
        return _code(exercise.id, source.text)
    return _code(exercise.id, label + source.text) | {"metadata": {KEY: {"is_file": True}}}


def _markdown(id: str, text: str) -> Json:
    return {"cell_type": "markdown", "id": id, "metadata": {}, "source": text}


def _code(id: str, text: str) -> Json:
    return _markdown(id, text) | {"cell_type": "code", "execution_count": None, "outputs": []}


def _nbgrader(grade_id: str, **fields: bool | float) -> Json:
    defaults = {"grade": False, "locked": False, "solution": False, "task": False}
    return {"grade_id": grade_id, "schema_version": 3, **defaults, **fields}
