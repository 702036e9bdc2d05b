"""Finds the answers and helper files among a notebook's cells."""

import ast
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace

from autograder.book import Book, Exercise
from autograder.submission.cells import PROBLEM, Cell
from autograder.submission.gathering import Namespace, is_unwritten
from autograder.submission.magics import without_magics
from autograder.submission.model import Doubt, Source, Submission
from autograder.submission.nulls import without_nulls
from autograder.submission.statements import statements
from autograder.submission.syntax import defined_in, is_stub, mentioned_in, parse, same_code

_PROBLEM = re.compile(rf"^{PROBLEM}(.+)", re.MULTILINE)
_METHOD = re.compile(r"^[ \t]*def (\w+)\(\s*self\b", re.MULTILINE)
_CHECK = re.compile(r"""\bcheck\(["'](\w+)["']\)""")


def read_cells(book: Book, cells: Sequence[Cell]) -> Submission:
    """`cells` are in the notebook's order. A kernel's cells and a saved file's are read alike."""
    cells, doubts = _join_continuations(book, cells)
    runnable = [cell for cell in cells if cell.is_python and not cell.text.startswith("%%write")]
    answers, problems, names = {}, {}, Namespace(book, runnable)
    for id, candidates in _candidates(book, cells).items():
        cell, *others = _best_first(book[id], book, candidates, _last_check(id, runnable))
        if cell.indent is None and (problem := _PROBLEM.search(cell.text)):
            problems[id] = problem[1]
        elif cell.is_file or not cell.statements:
            answers[id] = Source(cell.code, cell.path)
        else:
            around = names if cell.is_code else Namespace(book, [*runnable, cell])
            answers[id], guesses = around.gather(book[id], cell)
            doubts += guesses
        doubts += _doubts_of_choice(book[id], book, cell, others)
    helpers = _helpers(book, cells, doubts)
    scratch = frozenset(
        name for name, givers in names.givers.items() if not all(c.label(book) for c in givers)
    )
    found = Submission(book, answers, helpers, problems, partial=True, scratch_names=scratch)
    doubts += _unplaced(found, cells)
    guessed = frozenset(answers).difference(cell.label(book) for cell in cells)
    return without_nulls(replace(found, doubts=tuple(doubts), guessed=guessed))


def written(exercise: Exercise, code: str) -> dict[str, str]:
    """Of the names that an exercise defines, the code of each that is not as the stub has it."""
    if not (statements(code) or parse(code)):
        return dict.fromkeys(exercise.defines, code)
    found = [each for each in statements(code) if not is_unwritten(exercise, each)]
    return {name: each.text for each in found for name in exercise.defines if name in each.binds}


def differ(exercise: Exercise, one: str, other: str) -> bool:
    """Whether two texts give different code to one of an exercise's names, or to what it uses."""
    ours, theirs = (_with_needs(written(exercise, code), code) for code in (one, other))
    return any(not same_code(ours[name], theirs[name]) for name in ours.keys() & theirs.keys())


def _with_needs(texts: dict[str, str], code: str) -> dict[str, str]:
    """Also the text of each helper and constant that these names use, even indirectly."""
    givers = {name: each for each in statements(code) if not each.is_import for name in each.binds}
    names = [name for name in texts if name in givers]
    for name in names:
        names += givers[name].needs.intersection(givers).difference(names)
    return {name: givers[name].text for name in names} | texts


def _candidates(book: Book, cells: Sequence[Cell]) -> dict[str, list[Cell]]:
    candidates: dict[str, list[Cell]] = {}
    for cell in cells:
        label = cell.label(book)
        if cell.is_python:
            ids = [label] if label else defined_in(book, cell.code)
        else:  # an answer's cell that was turned into text, but not a heading that looks like one
            is_answer = not cell.is_code and label and cell.statements
            ids = [id for id in defined_in(book, cell.code) if id == label] if is_answer else []
        for id in ids:
            if id in book and (label or _defines(book[id], cell)):
                candidates.setdefault(id, []).append(cell)
    return candidates


def _defines(exercise: Exercise, cell: Cell) -> bool:
    """Not only inside a string, nor by adding to a class that another cell defines."""
    return not cell.statements or any(s.binds & {*exercise.defines} for s in cell.statements)


def _best_first(exercise: Exercise, book: Book, cells: list[Cell], checked: int) -> list[Cell]:
    """Counts start again with the kernel, so one above the check cell's may be the oldest."""

    def rank(cell: Cell) -> tuple[int, ...]:
        is_edited = cell.indent is not None and not is_stub(exercise, cell.code)
        is_written = is_edited and bool(written(exercise, cell.code))
        is_labelled = bool(cell.label(book))
        return is_written, is_edited, cell.is_code, is_labelled, 0 < cell.run <= checked, cell.run

    return sorted(cells, key=rank)[::-1]


def _last_check(id: str, cells: Sequence[Cell]) -> int:
    return max((cell.run for cell in cells if id in _CHECK.findall(cell.text)), default=0)


def _doubts_of_choice(
    exercise: Exercise, book: Book, cell: Cell, others: list[Cell]
) -> Iterator[Doubt]:
    id = exercise.id
    if not cell.is_code and written(exercise, cell.code):
        yield Doubt(f"{id} is in {cell.path}, which is not a code cell. It counts anyway.", id)
    for other in others:
        is_put_aside = not other.is_code and cell.label(book)
        if not is_put_aside and differ(exercise, cell.code, other.code):
            text = f"Both {cell.path} and {other.path} answer {id}, and they differ."
            yield Doubt(f"{text} The first counts: delete the one that you do not want.", id, True)
            return


def _helpers(book: Book, cells: Sequence[Cell], doubts: list[Doubt]) -> dict[str, Source]:
    helpers: dict[str, Source] = {}
    for cell in sorted(cells, key=lambda cell: cell.run):
        if cell.is_python and (path := cell.label(book)) and path not in book:
            if path in helpers and not same_code(helpers[path].text, cell.code):
                text = f"Both {cell.path} and {helpers[path].path} are {path}, and they differ."
                doubts.append(Doubt(f"{text} The first counts.", review=True))
            helpers[path] = Source(cell.code, cell.path)
    return helpers


def _unplaced(found: Submission, cells: Sequence[Cell]) -> Iterator[Doubt]:
    """Code for an exercise that has no answer: in a comment, say, or under another's label."""
    for cell in cells:
        for id in mentioned_in(found.book, cell.text):
            if not (found.is_started(id) or is_stub(found.book[id], cell.code)):
                text = f"{cell.path} has code for {id}, but not as an answer. If it is one,"
                yield Doubt(f"{text} put it in a code cell under # exercise: {id}", id, review=True)


def _join_continuations(book: Book, cells: Sequence[Cell]) -> tuple[list[Cell], list[Doubt]]:
    """A class or function that goes on in a later cell becomes one cell."""
    joined: list[Cell] = []
    doubts, opened = [], None  # the place of the last cell with a definition
    bare = {name for cell in cells for each in cell.statements for name in each.needs}
    for cell in cells:
        is_next = opened == len(joined) - 1
        if opened is not None and _goes_on(book, joined[opened], cell, bare, is_next):
            start = joined[opened]
            ids = defined_in(book, start.code)
            if whole := _joined(start, cell):
                joined[opened], text = whole, f"{cell.path} is read as the rest of {start.path}."
                doubts += [Doubt(f"{text} Merge the two cells.", id) for id in ids]
                continue
            text = f"{cell.path} seems to be the rest of {start.path}, but does not fit onto it."
            doubts += [Doubt(f"{text} Merge the two cells.", id, review=True) for id in ids]
        elif cell.is_python and re.search(r"(?m)^(def|class) ", cell.code):
            opened = len(joined)
        joined.append(cell)
    return joined, doubts


def _goes_on(book: Book, start: Cell, cell: Cell, bare: set[str], is_next: bool) -> bool:
    """`bare` names are used by themselves somewhere, so they are functions and not methods."""
    if not cell.is_python or start.is_file or cell.indent is None or defined_in(book, cell.code):
        return False
    if is_next and not start.statements and _joined(start, cell):
        return True
    methods = [s for s in cell.statements if s.is_definition and _METHOD.match(s.text)]
    if any(not each.binds & bare for each in methods):
        return True
    returns = any(isinstance(each.node, ast.Return) for each in cell.statements)
    return bool(cell.indent) and (returns or not cell.statements and "return" in cell.text)


def _joined(start: Cell, rest: Cell) -> Cell | None:
    member = re.search(r"(?m)^([ \t]+)def ", start.text)
    text = rest.text if rest.indent or not member else textwrap.indent(rest.text, member[1])
    text = f"{start.text}\n{text}"
    return replace(start, text=text) if parse(without_magics(text)) else None
