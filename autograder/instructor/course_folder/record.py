"""Every attempt that was ever handed in, and the rosters. Marks follow from this and the release.

An attempt is only ever added. Which one counts, and for whom, is worked out afresh on every run.
"""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.instructor.course_folder.assignment import Released, digest
from autograder.instructor.course_folder.files import read_json, write_file, write_json
from autograder.submission import Submission
from autograder.submission.cells import ANSWER

# The sites whose ids mean nothing anywhere else. All other ids, such as a login or a student
# number, are the school's.
CANVAS, MOODLE, BRIGHTSPACE = NUMBERING_SITES = ("Canvas", "Moodle", "Brightspace")
SCHOOL = "school"
NBGRADER = "nbgrader"  # the site of what lay in `submitted/`
DOWNLOADS, SET_ASIDE = "downloads", "set-aside"  # the folders for right and wrong downloads' slips


@dataclass(frozen=True)
class Attempt:
    site: str  # empty if 0.1.0 graded it, and left no sign of where it came from
    id: str  # as the site has it; in Moodle it may be a group's
    name: str = ""
    time: str | None = None  # ISO 8601 in UTC, so that it sorts as text
    late: bool | None = None  # the site's own flag, if it has one
    upload: int = 0  # Canvas numbers the files as they arrive
    origin: str = ""  # what the site calls the assignment, if it says
    files: str = ""  # a hash of what was handed in; 0.1.0 kept none
    seen: int = 0  # the number of the first download that held it
    work: str = ""  # the name of what was read, in `work/`
    code: str = ""  # a hash of the answers that are marked, whatever files it came in
    answered: list[str] = field(default_factory=list)  # the exercises and questions that it starts
    prose: dict[str, str] = field(default_factory=dict)  # a hash of each written answer, by id
    program: str = ""  # beside questions: a hash of all else that was read, less the files' names
    judged_as: str = ""  # the `work` of an earlier attempt with that program, whose verdict it has
    doubts: int = 0  # how many of the reader's call for a person
    problem: str = ""  # why nothing could be read
    fault: str = ""  # why we failed to read it, which is no fault of the student's
    is_chosen: bool = False  # by `--student`, so it is new even if it repeats an earlier one
    path: str = field(default="", compare=False)  # the download, and some of its files in that

    @property
    def kind(self) -> str:
        return self.site if self.site in NUMBERING_SITES else SCHOOL

    @property
    def key(self) -> str:
        """Under which the record notes its student."""
        return f"{self.kind}:{self.id}"

    @property
    def is_empty(self) -> bool:
        """It tells of a student, and holds nothing of theirs."""
        return not (self.work or self.problem or self.fault)

    def with_work(self, work: Submission, released: Released, folder: Path) -> "Attempt":
        """Store what was read in that folder, so that a later reader changes no mark."""
        stored = work.to_dict()
        write_json(folder / f"{(name := digest(stored))}.json", stored)
        answered = [id for id in released.selection if work.is_started(id) or id in work.problems]
        ids = {*answered, *(earlier for id in answered for earlier in work.uses(id))}
        texts = {id: bare(id, work.answers[id].text) for id in ids if work.is_started(id)}
        prose = {id: digest(text.split()) for id, text in work.prose.items()}
        helpers = sorted(each.text for each in work.helpers.values())
        doubts = [doubt for doubt in work.doubts if doubt.review]
        return replace(
            self,
            work=name,
            code=digest([answered, texts | prose, helpers]),
            answered=[*answered, *prose],
            prose=prose,
            program=_program(work) if released.questions else "",
            doubts=len(doubts) + sum(len(each.doubts) for each in work.written.values()),
        )

    def after(self, attempts: Iterable["Attempt"]) -> "Attempt":
        """If only written answers are new, no code need run, even if a site has renamed a file."""
        for each in attempts if self.program else ():
            is_twin = (each.kind, each.id, each.program) == (self.kind, self.id, self.program)
            if is_twin and each.seen < self.seen:
                return replace(self, judged_as=each.judged_as or each.work)
        return self

    def read(self, released: Released) -> Submission:
        stored = read_json(work_folder(released) / f"{self.work}.json")
        return Submission.from_dict(released.book, stored)


@dataclass
class Record:
    attempts: list[Attempt] = field(default_factory=list)
    rosters: dict[str, list[list[str]]] = field(default_factory=dict)  # by kind; header first
    pattern: str | None = None  # the last that was given
    # Gradebook ids by `KIND:ID`. Marks by hand are filed under them, so a change is a move.
    students: dict[str, str] = field(default_factory=dict)
    unpinned: dict[str, str] = field(default_factory=dict)  # the same, from set-aside downloads
    moves: dict[str, str] = field(default_factory=dict)  # new ids by old, until the marks follow
    former: dict[str, str] = field(default_factory=dict)  # the same for good, wherever work went
    # By gradebook id: the earlier work that their last download held, in place of what counts.
    shown_again: dict[str, str] = field(default_factory=dict)
    set_aside: list[Attempt] = field(default_factory=list)  # with their download's slip

    @classmethod
    def load(cls, released: Released) -> "Record":
        if not (path := record_path(released)).is_file():
            return cls()
        stored = read_json(path)
        every = [Attempt(**each) for each in stored["attempts"] + stored.get("set_aside", [])]
        slips = {slip.name.partition("-")[0] for slip in released.home.glob(f"{SET_ASIDE}/*")}
        stored["attempts"] = [each for each in every if str(each.seen) not in slips]
        stored["set_aside"] = [each for each in every if str(each.seen) in slips]
        return cls(**stored)

    def save(self, released: Released) -> None:
        write_json(record_path(released), vars(self))

    @property
    def downloads(self) -> int:
        return max((attempt.seen for attempt in self.attempts + self.set_aside), default=0)


def _program(work: Submission) -> str:
    files = {name: source.text for name, source in (work.answers | work.helpers).items()}
    return digest([files, replace(work, answers={}, helpers={}, written={}).to_dict()])


def write_slip(released: Released, number: int, download: Path) -> None:
    """The file that stands for a download. Moving it sets aside the attempts that it added."""
    (released.home / SET_ASIDE).mkdir(exist_ok=True)
    text = f"{download}\nIf this was the wrong download, move this file to ../{SET_ASIDE}/.\n"
    write_file(released.home / DOWNLOADS / f"{number}-{download.name[:50]}.txt", text)


def record_path(released: Released) -> Path:
    return released.home / "record.json"


def work_folder(released: Released) -> Path:
    return released.home / "work"


def bare(id: str, answer: str) -> str:
    """The same for a file and for a notebook's cell."""
    return answer.removeprefix(f"{ANSWER}{id}\n").rstrip()


def hash_of(files: Mapping[str, Path]) -> str:
    hashes = {}
    for name, path in files.items():
        try:
            with path.open("rb") as file:
                hashes[name] = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError:  # the reader says why, and a later download may be readable
            hashes[name] = ""
    return digest(hashes)
