"""Finds the answers to written questions, in text files and in a notebook's cells."""

import re
import textwrap
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import dropwhile, takewhile

from autograder.submission.cells import Cell
from autograder.submission.choosing import Rank
from autograder.submission.files import LIMITS
from autograder.submission.model import Source, Written
from autograder.submission.names import document_stems

Questions = Mapping[str, str]  # the text of each, by id

_PLACEHOLDER = "YOUR ANSWER HERE"
_LABEL = re.compile(r"<!-- *question *: *(\w+) *-->", re.IGNORECASE)
_TEXT = re.compile(r"\.(md|markdown|txt)$", re.IGNORECASE)
_DOCUMENT = re.compile(r"\.(md|markdown|txt|docx?|html?|odt|pages|pdf|rtf|tex)$", re.IGNORECASE)
_NO_ANSWER = re.compile(r"readme|licen[cs]e|constraints|requirements|timestamp|submissionsecret")
_PICTURE = re.compile(r"!\[[^\]]{0,200}\]\((?!http)|<img\b")


def sheet(id: str, question: str, answer: str = "") -> str:
    """What a question's file and its cell hold."""
    return f"<!-- question: {id} -->\n{heading(id, question)}\n\n{answer or _PLACEHOLDER}\n"


def heading(id: str, question: str) -> str:
    """Not the bare id: the heading's anchor would take the name of the formgrader's score box."""
    return f"### Question `{id}`\n\n{textwrap.indent(question, '> ', lambda _: True)}"


def question_named(path: str, ids: Collection[str]) -> str | None:
    """`Why Scale (1).md.txt` names `why_scale`."""
    stems = (_letters(stem) for stem in document_stems(path))
    return next((id for stem in stems for id in ids if _letters(id) == stem), None)


def may_answer(path: str, ids: Collection[str]) -> bool:
    """Whether a file that holds no code is worth a look."""
    if not ids or "/." in f"/{path}":
        return False
    is_usual = _NO_ANSWER.fullmatch(_letters(document_stems(path)[-1]))
    return bool(question_named(path, ids) or (_DOCUMENT.search(path) and not is_usual))


def is_text(path: str) -> bool:
    return bool(_TEXT.search(path)) or "." not in path.rpartition("/")[2]


class Offers:
    """All that a submission offers for each question."""

    def __init__(self, questions: Questions) -> None:
        self.questions = questions
        self._offers: dict[str, list[tuple[Rank, Source]]] = defaultdict(list)
        self._unread: list[tuple[str | None, str]] = []  # the question that each names, and why

    def add_text(self, text: str, path: str, rank: Rank, id: str | None = None) -> bool:
        """A label starts an answer. What precedes the first answers `id`, or else that first."""
        start, *pieces = _LABEL.split(text)
        answers = defaultdict(list)
        for label, piece in zip(pieces[::2], pieces[1::2], strict=True):
            answers[label.lower()].append(piece)
        # A student may copy one question's file to start another's.
        if id and len(answers) == 1 and id not in answers:
            answers = defaultdict(list, {id: [*answers.values()][0]})
        if first := id or next(iter(answers), None):
            answers[first].insert(0, start)
        for each in (known := answers.keys() & self.questions.keys()):
            if answer := self._answer_in(each, "\n".join(answers[each])):
                self._offers[each].append((rank, Source(answer, path)))
        return bool(known)

    def take_from(self, cells: Sequence[Cell], rank: Rank) -> list[Cell]:
        """An answer may go on in the Markdown cells below its own. Returns the cells for code."""
        own = {cell for cell in cells if cell.name in self.questions or _LABEL.search(cell.text)}
        for place, cell in enumerate(cells):
            if cell in own and self.questions:
                rest = takewhile(
                    lambda c: not (c.is_code or c.name or c in own), cells[place + 1 :]
                )
                text = "\n\n".join(each.text for each in (cell, *rest))
                is_named = cell.name in self.questions and not _LABEL.search(cell.text)
                self.add_text(text, cell.path, rank, cell.name if is_named else None)
        return [cell for cell in cells if cell.is_code or cell not in own]

    def add_export(self, text: str, path: str, rank: Rank) -> None:
        """In a notebook that was saved as a `.py` file, Markdown is a comment or a string."""
        for part in re.split(r'(?m)^# (?:In\[.*|%%.*)$|"""', text):
            if label := _LABEL.search(part):
                is_comment = part[: label.start()].endswith("# ")
                found = part[label.start() :]
                self.add_text(re.sub(r"(?m)^# ?", "", found) if is_comment else found, path, rank)

    def add_unread(self, id: str | None, why: str) -> None:
        self._unread.append((id, why))

    def conclude(self) -> dict[str, Written]:
        found = {id: self._chosen(id) for id in self.questions}
        return {id: each for id, each in found.items() if each.text or each.doubts}

    def _answer_in(self, id: str, text: str) -> str:
        """Only what is surely ours is taken away, so that in doubt a person reads it."""
        ours = set(map(_plain, sheet(id, self.questions[id]).split("\n")))
        lines = text.replace(_PLACEHOLDER, "").split("\n")
        theirs = dropwhile(lambda line: _plain(line) in ours, lines)
        return "\n".join(line.rstrip() for line in theirs).rstrip()

    def _chosen(self, id: str) -> Written:
        offers = sorted(self._offers[id], key=lambda each: -each[0])
        current = [source for rank, source in offers if rank > Rank.BACKUP]
        distinct: dict[str, Source] = {}
        for source in current or [source for _, source in offers]:
            distinct.setdefault(_plain(source.text), source)
        rivals = list(distinct.values())
        doubts = [why for named, why in self._unread if named == id or not (named or rivals)]
        if not rivals:
            return Written("", doubts)
        text, paths = rivals[0].text, " and ".join(each.path for each in rivals)
        if rivals[1:]:
            text = "\n\n".join(f"[From {each.path}]\n{each.text}" for each in rivals)
            doubts.append(f"{paths} answer {id}, and they differ. Keep only the one that you want.")
        elif not current:
            doubts.append(f"{id} is answered only in {paths}, which looks like a backup.")
        if len(text) > LIMITS.source_bytes:
            doubts.append(f"The answer in {paths} is too long, so only its start is kept.")
        if _PICTURE.search(text):
            doubts.append(f"The answer in {paths} has a picture, but only text is kept.")
        return Written(text[: LIMITS.source_bytes], doubts)


def _plain(text: str) -> str:
    """Less what an editor may change unasked."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def _letters(name: str) -> str:
    return re.sub(r"[ _-]", "", name.lower())
