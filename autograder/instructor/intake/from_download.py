"""The attempts in a course site's download."""

import re
import unicodedata
from collections import defaultdict
from datetime import datetime
from pathlib import Path

from autograder.errors import WorkbookError
from autograder.instructor.course_folder.record import Attempt
from autograder.instructor.intake.claims import Claim, Known, is_read, is_work, with_work
from autograder.instructor.intake.model import RECEIPT, WORK, Fate, HandIn, Intake
from autograder.instructor.intake.roster import one_line
from autograder.instructor.intake.sites import recognise
from autograder.instructor.intake.times import read_timestamp
from autograder.instructor.intake.unpacking import Download, open_download
from autograder.submission.files import LIMITS, TooLarge, check_size
from autograder.submission.names import split_name
from autograder.submission.questions import is_text, question_named

_PASSED_OVER = "a link, a Python environment or a tool's own folder, which is never read"


def take_in(source: Path, scratch: Path, known: Known, pattern: str | None = None) -> Intake:
    """Sort a folder or zip by student and attempt. A zip is unpacked under `scratch`."""
    with open_download(source, scratch) as download:
        site, claims = recognise(
            download.files, [*download.files, *download.left_out], pattern, known
        )
        sorting = _Sorting(known, site, download)
        by_attempt, workers = defaultdict(list), with_work(claims)
        for claim in claims:
            by_attempt[unicodedata.normalize("NFC", claim.id), claim.time].append(claim)
        hand_ins = []
        for (id, _), each in by_attempt.items():
            if each[0].id in workers and all(claim.is_receipt for claim in each):
                sorting.skip(each[0].path, "the receipt of an attempt with no files")
            else:
                hand_ins.append(sorting.hand_in(id, each))
    if not any(each.files for each in hand_ins):
        raise WorkbookError(
            f"{source} holds no submissions in a layout that is known. Name a course site's "
            "download or a folder of students' folders, or describe the layout with --pattern."
        )
    hand_ins.sort(key=lambda each: (each.attempt.id, each.attempt.time or ""))
    taken = {path for each in hand_ins for path in each.files}
    return Intake(hand_ins, [sorting.skipped[p] for p in sorted(sorting.skipped.keys() - taken)])


class _Sorting:
    def __init__(self, known: Known, site: str, download: Download) -> None:
        self.known, self.site, self.download = known, site, download
        self.skipped: dict[str, Fate] = {}  # why each file would not count
        for path in download.files:
            self.skip(
                path,
                "no student's, going by its name and folder",
                matters=is_work(path) or bool(question_named(path, known.questions)),
            )
        for path, is_filled in download.left_out.items():
            if is_filled:
                self.skip(path, _PASSED_OVER)

    def skip(self, path: str, reason: str, *, matters: bool = False) -> None:
        self.skipped[path] = Fate(path, reason, matters)

    def hand_in(self, id: str, claims: list[Claim]) -> HandIn:
        download, last = self.download, claims[-1]
        listed = [claim for claim in claims if claim.path in download.files]
        work = [claim for claim in listed if is_read(claim.file, self.known.questions)]
        for claim in listed:
            later = is_read(claim.file, self.known.questions) and "superseded by a later attempt"
            other = RECEIPT if claim.is_receipt else "not a notebook, a Python file or a zip"
            self.skip(claim.path, later or other)
        theirs = [claim for claim in listed if not claim.is_receipt]
        kept = _latest_uploads(self.known, work or theirs or listed)
        # By this file the reader knows a copy of the grader, and leaves it alone.
        kept += [claim for claim in listed if claim.file.endswith("autograder/course.toml")]
        time = self._timestamp(listed) if self.site == "folders" else last.time
        attempt = Attempt(
            self.site,
            id,
            one_line(last.name),
            time.isoformat() if time else None,
            late=max((claim.late for claim in kept), key=bool, default=None),
            upload=max((claim.upload for claim in kept), default=0),
            origin=last.origin,
        )
        if not listed:
            files = {c.path: download.place(c.path) for c in claims if c.path in self.skipped}
            return HandIn(attempt, files, problem=f"{WORK} is {_PASSED_OVER}.")
        files = {claim.path: download.place(claim.path) for claim in kept}
        return HandIn(attempt, files, _own_names(kept), _fetch(kept, download, self.known))

    def _timestamp(self, claims: list[Claim]) -> datetime | None:
        """nbgrader's record, in the student's folder or in the assignment's folder inside it."""
        stamps = [c.path for c in claims if re.fullmatch(r"([^/]+/)?timestamp\.txt", c.file)]
        for path in stamps:
            try:
                if len(stamps) > 1:
                    raise WorkbookError("It is one of several.")
                self.skip(path, "read as the time of submission")
                return read_timestamp(self.download.files[path])
            except WorkbookError as error:
                self.skip(path, f"The time of submission is not known. {error}", matters=True)
        return None


def _latest_uploads(known: Known, claims: list[Claim]) -> list[Claim]:
    """Canvas calls a second `work.ipynb` `work-1.ipynb`; `part-1` and `part-2` are two files."""
    namesakes = defaultdict(list)
    for claim in claims:
        question = is_text(claim.file) and question_named(claim.file, known.questions)
        namesakes[(question, "md") if question else split_name(claim.file)].append(claim)
    kept = []
    for (stem, kind), files in namesakes.items():
        renamed = (
            known.book.id_spelled(stem)
            or kind == "md"
            or any(each.file == f"{stem}.{kind}" for each in files)
        )
        newest = max(each.upload for each in files)
        kept += [each for each in files if each.upload == newest or not renamed]
    return kept


def _own_names(claims: list[Claim]) -> dict[str, str]:
    """Two files of one name both stay, each in a folder of its own."""
    paths: dict[str, str] = {}
    for number, claim in enumerate(claims):
        paths[f"{number}/{claim.file}" if claim.file in paths else claim.file] = claim.path
    return {path: name for name, path in paths.items()}


def _fetch(claims: list[Claim], download: Download, known: Known) -> str:
    """Unpack the files that will be read, or say why that cannot be done."""
    size = 0
    try:
        if sum(is_work(claim.file) for claim in claims) > LIMITS.files:
            raise TooLarge(WORK, f"holds more than {LIMITS.files:,} files")
        for claim in claims:
            is_prose = is_text(claim.file) and is_read(claim.file, known.questions)
            size += download.fetch(claim.path) if is_work(claim.file) or is_prose else 0
            check_size(WORK, size, LIMITS.archive_bytes)
    except WorkbookError as error:
        return str(error)
    except OSError as error:
        raise WorkbookError(f"The download cannot be unpacked: {error}. Make room.") from error
    return ""
