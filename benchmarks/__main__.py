import os
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from benchmarks import classroom, student


def bench(
    part: Annotated[str, typer.Argument(help="student, class, attempts, chat or all")] = "all",
    largest: Annotated[int, typer.Option(help="The second class's size; 0 for none.")] = 1000,
) -> None:
    # pip has compiled the baselines, so our code must not be compiled anew at each start.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as scratch:
        if part in ("student", "all"):
            student.run(Path(scratch, "workbook"))
        if part in ("class", "all"):
            classroom.run(Path(scratch), largest)
        if part in ("attempts", "all") and largest:
            classroom.run_attempts(Path(scratch, "attempts"), largest)
    if part in ("chat", "all"):
        from benchmarks import chat  # torch and transformers take seconds to import

        chat.run()


typer.run(bench)
