"""`autograder new`"""

import os
import shlex
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path
from string import Template
from typing import Annotated

import typer

from autograder import terminal
from autograder.author.stubs import write
from autograder.book import MANIFEST, STUBS, Exercise, with_built_in
from autograder.book.loading import FORMAT, assemble, check_name, root_of
from autograder.book.stubs import without_solutions
from autograder.book.writing import entry_of, manifest_of, stubs_of
from autograder.errors import WorkbookError
from autograder.notebook.lessons import sections
from autograder.text import read_text

# These hold an answer, so they have a suffix that no students' zip takes.
_EXAMPLE = Path(__file__).parent / "example"
_HINTS = [
    "Each entry is treated by itself, so no axis matters.",
    "The gate is a number between 0 and 1, and it comes from the entry that it scales.",
    "Find the gate of every entry at once, and scale the input by it. Useful: `torch.sigmoid`.",
]


def new(
    name: Annotated[str, typer.Argument(metavar="CHAPTER/ID", help="As in vision/my_layer.")],
    folder: Annotated[
        Path, typer.Option("--book", metavar="DIR", help="Your book, new or existing.")
    ],
) -> None:
    """Add a small exercise that works as it is, to rewrite into your own."""
    chapter, slash, id = name.partition("/")
    if not slash:
        raise WorkbookError(f"{name!r} lacks a chapter. Write CHAPTER/ID, as in vision/my_layer.")
    check_name(chapter, name)
    check_name(id, name)
    exercise, manifest = _example(chapter, id, folder.resolve()), folder / MANIFEST
    book = assemble([*with_built_in(folder if manifest.exists() else None).values(), exercise])
    for file in filter(os.path.lexists, (exercise.solution, exercise.checks, exercise.stub_file)):
        raise WorkbookError(f"{file} is already there. Move it away, or choose another id.")

    write(exercise.solution, _filled("solution.py", id))
    write(exercise.checks, _filled("checks.py", id))
    write(exercise.stub_file, exercise.stub)
    _append(exercise.lesson, f"# {_title(chapter)}\n", _filled("lesson.md", id))
    write(folder / STUBS, stubs_of(book.listed_in(folder)))
    _append(manifest, manifest_of([]), entry_of(exercise))  # last, so that the book always loads
    terminal.show(_next_steps(exercise, folder))


def leftovers(exercises: Iterable[Exercise]) -> Iterator[str]:
    """A warning for each exercise that would teach the example's subject, and not its own."""
    lesson = _filled("lesson.md", "id").strip().rpartition("\n\n")[2]
    for each in exercises:
        is_left = {
            "lesson": lesson in sections(each).get(each.id, ""),
            "hints": not set(_HINTS).isdisjoint(each.hints),
        }
        if left := " and ".join(part for part in is_left if is_left[part]):
            yield (
                f"{each.id} still has the {left} of the example that `new` wrote. If it is now "
                "about something else, write its own in your book, and release again."
            )


def _example(chapter: str, id: str, folder: Path) -> Exercise:
    return Exercise(
        id,
        chapter,
        title=_title(id),
        defines=[id],
        selections=[],
        needs=[],
        hints=_HINTS,
        stub=without_solutions(_filled("solution.py", id), _EXAMPLE),
        folder=folder,
        root=root_of(folder),
        format=FORMAT,
    )


def _title(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _filled(template: str, id: str) -> str:
    names = {"id": id, "title": _title(id), "Id": id.title().replace("_", "")}
    return Template(read_text(_EXAMPLE / f"{template}.in")).substitute(names)


def _append(file: Path, heading: str, text: str) -> None:
    before = read_text(file) if file.exists() else heading
    write(file, f"{before.rstrip()}\n\n{text}")


def _next_steps(exercise: Exercise, folder: Path) -> str:
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    id, book = exercise.id, ["--book", str(folder)]
    solutions = exercise.root if exercise.root != exercise.folder else folder
    files = (exercise.solution, exercise.checks, exercise.folder / MANIFEST, exercise.lesson)
    commands = (
        ["grade", id, *book, "--submission", str(solutions / "solutions")],
        ["stubs", *book],
        ["release", id, *book, "--name", "hw1"],
    )
    lines = [f"Added {id}. Rewrite these into an exercise of your own:"]
    lines += [f"  {folder / os.path.relpath(file, exercise.folder)}" for file in files]
    lines += ["Then grade its solution, make its stub again, and release it:"]
    lines += [f"  {terminal.command()} {join(words)}" for words in commands]
    return "\n".join(lines)
