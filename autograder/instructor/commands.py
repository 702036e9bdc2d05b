"""The instructor's commands. Each imports nbgrader itself, so that `--help` stays quick."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from autograder import terminal
from autograder.author.new import leftovers
from autograder.errors import WorkbookError

app = typer.Typer()
PANEL = "For instructors"
CourseFolder = Annotated[Path, Option("--course", metavar="DIR", help="The nbgrader course.")]
OwnBook = Annotated[
    Path | None, Option(metavar="DIR", help="A book of your own, beside the built-in one.")
]


@app.command(rich_help_panel=PANEL)
def release(
    selection: Annotated[
        list[str] | None,
        Argument(
            help="Exercise ids, chapters, part-1, part-2, core, gpt, pretrain or chat. "
            "Default: as last released, or part-1."
        ),
    ] = None,
    source: Annotated[
        Path | None,
        Option("--from", metavar="FILE", help="The assignment's TOML file. A flag overrides it."),
    ] = None,
    name: Annotated[
        str | None, Option(help="The assignment's name. Default: the file's, or workbook.")
    ] = None,
    folder: CourseFolder = Path("course"),
    book: OwnBook = None,
    due: Annotated[str | None, Option(metavar="TIME", help="As 2030-10-31T23:59-08:00.")] = None,
    late_penalty: Annotated[
        float | None,
        Option(min=0, max=100, metavar="PERCENT", help="Of the maximum, for each day late."),
    ] = None,
    gradescope: Annotated[
        bool, Option("--gradescope", help="Also write Gradescope's autograder zip.")
    ] = False,
    unconfined: Annotated[
        bool, Option("--unconfined", help="On Gradescope, run code without confining it.")
    ] = False,
) -> None:
    """Make an nbgrader assignment, and the zip to hand out."""
    _prepare_nbgrader()
    from autograder.instructor.assignment_file import parse_due, read_assignment
    from autograder.instructor.release import release
    from autograder.instructor.settling import Given
    from autograder.instructor.zips.answer_key import notes_on_provided, when_to_hand_out
    from autograder.instructor.zips.gradescope import write_zip

    file = read_assignment(source) if source else None
    given = Given(selection or (), book, parse_due(due) if due else None, late_penalty, file)
    if name is None:
        name = file.name if file else "workbook"
    released, changes = release(given, name, folder)
    when = released.terms.due
    parts = {"exercise": len(released.selection), "written question": len(released.questions)}
    counts = [terminal.counted(number, noun) for noun, number in parts.items() if number]
    size = ", ".join([*counts, f"{released.max_score} points"])
    deadline = f", due {when.isoformat()}" if when else ""
    terminal.show(f"Released {name}: {size}{deadline}.")
    terminal.show(f"  hand out      {os.path.relpath(released.output('student.zip'))}")
    if gradescope:
        archive = write_zip(released, confined=not unconfined)
        terminal.show(f"  to Gradescope {os.path.relpath(archive)}")
    elif (archive := released.output("gradescope.zip")).exists():
        terminal.show(f"  not renewed   {os.path.relpath(archive)}: that takes --gradescope")
    terminal.show(f"  not yet       {os.path.relpath(released.output('solutions.zip'))}")
    terminal.show(terminal.wrap(f"Hand that out {when_to_hand_out(released)}.", 16))
    sources = f"your book in {released.own_book}" if released.own_book else "this repository"
    terminal.show(f"  keep private  the rest of {folder}, and {sources}")
    for note in notes_on_provided(released):
        terminal.show(terminal.wrap(note))
    if released.terms.stated and not file:
        terminal.show("It keeps the terms that its file last had. To change them, use --from.")
    if changes:
        terminal.show(changes)
    terminal.show_warnings(leftovers(released.needed))


@app.command(rich_help_panel=PANEL)
def prices(id: Annotated[str, Argument(help="An exercise.")], book: OwnBook = None) -> None:
    """List an exercise's known mistakes, with their ids and costs."""
    from autograder.instructor.prices import price_list

    terminal.show(price_list(id, book))


@app.command(rich_help_panel=PANEL)
def grade_class(
    submissions: Annotated[
        Path | None,
        Argument(help="A course site's download, or a folder of students' folders. Default: none."),
    ] = None,
    name: Annotated[
        str | None, Option(help="The assignment. Default: the only one, or workbook.")
    ] = None,
    folder: CourseFolder = Path("course"),
    jobs: Annotated[
        int | None, Option(min=1, metavar="N", help="How many at once. Default: one a core.")
    ] = None,
    student: Annotated[
        str | None, Option(metavar="ID", help="Grade this one again, changed or not.")
    ] = None,
    roster: Annotated[Path | None, Option(help="A CSV of who should have submitted.")] = None,
    pattern: Annotated[str | None, Option(help="How another site names its files.")] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run the jobs on this Dask cluster.")
    ] = None,
    unconfined: Annotated[
        bool, Option("--unconfined", help="Run students' code without confining it.")
    ] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show who is found and what would change. Write nothing.")
    ] = False,
) -> None:
    """Add a download to the record, and bring the gradebook, feedback and CSVs up to date."""
    _prepare_nbgrader()
    from autograder.instructor.batch.jobs import cluster, processes

    with cluster(scheduler) if scheduler else processes(1 if student else jobs) as pool:
        from autograder.instructor.grade_class import grade_class  # as the jobs start
        from autograder.instructor.receiving import Request
        from autograder.instructor.reports.summary import rehearsed, summary

        only = {student} if student else None
        request = Request(submissions, pattern, roster, only, force=bool(student))
        update = grade_class(request, folder, name, pool, confined=not unconfined, dry_run=dry_run)
    terminal.show(rehearsed(update) if dry_run else summary(update))
    if any(each.status == "not_graded" for each in update.students):
        raise typer.Exit(1)


@app.command(rich_help_panel=PANEL)
def explain(
    student: Annotated[str, Argument(help="Their id, as in the CSV of grades.")],
    exercise: Annotated[str, Argument(help="The exercise's id.")],
    name: Annotated[
        str | None, Option(help="The assignment. Default: the only one, or workbook.")
    ] = None,
    folder: CourseFolder = Path("course"),
    unconfined: Annotated[
        bool, Option("--unconfined", help="Run the answer without confining it.")
    ] = False,
) -> None:
    """Answer an appeal: every failure in full, hidden ones too, and how the mark adds up."""
    _prepare_nbgrader()
    from autograder.instructor.explaining import explain

    terminal.show(explain(student, exercise, folder, name, confined=not unconfined))


def _prepare_nbgrader() -> None:
    if not find_spec("nbgrader"):
        raise WorkbookError(
            "This command needs nbgrader. In the instructor's repository, run: "
            'pip install -c constraints.txt -e ".[instructor]"\n'
            'Or, from a wheel: pip install "FILE.whl[instructor]"'
        )
    # Half of nbgrader's import time is this optional part of jsonschema, which no notebook needs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
