"""The `autograder` command."""

import gc
import sys

import typer

from autograder import judge
from autograder.author.commands import app as author_commands
from autograder.errors import WorkbookError
from autograder.instructor.commands import app as instructor_commands
from autograder.lab.commands import app as lab_commands
from autograder.student.commands import app as student_commands
from autograder.terminal import show_error

app = typer.Typer(
    help="Build a transformer part by part, and have each part graded.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.add_typer(student_commands)
app.add_typer(instructor_commands)
app.add_typer(author_commands)
app.add_typer(lab_commands, name="lab")


def main(arguments: list[str] | None = None) -> None:
    if (arguments or sys.argv[1:])[:1] == ["grade"]:
        judge.start()  # it imports torch while the options are parsed and the answers are read
    try:
        app(arguments, prog_name="autograder")
    except WorkbookError as error:
        show_error(str(error))
        sys.exit(2)
    finally:
        gc.freeze()  # or leaving spends half a second on collecting nbgrader's objects
