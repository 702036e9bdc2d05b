"""An exercise that is added just as docs/authors.md says is graded like the others."""

import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.instructor.classroom import autograder, grade_class, read_csv, write_answers
from tools import ROOT

PAGE = (ROOT / "docs/authors.md").read_text("utf-8")
SOLUTION, CHECKS, _ = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)[:3]
ENTRY, EDITS = re.findall(r"```toml\n(.*?)```", PAGE, re.DOTALL)
SECTION = re.search(r"````markdown\n(.*?)````", PAGE, re.DOTALL)[1]


def test_following_the_page_makes_releases_and_grades_a_book(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = re.search(r"```sh\n(.*?)```", PAGE, re.DOTALL)[1].splitlines()
    new, grade, stubs, _audit, release, _ = (shlex.split(line, True)[1:] for line in lines)
    autograder(*new)
    starter = re.search(r"```text\n( *### BEGIN.*?)```", PAGE, re.DOTALL)[1]
    for name, text in {
        "my book/solutions/vision/shrink.py": SOLUTION.partition("    ### BEGIN")[0] + starter,
        "my book/checks/vision/test_shrink.py": CHECKS,
        "my book/solutions/vision/shrink.toml": EDITS,
        "my book/course.toml": f"format = 2\n{ENTRY}",
        "my book/exercises/vision/README.md": SECTION,
    }.items():
        (tmp_path / name).write_text(text, "utf-8")
    assert "Score 10/10" in autograder(*grade)
    autograder(*stubs)
    autograder(*release)
    write_answers(tmp_path / "download/ada", {"shrink": SOLUTION})
    write_answers(tmp_path / "download/unsigned", {"shrink": SOLUTION.replace("x.sign() * ", "")})
    grade_class("download", "course", "--name", "hw1")
    grades = read_csv(tmp_path / "course/hw1-grades.csv")
    assert [float(grades[id]["score"]) for id in ("ada", "unsigned")] == [10, 7.5]


@pytest.mark.heavy
def test_following_the_page_adds_to_the_built_in_book(tmp_path):
    for folder in ("autograder", "docs", "exercises", "solutions", "tools", "tests"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "solutions/transformer/shrink.py").write_text(SOLUTION, "utf-8")
    (tmp_path / "autograder/checks/transformer/test_shrink.py").write_text(CHECKS, "utf-8")
    with (tmp_path / "autograder/course.toml").open("a", encoding="utf-8") as manifest:
        manifest.write("\n" + ENTRY.replace("vision", "transformer"))
    lesson = tmp_path / "exercises/transformer/README.md"
    lesson.write_text(
        lesson.read_text("utf-8").replace("## The lab", f"{SECTION}\n## The lab"), "utf-8"
    )

    def run(*command):
        subprocess.run([sys.executable, "-m", *command], cwd=tmp_path, check=True)

    run("tools.stubs")
    run("autograder", "grade", "shrink", "--submission", "solutions", "--json", "report.json")
    [result] = json.loads((tmp_path / "report.json").read_text())["exercises"]
    assert result["score"] == 10
    run("pytest", "-q", "--import-mode=importlib", "tests/course", "-k", "not following_the_page")
