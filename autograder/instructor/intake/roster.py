"""A class list, as a course site exports it or a spreadsheet saves it."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import WorkbookError
from autograder.instructor.course_folder.record import CANVAS, MOODLE, SCHOOL
from autograder.submission.files import MB, check_size
from autograder.text import decode, tidy

# Headings, by their letters alone. Of the ids, the earlier is preferred.
_IDS = """
    studentid id identifier username userid sid sisuserid sisloginid login idnumber studentnumber
    orgdefinedid email emailaddress
""".split()  # noqa: SIM905
_NAMES = ("name", "fullname", "studentname", "student")
_FIRST, _LAST = ("firstname", "givenname"), ("lastname", "surname", "familyname")
_CANVAS = {"section", "sisuserid", "sisloginid"}
_PARTICIPANT = re.compile(r"\D{3,}(\d+)")  # Moodle's `Participant 123`, in any language
_LIMIT = 20 * MB


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[list[str]]  # each as long as the header

    def column(self, *headings: str) -> list[str]:
        """The cells under the first of these headings that the table has, or else blanks."""
        known = [letters(heading) for heading in self.header]
        index = next((known.index(each) for each in headings if each in known), None)
        return ["" if index is None else row[index].strip() for row in self.rows]

    def date_columns(self) -> list[int]:
        """Moodle's `Last modified (submission)` and `(grade)`, known by their brackets."""
        return [index for index, heading in enumerate(self.header) if re.search("[(（]", heading)]

    def participants(self) -> list[str]:
        """The ids in Moodle's grading worksheet, or none if this is another table."""
        cells = self.column("identifier")
        if not any(cells) and len(self.header) >= 7 and self.date_columns():
            cells = [row[0].strip() for row in self.rows]  # headed in another language
        ids = [found[1] if (found := _PARTICIPANT.fullmatch(cell)) else "" for cell in cells]
        return ids if 2 * ids.count("") < len(ids) else []

    @property
    def kind(self) -> str:
        """Whose ids it is sure to hold."""
        headings = set(map(letters, self.header))
        has_points = "pointspossible" in map(letters, self.column("student"))
        if {"student", "id"} <= headings and (has_points or headings & _CANVAS):
            return CANVAS
        return MOODLE if self.participants() else SCHOOL

    def site_ids(self) -> list[str]:
        ids = {CANVAS: self.column("id"), MOODLE: self.participants()}.get(self.kind)
        return list(map(_plain, ids or [""] * len(self.rows)))

    def school_ids(self) -> dict[str, list[str]]:
        """Logins, student numbers and the like, by heading."""
        sites = {CANVAS: ["id"], MOODLE: ["identifier", letters(self.header[0])]}.get(self.kind, [])
        columns = {each: self.column(each) for each in _IDS if each not in sites}
        return {each: list(map(_plain, cells)) for each, cells in columns.items() if any(cells)}

    def test_students(self) -> set[str]:
        """The ids of Canvas's stand-in for Student View, whom the school has given no number."""
        rows = zip(self.site_ids(), self.names(), self.column("sisuserid"), strict=True)
        ids = {id for id, name, number in rows if "teststudent" in spellings(name) and not number}
        return ids if self.kind == CANVAS else set()

    def lateness(self) -> list[str]:
        """As Moodle's worksheet has it in English: `Submitted for grading - 1 day 2 hours late`."""
        found = (re.search(r"(\d+ \w+ )+late\b", cell) for cell in self.column("status"))
        return [each[0] if each else "" for each in found]

    def names(self) -> list[str]:
        whole = self.column(*_NAMES)
        if self.participants() and not any(whole + self.column("identifier")):
            whole = [row[1] for row in self.rows]
        parts = zip(whole, self.column(*_FIRST), self.column(*_LAST), strict=True)
        return [one_line(name or f"{first} {last}") for name, first, last in parts]


def table_of(rows: list[list[str]]) -> Table:
    """As the record holds it."""
    return Table(rows[0], rows[1:])


def read_table(path: Path) -> Table:
    try:
        check_size(str(path), path.stat().st_size, _LIMIT)
        data = path.read_bytes()
    except OSError as error:
        raise WorkbookError(f"The roster {path} cannot be read: {error.strerror}.") from error
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise WorkbookError(f"{path} is a spreadsheet's own file. Save it as CSV, and name that.")
    text, tables = decode(data), []
    for delimiter in ",;\t|":
        try:
            lines = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            if table := _table([row for row in lines if letters("".join(row))]):
                tables.append(table)
        except csv.Error as error:
            raise WorkbookError(f"{path} is not CSV ({error}). Save it again as CSV.") from error
    if not tables:
        raise WorkbookError(
            f"{path} has no column of ids. Head one with id, student_id, username or email."
        )
    table = max(tables, key=lambda table: len(table.header))
    _check_ids(table, path)
    return table


def _table(rows: list[list[str]]) -> Table | None:
    """The rows under the header, which a title may come before."""
    for start, header in enumerate(rows[:20]):
        below = (row for row in rows[start + 1 :] if row != header and letters(row[0]) != "total")
        blanks = [""] * len(header)
        table = Table(header, [(row + blanks)[: len(header)] for row in below])
        if any(letters(heading) in _IDS for heading in header) or table.participants():
            return table
    return None


def _check_ids(table: Table, path: Path) -> None:
    columns = [ids for ids in (table.site_ids(), *table.school_ids().values()) if any(ids)]
    if not columns:
        raise WorkbookError(f"{path} lists no ids under its header. Name the whole class list.")
    for id in (id for ids in columns for id in ids):
        if re.fullmatch(r"\d[.,]\d+E\+\d+", id, re.IGNORECASE):
            raise WorkbookError(
                f"A spreadsheet has rounded an id in {path} to {id}. Export the list again."
            )
    names: dict[str, str] = {}
    for id, name in zip(columns[0], table.names(), strict=True):
        if id and names.setdefault(id_key(id), name) != name:
            raise WorkbookError(f"{path} gives the id {id!r} to two students. Mend one of them.")


def _plain(id: str) -> str:
    """An id without what a spreadsheet adds to it."""
    id = re.sub(r'^="(.*)"$|^[#\'](.*)', r"\1\2", unicodedata.normalize("NFC", id))
    if number := re.fullmatch(r"(\d+|\d{1,3}([,.'\s]\d{3})+)([.,]00?)?", id):
        return re.sub(r"\D", "", number[1])
    return "" if id == "-" else id


def id_key(id: str) -> str:
    """The same for the spellings of one id."""
    return unicodedata.normalize("NFC", id).casefold().lstrip("0") or id


def is_a_name(id: str) -> bool:
    """A folder may be called `Ida Moss`, but no login or number is."""
    return bool(re.fullmatch(r"[^\d@]+[ ,][^\d@]+", id))


def is_one_word(id: str) -> bool:
    """`lian` spells An Li, but may as well be someone else's login or first name."""
    return bool(re.fullmatch(r"[A-Za-z][a-z]*|[A-Z]+", id))


def spellings(name: str) -> set[str]:
    """A name's letters, whichever of its parts comes first."""
    words = name.replace(",", " ").split()
    return {letters("".join(words[turn:] + words[:turn])) for turn in range(len(words))} - {""}


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def one_line(name: str) -> str:
    return " ".join(re.sub(r"\x1b\[[\d;]*m|[\0-\x1f\x7f-\x9f]", " ", tidy(name)).split())
