"""The students' zip, built from an allow-list."""

import io
import json
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from importlib.metadata import packages_distributions
from typing import Any

from autograder import assignment
from autograder.book import PROJECT
from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.files import write_file
from autograder.instructor.course_folder.frozen import files_in
from autograder.instructor.templates import render
from autograder.instructor.zips.links import anchor, without_dead_links
from autograder.instructor.zips.trimming import grader_for_students, lessons_for_students
from autograder.notebook import build_notebook
from autograder.notebook.lessons import labs_after
from autograder.submission.questions import sheet

_NOT_FOR_STUDENTS = "\n# The students' zip has only what is above this line."


def write_handout(released: Released) -> None:
    content = io.BytesIO()
    files = dict((*_assignment_files(released), *grader_files(released)))
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in without_dead_links(files).items():
            archive.writestr(name, data)
    write_file(released.output("student.zip"), content.getvalue())


def _notebook(released: Released) -> dict[str, Any]:
    book, name, exercises = released.book, released.name, released.exercises
    preface = render("terms.md.j2", released=released)
    return build_notebook(book, name, exercises, assignment=released.assignment, preface=preface)


def grader_files(released: Released, *, whole: bool = False) -> Iterator[tuple[str, str | bytes]]:
    """The name and content of each file that `pip install` needs to install the frozen grader."""
    if whole or not released.terms.stated:  # with no file, a student can fetch any exercise
        for name, file in files_in(released.home, "autograder").items():
            yield name, file.read_bytes()
    else:
        yield from grader_for_students(released).items()
        yield f"autograder/{assignment.INSTALLED}", _terms_at_home(released)
    yield "pyproject.toml", _project_with(released.terms.packages)
    yield "constraints.txt", (PROJECT / "constraints.txt").read_bytes()
    yield "Makefile", (PROJECT / "Makefile").read_text("utf-8").partition(_NOT_FOR_STUDENTS)[0]


def _project_with(packages: list[str]) -> str:
    """So that they are installed with the grader, at home and on Gradescope."""
    sources = packages_distributions() if packages else {}
    names = dict.fromkeys(name for package in packages for name in sources.get(package, ()))
    start, lines = "\ndependencies = [\n", "".join(f'    "{name}",\n' for name in names)
    return (PROJECT / "pyproject.toml").read_text("utf-8").replace(start, start + lines)


def _terms_at_home(released: Released) -> str:
    whole = released.assignment
    return (replace(whole, prices={}) if whole.is_exam else whole).to_text()


def _assignment_files(released: Released) -> Iterator[tuple[str, str | bytes]]:
    name, exercises = released.name, released.exercises
    earlier = [e for e in released.needed if e not in exercises and e.id not in released.provided]
    labs = {
        heading: f"exercises/{each.chapter}/README.md#{anchor(heading)}"
        for each in exercises
        for heading in labs_after(each)
    }
    readme = render(
        "README.md.j2",
        released=released,
        name=name,
        exercises=exercises,
        earlier=earlier,
        labs=labs,
    )
    yield "README.md", readme
    yield assignment.FILE, _terms_at_home(released)
    yield f"{name}.ipynb", json.dumps(_notebook(released), indent=1)
    for exercise in released.needed:
        yield f"exercises/{exercise.path}", released.assignment.start_of(exercise)
    for id, question in released.questions.items():
        yield f"questions/{id}.md", sheet(id, question)
    yield from lessons_for_students(released).items()
