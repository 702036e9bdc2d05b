"""`autograder stubs`"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from autograder import terminal
from autograder.author.refreshing import refresh
from autograder.book import PACKAGE, PROJECT, STUBS, with_built_in
from autograder.book.stubs import make_stub
from autograder.book.writing import stubs_of
from autograder.errors import WorkbookError, writing
from autograder.text import read_text


def stubs(
    selection: Annotated[
        list[str] | None, typer.Argument(help="Run only these solutions.", show_default=False)
    ] = None,
    folder: Annotated[
        Path | None,
        typer.Option("--book", metavar="DIR", help="Your book.", show_default="the built-in one"),
    ] = None,
) -> None:
    """Make all that comes from a book's solutions/. A stub that holds edits is left alone."""
    if not folder and not (PROJECT / "solutions").is_dir():
        raise WorkbookError("The built-in solutions are not installed. Name a book with --book.")
    folder = folder or PACKAGE
    book = with_built_in(folder)
    recorded = book.listed_in(folder)
    fresh = [replace(each, stub=make_stub(each.solution)) for each in recorded]
    edited = []
    for was, now in zip(recorded, fresh, strict=True):
        if now.stub_file.exists() and read_text(now.stub_file) not in (was.stub, now.stub):
            edited.append(str(now.stub_file))
        else:
            write(now.stub_file, now.stub)
    write(folder / STUBS, stubs_of(fresh))
    for line in refresh(book, book.select(selection) if selection else recorded):
        terminal.show(line)
    if edited:
        remedy = "These files hold edits and were left alone. Move them away and run this again:"
        raise WorkbookError("\n  ".join([remedy, *edited]))
    terminal.show(f"Made {terminal.counted(len(fresh), 'stub')} in {fresh[0].root / 'exercises'}")


def write(file: Path, text: str) -> None:
    with writing(file):
        file.write_text(text, "utf-8", newline="\n")
