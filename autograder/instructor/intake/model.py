"""Who handed in which files, and which files count for no one."""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from autograder.book import Book
from autograder.errors import WorkbookError
from autograder.instructor.course_folder.record import Attempt
from autograder.submission import Submission, read_files
from autograder.submission.files import LIMITS, Files, check_size, limit_for
from autograder.submission.questions import Questions

WORK = "The submission"  # what a message calls one student's files
RECEIPT = "the site's receipt, which holds no work"


@dataclass(frozen=True)
class HandIn:
    """One attempt's files, not yet read."""

    attempt: Attempt  # what the site says of it
    files: dict[str, Path] = field(default_factory=dict)  # by path in the download
    own_names: dict[str, str] = field(default_factory=dict)  # those paths, less the site's part
    problem: str = ""  # why the files cannot be read

    @property
    def named(self) -> dict[str, Path]:
        return {self.own_names.get(path, path): file for path, file in self.files.items()}

    def placed_in(self, download: Path) -> "HandIn":
        path = f"{download.absolute()}, as {', '.join(sorted(self.files)[:3])}"
        return replace(self, attempt=replace(self.attempt, path=path))

    def read(self, book: Book, questions: Questions | None = None) -> Submission:
        if self.problem:
            raise WorkbookError(self.problem)
        readers = {name: partial(_read, name, file) for name, file in self.named.items()}
        return read_files(book, Files(WORK, {**readers}, LIMITS), questions=questions)


@dataclass(frozen=True)
class Fate:
    """What became of one file."""

    path: str
    reason: str  # why it does not count; empty if it does
    matters: bool = False  # a mark may hang on it, so the summary names it
    student: str = ""

    @property
    def is_receipt(self) -> bool:
        return self.reason == RECEIPT


@dataclass(frozen=True)
class Intake:
    hand_ins: list[HandIn]
    skipped: list[Fate]


def _read(name: str, file: Path) -> bytes:
    try:
        check_size(name, file.stat().st_size, limit_for(name, LIMITS))
        return file.read_bytes()
    except OSError as error:
        raise WorkbookError(f"{name} cannot be read: {error.strerror}.") from error
