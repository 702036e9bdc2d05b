"""The student's folder, as the commands share it."""

import os
import time
from dataclasses import replace
from itertools import count
from pathlib import Path
from subprocess import list2cmdline
from typing import Annotated

import typer

from autograder.assignment import find_assignment, find_book, find_root, in_workbook
from autograder.book import PACKAGE, Book, Exercise
from autograder.errors import WorkbookError, writing
from autograder.submission import Submission, read_solutions, read_submission, read_written
from autograder.terminal import command, show, show_warnings

SelectionArgument = Annotated[
    list[str] | None,
    typer.Argument(
        help="Exercise ids, chapters, part-1, part-2, core, gpt, pretrain or chat.",
        show_default=False,
    ),
]
SubmissionOption = Annotated[
    Path | None,
    typer.Option(
        metavar="PATH", help="A folder, zip, notebook or .py file.", show_default="exercises"
    ),
]
BookOption = Annotated[
    Path | None,
    typer.Option("--book", metavar="DIR", help="A book of your own, beside the built-in one."),
]


def answers_folder() -> Path:
    if not find_root():
        raise WorkbookError(
            "This folder is not in a workbook. Go to the folder that holds exercises/, "
            f"or lay out a new one with:\n  {command()} init DIR"
        )
    return in_workbook("exercises")


def read_work(book: Book, path: Path | None = None) -> Submission:
    """What is at a path, or else this workbook's files. Its notebook may answer a question too."""
    assignment = find_assignment()
    if path:
        return read_submission(book, path, assignment.questions)
    places = map(in_workbook, ("questions", f"{assignment.name}.ipynb"))
    work = read_submission(book, answers_folder())
    return replace(work, written=read_written(book, places, assignment.questions))


def selected(book: Book, selection: list[str] | None = None) -> list[Exercise]:
    """By default, the assignment. Of a chapter, a part or a path, what this workbook holds."""
    assigned = book.select(find_assignment().selection)
    if not selection:
        return assigned
    named, folder = {Path(name).stem for name in selection}, in_workbook("exercises")
    held = [
        exercise
        for exercise in book.select(selection)
        if exercise in assigned or exercise.id in named or (folder / exercise.path).is_file()
    ]
    if not held:
        raise WorkbookError(
            f"This assignment has nothing from {', '.join(selection)}. "
            f"To fetch an optional exercise:\n  {command()} reset ID"
        )
    return held


def covered(work: Submission, selection: list[str] | None = None) -> list[Exercise]:
    """As selected or assigned; failing both, the parts of the book that the work holds."""
    if selection or find_assignment().selection:
        return selected(work.book, selection)
    return work.parts_held()


def show_new_chapters(work: Submission, selection: list[str] | None = None) -> None:
    """Say how to get the chapters that were left out because the work has none of them."""
    counted = covered(work, selection)
    left_out = [each for each in selected(work.book, selection) if each not in counted]
    if new := dict.fromkeys(each.chapter for each in left_out):
        where = list2cmdline([os.path.relpath(root)]) if (root := find_root()) else "DIR"
        show(f"New chapters, not counted: {', '.join(new)}. To add them: {command()} init {where}")
    for id in (each.id for each in left_out if work.is_started(each.id)):
        remedy = f"If it is an answer, put it in {id}.py, or in a cell under # exercise: {id}"
        show_warnings([f"{work.answers[id].path} has code for {id}, not counted. {remedy}"])


def authors_work(book: Book, folder: Path, path: Path) -> Submission:
    """The answers at a path. Those in an author's own solutions/ may build on our solutions."""
    work = read_submission(book, path)
    if path.resolve() != (book.listed_in(folder)[0].root / "solutions").resolve():
        return work
    ours = [each for each in book.listed_in(PACKAGE) if each.solution.is_file()]
    return replace(work, answers=read_solutions(book, ours).answers | work.answers)


def exercise_called(name: str) -> Exercise:
    return find_book().find(Path(name).stem)  # shell completion gives a path


def back_up(file: Path) -> Path:
    """Copy a file to `.backups/`, never over an earlier backup."""
    folder = in_workbook(".backups") if find_root() else file.parent / ".backups"
    today = time.strftime("%Y-%m-%d")
    paths = (folder / f"{file.stem}-{today}-{number}{file.suffix}" for number in count(1))
    backup = next(path for path in paths if not path.exists())
    with writing(backup):
        backup.write_bytes(file.read_bytes())
    return backup
