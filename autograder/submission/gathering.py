"""Makes one file of an answer's cell and of what it uses from the notebook around it."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence

from autograder.book import Book, Exercise
from autograder.submission.cells import Cell
from autograder.submission.model import Doubt, Source
from autograder.submission.statements import BUILT_IN, KERNEL_NAMES, Statement, statements, without
from autograder.submission.syntax import same_code

_DISPLAY = "def display(*values, **options): print(*values)"
_DOES_NOTHING = "from unittest.mock import MagicMock; {name} = MagicMock()"


class Namespace:
    """Which cells give each name, as they would to a kernel."""

    def __init__(self, book: Book, cells: Sequence[Cell]) -> None:
        self.book, self.place = book, {cell: number for number, cell in enumerate(cells)}
        self.givers: dict[str, dict[Cell, list[Statement]]] = defaultdict(dict)
        self.extenders: dict[str, list[tuple[Cell, Statement]]] = defaultdict(list)
        self.from_host = set(KERNEL_NAMES)
        for cell in cells:
            for statement in cell.statements:
                if statement.is_for_host:
                    self.from_host |= statement.binds
                    continue
                for name in statement.binds:
                    self.givers[name].setdefault(cell, []).append(statement)
                for name in statement.extends:
                    self.extenders[name].append((cell, statement))

    def gather(self, exercise: Exercise, cell: Cell) -> tuple[Source, list[Doubt]]:
        gathering = _Gathering(self, exercise, cell)
        return gathering.source(), list(gathering.doubts())


def stands_alone(text: str) -> bool:
    """Whether, as a cell of any notebook, this would be graded just as it is."""
    found = statements(text)
    bound = {name for each in found for name in each.binds}
    is_whole = all(each.needs <= bound and not each.is_for_host for each in found)
    return is_whole and Cell(text, "").code == text


def is_unwritten(exercise: Exercise, statement: Statement) -> bool:
    """Whether it is a definition as the stub has it."""
    stubs = (each for each in statements(exercise.stub) if each.is_definition)
    return any(s.binds == statement.binds and same_code(s.text, statement.text) for s in stubs)


class _Gathering:
    def __init__(self, names: Namespace, exercise: Exercise, home: Cell) -> None:
        self.names, self.exercise, self.home = names, exercise, home
        self.needed: set[tuple[Cell, Statement]] = set()
        self.first: dict[str, None] = {}  # imports and stand-ins, which go above all else
        self.borrowed: dict[str, Cell] = {}  # by name, where it is from
        self.rivals: dict[str, Cell] = {}  # by name, a cell that gives it otherwise
        self.waiting = [(name, home) for name in exercise.defines]
        asked = set()
        while self.waiting:
            if (question := self.waiting.pop()) not in asked:
                asked.add(question)
                self._find(*question)
        self.left_out = list(self._cannot_run())

    def source(self) -> Source:
        home, place = self.home, self.names.place
        others = sorted(
            (place[cell], each.lines.start, each.node.col_offset, each.text)
            for cell, each in self.needed
            if cell != home and not each.is_import
        )
        above = [*self.first, *(text for at, *_, text in others if at < place[home])]
        below = [text for at, *_, text in others if at > place[home]]
        future = [each for each in home.statements if above and "__future__" in each.text[:20]]
        own = without(home.code, self.left_out + future)
        text = "\n".join([*(each.text for each in future), *above, own, *below])
        # Its lines have moved, or the same cell may give another exercise another text.
        is_own_file = above or (text != home.code and not home.label(self.names.book))
        path = f"{home.path} (gathered for {self.exercise.id})" if is_own_file else home.path
        return Source(text, path)

    def doubts(self) -> Iterator[Doubt]:
        id = self.exercise.id
        by_cell = defaultdict(list)
        for name, cell in sorted(self.borrowed.items(), key=lambda each: each[0]):
            by_cell[cell.path].append(f"`{name}`")
        if by_cell:
            uses = "; ".join(f"{', '.join(names)} from {path}" for path, names in by_cell.items())
            yield Doubt(f"{id} is graded with {uses}. Keep that in the notebook.", id)
        for name, rival in self.rivals.items():
            counted = self.borrowed[name].path
            text = f"{id} uses `{name}`, which differs between {counted} and {rival.path}."
            yield Doubt(f"{text} The first counts: delete the other.", id, review=True)
        if lines := ", ".join(str(each.lines.start + 1) for each in self.left_out):
            why = "The answer does not need it, and it cannot run by itself."
            yield Doubt(f"Code in {self.home.path} is left out (line {lines}). {why}", id)

    def _find(self, name: str, asker: Cell) -> None:
        givers = {
            cell: found
            for cell, found in self.names.givers.get(name, {}).items()
            if self._may_give(name, cell, found)
        }
        if not givers:
            self._make_up(name, asker)
            return
        giver = max(givers, key=lambda cell: self._preference(cell, givers[cell][-1], asker))
        given = givers[giver][-1]
        if giver != self.home and (owner := self._earlier_exercise(name)) and given.is_definition:
            self.first[f"from {owner.module} import {name}"] = None
            return
        if giver != self.home:
            self.borrowed[name] = giver
        for statement in givers[giver]:
            self._take(giver, statement, asker)
        if given.is_import:
            return
        for cell, statement in self.names.extenders.get(name, ()):
            follows = self.names.place[cell] > self.names.place[giver] and cell not in givers
            if cell == giver or (follows and not self._is_anothers(cell)):
                self._take(cell, statement, asker)
                if cell != self.home:
                    self.borrowed.setdefault(name, cell)
        if giver not in (self.home, asker):
            for cell, (*_, other) in givers.items():
                if not (same_code(other.text, given.text) or is_unwritten(self.exercise, other)):
                    self.rivals[name] = cell

    def _may_give(self, name: str, cell: Cell, found: list[Statement]) -> bool:
        if name in BUILT_IN:  # `from torch import max` is meant, and `sum = 0` is left over
            is_above = self.names.place[cell] <= self.names.place[self.home]
            is_meant = all(each.is_import or each.is_definition for each in found)
            return is_above and is_meant and not self._is_anothers(cell)
        if cell == self.home:
            return True
        if name in self.exercise.defines:
            return found[-1].is_definition and not self._is_anothers(cell)
        # A loop is an experiment, perhaps a long one, and what it binds is left over.
        return not any(isinstance(each.node, ast.For | ast.While | ast.With) for each in found)

    def _take(self, cell: Cell, statement: Statement, asker: Cell) -> None:
        self.needed.add((cell, statement))
        self.waiting += [(name, cell) for name in sorted(statement.reads)]
        if statement.is_import and not cell == asker == self.home:
            self.first[statement.text] = None

    def _make_up(self, name: str, asker: Cell) -> None:
        """A name that no cell binds is the host's, or comes from a `*`, or is the student's bug."""
        if name in self.names.from_host:
            self.first[_DISPLAY if name == "display" else _DOES_NOTHING.format(name=name)] = None
        elif name not in self.exercise.defines and name not in BUILT_IN:
            for cell, stars in self.names.givers.get("*", {}).items():
                for star in stars:
                    self._take(cell, star, asker)

    def _preference(self, cell: Cell, given: Statement, asker: Cell) -> tuple[int, ...]:
        return (
            not is_unwritten(self.exercise, given),
            cell == asker,
            cell == self.home,
            cell.label(self.names.book) == self.exercise.id and cell.run <= self.home.run,
            given.is_import,
            self.names.place[cell] < self.names.place[self.home],
            cell.run,
            self.names.place[cell],
        )

    def _is_anothers(self, cell: Cell) -> bool:
        return cell.label(self.names.book) not in (None, self.exercise.id)

    def _earlier_exercise(self, name: str) -> Exercise | None:
        """Its answer is imported, never copied, so that its faults are charged only to it."""
        earlier = (self.names.book[id] for id in self.names.book.before(self.exercise.id))
        return next((each for each in earlier if name in each.defines), None)

    def _cannot_run(self) -> Iterator[Statement]:
        """What the answer does not need of its own cell, and would fail without the notebook."""
        own = self.home.statements
        bound = {name for each in own if not each.is_for_host for name in each.binds}
        elsewhere = {*self.names.givers, *self.names.from_host} - bound
        for statement in own:
            is_replaced = is_unwritten(self.exercise, statement)
            fails = is_replaced or statement.is_for_host or statement.needs & elsewhere
            if fails and (self.home, statement) not in self.needed:
                yield statement
                elsewhere |= set() if statement.is_import else statement.binds
