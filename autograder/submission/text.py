"""Text and names as editors, browsers and course sites really save them."""

import codecs
import posixpath
import re

from autograder.course import EXERCISES

_IDS = {id.replace("_", ""): id for id in EXERCISES}
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",  # before UTF-16, whose mark it starts with
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_ENDING = re.compile(r"(\.(py|ipynb|zip))+(\.txt|\.json)?$", re.IGNORECASE)
# `name (1)` from a browser, `name 2` from macOS, `name-1` and `name-<uuid>` from Canvas.
_NUMBER = re.compile(r"( ?\(\d+\)|[ -]\d+|-[0-9a-f-]{36}){1,3}$")


def decode(data: bytes) -> str:
    encoding = next((name for mark, name in _MARKS.items() if data.startswith(mark)), None)
    if not encoding and len(data) > 1 and data.count(0) > len(data) / 4:
        encoding = "utf-16-be" if data[::2].count(0) > data[1::2].count(0) else "utf-16-le"
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        text = data.removeprefix(codecs.BOM_UTF8).decode(encoding or "cp1252", errors="replace")
    return tidy(text)


def tidy(text: str) -> str:
    """Plain newlines, no marks at either end, and nothing that UTF-8 cannot hold."""
    text = text.encode(errors="replace").decode().lstrip("\ufeff").rstrip("\0\x1a")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def exercise_id(stem: str) -> str | None:
    """The exercise that a file's stem names, in any case and with any separators."""
    return _IDS.get(re.sub(r"[ _-]", "", stem.lower()))


def split_name(path: str) -> tuple[str, str]:
    """The stem and the kind: `a/Softmax (1).py.txt` gives `("Softmax", "py")`."""
    name = posixpath.basename(path)[-255:]
    if not (ending := _ENDING.search(name)):
        return name, ""
    return _NUMBER.sub("", name[: ending.start()].strip()), ending[2].lower()
