"""Keeps the process that runs the checks, so that the caller needs neither torch nor pytest.

A released assignment is judged by its own frozen copy of this package. So a job and its reply are
lines of JSON whose fields keep their meaning, and to which later versions only add.
"""

import atexit
import json
import os
import re
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from autograder.book import PACKAGE
from autograder.errors import WorkbookError
from autograder.report import ExerciseResult, Report
from autograder.submission import Submission
from autograder.worker.environment import ENVIRONMENT

# The judge and its server run the copy that they are given, which need not be the installed one.
_PROGRAM = """
import importlib.util, os, sys
root, found = sys.argv[1], importlib.util.find_spec("autograder")
if not found or found.origin != os.path.join(root, "autograder", "__init__.py"):
    sys.path.insert(0, root)
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [root, os.environ.get("PYTHONPATH")]))
import autograder.judge.process
autograder.judge.process.main()
"""
_NEEDED = re.compile(
    "(PATH|HOME|USER|LANG|TZ|TMPDIR|TEMP|TMP|CONDA_PREFIX)$|LC_|LD_|PYTHON|AUTOGRADER_"
    "|(CUDA|NVIDIA|HIP|HSA|ROCR|ROCM|TORCH|PYTORCH|ATEN|OPENBLAS|MKL|OMP|KMP|NPY|GLIBC|MALLOC)_"
)

_process: subprocess.Popen[bytes] | None = None
_engine = PACKAGE  # the copy of the package that it runs
_turn = threading.RLock()


def start(engine: Path = PACKAGE, *, assisted: bool = True) -> subprocess.Popen[bytes]:
    """Have a judge of this copy of the package warm up, unless it is already there.

    A class keeps every core busy, so its judges need no assistant.
    """
    global _process, _engine
    with _turn:
        if engine != PACKAGE and _code_of(engine) == _code_of(PACKAGE):
            engine = PACKAGE
        if _process is None or _process.poll() is not None or engine != _engine:
            stop()
            _engine = engine
            # -P: a student's `random.py` in the current folder is not for the judge to import.
            command = [sys.executable, "-P", "-c", _PROGRAM, str(engine.absolute().parent)]
            _process = subprocess.Popen(
                command + ["--assisted"] * assisted,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=_environment() | ENVIRONMENT,
                start_new_session=True,  # Ctrl-C is the caller's to handle
            )
        return _process


def _code_of(engine: Path) -> list[bytes]:
    """What a judge runs, apart from the book that each job names."""
    folders = ("book", "checking", "judge", "marking", "submission", "worker")
    files = [*engine.glob("*.py"), *(f for each in folders for f in (engine / each).glob("*.*"))]
    return [file.read_bytes() for file in sorted(files)]


def _environment() -> dict[str, str]:
    """Where workers can be confined, they inherit only what Python and torch may need."""
    keep_all = sys.platform != "linux"
    return {name: value for name, value in os.environ.items() if keep_all or _NEEDED.match(name)}


def run(
    work: Submission,
    ids: list[str],
    *,
    confined: bool = False,
    secret: str | None = None,
    hidden: Path | None = None,
    engine: Path = PACKAGE,
    workings: bool = False,
) -> list[ExerciseResult]:
    """Judge these answers, each in a worker of its own."""
    job = {"books": work.book.folders, "work": work.to_dict(), "ids": ids, "confined": confined}
    job |= {"secret": secret, "hidden": hidden and hidden.absolute(), "workings": workings}
    with _turn:
        process = start(engine, assisted=secret is None)
        assert process.stdin and process.stdout
        try:
            process.stdin.write(json.dumps(job, default=str).encode() + b"\n")
            process.stdin.flush()
            reply = json.loads(process.stdout.readline())
        except (ValueError, OSError) as error:
            stop()
            raise WorkbookError(
                "The grader stopped before it was done; any reason is printed above. Check that "
                f'this works, then try again: {sys.executable} -c "import torch, pytest"'
            ) from error
        except BaseException:
            stop()
            raise
    if "error" in reply:
        raise WorkbookError(reply["error"])
    return Report.from_dict(reply).exercises


@atexit.register
def stop() -> None:
    """End the judge, and with it the server and any worker."""
    global _process
    process, _process = _process, None
    if process:
        assert process.stdin and process.stdout
        with suppress(OSError):
            process.stdin.close()  # the judge's cue to tidy up and leave
        if os.name == "posix":
            process.terminate()  # while it imports torch, it hears no cue
        try:
            process.wait(timeout=5)
        except subprocess.TimeoutExpired:
            process.kill()
        process.stdout.close()


def _disown() -> None:
    """A forked copy of the caller must start a judge of its own."""
    global _process, _turn
    _process, _turn = None, threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown)
