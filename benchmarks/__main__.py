import tempfile
from pathlib import Path
from typing import Annotated

import typer

from benchmarks import classroom, student


def bench(
    part: Annotated[str, typer.Argument(help="student, class or all")] = "all",
    largest: Annotated[int, typer.Option(help="The second class's size; 0 for none.")] = 1000,
) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        if part != "class":
            student.run(Path(scratch, "workbook"))
        if part != "student":
            classroom.run(Path(scratch), largest)


typer.run(bench)
