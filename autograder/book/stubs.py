"""Makes what a student starts from out of a solution."""

import re
import textwrap
from pathlib import Path

from autograder.book.model import Exercise
from autograder.errors import WorkbookError
from autograder.text import read_text

# A region holds no second BEGIN, so that a lost END is noticed.
_REGION = re.compile(
    r"^([ \t]*)### BEGIN SOLUTION *\n((?:(?!BEGIN SOLUTION).)*?)^[ \t]*### END SOLUTION *$",
    re.DOTALL | re.MULTILINE,
)
_PRIVATE = re.compile(r"(?ms)^[^\n]*BEGIN (HIDDEN TESTS|MARK SCHEME).*?END \1[^\n]*\n?")
STARTER = re.compile(r"^[ \t]*### STARTER *\n", re.MULTILINE)


def make_stub(solution: Path) -> str:
    if not solution.is_file():
        raise WorkbookError(
            f"The solution {solution} is missing. Put it there, or take its exercise out of the "
            "book's course.toml."
        )
    return without_solutions(read_text(solution), solution)


def plain_solution(exercise: Exercise) -> str:
    """For students to read: with no markers, and no starter code."""

    def answer_in(region: re.Match[str]) -> str:
        return STARTER.split(region[2], maxsplit=1)[0].rstrip()

    return _REGION.sub(answer_in, _PRIVATE.sub("", read_text(exercise.solution)))


def without_solutions(text: str, where: object) -> str:
    """Each marked region gives way to the comments under its `### STARTER`, or to a `raise`."""

    def start_of(region: re.Match[str]) -> str:
        _, *starter = STARTER.split(region[2], maxsplit=1)
        if not starter:
            return f"{region[1]}raise NotImplementedError"
        if re.search(r"(?m)^[ \t]*[^#\s]", starter[0]) or not starter[0].strip():
            raise WorkbookError(
                f"{where}: put the answer above ### STARTER, and only commented lines below it."
            )
        code = re.sub(r"(?m)^[ \t]*# ?", "", starter[0])
        return textwrap.indent(textwrap.dedent(code).rstrip("\n"), region[1])

    stub = _REGION.sub(start_of, text)
    if stub == text or re.search("(BEGIN|END) SOLUTION|## STARTER", stub):
        raise WorkbookError(
            f"{where}: put each answer between ### BEGIN SOLUTION and ### END SOLUTION."
        )
    return stub
