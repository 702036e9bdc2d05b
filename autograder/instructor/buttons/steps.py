"""A step is the object that nbgrader starts for a button or a command. Ours take its place."""

import glob
import os
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from functools import partial
from typing import Any, TypeAlias

from nbgrader import utils
from nbgrader.converters.base import BaseConverter, NbGraderException
from nbgrader.exchange.abc import Exchange, ExchangeError

from autograder.errors import WorkbookError
from autograder.instructor.course_folder.assignment import Layout, Released
from autograder.instructor.course_folder.config import layout_of

Step: TypeAlias = BaseConverter | Exchange
Stock = Callable[[], None]  # what nbgrader itself would do
Action = Callable[[Step, Released, Stock], None]

_FOR_THE_DIALOG = textwrap.TextWrapper(70, subsequent_indent="    ", break_on_hyphens=False)


class Refusal(NbGraderException, ExchangeError):
    """Its reason is in the log. Each of nbgrader's commands ends quietly on one of these two."""


def taking_over(kind: type[Step], action: Action, reads: str) -> Callable[[Step], None]:
    """A `start` for that kind of step. A wildcard means the assignments in the folder it reads."""
    original = kind.start

    def start(step: Step) -> None:
        layout, wanted = layout_of(step.coursedir), step.coursedir.assignment_id
        ours = [name for name in layout.released() if fnmatchcase(name, wanted)]
        if not ours:
            original(step)
            return
        for name in ours if wanted in ours else _matching(layout, wanted, reads) or ours:
            with changed(step.coursedir, assignment_id=name), _refusing(step):
                if name in ours:
                    action(step, Released.load(layout, name), partial(original, step))
                else:
                    original(step)

    return start


def _matching(layout: Layout, wanted: str, reads: str) -> list[str]:
    before, _, after = str(layout.folder("source", ".", "\0")).partition("\0")
    sources = glob.glob(f"{before}{wanted}{after}")
    names = sorted(path.removeprefix(before).removesuffix(after) for path in sources)
    anyone = "." if reads in ("source", "release") else "*"
    return [name for name in names if glob.glob(str(layout.folder(reads, anyone, name)))]


@contextmanager
def _refusing(step: Step) -> Iterator[None]:
    try:
        yield
    except WorkbookError as error:
        step.log.error("%s", error)
        raise Refusal(str(error)) from error


def capture_log(step: Step) -> dict[str, Any]:
    """What a button's dialog shows: as nbgrader's own, but a refusal needs no traceback."""
    shown, course = utils.capture_log(step), step.coursedir
    if "log" in shown and course.assignment_id in layout_of(course).released():
        lines = shown["log"].replace(os.path.join(course.root, ""), "").splitlines()
        shown["log"] = "\n".join(map(_FOR_THE_DIALOG.fill, lines))
    if f"\n{__name__}.{Refusal.__name__}: " in shown.get("error", ""):
        del shown["error"]
    return shown


@contextmanager
def changed(owner: object, **values: object) -> Iterator[None]:
    """nbgrader's `temp_attrs` would leave them changed after an error, in a server that goes on."""
    before = {name: getattr(owner, name) for name in values}
    try:
        for name, value in values.items():
            setattr(owner, name, value)
        yield
    finally:
        for name, value in before.items():
            setattr(owner, name, value)
