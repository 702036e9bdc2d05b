import json

import pytest

from autograder import WorkbookError
from autograder.book import PACKAGE
from autograder.notebook import build_notebook
from autograder.submission import read_files, read_submission
from tests.built_in import BOOK
from tests.submission.samples import (
    ANSWER,
    LABEL,
    OTHER,
    STUB,
    as_bytes,
    notebook,
    texts,
    written,
    zipped,
)


def read(files):
    return read_files(BOOK, as_bytes(files))


def submitted(text):
    work = read({"softmax.py": text})
    return json.dumps(build_notebook(BOOK, "hw", BOOK.select(["softmax"]), work))


@pytest.mark.parametrize(
    "path",
    [
        "SoftMax.PY",
        "softmax (1).py",
        "softmax 2.py",
        "softmax-1.py",
        "softmax-0b1c9f1e-5d2a-4c3b-9e8f-123456789abc.py",
        "softmax.py.txt",
        "softmax.py.py",
        "Zoë's work/week 1/softmax.py",
    ],
)
def test_an_answer_is_found_under_the_names_that_it_really_gets(path):
    submission = read({path: ANSWER, "exercises/tensors/softmax.py": STUB})
    assert submission.answers["softmax"].path == path


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("fresh/softmax.py", STUB.replace("import", "# a note\nimport", 1)),
        ("same/softmax.py", ANSWER.replace("café", "another comment")),
        (".backups/softmax.py", OTHER),
        ("old/softmax.py", OTHER),
        ("softmax - Copy.py", OTHER),
        ("softmax.py.bak", OTHER),
        ("._softmax.py", OTHER),
        ("work_backup.zip", zipped({"softmax.py": OTHER})),
        ("hw-checkpoint.ipynb", notebook(LABEL + OTHER)),
        ("submission/hw.ipynb", submitted(OTHER)),
        ("hw.ipynb", json.dumps(build_notebook(BOOK, "hw", BOOK.select()))),
        ("notes.ipynb", "not a notebook"),
        ("data.py", "x = 1\n" * 100_000),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_what_never_competes_with_an_edited_file(path, content):
    submission = read({"a/softmax.py": ANSWER, path: content})
    assert submission.answers["softmax"].text == ANSWER
    assert not (submission.problems or submission.helpers or submission.scratch_names)
    assert not submission.reasons_to_review("softmax")


@pytest.mark.parametrize(
    "content", [notebook(LABEL + ANSWER), submitted(ANSWER)], ids=["own", "copy"]
)
def test_a_notebook_beats_the_stub_files_beside_it(content):
    submission = read({"softmax.py": STUB, "Copy of hw.ipynb": content})
    assert submission.answers["softmax"].text.endswith(ANSWER)


@pytest.mark.parametrize(
    "stale", [{"old/softmax.py": OTHER}, {"hw.ipynb": submitted(OTHER)}], ids=["backup", "copy"]
)
def test_an_edited_file_of_any_name_beats_a_backup_or_copy(stale):
    assert texts(read({"hw1.py": ANSWER, **stale}).answers) == {"softmax": ANSWER}


def test_an_answer_that_is_only_in_a_backup_counts_with_a_warning():
    submission = read({"old/softmax.py": ANSWER})
    assert texts(submission.answers) == {"softmax": ANSWER}
    assert "looks like a backup" in submission.warnings(["softmax"])[0]


def test_of_two_helpers_the_graded_notebooks_counts_and_a_person_looks():
    answer, helper = f"{LABEL}import utils\n{ANSWER}", "# helper: utils.py\nN = {}"
    new, old = notebook(helper.format(2), answer), notebook(helper.format(1), LABEL + STUB)
    submission = read({"hw (1).ipynb": new, "hw.ipynb": old})
    assert submission.helpers["utils.py"].text.endswith("N = 2")
    assert "are utils.py, and they differ" in submission.reasons_to_review()[0]


@pytest.mark.parametrize(
    ("path", "text", "doubts"),
    [("utils (1).py", "N = 2", 1), ("utils (1).py", "N = 1  # same", 0), ("old/utils.py", "", 0)],
)
def test_two_helper_files_of_one_name_go_to_a_person_if_they_differ(path, text, doubts):
    submission = read({"softmax.py": f"import utils\n{ANSWER}", "utils.py": "N = 1", path: text})
    assert len(submission.reasons_to_review()) == doubts


def test_a_backup_does_not_undo_a_reset():
    assert read({"softmax.py": STUB, "softmax_old.py": ANSWER}).answers["softmax"].text == STUB


@pytest.mark.parametrize(
    ("path", "content"), [("softmax (1).py", OTHER), ("hw.ipynb", notebook(OTHER))]
)
def test_a_conflict_names_both_files_and_costs_one_exercise(path, content):
    submission = read({"a/softmax.py": ANSWER, path: content, "rope.py": "x = 1"})
    assert "a/softmax.py" in submission.problems["softmax"]
    assert path in submission.problems["softmax"]
    assert list(submission.answers) == ["rope"]


def test_helpers_are_the_files_that_answers_import():
    submission = read(
        {
            "hw/exercises/tensors/softmax.py": "from .utils import f\nprint('scratch')",
            "hw/exercises/tensors/utils.py": "import mine.deep",
            "hw/mine/__init__.py": "",
            "hw/mine/deep.py": "",
            "hw/scratch.py": "",
        }
    )
    assert list(submission.helpers) == [
        "hw/mine/__init__.py",
        "hw/mine/deep.py",
        "tensors/utils.py",
    ]


def test_a_whole_checkout_counts_as_its_exercises_folder():
    submission = read_submission(BOOK, PACKAGE.parent)
    assert all("/exercises/" in source.path for source in submission.answers.values())
    assert len(submission.answers) == len(BOOK)
    assert not (submission.helpers or submission.problems)


def test_hidden_checks_are_no_helpers_of_the_solutions():
    assert not read_submission(BOOK, PACKAGE.parent / "solutions").helpers


@pytest.mark.parametrize("text", [ANSWER, ANSWER + "("])
def test_a_lone_file_counts_as_the_exercise_that_it_defines(tmp_path, text):
    submission = read_submission(BOOK, written(tmp_path, {"attempt.py": text}) / "attempt.py")
    assert texts(submission.answers) == {"softmax": text}
    assert submission.partial


def test_paths_are_shown_as_the_user_would_open_them(tmp_path, monkeypatch):
    inner = zipped({"hw.ipynb": notebook("1", LABEL + ANSWER)})
    monkeypatch.chdir(written(tmp_path, {"work/a/rope.py": "", "work/in.zip": inner}))
    answers = read_submission(BOOK, "work").answers
    assert answers["rope"].path == "work/a/rope.py"
    assert answers["softmax"].path == "work/in.zip/hw.ipynb, cell 2"


@pytest.mark.parametrize(
    ("files", "path", "error"),
    [
        ({}, "nowhere", "There is no folder or file"),
        ({"w/notes.py": "x = 1"}, "w", "holds no answers"),
        ({"essay.pdf": "%PDF"}, "essay.pdf", "essay.pdf holds no answers"),
        ({"w.zip": "Rar!"}, "w.zip", "cannot be read as a zip"),
        ({"w/softmax.py": STUB, "w/hw.ipynb": "{"}, "w", "hw.ipynb cannot be read"),
    ],
)
def test_work_that_cannot_be_found_is_an_error_not_a_zero(tmp_path, files, path, error):
    with pytest.raises(WorkbookError, match=error):
        read_submission(BOOK, written(tmp_path, files) / path)


@pytest.mark.parametrize(
    "text", ["(" * 5000, "1" + "+1" * 50_000, "\0a\0\0", "x = " + "9" * 9000], ids=range(4)
)
def test_text_that_defeats_the_parser_is_still_an_answer_to_fail(text):
    assert "softmax" in read({"softmax.py": text, "helper.py": text}).answers


@pytest.mark.parametrize(
    ("path", "noted"),
    [("hw.ipynb", True), ("more.zip", True), ("old/hw.ipynb", False), ("hw_backup.zip", False)],
)
def test_an_unreadable_file_beside_the_answers_is_noted_unless_it_is_a_backup(path, noted):
    submission = read({"softmax.py": ANSWER, path: "{"})
    assert texts(submission.answers) == {"softmax": ANSWER}
    assert [why.split()[0] for why in submission.reasons_to_review()] == ([path] if noted else [])


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("attempt.py", ANSWER),
        ("softmax_old.py", ANSWER),
        ("softmax.txt", ANSWER),
        ("softmax.docx", "PK"),
        ("long.py", ANSWER + "x = 1\n" * 100_000),
    ],
    ids=lambda value: value[:14],
)
def test_a_file_that_may_hold_the_missing_answer_goes_to_a_person(path, content):
    [reason] = read({"softmax.py": STUB, path: content}).reasons_to_review("softmax")
    assert path in reason
    assert not read({"softmax.py": OTHER, path: content}).doubts


def test_an_archive_that_is_not_opened_goes_to_a_person():
    [reason] = read({"softmax.py": STUB, "work.rar": "Rar!"}).reasons_to_review()
    assert reason.startswith("work.rar is not opened")
