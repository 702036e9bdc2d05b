"""What a notebook's cells call. The answers come from IPython's history, as they were last run."""

import os
import sys
from collections.abc import Hashable
from typing import Any

from autograder import judge, terminal
from autograder.assignment import find_assignment, find_book
from autograder.book import Book
from autograder.errors import WorkbookError
from autograder.grading import grade_at_home
from autograder.submission import Submission
from autograder.submission.cells import Cell
from autograder.submission.importer import Importer
from autograder.submission.notebook import read_cells
from autograder.text import tidy

_cell_ids: dict[int, str] = {}  # by place in the history
_deleted: set[str] = set()  # ids of cells that the saved notebook will not have


def connect() -> None:
    """Let each cell import the answers run before it, and warm up the judge."""
    events = _shell().events
    if _before_cell not in events.callbacks["pre_run_cell"]:
        events.register("pre_run_cell", _before_cell)
    judge.start()


def check(id: str) -> float:
    """Grade one answer, show the report, and return the points, which is what nbgrader reads."""
    connect()
    submission = _as_last_run()
    report = grade_at_home(submission, [submission.book.find(id)])
    [result] = report.exercises
    lines = [terminal.format_exercise(result), *terminal.format_blocked(report, find_assignment())]
    lines += [terminal.wrap(f"Warning: {warning}", 2) for warning in report.warnings]
    if result.status == "not_started":
        lines += [f"  Answer in a code cell that starts with # exercise: {id}, and run it."]
    elif result.status == "failed" and submission.book[id].hints:
        lines += [f"  Stuck? Run a cell with: %run -m autograder hint {id}"]
    # nbgrader's Validate shows only what went to stderr, and takes any of that for a failure.
    fails_validation = "NBGRADER_VALIDATING" in os.environ and result.status != "passed"
    print(*lines, sep="\n", file=sys.stderr if fails_validation else sys.stdout)
    return 0.0 if result.bonus else float(result.score)  # nbgrader refuses more than the cell's


def _before_cell(info: Any) -> None:
    shell = _shell()
    if info.store_history and getattr(info, "cell_id", None):
        _cell_ids[len(shell.history_manager.input_hist_raw)] = info.cell_id
    request = getattr(shell, "parent_header", None) or {}
    _deleted.update(request.get("metadata", {}).get("deletedCells", ()))
    _deleted.discard(getattr(info, "cell_id", ""))
    Importer(find_assignment().with_provided(_as_last_run())).install()


def _as_last_run() -> Submission:
    """The notebook as the history shows it: a new cell lies below the one that ran before it."""
    book = find_book()
    cells: dict[Hashable, Cell] = {}
    order: list[Hashable] = []
    place = -1
    for run, text in enumerate(_shell().history_manager.input_hist_raw):
        cell = Cell(tidy(text), f"cell [{run}]", run)
        key = _cell_ids.get(run) or _likeness(book, cell)
        cells.pop(_likeness(book, cell), None)  # as it ran before `connect`
        cells[key] = cell
        if key not in order:
            order.insert(place + 1, key)
        place = order.index(key)
    return read_cells(book, [cells[key] for key in order if key in cells and key not in _deleted])


def _likeness(book: Book, cell: Cell) -> Hashable:
    """Where the host does not say which cell ran: what an edit of the same cell would share."""
    names = frozenset(name for each in cell.statements for name in each.binds)
    return cell.label(book) or (not cell.indent and names) or cell.text


def _shell() -> Any:
    from IPython import get_ipython

    if not (shell := get_ipython()):
        raise WorkbookError(
            f"This works only in a notebook. In a terminal, run:\n  {terminal.command()} grade"
        )
    return shell
