"""An exercise that was written for 0.1.0, as its docs/authors.md said, still works."""

import json
import shutil

import pytest

from tests.released.stored import STORED, grades, python

pytestmark = pytest.mark.heavy
CHECKOUT = STORED.parents[1]
AUTHOR = STORED / "author"
SOLUTION = (AUTHOR / "solutions/transformer/rms_scale.py").read_text("utf-8")


def changed(old, new):
    assert SOLUTION.count(old) == 1
    return SOLUTION.replace(old, new)


ANSWERS = {
    "right": SOLUTION,
    "centred": changed("    return x /", "    x = x - x.mean(-1, keepdim=True)\n    return x /"),
    "unguarded": changed("if eps < 0:", "if False:"),
    "four_axes_at_most": changed("if eps < 0:", "if eps < 0 or x.dim() > 4:"),
}


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A copy of today's checkout with the exercise added. `python -m` there runs that copy."""
    root = tmp_path_factory.mktemp("checkout")
    caches = shutil.ignore_patterns("__pycache__")
    for folder in ("autograder", "exercises", "solutions", "tools"):
        shutil.copytree(CHECKOUT / folder, root / folder, ignore=caches)
    for file in ("Makefile", "constraints.txt", "pyproject.toml"):  # these go in the students' zip
        shutil.copy(CHECKOUT / file, root)

    for folder in ("autograder", "solutions"):
        shutil.copytree(AUTHOR / folder, root / folder, dirs_exist_ok=True)
    for addition, file in {
        "entry.toml": "autograder/course.toml",
        "section.md": "exercises/transformer/README.md",
    }.items():
        with (root / file).open("a", encoding="utf-8") as opened:
            opened.write("\n" + (AUTHOR / addition).read_text("utf-8"))
    python("-m", "tools.stubs", cwd=root)

    for id, answer in ANSWERS.items():
        (root / "download" / id).mkdir(parents=True)
        (root / "download" / id / "rms_scale.py").write_text(answer, "utf-8")
    return root


def test_the_solution_earns_ten_on_the_authors_checks(checkout):
    options = ("--submission", "solutions", "--json", "report.json")
    python("-m", "autograder", "grade", "rms_scale", *options, cwd=checkout)
    [result] = json.loads((checkout / "report.json").read_text("utf-8"))["exercises"]
    assert result["score"] == 10
    assert {check["name"] for check in result["checks"] if check["status"] == "passed"} >= {
        "Matches torch's RMS norm",
        "Adds eps inside the root",
        "Refuses a negative eps",
        "Gives a mean square of 1",
        "Leaves a scaled vector as it is",
    }


def test_in_a_class_the_mistake_is_named_and_the_clause_and_the_hidden_check_count(checkout):
    python("-m", "autograder", "release", "rms_scale", "--name", "hw1", cwd=checkout)
    python("-m", "autograder", "grade-class", "download", cwd=checkout)
    rows = grades(checkout / "course")
    assert {id: row["status"] for id, row in rows.items()} == dict.fromkeys(ANSWERS, "graded")
    assert float(rows.pop("right")["score"]) == 10
    assert all(float(row["score"]) < 10 for row in rows.values())

    def feedback(id):
        return " ".join(
            (checkout / f"course/feedback/{id}/hw1/hw1.html").read_text("utf-8").split()
        )

    assert "The mean is subtracted, as in LayerNorm." in feedback("centred")
    assert "ValueError with a negative eps" in feedback("unguarded")
