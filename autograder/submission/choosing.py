"""Chooses each exercise's answer among all that a submission offers for it."""

from collections.abc import Iterator
from dataclasses import replace
from enum import IntEnum

from autograder.book import Book
from autograder.errors import WorkbookError
from autograder.submission.model import Doubt, Source, Submission, module_name
from autograder.submission.notebook import differ
from autograder.submission.nulls import without_nulls
from autograder.submission.syntax import defined_in, imported_by, is_stub, same_code


class Rank(IntEnum):
    """Of several sources for one exercise, only those of the highest rank compete."""

    BACKUP = 0
    STUB = 1
    COPY = 2  # in a notebook that `submit` made
    EXPORT = 3  # in a notebook that was saved as a `.py` file
    EDITED = 4


class Findings:
    def __init__(self, book: Book) -> None:
        self.book = book
        self.candidates: dict[str, list[tuple[Rank, Source | str]]] = {}  # a str is a problem
        self.modules: list[tuple[Rank, str, Source]] = []  # other Python files, by helper path
        self.unnamed: list[tuple[Rank, Source]] = []  # those that may be answers
        self.unreadable: list[str] = []  # why, for every file that cannot be read
        # A doubt about an exercise holds if that source is chosen; with None, if none is started.
        self.doubts: list[tuple[Source | None, Doubt]] = []
        self.notebooks: dict[Source, Submission] = {}  # by each answer that is in one
        self.has_answer_files = False
        self.named: set[str] = set()  # by a file's name or a cell's label

    def add_file(self, id: str | None, path: str, source: Source, rank: Rank, export: bool) -> None:
        if id:
            self.has_answer_files = True
            self.named.add(id)
            self._offer(id, source, rank)
            return
        self.modules.append((rank, path, source))
        if not export:
            self.unnamed.append((rank, source))

    def add_notebook(self, found: Submission, rank: Rank) -> None:
        for id, offer in (found.answers | found.problems).items():
            self._offer(id, offer, rank)
        self.named |= {*found.answers, *found.problems} - found.guessed
        self.modules += [(rank, path, source) for path, source in found.helpers.items()]
        self.unnamed += [(rank, source) for source in found.helpers.values()]
        self.notebooks |= dict.fromkeys(found.answers.values(), found)
        for doubt in found.doubts:
            if found.is_started(doubt.exercise):
                self.doubts.append((found.answers[doubt.exercise], doubt))
            elif rank > Rank.BACKUP:
                self.doubts.append((None, doubt))

    def add_unreadable(self, id: str | None, why: str, rank: Rank) -> None:
        self.unreadable.append(why)
        if id:
            self._offer(id, why, rank)
        elif rank > Rank.BACKUP:
            self.doubts.append((None, Doubt(f"{why} Any answers in it do not count.", review=True)))

    def add_unplaced(self, id: str, why: str) -> None:
        """Something that is worth a look if the exercise turns out to have no answer."""
        self.doubts.append((None, Doubt(why, id, review=True)))

    def conclude(self, name: str, *, has_prose: bool = False) -> Submission:
        self._offer_unnamed()
        offers = (offer for offers in self.candidates.values() for offer in offers)
        edited = {each for rank, each in offers if rank > Rank.STUB and isinstance(each, Source)}
        if self.unreadable and not edited:
            raise WorkbookError(self.unreadable[0])  # the work may be in there
        if not (self.candidates or has_prose):
            id, clue = next(iter(self.book)), [doubt.text for _, doubt in self.doubts[:1]]
            what = f"such as {id}.py, or a notebook cell that starts with # exercise: {id}"
            none = f"{name} holds no answers. An answer is a file named after its exercise, {what}"
            raise WorkbookError("\n".join([none, *clue]))
        chosen = {id: _choose(id, self.candidates[id]) for id in self.book if id in self.candidates}
        answers = {id: source for id, source in chosen.items() if isinstance(source, Source)}
        problems = {id: problem for id, problem in chosen.items() if isinstance(problem, str)}
        graded = edited.intersection(answers.values())
        notebooks = [self.notebooks[source] for source in graded if source in self.notebooks]
        found = Submission(
            self.book,
            answers,
            self._helpers(answers, notebooks),
            problems,
            partial=not self.has_answer_files,
            scratch_names=frozenset().union(*(each.scratch_names for each in notebooks)),
            guessed=frozenset(answers.keys() - self.named),
        )
        doubts = (*self._doubts(found), *self._doubts_of_helpers(found))
        return without_nulls(replace(found, doubts=doubts))

    def _offer(self, id: str, source: Source | str, rank: Rank) -> None:
        if isinstance(source, Source) and is_stub(self.book[id], source.text):
            rank = min(rank, Rank.STUB)
        self.candidates.setdefault(id, []).append((rank, source))

    def _offer_unnamed(self) -> None:
        """Where no name says so, or only that of a backup or copy, go by what a file defines."""
        best = {id: _best_rank(offers) for id, offers in self.candidates.items()}
        for rank, source in self.unnamed:
            for id in defined_in(self.book, source.text):
                if id not in best or (best[id] != Rank.STUB and rank > best[id]):
                    self._offer(id, source, rank)
                elif not is_stub(self.book[id], source.text):
                    why = f"{source.path} has code for {id}, but the untouched stub counts."
                    self.add_unplaced(id, f"{why} If it is your answer, move it there.")

    def _doubts(self, found: Submission) -> Iterator[Doubt]:
        for source, doubt in self.doubts:
            id = doubt.exercise
            if found.answers.get(id) == source if source else not found.is_started(id):
                yield doubt
        for id, answer in found.answers.items():
            if found.is_started(id) and _best_rank(self.candidates[id]) == Rank.BACKUP:
                yield Doubt(
                    f"{id} is answered only in {answer.path}, which looks like a backup.", id
                )
            for rank, other in self.candidates[id]:
                if not isinstance(other, Source) or other == answer:
                    continue
                may_be_meant = rank == Rank.EXPORT and differ(
                    self.book[id], answer.text, other.text
                )
                if may_be_meant or not (found.is_started(id) or is_stub(self.book[id], other.text)):
                    text = (
                        f"{answer.path} counts for {id}, and {other.path}, which differs, does not."
                    )
                    yield Doubt(f"{text} Keep only the one that you want.", id, review=True)

    def _doubts_of_helpers(self, found: Submission) -> Iterator[Doubt]:
        best = {path: rank for rank, path, _ in sorted(self.modules, key=lambda each: each[0])}
        for rank, path, other in self.modules:
            helper = found.helpers.get(path, other)
            if rank == best[path] and not same_code(helper.text, other.text):
                text = f"Both {helper.path} and {other.path} are {path}, and they differ."
                yield Doubt(f"{text} The first counts.", review=True)

    def _helpers(
        self, answers: dict[str, Source], notebooks: list[Submission]
    ) -> dict[str, Source]:
        """Only what the answers import: the rest is not theirs, and must not reach a worker."""
        beside = {source for each in notebooks for source in each.helpers.values()}
        best_last = sorted(self.modules, key=lambda module: (module[0], module[2] in beside))
        modules = {path: source for _, path, source in best_last}
        used = imported_by(
            (source.text.replace("\0", "") for source in answers.values()),
            ((module_name(path), each.text.replace("\0", "")) for path, each in modules.items()),
        )
        return {path: modules[path] for path in sorted(modules) if module_name(path) in used}


def _best_rank(candidates: list[tuple[Rank, Source | str]]) -> Rank:
    return max(rank for rank, _ in candidates)


def _choose(id: str, candidates: list[tuple[Rank, Source | str]]) -> Source | str:
    best = _best_rank(candidates)
    rivals = [source for rank, source in candidates if rank == best]
    if problems := [rival for rival in rivals if isinstance(rival, str)]:
        return problems[0]
    sources = [rival for rival in rivals if isinstance(rival, Source)]
    first, *others = sorted(sources, key=lambda source: not source.path.endswith(f"{id}.py"))
    for other in others:
        if not same_code(first.text, other.text):
            return (
                f"Both {first.path} and {other.path} could be the answer, and they differ. "
                "Keep one, and remove or rename the other."
            )
    return first
