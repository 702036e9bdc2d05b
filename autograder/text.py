"""Text as editors really save it."""

from functools import lru_cache
from pathlib import Path

import chardet

from autograder.errors import WorkbookError

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_PADDING = "\0\x1a"
_SMALL = 250_000  # bytes


def decode(data: bytes) -> str:
    """Any bytes give some text, so that a damaged file fails on its line and not as a whole."""
    return (_decode_again if len(data) <= _SMALL else _decode)(data)


def _decode(data: bytes) -> str:
    unpadded = len(data.rstrip(_PADDING.encode())) or 1
    found = chardet.detect(data, max_bytes=unpadded, include_encodings=_ENCODINGS)
    return tidy(data.decode(found["encoding"] or "utf-8", errors="replace"))


_decode_again = lru_cache(maxsize=256)(_decode)  # the same files are read at each save or student


def tidy(text: str) -> str:
    """Plain newlines, no marks at either end, and nothing that UTF-8 cannot hold."""
    text = text.encode(errors="replace").decode().rstrip(_PADDING)
    text = text.lstrip("\ufeff").removeprefix("ï»¿")  # the same mark, in a Windows code page
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(file: Path) -> str:
    try:
        return decode(file.read_bytes())
    except OSError as error:
        raise WorkbookError(
            f"{file} cannot be read: {error.strerror}. Put it there, or check its permissions."
        ) from error
