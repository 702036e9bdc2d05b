"""Chooses what a release freezes, and merges the books into one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from autograder.book import MANIFEST, PACKAGE, PROJECT, STUBS, Book, Exercise
from autograder.book.stubs import make_stub
from autograder.book.writing import manifest_of, stubs_of
from autograder.errors import WorkbookError
from autograder.instructor.course_folder.frozen import files_in, installed_engine
from autograder.notebook.lessons import is_shown, with_section
from autograder.text import read_text

Files = dict[str, Path | bytes]  # by name in the frozen folders: a file to copy, or the content
ALWAYS: Files = {"hidden/.keep": b""}  # a book may have no hidden checks


def files_to_freeze(book: Book, selected: Sequence[Exercise]) -> Files:
    """All of our book, and of any other only what the selection needs."""
    needed = book.with_prerequisites(selected)
    shipped = Book(
        (id, _with_fresh_stub(exercise, exercise in needed))
        for id, exercise in book.items()
        if exercise in needed or exercise.folder == PACKAGE
    )
    files: Files = {
        **installed_engine(),
        f"autograder/{MANIFEST}": manifest_of(shipped.values()).encode(),
        f"autograder/{STUBS}": stubs_of(shipped.values()).encode(),
        **ALWAYS,
        **_lessons(shipped),
    }
    for folder in shipped.folders:
        for name, file in _copied(shipped.listed_in(folder)):
            rival = files.setdefault(name, file)
            if isinstance(rival, Path) and file.read_bytes() not in (rival.read_bytes(), b""):
                raise WorkbookError(f"{file} clashes with {rival}. Give it another name.")
    for chapter in shipped.chapters:
        files.setdefault(f"autograder/checks/{chapter}/__init__.py", b"")
    return files


def _with_fresh_stub(exercise: Exercise, is_needed: bool) -> Exercise:
    if exercise.folder != PACKAGE or (PROJECT / "solutions").is_dir():
        return replace(exercise, stub=make_stub(exercise.solution))
    if is_needed:
        raise WorkbookError(
            f"This release needs the solution of {exercise.id}, and the built-in solutions are not "
            "installed. Release from the instructor's repository, or select only exercises of "
            "your own, with --book, that need none of the built-in ones."
        )
    return exercise


def _copied(exercises: list[Exercise]) -> Iterator[tuple[str, Path]]:
    """One book's files. `ID.*` and `test_ID.*` follow their exercise; helpers and data all go."""
    folder, solutions = exercises[0].folder, exercises[0].root / "solutions"
    tests = {f"test_{exercise.id}" for exercise in exercises}
    for target, source in (
        ("autograder/checks", folder / "checks"),
        ("hidden", solutions / "hidden"),
    ):
        for name, file in files_in(source).items():
            if file.name.startswith("test_") and file.name.partition(".")[0] not in tests:
                continue
            if target != "hidden" and file.resolve().is_relative_to(solutions.resolve()):
                raise WorkbookError(f"{file} would give students {file.resolve()}. Unlink it.")
            yield f"{target}/{name}", file
    stems = {exercise.path.removesuffix(".py") for exercise in exercises}
    for name, file in files_in(solutions).items():
        if name.partition(".")[0] in stems:
            yield f"solutions/{name}", file


def _lessons(shipped: Book) -> Files:
    """Our lessons whole. Of another book's, the sections of what is shipped, and their pictures."""
    files: Files = {"exercises/README.md": PROJECT / "exercises/README.md"}
    texts: dict[str, str] = {}
    for exercise in shipped.values():
        if exercise.folder == PACKAGE and exercise.lesson.is_file():
            texts[exercise.chapter] = read_text(exercise.lesson)
    for exercise in shipped.values():
        chapter = exercise.chapter
        if exercise.folder != PACKAGE:
            texts[chapter] = with_section(texts.get(chapter), exercise)
        for name, file in files_in(exercise.lesson.parent).items():
            if is_shown(name, texts.get(chapter, "")):
                files[f"exercises/{chapter}/{name}"] = file
    return files | {f"exercises/{name}/README.md": text.encode() for name, text in texts.items()}
