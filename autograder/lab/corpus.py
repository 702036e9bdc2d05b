"""The text that a model learns from."""

import re
from pathlib import Path

from autograder.errors import WorkbookError
from autograder.text import decode

NOT_TEXT = re.compile("[\0-\x08\x0e-\x1a\x1c-\x1f\ufffd]")


def read_corpus(file: Path, most_bytes: int) -> str:
    try:
        with file.open("rb") as opened:
            data = opened.read(most_bytes + 1)
    except OSError as error:
        raise WorkbookError(f"Cannot read {file}: {error.strerror}. Name a text file.") from error
    if len(data) > most_bytes:
        raise WorkbookError(f"{file} is too big. Give a part of it: {most_bytes:,} bytes at most.")
    text = decode(data)
    if len(NOT_TEXT.findall(text)) > len(text) / 100 or (b"\0" in data and not text):
        raise WorkbookError(f"{file} is not plain text. Save its words as UTF-8 text.")
    if not text.strip():
        raise WorkbookError(f"{file} is empty. Give a file with some text in it.")
    return text


def python_help() -> str:
    """The pages of Python's `help()`. They repeat paragraphs, which could not be held out."""
    from pydoc_data.topics import topics

    paragraphs = (each.strip("\n") for page in topics.values() for each in page.split("\n\n"))
    return "\n\n".join(dict.fromkeys(paragraphs))
