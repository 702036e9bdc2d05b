"""The text of a book's manifest and of its file of stubs."""

import json
from collections.abc import Iterable

from autograder.book.loading import FORMAT, LISTS
from autograder.book.model import Exercise


def manifest_of(exercises: Iterable[Exercise]) -> str:
    return "\n".join([f"format = {FORMAT}\n", *map(entry_of, exercises)])


def entry_of(exercise: Exercise) -> str:
    lines = [f"[{exercise.chapter}.{exercise.id}]"]
    if exercise.part != 1:
        lines.append(f"part = {exercise.part}")
    for key in ("title", *LISTS):
        if value := getattr(exercise, key):
            indent = 4 if key == "hints" else None
            lines.append(f"{key} = {json.dumps(value, ensure_ascii=False, indent=indent)}")
    return "\n".join([*lines, ""])


def stubs_of(exercises: Iterable[Exercise]) -> str:
    return json.dumps({exercise.id: exercise.stub for exercise in exercises}, indent=2) + "\n"
