"""Finds the answers in what a student hands in."""

import io
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from autograder.book import Book, Exercise
from autograder.errors import WorkbookError
from autograder.submission.cells import Cell, notebook_cells
from autograder.submission.choosing import Findings, Rank
from autograder.submission.exports import exported_cells, is_export
from autograder.submission.files import LIMITS, Limits, TooLarge, check_size, list_files, list_zip
from autograder.submission.model import Doubt, Source, Submission, Written
from autograder.submission.names import (
    helper_path,
    is_backup,
    may_hold_code,
    original_stem,
    split_name,
    students_own,
)
from autograder.submission.notebook import read_cells
from autograder.submission.questions import Offers, Questions, is_text, may_answer, question_named
from autograder.submission.syntax import mentioned_in
from autograder.text import decode, read_text, tidy

_OTHER_ARCHIVE = re.compile(r"\.(7z|rar|tar|tar\.gz|tgz)$", re.IGNORECASE)
_NOT_CODE = re.compile(r"\.(docx?|html?|odt|pages|pdf|rtf|txt)$|(^|/)[^./]+$", re.IGNORECASE)


def read_submission(book: Book, path: str | Path, questions: Questions | None = None) -> Submission:
    """Read a folder, a zip, a notebook or one `.py` file."""
    path = Path(path)
    files = list_files(path)
    if path.is_dir() or path.suffix.lower() == ".zip":
        return read_files(book, files, path.as_posix(), questions=questions)
    work = read_files(book, files, path.parent.as_posix(), name=str(path), questions=questions)
    return replace(work, partial=True)


def read_files(
    book: Book,
    files: Mapping[str, bytes],
    folder: str = "",
    *,
    name: str = "",
    limits: Limits = LIMITS,
    questions: Questions | None = None,
) -> Submission:
    """Read files by relative posix path. Reports show each path below `folder`."""
    search = _Search(book, name or folder or "The submission", limits, questions or {})
    search.look_through(files, folder, depth=0, best=Rank.EDITED)
    written = search.offers.conclude()
    has_prose = any(each.text for each in written.values())
    return replace(search.found.conclude(search.name, has_prose=has_prose), written=written)


def read_written(book: Book, paths: Iterable[Path], questions: Questions) -> dict[str, Written]:
    """Only the written answers, in those of these folders and files that exist."""
    search = _Search(book, "The workbook", LIMITS, questions)
    for path in filter(Path.exists, paths if questions else ()):
        folder = path if path.is_dir() else path.parent
        search.look_through(list_files(path), folder.as_posix(), depth=0, best=Rank.EDITED)
    return search.offers.conclude()


def read_solutions(book: Book, exercises: Iterable[Exercise] | None = None) -> Submission:
    """The solutions of these exercises, or else all that the book has."""
    if exercises is None:
        exercises = [each for each in book.values() if each.solution.is_file()]
    sources = {e.id: Source(read_text(e.solution), f"solutions/{e.path}") for e in exercises}
    return Submission(book, sources)


class _Budget:
    """What one submission has used of its limits."""

    def __init__(self, name: str, limits: Limits) -> None:
        self.name, self.limits = name, limits
        self.spent: Counter[str] = Counter()

    def admit(self, shown: str, size: int, label: str | None) -> bool:
        """Whether to read some code. Too long a text is pasted data, unless it says otherwise."""
        if size > self.limits.source_bytes and not label:
            return False
        check_size(shown, size, self.limits.source_bytes)
        self.spend("code", size, self.limits.code_bytes)
        return True

    def count(self, number: int) -> None:
        self.spent["files"] += number
        if self.spent["files"] > self.limits.files:
            raise TooLarge(self.name, f"holds more than {self.limits.files:,} files and cells")

    def spend(self, kind: str, size: int, limit: int) -> None:
        self.spent[kind] += size
        check_size(f"{self.name}, with all its {kind},", self.spent[kind], limit)


class _Search:
    def __init__(self, book: Book, name: str, limits: Limits, questions: Questions) -> None:
        self.book, self.name, self.limits = book, name, limits
        self.budget, self.found = _Budget(name, limits), Findings(book)
        self.offers = Offers(questions)

    def look_through(self, files: Mapping[str, bytes], folder: str, depth: int, best: Rank) -> None:
        paths = list(students_own(files))
        self.budget.count(sum(map(may_hold_code, paths)))
        for path in paths:
            kind = split_name(path)[1]
            is_other = _NOT_CODE.search(path) or _OTHER_ARCHIVE.search(path)
            is_prose = not kind and may_answer(path, self.offers.questions)
            if not (kind or is_other or is_prose):
                continue
            shown = " ".join(tidy(posixpath.normpath(posixpath.join(folder, path))).splitlines())
            rank = Rank.BACKUP if is_backup(path) else best
            id = self.book.id_spelled(original_stem(path)) if kind in ("py", "") else None
            if is_prose and not id:
                self._add_prose(shown, files, path, rank)
            try:
                if kind == "zip":
                    self._add_zip(shown, files, path, depth + 1, rank)
                elif kind == "ipynb":
                    self._add_notebook(shown, files[path], rank)
                elif kind == "py":
                    self._add_file(id, path, shown, files[path], rank)
                elif is_other and rank > Rank.BACKUP:
                    self._note_unopened(id, shown)
            except TooLarge:
                raise
            except WorkbookError as error:
                self.found.add_unreadable(id, str(error), rank)

    def _add_zip(
        self, shown: str, files: Mapping[str, bytes], path: str, depth: int, rank: Rank
    ) -> None:
        if depth > self.limits.nesting:
            raise TooLarge(shown, f"is more than {self.limits.nesting} zips deep")
        data = b""
        try:
            inside = list_zip(shown, io.BytesIO(data := files[path]), self.limits)
        except TooLarge as error:  # most likely a data set, which must not stop the rest
            raise WorkbookError(str(error)) from error
        finally:
            self.budget.spend("zips", len(data), self.limits.archive_bytes)
        self.look_through(inside, shown, depth, rank)

    def _add_notebook(self, shown: str, data: bytes, rank: Rank) -> None:
        self.budget.spend("notebooks and Python files", len(data), self.limits.notebook_bytes)
        cells, is_copy = notebook_cells(shown, decode(data))
        rank = min(rank, Rank.COPY) if is_copy else rank
        self.found.add_notebook(self._read(self.offers.take_from(cells, rank)), rank)

    def _add_prose(self, shown: str, files: Mapping[str, bytes], path: str, rank: Rank) -> None:
        id = question_named(path, self.offers.questions)
        why = f"{shown} is not read. A written answer goes in questions/{id or 'ID'}.md."
        try:
            data = files[path] if is_text(path) else None
        except WorkbookError as error:
            data, why = None, str(error)
        if data is not None:
            self.budget.spend("text files", len(data), self.limits.notebook_bytes)
        is_read = data is not None and self.offers.add_text(decode(data), shown, rank, id)
        if not is_read and rank > Rank.BACKUP:
            self.offers.add_unread(id, why)

    def _add_file(self, id: str | None, path: str, shown: str, data: bytes, rank: Rank) -> None:
        self.budget.spend("notebooks and Python files", len(data), self.limits.notebook_bytes)
        text, exported = decode(data), None
        if is_export(text, is_named=bool(id)):
            exported = self._read(exported_cells(self.book, shown, text))
            self.offers.add_export(text, shown, min(rank, Rank.EXPORT))
            self.found.add_notebook(exported, rank if id else min(rank, Rank.EXPORT))
        if exported and id in exported.answers:
            return
        if self.budget.admit(shown, len(data), id):
            self.found.add_file(id, helper_path(path), Source(text, shown), rank, bool(exported))
        elif not exported:
            for id in mentioned_in(self.book, text):
                self.found.add_unplaced(id, f"{shown} has code for {id}, but is too long to read.")

    def _read(self, cells: list[Cell]) -> Submission:
        self.budget.count(len(cells))
        admit, book = self.budget.admit, self.book
        return read_cells(book, [c for c in cells if admit(c.path, len(c.text), c.label(book))])

    def _note_unopened(self, id: str | None, shown: str) -> None:
        if _OTHER_ARCHIVE.search(shown):
            text = f"{shown} is not opened, so any answers in it do not count. Use a zip."
            self.found.doubts.append((None, Doubt(text, review=True)))
        elif id:
            self.found.add_unplaced(id, f"{shown} is not read. An answer goes in {id}.py.")
