"""`autograder grade`"""

import json
from pathlib import Path
from typing import Annotated

import typer

from autograder import terminal
from autograder.assignment import find_assignment, find_book
from autograder.author.refreshing import refresh
from autograder.book import Exercise, with_built_in
from autograder.errors import WorkbookError, writing
from autograder.grading import grade_at_home, grade_submission
from autograder.student import advice, progress, workbook
from autograder.submission import Submission


def grade(
    selection: workbook.SelectionArgument = None,
    submission: workbook.SubmissionOption = None,
    json_file: Annotated[
        Path | None, typer.Option("--json", metavar="FILE", help="Also write the report as JSON.")
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Count an exercise that is not started as failing.")
    ] = False,
    debug: Annotated[
        bool, typer.Option("--debug", help="Open a debugger on one exercise's failing input.")
    ] = False,
    trace: Annotated[
        bool,
        typer.Option(
            "--trace", help="Show what each line computed on one exercise's failing input."
        ),
    ] = False,
    folder: workbook.BookOption = None,
) -> None:
    """Grade your answers, and say what to do next."""
    if folder:
        book = with_built_in(folder)
        exercises = book.select(selection) if selection else book.listed_in(folder)
        list(refresh(book, [each for each in exercises if each.solution.is_file()]))
        work = workbook.authors_work(book, folder, submission or folder / "exercises")
    else:
        book = find_book()
        workbook.selected(book, selection)  # a mistyped name is the first thing to say
        work = workbook.read_work(book, submission)
        exercises = workbook.covered(work, selection)
    if debug or trace:
        raise typer.Exit(
            int(_look_into(exercises, find_assignment().with_provided(work), trace, debug))
        )
    report = (grade_submission if folder else grade_at_home)(work, exercises)
    if json_file:
        with writing(json_file):
            json_file.write_text(json.dumps(report.to_dict(), indent=2) + "\n")
    terminal.show(terminal.format_report(report, book))
    terminal.show_warnings(report.warnings)
    if not folder:  # the advice is for a student, in a workbook
        for line in terminal.format_blocked(report, find_assignment()):
            terminal.show(line)
        workbook.show_new_chapters(work, selection)
        upcoming = advice.next_exercise(report, work)
        if not submission:
            progress.remember(upcoming)
        terminal.show(advice.next_step(report, work, upcoming, submission))
    failing = {"failed", "not_started"} if strict else {"failed"}
    raise typer.Exit(int(any(result.status in failing for result in report.exercises)))


def _look_into(exercises: list[Exercise], work: Submission, trace: bool, debug: bool) -> bool:
    """Follow one answer on its first failing input. Returns whether there is one."""
    id, verb = exercises[0].id, "trace" if trace else "debug"
    if find_assignment().is_exam:
        raise WorkbookError(
            f"This is an exam, so --{verb} is off. Try your answer on inputs of your own."
        )
    if len(exercises) != 1:
        raise WorkbookError(
            f"Name one exercise, as in:\n  {terminal.command()} grade {id} --{verb}"
        )
    if id not in work.answers:
        raise WorkbookError(
            work.problems.get(id, f"{id}.py is missing, so there is nothing to run.")
        )
    if not work.is_started(id):
        terminal.show(f"{id} is not started, so there is nothing to {verb}.")
        terminal.show(f"Next: open {work.answers[id].path}")
        return False
    from autograder.debugging import debugger, failing, tracing  # they import torch

    if not (found := failing.first_failure(work, id)):
        terminal.show(f"{id} passes every check, so there is no failing input to {verb}.")
        return False
    terminal.show(f"{terminal.wrap(found.label)}\n{terminal.wrap(str(found.failure), 2)}\n")
    if trace:
        terminal.show(tracing.trace(found))
    if debug:
        debugger.debug(found)
    return True
