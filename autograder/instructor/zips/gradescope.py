"""Gradescope's autograder: the zip that `release` writes, and the program that runs from it."""

import io
import json
import stat
import sys
import zipfile
from pathlib import Path
from typing import Any

from autograder.errors import WorkbookError
from autograder.grading import grade_submission
from autograder.instructor.course_folder.assignment import Layout, Released
from autograder.instructor.course_folder.files import write_file
from autograder.instructor.course_folder.frozen import GRADING, files_in
from autograder.instructor.reports.pages import feedback_text
from autograder.instructor.templates import render
from autograder.instructor.zips.handout import grader_files
from autograder.pricing import withheld
from autograder.report import QuestionResult
from autograder.submission import list_files, read_files
from autograder.terminal import format_verdict
from autograder.worker import unprivileged
from autograder.worker.confinement import READABLE, why_unavailable


def write_zip(released: Released, *, confined: bool) -> Path:
    """The grader and this assignment's private material, and nothing of any student's."""
    private = [released.home / "release.json", *files_in(released.home, *GRADING).values()]
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("setup.sh", "run_autograder"):
            script = zipfile.ZipInfo(name)
            script.create_system, script.external_attr = 3, (stat.S_IFREG | 0o755) << 16  # Unix
            archive.writestr(script, render(f"{name}.j2", confined=confined))
        for name, data in grader_files(released, whole=True):
            archive.writestr(name, data)
        for file in private:
            archive.write(file, file.relative_to(released.layout.root))
    write_file(path := released.output("gradescope.zip"), content.getvalue())
    return path


def results(root: Path, *, confined: bool) -> dict[str, Any]:
    """What results.json holds, for the folders that Gradescope lays out under `root`."""
    released = Released.load(Layout(root / "source", "", {}), None)
    if confined:
        _require_confinement(root, released)
    try:
        files = list_files(root / "submission")
        submission = read_files(released.book, files, questions=released.questions)
    except WorkbookError as error:
        reason = f"Your submission could not be read. {error}"
        flag = {"needs_review": [f"It could not be read. {error}"]}
        return {"score": 0, "output": reason, "output_format": "text", "extra_data": flag}
    private = released.private()
    verdicts = grade_submission(
        released.to_run(submission),
        released.exercises,
        private=private,
        confined=confined,
        packages=released.terms.packages,
    )
    report = released.assignment.with_questions(released.marked(verdicts), submission)
    is_exam = released.terms.is_exam
    tests = [
        {
            "name": result.id,
            "score": result.score,
            "max_score": 0 if result.bonus else result.max_score,
            "status": "passed" if result.status == "passed" else "failed",
            "output": feedback_text(result),
            "output_format": "text",
            "visibility": "after_published" if is_exam else "visible",
        }
        for result in report.exercises
    ]
    tests += [_written(each, submission.prose.get(each.id)) for each in report.questions]
    passes = [format_verdict(withheld(each)) for each in report.exercises if is_exam]
    text = {"output": "\n".join([*passes, *report.warnings]), "output_format": "text"}
    review = [*report.review, *(f"{e.id}: {why}" for e in report.exercises for why in e.review)]
    return {"score": report.score, "tests": tests, **text, "extra_data": {"needs_review": review}}


def _written(question: QuestionResult, answer: str | None) -> dict[str, Any]:
    waits = "A person marks this, so it counts 0 here."
    return {
        "name": question.id,
        "score": 0,
        "max_score": 0 if question.bonus else question.max_score,
        "output": f"{waits} Your answer:\n\n{answer}" if answer else "Not answered.",
        "output_format": "text",
        "visibility": "visible",
    }


def _require_confinement(root: Path, released: Released) -> None:
    no_other_user = unprivileged.switch_on(READABLE, [released.home, root / "results"])
    if reason := why_unavailable(released.home):
        raise WorkbookError(
            f"Students' code cannot be confined here: {reason}\n"
            + (f"Nor can it run unprivileged: {no_other_user}\n" if no_other_user else "")
            + "Unconfined, it can read the solutions and write its own score. To accept that, "
            "make the zip again with: autograder release --gradescope --unconfined"
        )


if __name__ == "__main__":
    root = Path(sys.argv[1])
    try:
        outcome = results(root, confined="--unconfined" not in sys.argv)
    except WorkbookError as error:  # with no results, Gradescope reports that the grader failed
        sys.exit(f"Nothing was graded, through no fault of the student's.\n{error}")
    write_file(root / "results/results.json", json.dumps(outcome))
    for reason in outcome["extra_data"]["needs_review"]:
        print(f"Needs review: {reason!a}")  # only staff see the log
