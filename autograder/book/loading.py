"""Reads books from their folders. Each mistake in one names its file and the remedy."""

import json
import keyword
import re
import tomllib
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from autograder.book.model import PACKAGE, PROJECT, Book, Exercise
from autograder.book.stubs import make_stub
from autograder.errors import WorkbookError
from autograder.text import read_text

MANIFEST, STUBS = "course.toml", "stubs.json"
FORMAT = 2  # a manifest that states none has format 1
LISTS = ("defines", "selections", "needs", "hints")
KEYS = ("title", *LISTS, "part")


def with_built_in(folder: Path | None = None) -> Book:
    """Our book, and then the one in this folder."""
    return load_book(PACKAGE, *filter(None, [folder]))


def load_book(*folders: Path) -> Book:
    distinct = dict.fromkeys(folder.resolve() for folder in folders)
    return assemble(exercise for folder in distinct for exercise in _exercises_in(folder))


def assemble(exercises: Iterable[Exercise]) -> Book:
    found: dict[str, Exercise] = {}  # by id less its underscores, as files are matched
    for exercise in exercises:
        if (rival := found.setdefault(exercise.id.replace("_", ""), exercise)) is not exercise:
            fault = f"clashes with [{rival.chapter}.{rival.id}] in {rival.folder / MANIFEST}"
            raise _mistake(exercise, f"{fault}. Give it another id.")
    book = _in_teaching_order({exercise.id: exercise for exercise in found.values()})
    groups = book.chapters.union(*(exercise.selections for exercise in book.values()))
    for id in groups & book.keys():
        raise _mistake(book[id], "has the name of a chapter or a selection. Rename one of them.")
    return book


def check_name(name: str, where: object) -> None:
    """An id or a chapter is part of a module's name, and of a cell's id."""
    if not re.fullmatch("[a-z][a-z0-9_]{0,47}", name) or keyword.iskeyword(name):
        raise WorkbookError(
            f"{where}: {name!r} cannot name a chapter or an exercise. Use a Python name of at "
            "most 48 small letters, digits and underscores."
        )
    if name in ("hidden", "exercises", "solutions", "format", "setup", "welcome", "earlier"):
        raise WorkbookError(f"{where}: the name {name!r} is reserved. Choose another.")


def root_of(folder: Path) -> Path:
    """Where a book's `solutions/` and `exercises/` lie."""
    if folder == PACKAGE:
        return PROJECT
    return folder.parent if (folder / "__main__.py").is_file() else folder


def _exercises_in(folder: Path) -> Iterator[Exercise]:
    if not (manifest := folder / MANIFEST).is_file():
        raise WorkbookError(
            f"There is no book in {folder}: {manifest} is missing. Check the path, or start a "
            "book there with: autograder new CHAPTER/ID --book DIR"
        )
    chapters = _parsed(manifest, tomllib, "Mend that line.")
    if (format := chapters.pop("format", 1)) not in range(1, FORMAT + 1):
        raise WorkbookError(f"{manifest} has format {format!r}. Upgrade transformer-workbook.")
    file = folder / STUBS
    stubs = _parsed(file, json, "Delete it, and make the stubs again.") if file.exists() else {}
    root = root_of(folder)
    for chapter, entries in chapters.items():
        for id, entry in entries.items() if isinstance(entries, dict) else [("", None)]:
            fields = _fields(entry, f"{manifest}: [{chapter}.{id}]")
            check_name(chapter, manifest)
            check_name(id, manifest)
            stub = stubs.get(id) or make_stub(root / "solutions" / chapter / f"{id}.py")
            exercise = Exercise(
                id, chapter, **fields, stub=stub, folder=folder, root=root, format=format
            )
            if not exercise.checks.is_file():
                raise _mistake(exercise, f"has no checks. Write them in {exercise.checks}")
            yield exercise


def _parsed(file: Path, language: Any, remedy: str) -> dict[str, Any]:
    try:
        return dict(_loads(language, read_text(file)))
    except (ValueError, TypeError) as error:
        raise WorkbookError(f"{file} cannot be read: {error}. {remedy}") from error


@lru_cache(maxsize=8)  # a judge loads the book for each job
def _loads(language: Any, text: str) -> Any:
    return language.loads(text)


def _fields(entry: Any, where: str) -> dict[str, Any]:
    if not isinstance(entry, dict):
        raise WorkbookError(f"{where} is not an exercise. Head each one [CHAPTER.ID].")
    if unknown := entry.keys() - KEYS:
        raise WorkbookError(f"{where} has a key {min(unknown)!r}. Use {', '.join(KEYS)}.")
    if not (isinstance(entry.get("title"), str) and entry.get("defines")):
        raise WorkbookError(f'{where} needs a title = "..." and a defines = "NAME". Add them.')
    if type(part := entry.get("part", 1)) is not int or part < 1:
        raise WorkbookError(f"{where} has the part {part!r}. Count from 1, as in: part = 2")
    fields = {"title": entry["title"], "part": part}
    for key in LISTS:
        value = entry.get(key, [])
        fields[key] = value if isinstance(value, list) else [value]
        if not all(isinstance(item, str) for item in fields[key]):
            raise WorkbookError(f'{where} has a {key} that is not text. Write {key} = ["..."].')
    return fields


def _in_teaching_order(listed: dict[str, Exercise]) -> Book:
    """As listed, but that an exercise comes after those that it needs."""
    book = Book()

    def add(exercise: Exercise, waiting: list[str]) -> None:
        for id in exercise.needs:
            if id not in listed:
                raise _mistake(exercise, f"needs {id!r}, which no book has. Correct or remove it.")
            if id in waiting:
                cycle = " → ".join([*waiting[waiting.index(id) :], id])
                raise _mistake(exercise, f"is in a cycle of needs: {cycle}. Remove one of them.")
            if id not in book:
                add(listed[id], [*waiting, id])
        book[exercise.id] = exercise

    for id, exercise in listed.items():
        add(exercise, [id])
    return book


def _mistake(exercise: Exercise, fault: str) -> WorkbookError:
    entry = f"{exercise.folder / MANIFEST}: [{exercise.chapter}.{exercise.id}]"
    return WorkbookError(f"{entry} {fault}")
