"""`autograder reset`"""

from typing import Annotated

import typer

from autograder import terminal
from autograder.assignment import find_assignment, find_book
from autograder.errors import writing
from autograder.student import workbook
from autograder.submission import list_files
from autograder.submission.names import split_name
from autograder.text import read_text


def reset(id: Annotated[str, typer.Argument(help="The exercise to start again.")]) -> None:
    """Put an exercise's stub back, keeping a backup of your answer."""
    exercise, folder = workbook.exercise_called(id), workbook.answers_folder()
    book, start = find_book(), find_assignment().start_of(exercise)
    paths = {*list_files(folder)} if folder.is_dir() else set()
    if (usual := folder / exercise.path).is_file() and not usual.is_symlink():
        paths.add(exercise.path)  # a linked folder's files are not listed
    for path in sorted(paths):
        stem, kind = split_name(path)
        # Also `Layer_Norm (1).py`, which would otherwise still be the answer.
        if kind == "py" and book.id_spelled(stem) == exercise.id:
            if read_text(folder / path) != start:
                terminal.show(f"Your answer is kept in {workbook.back_up(folder / path)}")
            with writing(folder / path) as file:
                file.unlink()
    with writing(usual) as file:
        if file.is_symlink():  # never write through it, onto a file that has no backup
            file.unlink()
        file.write_text(start, encoding="utf-8")
    terminal.show(
        f"{'A fresh stub' if start == exercise.stub else 'The provided solution'} is in {file}"
    )
