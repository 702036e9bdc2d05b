import json
from datetime import UTC, datetime

import pytest

from autograder import WorkbookError
from autograder.instructor.assignment_file import parse_due
from autograder.instructor.course_folder import frozen
from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.config import layout_of, open_course
from autograder.instructor.release import release
from autograder.instructor.settling import Given
from autograder.notebook import build_notebook
from tests.built_in import BOOK
from tests.instructor.classroom import (
    HALF,
    RIGHT,
    SELECTION,
    UNBIASED,
    autograder,
    gradebook,
    hand_in,
    mark_by_hand,
    nbgrader,
    notebook_of,
    read_csv,
    scores,
    snapshot,
)

pytestmark = pytest.mark.heavy


def test_nbgrader_releases_the_stubs_and_knows_the_points_and_the_due_date(first_release):
    notebook = json.loads((first_release / "release/workbook/workbook.ipynb").read_text("utf-8"))
    expected = build_notebook(BOOK, "workbook", BOOK.select(SELECTION))
    assert ["".join(cell["source"]) for cell in notebook["cells"][1:]] == [
        cell["source"] for cell in expected["cells"][1:]
    ]
    assert "Due Thursday 2030-10-31 at 12:00, UTC-08:00" in "".join(notebook["cells"][0]["source"])
    with gradebook(first_release) as book:
        assignment = book.find_assignment("workbook")
        assert (assignment.max_score, assignment.duedate) == (20, datetime(2030, 10, 31, 20))


def test_the_cache_key_follows_the_frozen_files_and_no_others(folder, monkeypatch):
    released = Released.load(layout_of(open_course(folder)), None)
    key = released.checks_hash()
    monkeypatch.setattr(frozen, "PACKAGE", folder / "another version")
    (released.home / "exercises/README.md").write_text("A lesson changes no mark.")
    assert released.checks_hash() == key
    (released.home / "autograder/checks/table.bin").write_bytes(b"1")
    assert released.checks_hash() != key


def test_a_class_is_graded_by_the_frozen_checks(folder):
    checks = folder / "private/workbook/autograder/checks/attention/test_causal_mask.py"
    with checks.open("a") as file:
        file.write("\nfrom autograder.checking import clause\n")
        file.write("@clause('frozen', 1)\ndef test_frozen(trial): assert False\n")
    hand_in(folder, "half", notebook_of(HALF))
    nbgrader(folder, "autograde", "workbook")
    assert 0 < scores(folder)["half"] < 10


def test_a_class_is_scored_by_the_frozen_engine_and_not_the_installed_one(folder):
    marks = folder / "private/workbook/autograder/report.py"
    marks.write_text(marks.read_text().replace("self.left - costs,", "self.left - 3 * costs,"))
    hand_in(folder, "unbiased", notebook_of(UNBIASED))
    nbgrader(folder, "autograde", "workbook")
    assert scores(folder)["unbiased"] == 20 - 3 * 2


@pytest.mark.parametrize("name", ["../up", "a b", "hw*", "a+b", ".hidden", ""])
def test_a_name_that_nbgrader_would_mishandle_is_refused(tmp_path, name):
    with pytest.raises(WorkbookError, match="cannot name an assignment"):
        release(Given(SELECTION), name, tmp_path)


def test_a_folder_in_which_nbgrader_would_find_no_file_is_refused(tmp_path):
    with pytest.raises(WorkbookError, match="nbgrader cannot work in"):
        release(Given(SELECTION), "hw", tmp_path / "course [1]")


def test_a_second_release_keeps_secret_date_and_marks_and_refreshes_the_checks(folder):
    hand_in(folder, "half", notebook_of(HALF))
    nbgrader(folder, "autograde", "workbook")
    mark_by_hand(folder, "half", "layer_norm", 3, "Some credit")
    private = folder / "private/workbook"
    before = (private / "release.json").read_text()
    config = (folder / "nbgrader_config.py").read_text()
    (private / "hidden/test_stale.py").write_text("")

    autograder("release", "--course", folder)

    assert not (private / "hidden/test_stale.py").exists()
    assert (private / "release.json").read_text() == before
    assert (folder / "nbgrader_config.py").read_text() == config
    assert scores(folder) == {"half": 13}
    with gradebook(folder) as book:
        assert book.find_assignment("workbook").duedate == datetime(2030, 10, 31, 20)


def test_the_selection_can_change_only_until_there_are_submissions(folder):
    autograder("release", "causal_mask", "--course", folder)
    with gradebook(folder) as book:
        assert book.find_assignment("workbook").max_score == 10
    hand_in(folder, "early", notebook_of(HALF))
    before = snapshot(folder)
    with pytest.raises(WorkbookError, match="has submissions.*causal_mask"):
        autograder("release", *SELECTION, "--course", folder)
    assert snapshot(folder) == before


def test_the_gradescope_zip_is_written_only_on_request(folder):
    assert not (folder / "workbook-gradescope.zip").exists()
    shown = autograder("release", "causal_mask", "--course", folder, "--gradescope")
    assert (folder / "workbook-gradescope.zip").exists() and "workbook-gradescope.zip" in shown


def test_an_existing_course_keeps_its_config_and_its_own_assignments(tmp_path):
    """Its assignment still runs in a kernel, and ours follows its folders and its late plugin."""
    own_config = (
        "c.CourseDirectory.db_url = 'sqlite:///marks.db'\n"
        "c.CourseDirectory.autograded_directory = 'marked'\n"
        "c.ClearSolutions.begin_solution_delimeter = 'ANSWER BELOW'\n"
        "c.AssignLatePenalties.plugin_class = 'one_point.Late'"
    )
    (tmp_path / "nbgrader_config.py").write_text(own_config)
    (tmp_path / "one_point.py").write_text(
        "from nbgrader.plugins import BasePlugin\n"
        "class Late(BasePlugin):\n"
        "    def late_submission_penalty(self, *_): return 1\n"
    )
    own = notebook_of({})
    own["cells"] = [own["cells"][-1] | {"source": "1 + 2"}]
    (tmp_path / "source/ps1").mkdir(parents=True)
    (tmp_path / "source/ps1/ps1.ipynb").write_text(json.dumps(own))

    with pytest.raises(WorkbookError, match="of its own called ps1"):
        autograder("release", *SELECTION, "--course", tmp_path, "--name", "ps1")
    autograder("release", *SELECTION, "--course", tmp_path, "--due", "2030-01-01")
    assert (tmp_path / "nbgrader_config.py").read_text().startswith(own_config)

    nbgrader(tmp_path, "generate_assignment", "ps1")
    released = json.loads((tmp_path / "release/ps1/ps1.ipynb").read_text())
    hand_in(tmp_path, "s1", released, "ps1.ipynb", assignment="ps1")
    hand_in(tmp_path, "s1", notebook_of(RIGHT), when="2030-06-01T00:00:00Z")
    nbgrader(tmp_path, "autograde", "ps1")
    nbgrader(tmp_path, "autograde", "workbook")
    nbgrader(tmp_path, "export")
    exported = read_csv(tmp_path / "grades.csv", "assignment")
    assert {name: row["score"] for name, row in exported.items()} == {
        "ps1": "3.0",
        "workbook": "19.0",
    }
    assert (tmp_path / "marked/s1/workbook/workbook.ipynb").exists()
    assert not (tmp_path / "gradebook.db").exists()


@pytest.mark.parametrize(
    "text", ["2030-10-31T12:00-08:00", "2030-10-31 12:00:00 -0800", "2030-10-31 20:00 UTC"]
)
def test_a_due_date_keeps_its_offset(text):
    assert parse_due(text) == datetime(2030, 10, 31, 20, tzinfo=UTC)


def test_a_bare_date_is_due_at_the_end_of_that_local_day():
    assert parse_due("2030-10-31") == datetime(2030, 10, 31, 23, 59, 59).astimezone()


@pytest.mark.parametrize("text", ["2030-10-31 12:00 PST", "10/11/2030", "Friday"])
def test_an_ambiguous_due_date_is_refused(text):
    with pytest.raises(WorkbookError, match="is not a due date"):
        parse_due(text)
