import json
import os
import posixpath
import re
import subprocess
import sys
import textwrap
import zipfile
from dataclasses import replace

import pytest

from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.config import layout_of, open_course
from autograder.instructor.zips.handout import write_handout
from autograder.instructor.zips.links import without_dead_links
from tests.built_in import BOOK
from tests.instructor.classroom import (
    BLANK,
    CHECKOUT,
    RIGHT,
    SELECTION,
    feedback,
    grade_class,
    solution,
    write_answers,
)


def contents(folder):
    with zipfile.ZipFile(folder / "workbook-student.zip") as archive:
        return {name: archive.read(name).decode(errors="replace") for name in archive.namelist()}


def unzip(folder, target):
    with zipfile.ZipFile(folder / "workbook-student.zip") as archive:
        archive.extractall(target)
    return target


def squeezed(text):
    """Text as it would be found again in a notebook's JSON or in coloured HTML."""
    return re.sub(r'<span class="linenos">.*?</span>|</?span[^>]*>|\\n|&#?\w+;|\W', "", text)


def secrets_of(folder):
    """The secret, each solution's longest part, each hidden check and each file of tests/."""
    found = {"secret": json.loads((folder / "private/workbook/release.json").read_text())["secret"]}
    for id in BOOK:
        found[id] = max(re.findall(r"(?s)BEGIN SOLUTION(.*?)### END", solution(id)), key=len)
    hidden = list((CHECKOUT / "solutions/hidden").rglob("test_*.py"))
    assert hidden
    for file in hidden:
        checks = re.findall(r"(?ms)^def test_.*?(?=^\S|\Z)", file.read_text("utf-8"))
        found |= {f"{file.name} {number}": check for number, check in enumerate(checks)}
    found |= {
        str(file): file.read_text("utf-8") for file in (CHECKOUT / "tests").rglob("test_*.py")
    }
    return {name: squeezed(text) for name, text in found.items()}


def leaks(secrets, text):
    text = squeezed(text)
    return [name for name, secret in secrets.items() if secret in text]


def test_nothing_private_reaches_a_student(folder, tmp_path):
    wrong = {id: text.replace("raise NotImplementedError", "pass") for id, text in BLANK.items()}
    write_answers(tmp_path / "class/wrong", wrong)
    write_answers(tmp_path / "class/shown", {"causal_mask": RIGHT["causal_mask"] + "1 / 0"})
    grade_class(tmp_path / "class", folder)
    secrets = secrets_of(folder)
    # The search can fail: it finds the solutions where they belong.
    source = (folder / "source/workbook/workbook.ipynb").read_text("utf-8")
    assert leaks(secrets, source) == SELECTION
    assert leaks(secrets, feedback(folder, "shown")) == ["causal_mask"]

    released = Released.load(layout_of(open_course(folder)), None)
    write_handout(replace(released, selection=list(BOOK)))  # every lesson
    handed_out = contents(folder)
    assert not [name for name in handed_out if re.search("solutions|hidden|tests/|private", name)]
    released_files = (path for path in (folder / "release").rglob("*") if path.is_file())
    handed_out |= {str(path): path.read_text("utf-8", "replace") for path in released_files}
    handed_out["feedback"] = feedback(folder, "wrong")
    assert {
        name: found for name, text in handed_out.items() if (found := leaks(secrets, text))
    } == {}


def test_the_zip_holds_the_selected_stubs_and_their_lessons(first_release):
    files = contents(first_release)
    assert {
        name for name in files if name.startswith("exercises/") and "/figures/" not in name
    } == {
        "exercises/README.md",
        "exercises/attention/README.md",
        "exercises/attention/causal_mask.py",
        "exercises/transformer/README.md",
        "exercises/transformer/layer_norm.py",
    }
    assert files["exercises/transformer/layer_norm.py"] == BLANK["layer_norm"]


@pytest.mark.parametrize("stated", [[], ["name"]], ids=["plain", "from a file"])
def test_no_link_in_a_zip_is_dead_and_its_readme_leads_to_the_lab(folder, stated):
    released = Released.load(layout_of(open_course(folder)), None)
    chat = [each.id for each in BOOK.select(["chat"])]
    write_handout(replace(released, selection=chat, terms=replace(released.terms, stated=stated)))
    files = contents(folder)
    links = {
        posixpath.join(posixpath.dirname(page), path)
        for page in files
        if page.endswith("README.md")
        for path in re.findall(r"\]\(([^\s():#]+)[^\s():]*\)", files[page])
    }
    assert "exercises/llama/figures/cache.svg" in links and links <= files.keys()
    assert "[The lab: chat](exercises/inference/README.md#the-lab-chat)" in files["README.md"]
    assert "\n## The lab: chat\n" in files["exercises/inference/README.md"]
    assert stated or "| 1. tensors |" in files["exercises/README.md"]
    assert stated or "[llama](llama/README.md)" in files["exercises/README.md"]


def test_only_dead_links_become_plain_words():
    alive = "[a](#é-b) [`b`](b.py) [c](../a) [d](https://x.org) `x[0](y)` $f[0](y)$\n## É, `b`\n"
    dead = "[e](#gone) [`f`](../b/README.md) ![g](g.svg) [h](README.md#gone)"
    page = "exercises/a/README.md"
    files = without_dead_links({page: (alive + dead).encode(), "exercises/a/b.py": ""})
    assert files[page] == alive + "e `f` g h"


def test_the_zips_makefile_has_only_a_students_targets(first_release):
    phony = re.findall(r"(?m)^\.PHONY: (.*)", contents(first_release)["Makefile"])
    assert phony == ["grade watch hint reset submit lab"]


def test_the_zip_grades_its_own_selection_with_its_own_grader(first_release, tmp_path):
    work = unzip(first_release, tmp_path / "work")
    write_answers(work / "exercises/attention", {"causal_mask": RIGHT["causal_mask"]})
    program = "import autograder.cli as cli; print(cli.__file__); cli.main()"
    command = [sys.executable, "-c", program, "grade"]
    shown = subprocess.run(command, cwd=work, check=True, capture_output=True, text=True).stdout
    assert str(work) in shown and "10/20" in shown


@pytest.mark.heavy
def test_make_grade_and_the_notebooks_install_cell_need_only_the_zip(first_release, tmp_path):
    work = unzip(first_release, tmp_path / "work")
    write_answers(work / "exercises/attention", {"causal_mask": RIGHT["causal_mask"]})
    clean = {key: value for key, value in os.environ.items() if not key.startswith("PYTHON")}

    def run(*command, cwd):
        done = subprocess.run(command, cwd=cwd, env=clean, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    assert "10/20" in run("make", "grade", f"PYTHON={sys.executable}", cwd=work)

    # As on Colab: torch is there, the grader is not, and the zip lies beside the notebook.
    python = work / ".venv/bin/python"
    run(python, "-m", "pip", "uninstall", "--yes", "transformer-workbook", cwd=tmp_path)
    (tmp_path / "workbook-student.zip").symlink_to(first_release / "workbook-student.zip")
    cells = json.loads((work / "workbook.ipynb").read_text("utf-8"))["cells"]
    [setup] = [cell["source"] for cell in cells if cell["id"] == "setup"]
    grade = """
        import autograder
        print(autograder.__file__, autograder.grade("work/exercises", ["causal_mask"]).score)
    """
    program = setup.removesuffix("connect()") + textwrap.dedent(grade)
    assert re.search(r"site-packages\S+ 10.0", run(python, "-c", program, cwd=tmp_path))
