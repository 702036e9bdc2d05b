"""Runs the student's answers in this process, and says which are missing or at fault."""

import shlex
import sys
import traceback
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rich.console import Console

from autograder.assignment import find_book
from autograder.errors import WorkbookError
from autograder.grading import grade_at_home
from autograder.submission import Submission, read_submission
from autograder.submission.importer import Importer
from autograder.terminal import command, show_warnings


class NotStarted(WorkbookError):
    def __init__(self, ids: set[str], work: Submission) -> None:
        absent = sorted(ids - work.book.keys())
        self.needs = ", ".join(absent or sorted(ids, key=list(work.book).index))
        if absent:
            self.needs += ", which this assignment does not hold"
        elif ids - work.answers.keys() and not work.partial:
            self.needs += f". To fetch a missing file: {command()} reset ID"
        super().__init__(f"This runs on your own code, and still needs: {self.needs}")


class Answers:
    def __init__(self, path: Path = Path("exercises")) -> None:
        self._book = find_book()
        self._work = read_submission(self._book, path)
        show_warnings(self._work.warnings(()))
        self._option = [] if path == Path("exercises") else ["--submission", str(path)]
        self._ids = {f"exercises/{each.path}": id for id, each in self._book.items()}  # the stubs
        self._ids |= {source.path: id for id, source in self._work.answers.items()}
        self._checked: set[str] = set()

    @contextmanager
    def using(self, *ids: str) -> Iterator[list[Any]]:
        """Each exercise's function or class. An error in the block is put down to the answers."""
        if absent := [id for id in ids if id not in self._book]:
            raise NotStarted({*absent}, self._work)
        importer = Importer(self._work)
        importer.install()
        try:
            if not all(map(self._started, ids)):
                raise NotStarted(self._still_needed(ids), self._work)
            self._warn_of_failures(ids)
            try:
                exercises = map(self._book.find, ids)
                yield [getattr(importer.load(e), name) for e in exercises for name in e.defines]
            except NotImplementedError as error:
                if not (culprit := self._ids.get(_places(error)[-1][0])):
                    raise
                # The importer puts the stub in place of a prerequisite that fails to load.
                importer.forget()
                importer.load(self._book[culprit])
                needed = {culprit, *self._still_needed([*ids, culprit])}
                raise NotStarted(needed, self._work) from error
        except (WorkbookError, BrokenPipeError):  # the second, when the reader has left
            raise
        except (Exception, SystemExit) as error:
            raise WorkbookError(self._explained(error, ids)) from error
        finally:
            importer.forget()
            sys.meta_path.remove(importer)

    def _warn_of_failures(self, ids: Collection[str]) -> None:
        """A wrong answer often runs, and what it gives would pass for a weak model's."""
        reached = {*ids, *(earlier for id in ids for earlier in self._work.uses(id))}
        if not (new := reached - self._checked):
            return
        self._checked |= new
        with Console(stderr=True).status("Checking your answers", spinner="line"):
            results = grade_at_home(self._work, self._book.select(new)).exercises
        if failed := [r.id for r in results if r.status == "failed" and not r.blocked_by]:
            doubt = f"What follows may be wrong, since the checks fail on {', '.join(failed)}."
            show_warnings([f"{doubt} {self._how_to_grade(failed)}"])

    def _how_to_grade(self, ids: Iterable[str]) -> str:
        return f"Find out why:\n  {command()} {shlex.join(['grade', *ids, *self._option])}"

    def _started(self, id: str) -> bool:
        if id in self._work.problems:
            raise WorkbookError(self._work.problems[id])
        return self._work.is_started(id)

    def _still_needed(self, ids: Iterable[str]) -> set[str]:
        """Behind an answer, what it uses; behind a stub, what it is meant to use."""
        reached = list(ids)
        for id in reached:
            earlier = self._work.uses(id) if self._started(id) else self._book[id].needs
            reached += [each for each in earlier if each not in reached]
        return {id for id in reached if not self._started(id)}

    def _explained(self, error: BaseException, ids: Iterable[str]) -> str:
        sources = (*self._work.answers.values(), *self._work.helpers.values())
        texts = {source.path: source.text.split("\n") for source in sources}
        places = [place for place in dict.fromkeys(_places(error)) if place[0] in texts]
        lines = ["Your code stopped here:" if places else "The lab cannot use what your code gave."]
        for path, number in places:
            code = "".join(texts[path][number - 1 : number]).strip()
            lines += [f"  {path}, line {number}", f"    {code}"]
        lines.append(traceback.format_exception_only(error)[-1].strip())
        suspects = dict.fromkeys(self._ids[path] for path, _ in places if path in self._ids)
        return "\n".join([*lines, self._how_to_grade(suspects or ids)])


def _places(error: BaseException) -> list[tuple[str, int]]:
    """The file and line of each call that led to the error, outermost first."""
    frames = traceback.walk_tb(error.__traceback__)
    places = [(frame.f_code.co_filename, line) for frame, line in frames]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno or 1))
    return places
