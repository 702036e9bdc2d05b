"""The grader in a Windows Python, under Wine. `tools/wine.sh` installs that."""

import os
import shutil
import subprocess

import pytest

from tests.grading_helpers import ROOT

PYTHON = ROOT / ".wine/python/python.exe"
pytestmark = [
    pytest.mark.heavy,
    pytest.mark.skipif(not (shutil.which("wine") and PYTHON.exists()), reason="run tools/wine.sh"),
]
WINE = {
    "WINEPREFIX": str(ROOT / ".wine/prefix"),
    "WINEARCH": "win64",
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree=;mshtml=;winedbg.exe=d;ucrtbase=n,b",  # and so no dialogs
    "KMP_AFFINITY": "disabled",
}


def wine(*arguments, **settings):
    """What it printed. Windows Python needs pipes for all three streams."""
    streams = {"input": b"", "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    command, environment = ["wine", *map(str, arguments)], os.environ | WINE | settings
    done = subprocess.run(command, cwd=ROOT, env=environment, timeout=900, **streams)
    return done.stdout.decode(errors="replace")


@pytest.fixture(scope="module", autouse=True)
def windows_10():
    wine("winecfg", "-v", "win10")


def grade(selection, submission, **settings):
    return wine(
        PYTHON, "-m", "autograder", "grade", selection, "--submission", submission, **settings
    )


def test_the_core_earns_full_marks():
    assert "Score 70/70" in grade("core", "solutions")


def test_an_endless_loop_names_its_line(tmp_path):
    (tmp_path / "causal_mask.py").write_text("def causal_mask(n, **_):\n    while True: n += 1\n")
    shown = grade("causal_mask", f"Z:{tmp_path}", AUTOGRADER_TIME_LIMIT="2")
    assert "endless loop" in shown and "causal_mask.py:2" in shown


def test_a_worker_that_dies_at_its_start_gives_no_mark_and_no_hang(tmp_path):
    dying = "import os, sys\nif '--multiprocessing-fork' in sys.orig_argv: os._exit(3)"
    (tmp_path / "sitecustomize.py").write_text(dying)
    shown = grade("causal_mask", "solutions", PYTHONPATH=f"Z:{tmp_path}")
    assert "No process could be set up" in shown and "status 3" in shown
