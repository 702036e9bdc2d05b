"""`autograder submit`"""

import json
from pathlib import Path
from typing import Annotated

import typer

from autograder import terminal
from autograder.assignment import Assignment, find_assignment, find_book, in_workbook
from autograder.errors import WorkbookError, writing
from autograder.grading import grade_at_home
from autograder.notebook import build_notebook
from autograder.report import Report
from autograder.student import workbook
from autograder.submission import Submission, read_files, warnings_about


def submit(
    submission: workbook.SubmissionOption = None,
    name: Annotated[
        str | None, typer.Option(help="The assignment's name.", show_default="as released")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Where to write.", show_default="submission/NAME.ipynb"),
    ] = None,
) -> None:
    """Put your answers into one notebook, to hand in."""
    book, assignment = find_book(), find_assignment()
    name = name or assignment.name
    if Path(name).name != name or not name.isprintable():
        raise WorkbookError(f"{name!r} is not an assignment's name. For a path, use --output.")
    output = output or in_workbook("submission") / f"{name}.ipynb"
    if output.suffix != ".ipynb":
        raise WorkbookError(f"--output names a notebook, as in: {output / name}.ipynb")
    work = workbook.read_work(book, submission)
    exercises = workbook.covered(work)
    built = build_notebook(book, name, exercises, work, assignment=assignment)
    notebook = (json.dumps(built, indent=1) + "\n").encode()
    with writing(output):
        if output.is_file() and output.read_bytes() != notebook:
            terminal.show(f"The earlier {output.name} is kept in {workbook.back_up(output)}")
        output.write_bytes(notebook)
    # What counts is what the file holds.
    handed_in = read_files(book, {f"{name}.ipynb": notebook}, questions=assignment.questions)
    terminal.show(_summary(grade_at_home(handed_in, exercises), handed_in, output, assignment))
    ids = [*(exercise.id for exercise in exercises), *assignment.questions]
    terminal.show_warnings(warnings_about(work, ids, assignment.packages))
    workbook.show_new_chapters(work)
    terminal.show(f"Next: hand in {output}")


def _summary(report: Report, handed_in: Submission, output: Path, assignment: Assignment) -> str:
    waiting = [result.id for result in report.exercises if result.status == "not_started"]
    started = [result for result in report.exercises if result.id not in waiting]
    answers = [result for result in started if result.id in handed_in.answers]
    lines = [terminal.wrap(f"{output} holds {terminal.counted(len(answers), 'answer')}.")]
    for result in started:
        first = f"  (fix {', '.join(result.blocked_by)} first)" if result.blocked_by else ""
        lines.append(terminal.format_verdict(result) + first)
    lines += map(terminal.format_question, report.questions)
    if handed_in.helpers:
        lines.append(terminal.wrap(f"Helper files: {', '.join(handed_in.helpers)}"))
    warnings = [f"{id} is left out. {problem}" for id, problem in handed_in.problems.items()]
    if waiting:
        warnings.append(f"not started, so worth nothing yet: {', '.join(waiting)}")
    if not started:
        warnings.append("if your answers are in a notebook, hand in that notebook instead.")
    lines += [terminal.wrap(f"Warning: {warning}") for warning in warnings]
    lines += ["", terminal.format_progress(report), *terminal.format_blocked(report, assignment)]
    if left := sum(result.status != "passed" for result in report.exercises):
        unfinished = terminal.counted(left, "exercise")
        lines.append(f"{unfinished} still to pass. You can hand the file in as it is.")
    return "\n".join(lines)
