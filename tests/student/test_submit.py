from pathlib import Path

import pytest

from autograder import grade
from autograder.assignment import FILE, Assignment


def test_the_notebook_scores_as_the_files_do_and_submit_says_so(student):
    Path(FILE).write_text(Assignment("hw1", ["core"]).to_text())
    student.solve("causal_mask", "import torch\n", "from mine import torch\n")
    Path("exercises/attention/mine.py").write_text("import torch")
    student.get_layer_norm_wrong()
    code, output = student.run("submit")
    files, notebook = grade("exercises", "core"), grade("submission/hw1.ipynb", "core")
    assert code == 0 and 10 < files.score == notebook.score < 20
    assert "holds 2 answers" in output and "attention/mine.py" in output
    assert f"Score {round(files.score, 2):g}/70" in output
    assert "weight_tying" in output.partition("Warning: not started")[2]


def test_submit_warns_of_an_answer_that_it_had_to_leave_out(student):
    for folder in ("exercises", "exercises/positions"):
        Path(folder, "rope.py").write_text(f"x = {folder!r}")
    assert "Warning: rope is left out. Both" in student.run("submit")[1]


def test_a_notebook_in_the_way_is_kept(student):
    Path("mine.ipynb").write_text("a week's work")
    student.run("submit", "--output", "mine.ipynb")
    assert [file.read_text() for file in Path(".backups").iterdir()] == ["a week's work"]


@pytest.mark.parametrize("arguments", ["--name ../x", "--output exercises/positions/rope.py"])
def test_submit_writes_only_a_notebook_and_only_where_it_says(student, arguments):
    assert student.run("submit", *arguments.split())[0] == 2


def test_submit_says_what_blocks_an_answer_and_that_unfinished_work_can_be_handed_in(student):
    Path(FILE).write_text(Assignment("hw", ["sinusoidal_positions"]).to_text())
    student.solve("sinusoidal_positions")
    student.file("sinusoidal_encoding").write_text("def sinusoidal_encoding(*_, **__): 1 / 0")
    output = student.run("submit")[1]
    assert "(fix sinusoidal_encoding first)" in output
    in_class = "In class, sinusoidal_positions may earn more: there the solution stands in for"
    assert in_class in output and in_class in student.run("grade")[1]
    assert "1 exercise still to pass. You can hand the file in as it is." in output
    student.solve("sinusoidal_encoding")
    output = student.run("submit")[1]
    assert "still to pass" not in output and "In class" not in output


def test_self_study_is_told_nothing_of_a_class(student):
    student.solve("sinusoidal_positions")
    output = student.run("grade", "sinusoidal_positions")[1]
    assert "Fix sinusoidal_encoding first" in output and "In class" not in output


@pytest.mark.parametrize("command", ["grade", "submit"])
def test_doubts_and_doubtful_imports_are_shown_and_reported(student, command):
    student.solve("causal_mask", "import torch\n", "import torch\nimport rich\nrich.print\n")
    Path("exercises/attempt.py").write_text("def softmax(x): ...")
    Path("exercises/notes.ipynb").write_text("{")
    output = " ".join(student.run(command)[1].split())
    report = grade("exercises", ["softmax", "causal_mask"])
    assert len(report.warnings) == 3 and all(warning in output for warning in report.warnings)
    assert "notes.ipynb" in report.review[0]
    assert [(each.score, len(each.review)) for each in report.exercises] == [(0, 1), (10, 0)]
