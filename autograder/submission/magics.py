"""Turns a notebook's cell into plain Python."""

import re

from autograder.submission.syntax import parse

_MAGIC = re.compile(r"[%!?]|[\w.]+\?\??$|[\w, ]+= *[%!]|pip install ")
_TOKEN = re.compile(r"""\\.|'{3}|"{3}|['"#()\[\]{}]""")


def without_magics(text: str) -> str:
    """Blank the lines that only IPython understands, keeping every line's number."""
    lines = text.split("\n")
    if not any(_MAGIC.match(line.strip()) for line in lines) or parse(text):
        return text
    # Inside brackets or a string, `% n` and `!= 0` are Python: only a statement can be a magic.
    depth, quote, joined = 0, "", False
    for number, line in enumerate(lines):
        if not (depth or quote or joined) and _MAGIC.match(line.strip()):
            lines[number] = line = _stand_in(line)
        for token in _TOKEN.findall(line):
            if quote:
                quote = "" if token.startswith(quote) else quote
            elif token == "#":
                break
            elif token[0] in "'\"":
                quote = token
            elif token in "([{":
                depth += 1
            elif token in ")]}":
                depth -= 1
        joined = line.endswith("\\")
    return "\n".join(lines)


def _stand_in(line: str) -> str:
    magic = line.lstrip()
    indent = line.removesuffix(magic)
    name, _, statement = magic.partition(" ")
    if name == "%time" and statement.strip():
        return indent + statement.lstrip()
    return f"{indent}pass" if indent else "#"  # a block must not be left empty
