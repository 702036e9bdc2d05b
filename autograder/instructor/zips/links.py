"""A zip holds only some of the lessons, so a link to what it lacks becomes plain words."""

import posixpath
import re
from urllib.parse import unquote

from autograder.text import decode

_CODE = r"```.*?```|`[^`\n]*`|\$\$.*?\$\$|\$[^$\n]+\$"  # and formulas: brackets there are no link
_LINK = re.compile(rf"(?s){_CODE}|!?\[([^\[\]]*)\]\(([^\s():]+)\)")  # a web address has a colon


def anchor(heading: str) -> str:
    """As GitHub makes it."""
    return re.sub(r"[^\w -]", "", heading.strip().lower()).replace(" ", "-")


def without_dead_links(files: dict[str, str | bytes]) -> dict[str, str | bytes]:
    pages = {
        name: data if isinstance(data, str) else decode(data)
        for name, data in files.items()
        if name.startswith("exercises/") and name.endswith(".md")
    }

    def is_there(page: str, link: str) -> bool:
        path, _, place = unquote(link).partition("#")
        target = posixpath.normpath(posixpath.join(page, "..", path)) if path else page
        if place and target in pages:
            return place in map(anchor, re.findall(r"(?m)^#+ (.*)", pages[target]))
        return any(f"{name}/".startswith(f"{target}/") for name in files)

    def mended(page: str) -> str:
        return _LINK.sub(lambda m: m[0] if not m[2] or is_there(page, m[2]) else m[1], pages[page])

    return files | {page: mended(page) for page in pages}
