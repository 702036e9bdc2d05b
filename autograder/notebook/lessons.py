"""The lessons, cut into the pieces that go between a notebook's code cells."""

import base64
import mimetypes
import re
from functools import lru_cache
from pathlib import Path

from autograder.book import PROJECT, Exercise
from autograder.text import decode

PICTURES = (".svg", ".png", ".jpg", ".jpeg", ".gif")
_PICTURE = re.compile(r"!\[([^\]]*)\]\(([^\s():]+)\)")  # a web address has a colon
_decoded = lru_cache(maxsize=16)(decode)  # a class's notebooks all ask for the same few lessons


def sections(exercise: Exercise) -> dict[str, str]:
    """Its chapter's introduction, under the chapter's name, and each exercise's section, by id."""
    introduction, *rest = re.split(r"^(?=## `\w+`)", _read(exercise.lesson), flags=re.MULTILINE)
    by_id = {part.split("`")[1]: part.strip() for part in rest}
    return {exercise.chapter: introduction.strip()} | by_id


def with_section(lesson: str | None, exercise: Exercise) -> str:
    """A lesson that is cut to some exercises, with one more. None starts it at its introduction."""
    found = sections(exercise)
    parts = (found[exercise.chapter] if lesson is None else lesson, found.get(exercise.id, ""))
    return "\n\n".join(part.strip() for part in parts if part) + "\n"


def labs_after(exercise: Exercise) -> list[str]:
    """The headings of the lab's sections that follow this exercise's."""
    return re.findall(r"(?m)^## (The lab\b.*)", sections(exercise).get(exercise.id, ""))


def rules() -> str:
    """The front page's rules, which hold for every exercise."""
    return "".join(_read(PROJECT / "exercises/README.md").partition("## Rules")[1:])


def with_pictures(text: str, folder: Path) -> str:
    """Each picture goes into the text itself, since a notebook travels alone.

    Colab shows no attachment and no SVG, so an SVG gives way to a PNG of the same name.
    """

    def embedded(link: re.Match[str]) -> str:
        file = folder / link[2]
        if file.suffix == ".svg" and file.with_suffix(".png").is_file():
            file = file.with_suffix(".png")
        if file.suffix.lower() not in PICTURES or not file.is_file():
            return link[0]
        kind, data = mimetypes.guess_type(file)[0], base64.b64encode(file.read_bytes()).decode()
        return f"![{link[1]}](data:{kind};base64,{data})"

    return _PICTURE.sub(embedded, text)


def is_shown(name: str, text: str) -> bool:
    """Whether this file of a chapter is a picture in the text. A notebook shows an SVG's PNG."""
    twin = f"{name.removesuffix('.png')}.svg"
    return name.lower().endswith(PICTURES) and (name in text or twin in text)


def without_pictures(text: str) -> str:
    return _PICTURE.sub(r"*(Picture: \1)*", text)


def _read(file: Path) -> str:
    return _decoded(file.read_bytes()) if file.is_file() else ""
