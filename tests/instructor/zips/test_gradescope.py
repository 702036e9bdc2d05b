"""The autograder zip, laid out and run as Gradescope's specification says."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

import pytest

from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.config import layout_of, open_course
from autograder.instructor.zips import gradescope
from autograder.worker import unprivileged
from autograder.worker.confinement import why_unavailable
from tests.instructor.classroom import RIGHT, write_answers

pytestmark = pytest.mark.heavy


@pytest.fixture
def root(folder, tmp_path):
    (folder / "private/workbook/results").mkdir(exist_ok=True)
    (folder / "private/workbook/results/ada.json").write_text("{}")
    released = Released.load(layout_of(open_course(folder)), None)
    root = tmp_path / "an autograder"
    with zipfile.ZipFile(gradescope.write_zip(released, confined=not why_unavailable())) as archive:
        for member in archive.infolist():
            path = root / "source" / member.filename
            archive.extract(member, root / "source")
            path.chmod(member.external_attr >> 16)
    shutil.copy(root / "source/run_autograder", root)
    (root / "venv").symlink_to(sys.prefix)  # in place of what setup.sh downloads
    (root / "submission").mkdir()
    return root


@pytest.mark.skipif(bool(why_unavailable()), reason="answers cannot be confined here")
def test_run_autograder_scores_each_exercise_and_keeps_the_secret(root):
    prying = f"open('{root}/source/private/workbook/release.json')\n{RIGHT['layer_norm']}"
    write_answers(root / "submission", RIGHT | {"layer_norm": prying})
    log = subprocess.check_output([root / "run_autograder"], cwd=root, text=True)
    results = json.loads((root / "results/results.json").read_text())
    [reason] = results["extra_data"]["needs_review"]
    assert results["score"] == 10 and reason.startswith("layer_norm: It was refused")
    assert f"Needs review: '{reason}'" in log
    assert [(t["name"], t["score"], t["max_score"], t["status"]) for t in results["tests"]] == [
        ("causal_mask", 10, 10, "passed"),
        ("layer_norm", 0, 10, "failed"),
    ]
    assert "PermissionError" in results["tests"][1]["output"]


def test_the_zip_holds_the_private_material_but_no_students_results(root):
    private = root / "source/private/workbook"
    assert {path.name for path in private.iterdir()} == {
        "release.json",
        "autograder",
        "hidden",
        "solutions",
    }
    subprocess.run(["bash", "-n", root / "source/setup.sh"], check=True)


def test_an_unreadable_submission_is_told_why(root):
    (root / "submission/workbook.ipynb").write_text('{"cells": [')
    results = gradescope.results(root, confined=False)
    assert results["score"] == 0 and "workbook.ipynb" in results["output"]
    assert "workbook.ipynb" in results["extra_data"]["needs_review"][0]


# Runs a command as a kernel from before 5.13 would.
WITHOUT_LANDLOCK = """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
for call in ("create_ruleset", "add_rule", "restrict_self"):
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), f"landlock_{call}")
rules.load()
os.execv(sys.argv[1], sys.argv[1:])
"""
needs_confinement = pytest.mark.skipif(bool(why_unavailable()), reason="it cannot confine here")


def run_without_landlock(root):
    command = [sys.executable, "-c", WITHOUT_LANDLOCK, root / "run_autograder"]
    return subprocess.run(command, cwd=root, capture_output=True, text=True)


def nobody_can_read(path):
    return not subprocess.run(["test", "-r", path], user=unprivileged.NOBODY).returncode


@pytest.fixture
def container(root):
    """As Gradescope's: the grader is root, and any user may read its Python and its folder."""
    version, libraries = sysconfig.get_python_version(), sysconfig.get_path("purelib")
    pythons = [Path(sys.executable).resolve(), Path(f"/usr/bin/python{version}")]
    if os.geteuid() or not (nobody_can_read(libraries) and any(map(nobody_can_read, pythons))):
        pytest.skip("it takes root, and a Python that other users can read")
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        (root / "venv").unlink()
        root = Path(shutil.move(root, folder))
        python = next(filter(nobody_can_read, pythons))
        subprocess.run([python, "-m", "venv", "--without-pip", root / "venv"], check=True)
        (root / f"venv/lib/python{version}/site-packages/ours.pth").write_text(libraries)
        (root / "results").mkdir()
        (root / "results").chmod(0o777)
        yield root


@needs_confinement
def test_without_landlock_root_runs_answers_as_a_user_who_gets_at_nothing(container):
    private = f"{container}/source/private/workbook"
    attempts = [
        f"open('{private}/release.json')",
        f"open('{private}/solutions/transformer/layer_norm.py')",
        f"os.listdir('{private}/hidden')",
        f"open('{container}/results/results.json', 'w')",
        f"open('{container}/source/autograder/grading.py', 'a')",
        f"os.rename('{container}/results', '{container}/moved')",
        "open(f'/proc/{os.getppid()}/mem', 'rb')",
        "os.kill(os.getppid(), 0)",
        "os.setuid(0)",
        "socket.socket()",
        "os.fork() or os._exit(0)",
    ]
    refused = f"""import os, socket
for attempt in {attempts!r}:
    try:
        exec(attempt)
    except PermissionError:
        continue
    raise SystemExit(attempt)
open("own.txt", "w").close()
"""
    answers = {"layer_norm": refused + RIGHT["layer_norm"]}
    answers["causal_mask"] = f"open('{private}/release.json')\n{RIGHT['causal_mask']}"
    write_answers(container / "submission", answers)
    assert run_without_landlock(container).stderr == ""
    prying, careful = json.loads((container / "results/results.json").read_text())["tests"]
    assert careful["score"] == 10, careful["output"]
    assert prying["score"] == 0 and "PermissionError" in prying["output"]


@needs_confinement
def test_where_nothing_can_confine_no_score_is_recorded(root):
    write_answers(root / "submission", RIGHT)  # in a folder that is closed to other users
    done = run_without_landlock(root)
    assert done.returncode and "no fault of the student's" in done.stderr
    assert "--unconfined" in done.stderr and not (root / "results/results.json").exists()
    assert gradescope.results(root, confined=False)["score"] == 20


@needs_confinement
def test_a_fault_in_a_check_records_no_score(root):
    write_answers(root / "submission", RIGHT)
    (root / "source/private/workbook/hidden/test_layer_norm.py").write_text("1 / 0")
    done = subprocess.run([root / "run_autograder"], capture_output=True, text=True)
    assert "ZeroDivisionError" in done.stderr and not (root / "results/results.json").exists()
