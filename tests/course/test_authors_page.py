"""An exercise that is added just as docs/authors.md says is graded like the others."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from tools import ROOT

PAGE = (ROOT / "docs/authors.md").read_text("utf-8")


@pytest.mark.heavy
def test_following_the_page_gives_a_working_exercise(tmp_path):
    for folder in ("autograder", "docs", "exercises", "solutions", "tools", "tests/course"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    solution, checks, _ = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    (tmp_path / "solutions/transformer/rms_scale.py").write_text(solution, "utf-8")
    (tmp_path / "autograder/checks/transformer/test_rms_scale.py").write_text(checks, "utf-8")
    with (tmp_path / "autograder/course.toml").open("a", encoding="utf-8") as manifest:
        manifest.write("\n" + re.search(r"```toml\n(.*?)```", PAGE, re.DOTALL)[1])
    section = re.search(r"````markdown\n(.*?)````", PAGE, re.DOTALL)[1]
    lesson = tmp_path / "exercises/transformer/README.md"
    lesson.write_text(
        lesson.read_text("utf-8").replace("## The lab", f"{section}\n## The lab"), "utf-8"
    )

    def run(*command):
        subprocess.run([sys.executable, "-m", *command], cwd=tmp_path, check=True)

    run("tools.stubs")
    run("autograder", "grade", "rms_scale", "--submission", "solutions", "--json", "report.json")
    [result] = json.loads((tmp_path / "report.json").read_text())["exercises"]
    assert result["score"] == 10 and f"That is {len(result['checks'])} checks." in PAGE
    run("pytest", "-q", "--import-mode=importlib", "tests/course", "-k", "not following_the_page")
