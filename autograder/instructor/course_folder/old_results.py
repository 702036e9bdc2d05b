"""Starts the record. 0.1.0 kept only each student's last result, which becomes their attempt."""

import csv
import io
import re
from contextlib import suppress
from dataclasses import replace

from autograder.errors import WorkbookError
from autograder.instructor.course_folder import copies
from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.files import read_json
from autograder.instructor.course_folder.record import CANVAS, MOODLE, Attempt, Record, work_folder
from autograder.instructor.course_folder.results import Result, ids_with_results, results_folder
from autograder.instructor.course_folder.verdicts import Verdicts
from autograder.report import Report
from autograder.submission import Source, Submission, read_submission
from autograder.submission.model import Written
from autograder.text import read_text

_OUT_OF_TIME = re.compile(r"still busy after ([\d.]+) seconds")
_PATIENCE = 6  # 0.1.0 gave some calls this many times the limit


def start_record(released: Released, *, keep_verdicts: bool) -> None:
    record, verdicts = Record(), Verdicts(released, released.checks_hash())
    uploads = {site: _old_upload(released, site) for site in (CANVAS, MOODLE)}
    if uploads[MOODLE] and len(uploads[MOODLE][0]) > 4:  # it is the worksheet, filled in
        record.rosters[MOODLE] = uploads[MOODLE]
    sites = {row[1]: CANVAS for row in uploads[CANVAS][2:] if len(row) > 1}
    sites |= {re.sub(r"\D", "", row[0]): MOODLE for row in uploads[MOODLE][1:]}
    for id in ids_with_results(released):
        result = Result.load(released, id)
        site_id = read_json(results_folder(released) / f"{id}.json", 2).get("site_id") or id
        attempt = Attempt(sites.get(site_id, ""), site_id, result.name, result.submitted_at)
        attempt = replace(attempt, late=result.late)
        if result.status == "not_graded":
            attempt = replace(attempt, fault="The last version kept none of this work.")
        elif result.status == "unreadable":
            attempt = replace(attempt, problem=result.reason)
        elif result.report:
            attempt = attempt.with_work(_work(released, result), released, work_folder(released))
            if keep_verdicts:
                verdicts.store(attempt, _with_time_outs(result.report))
        record.attempts.append(attempt)
        record.students[attempt.key] = id
        if copies.is_our_copy(inbox := released.folder("submitted", id)):
            copies.seal(inbox)
    record.save(released)


def _old_upload(released: Released, site: str) -> list[list[str]]:
    path = released.output(f"{site.lower()}.csv")
    return list(filter(None, csv.reader(io.StringIO(read_text(path))))) if path.is_file() else []


def _work(released: Released, result: Result) -> Submission:
    """The result has the selected answers, and the rebuilt notebook has what they import."""
    rebuilt = Submission(released.book, {}, partial=True)
    with suppress(WorkbookError):
        rebuilt = read_submission(released.book, released.notebook("autograded", result.id))
    answers = {id: each for id, each in rebuilt.answers.items() if id not in released.selection}
    for id, text in result.answers.items():
        answers[id] = Source(text, result.by_exercise[id].path or f"{id}.py")
    work = Submission(released.book, answers, rebuilt.helpers, rebuilt.problems, partial=True)
    return replace(work, written={id: Written(text) for id, text in result.prose.items()})


def _with_time_outs(report: Report) -> Report:
    """0.1.0 told of them only in words."""
    for result in report.exercises:
        if found := _OUT_OF_TIME.search(" ".join(check.cause for check in result.failures)):
            seconds = float(found[1])
            result.timed_out = seconds / _PATIENCE if seconds >= 60 else seconds
            result.review.append("It ran out of time.")
    return report
