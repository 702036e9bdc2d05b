"""A notebook's cells."""

import json
import re
import textwrap
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from autograder.book import Book
from autograder.errors import WorkbookError
from autograder.submission.magics import without_magics
from autograder.submission.statements import Statement, statements
from autograder.submission.syntax import parse
from autograder.text import tidy

KEY, FORMAT = "transformer_workbook", 1  # of our metadata in a notebook
ANSWER, HELPER, PROBLEM = "# exercise: ", "# helper: ", "# cannot be graded: "

ANSWER_LINE = re.compile(r"^[ \t]*#[ \t]*exercise[ \t]*:[ \t]*(\w+)", re.MULTILINE | re.IGNORECASE)
HELPER_LINE = re.compile(rf"\n*(?:{HELPER}|%%writefile )(.{{1,255}}\.py)[ \t]*(?:\n|$)")
_OTHER_LANGUAGE = re.compile(r"\s*%%(?!time|capture|prun|writefile)")
_FENCE = re.compile(r"^```\w*[ \t]*$", re.MULTILINE)
_PICTURE_DATA = re.compile(r"(?<=\]\()data:image/[^\s)]*")  # must not count as code
_INDENT = re.compile(r"^([ \t]*)[^#\s]", re.MULTILINE)


@dataclass(frozen=True)
class Cell:
    text: str
    path: str
    run: int = 0  # the execution count
    is_file: bool = False  # a file's exact text under one added line
    is_code: bool = True  # or else Markdown, or raw
    name: str = ""  # nbgrader's id, which stays when all of the text is typed over

    def label(self, book: Book) -> str | None:
        """The exercise that the cell says it answers, or the helper file that it says it is."""
        if helper := HELPER_LINE.match(self.text):
            return helper[1]
        answer = ANSWER_LINE.search(self.text)
        return answer[1].lower() if answer and answer[1].lower() in book else None

    @property
    def is_python(self) -> bool:
        return self.is_code and not _OTHER_LANGUAGE.match(self.text)

    @property
    def indent(self) -> str | None:
        """That of its first line of code, if it has any."""
        first = _INDENT.search(self.text)
        return first[1] if first else None

    @cached_property
    def code(self) -> str:
        """The text as plain Python."""
        if helper := HELPER_LINE.match(self.text):
            return self.text[helper.end() :]
        if self.is_file:
            return self.text.partition("\n")[2]
        code = without_magics(self.text if self.is_code else _FENCE.sub("", self.text))
        if self.indent:  # IPython runs a cell that is indented as a whole
            dedented = textwrap.dedent(re.sub(r"(?m)^#", f"{self.indent}#", code))
            return dedented if parse(dedented) else code
        return code

    @property
    def statements(self) -> tuple[Statement, ...]:
        return statements(self.code)


def notebook_cells(name: str, text: str) -> tuple[list[Cell], bool]:
    """A notebook's cells, and whether it is a copy of other work, as `submit` makes."""
    try:
        notebook = json.loads(text, strict=False)
        sheets = notebook.get("worksheets") or [notebook]  # format 3 had several lists of cells
        nodes = [node for sheet in sheets for node in sheet["cells"]]
        cells = [_cell(node, f"{name}, cell {n}") for n, node in enumerate(nodes, start=1)]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        why = error if isinstance(error, json.JSONDecodeError) else "it has no list of cells"
        raise WorkbookError(
            f"{name} cannot be read as a notebook ({why}). Save or download it again from Jupyter."
        ) from error
    if isinstance(version := _metadata(notebook).get("format"), int) and version > FORMAT:
        raise WorkbookError(f"{name} was made by a newer transformer-workbook. Upgrade this one.")
    return [cell for cell in cells if cell.text], _metadata(notebook).get("is_copy") is True


def _cell(node: dict[str, Any], path: str) -> Cell:
    run = node.get("execution_count", node.get("prompt_number"))
    text = "".join(node.get("source") or node.get("input") or "")
    is_code, name = node.get("cell_type") == "code", _metadata(node, "nbgrader").get("grade_id")
    return Cell(
        tidy(text if is_code else _PICTURE_DATA.sub("", text)),
        path,
        run if isinstance(run, int) else 0,
        is_file=_metadata(node).get("is_file") is True,
        is_code=is_code,
        name=name if isinstance(name, str) else "",
    )


def _metadata(node: dict[str, Any], key: str = KEY) -> dict[str, Any]:
    metadata = node.get("metadata")
    found = metadata.get(key) if isinstance(metadata, dict) else None
    return found if isinstance(found, dict) else {}
