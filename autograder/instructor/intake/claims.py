"""What a download's file names say, and what the course knows that helps to read them."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime

from autograder.book import Book
from autograder.errors import WorkbookError
from autograder.instructor.intake.roster import id_key, letters
from autograder.instructor.intake.times import read_time
from autograder.submission.names import split_name
from autograder.submission.questions import may_answer


@dataclass(frozen=True)
class Claim:
    """What the site says of one file."""

    path: str  # in the download
    file: str  # as the student named it
    id: str
    name: str = ""
    time: datetime | None = None
    late: bool | None = None
    upload: int = 0
    origin: str = ""

    @property
    def is_receipt(self) -> bool:
        """Blackboard's, which is named after the attempt alone."""
        return self.file == ".txt"


@dataclass(frozen=True)
class Known:
    book: Book
    assignments: Collection[str] = ()  # the names of the course's own
    students: Collection[str] = ()  # the `id_key` of each id on a roster or on record
    names: Collection[str] = ()  # the `spellings` of their names
    origins: Collection[str] = ()  # what the site has called this assignment
    pattern: str | None = None  # that an earlier download needed
    questions: Collection[str] = ()  # the ids of the written ones

    def is_student(self, id: str) -> bool:
        return id_key(id) in self.students or letters(id) in self.names


def is_work(file: str) -> bool:
    """Whether the grader would look inside."""
    return bool(split_name(file)[1]) and "/." not in f"/{file}"


def is_read(file: str, questions: Collection[str]) -> bool:
    """Work, or what may hold a written answer. Only work tells a download's layout."""
    return is_work(file) or may_answer(file, questions)


def with_work(claims: Iterable[Claim]) -> set[str]:
    return {claim.id for claim in claims if is_work(claim.file)}


def match(pattern: str, paths: Iterable[str], root: str) -> list[Claim]:
    """What follows the match is the student's own name for the file."""
    claims, fits = [], re.compile(pattern).match
    for path in paths:
        if path.startswith(root) and (found := fits(path[len(root) :])):
            parts, rest = found.groupdict(""), path[len(root) + found.end() :].lstrip("/")
            file = parts.get("file") or rest or path.rpartition("/")[2]
            time = read_time(parts["time"], path) if parts.get("time") else None
            late = bool(parts["late"]) if "late" in parts else None
            name, origin = parts.get("name", ""), parts.get("origin", "")
            claims.append(Claim(path, file, parts["id"], name, time, late, origin=origin))
    return claims


def two_readings(path: str, one: str, other: str, remedy: str) -> WorkbookError:
    return WorkbookError(
        f"Nothing was graded, because {path} can be read in two ways:\n  {one}\n  {other}\n{remedy}"
    )
