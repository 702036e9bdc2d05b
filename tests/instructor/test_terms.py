"""An assignment from a file, through to its marks."""

import json
import shutil
import tomllib
import zipfile
from contextlib import chdir
from unittest.mock import Mock

import pytest

from autograder import WorkbookError
from autograder.book import generated
from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.config import layout_of, open_course
from autograder.instructor.plugins import Export
from autograder.instructor.zips.gradescope import results
from autograder.worker.confinement import why_unavailable
from tests.built_in import BOOK
from tests.instructor.classroom import (
    HALF,
    RIGHT,
    UNBIASED,
    autograder,
    grade_class,
    gradebook,
    grades,
    mark_by_hand,
    nbgrader,
    scores,
    snapshot,
    write_answers,
)

pytestmark = pytest.mark.heavy
FILE = """
name = "workbook"
due = 2030-10-31T12:00:00-08:00
late_penalty = 10
intro = "Read *chapter 3* first."
hints = 1
packages = ["yaml"]
[exercises]
layer_norm = 20
causal_mask = { points = 2.5, bonus = true }
[prices.layer_norm]
sample_variance = 1
[extensions]
unwell = 2030-11-03T12:00:00-08:00
"""
ON_TIME, TWO_DAYS_LATE = "2030-10-30T12:00-08:00", "2030-11-02T11:00-08:00"


def release(folder, text, *options):
    (file := folder.parent / "hw.toml").write_text(text, "utf-8")
    return autograder("release", "--from", file, "--course", folder, *options)


def hand_in(folder, student, answers, when=ON_TIME):
    (write_answers(folder / student, answers) / "timestamp.txt").write_text(when)
    return folder


def unzipped(archive, target):
    with zipfile.ZipFile(archive) as files:
        files.extractall(target)
    return target


def at_home(folder, tmp_path, answers):
    work = unzipped(folder / "workbook-student.zip", tmp_path / "home")
    for id, text in answers.items():
        (work / "exercises" / BOOK[id].path).write_text(text, "utf-8")
    return chdir(work)


def on_gradescope(folder, tmp_path, answers):
    unzipped(folder / "workbook-gradescope.zip", tmp_path / "source")
    write_answers(tmp_path / "submission", answers)
    return results(tmp_path, confined=not why_unavailable())


@pytest.fixture(scope="module")
def from_file(tmp_path_factory):
    release(folder := tmp_path_factory.mktemp("terms") / "course", FILE, "--gradescope")
    return folder


@pytest.fixture
def course(from_file, tmp_path):
    return shutil.copytree(from_file, tmp_path / "course")


def test_the_points_are_the_same_everywhere(course, tmp_path):
    answers = UNBIASED | {"causal_mask": f"import yaml\n{RIGHT['causal_mask']}\nyaml.safe_load"}
    with at_home(course, tmp_path, answers):
        shown = autograder("grade", "--json", "report.json", status=1)
        assert "Score 20.5/20" in autograder("submit")
        assert "Hint 1 of 1" in autograder("hint", "layer_norm")
    for words in ("causal_mask  2.5/2.5 (bonus)", "layer_norm  18/20", "−2 ", "Score 20.5/20"):
        assert words in shown
    assert "yaml" not in shown
    report = json.loads((tmp_path / "home/report.json").read_text())
    assert (report["score"], report["max_score"]) == (20.5, 20)
    for notebook in (tmp_path / "home/workbook.ipynb", course / "release/workbook/workbook.ipynb"):
        cells = [
            each["metadata"].get("nbgrader") for each in json.loads(notebook.read_bytes())["cells"]
        ]
        assert [each["points"] for each in cells if each and each["grade"]] == [0, 20]

    (download := tmp_path / "download").mkdir()
    shutil.copy(tmp_path / "home/submission/workbook.ipynb", download / "ada_7_1_workbook.ipynb")
    grade_class(download, course)
    row = grades(course)["7"]
    assert [row[k] for k in ("score", "max_score", "causal_mask")] == ["20.5", "20", "2.5"]
    upload = (course / "workbook-canvas.csv").read_text()
    assert "Points Possible,,,20\n" in upload and upload.endswith(",20.5\n")
    with gradebook(course) as book:
        submission = book.find_submission("workbook", "7")
        assert (submission.score, submission.max_score) == (20.5, 20)

    outcome = on_gradescope(course, tmp_path, answers)
    assert (outcome["score"], outcome["output"]) == (20.5, "")
    assert [(each["score"], each["max_score"]) for each in outcome["tests"]] == [(2.5, 0), (18, 20)]


def test_the_zip_tells_the_terms_and_holds_no_extension_and_no_other_exercise(from_file):
    with zipfile.ZipFile(from_file / "workbook-student.zip") as archive:
        files = {name: archive.read(name).decode(errors="replace") for name in archive.namelist()}
    for name in ("README.md", "workbook.ipynb"):
        for words in ("Read *chapter 3* first.", "2030-10-31 at 12:00", "| `layer_norm` | 20 |"):
            assert words in files[name]
    assert not [name for name, text in files.items() if "unwell" in text or "2030-11-03" in text]
    assert list(json.loads(files["autograder/stubs.json"])) == ["causal_mask", "layer_norm"]
    for id in BOOK.keys() - RIGHT.keys():
        assert not [
            name for name, text in files.items() if f"{id}." in name or f"## `{id}`" in text
        ]
    assert "PyYAML" in tomllib.loads(files["pyproject.toml"])["project"]["dependencies"]


def test_a_change_of_terms_marks_the_class_anew_and_runs_no_answer(folder, tmp_path, graded):
    download = tmp_path / "download"
    for student in ("unbiased", "by_hand"):
        hand_in(download, student, UNBIASED)
    for student in ("late", "unwell"):
        hand_in(download, student, RIGHT, TWO_DAYS_LATE)
    grade_class(download, folder)
    mark_by_hand(folder, "by_hand", "layer_norm", 7, "Nearly")
    grade_class(None, folder)
    graded.clear()

    shown = release(folder, 'name = "workbook"\n[prices.layer_norm]\nsample_variance = 3.5')
    assert "layer_norm.sample_variance not set → 3.5" in shown and "the verdicts that" in shown
    shown = grade_class(None, folder)
    assert "0 graded anew" in shown and "0 rose, 1 fell" in shown and "unbiased, 18 → 16.5" in shown
    assert [grades(folder)["by_hand"][key] for key in ("score", "needs_review")] == ["17.0", ""]

    release(folder, FILE)
    shown = grade_class(None, folder)
    assert "rose: unbiased, 16.5 → 20.5" in shown and "fell: late, 20 → 18.5" in shown
    rows = grades(folder)
    assert (rows["unwell"]["score"], rows["unwell"]["late"]) == ("22.5", "no")
    assert rows["by_hand"]["layer_norm"] == "7.0" and "its worth has" in rows["by_hand"]["note"]
    # Allowing a package changes what an answer may do, so that one is graded again.
    assert len(graded) == 2
    graded.clear()

    changed = FILE.replace("unwell", "unwel").replace("= 20\n", "= 30\n").replace("Read", "Skim")
    release(folder, changed.replace("hints = 1", "hints = 0").replace("T12:00", "T11:30"))
    assert "unwel fits no student so far. Did you mean unwell?" in grade_class(None, folder)
    assert (grades(folder)["unwell"]["score"], graded) == ("26.5", [])


def test_an_export_warns_of_marks_that_are_older_than_the_terms(course, tmp_path, monkeypatch):
    def warnings():
        said = []
        monkeypatch.setattr(Export, "log", Mock(warning=lambda _, error: said.append(str(error))))
        nbgrader(course, "export")
        return said

    grade_class(hand_in(tmp_path / "download", "ada", UNBIASED), course)
    assert not warnings()
    release(course, FILE.replace("layer_norm = 20", "layer_norm = 40"))
    assert "older than its release" in warnings()[0]
    grade_class(None, course)
    assert not warnings()


def test_a_books_own_costs_and_hints_are_no_part_of_a_verdict(course):
    released = Released.load(layout_of(open_course(course)), None)
    key, exercise = released.checks_hash(), released.book["layer_norm"]
    exercise.edits_file.write_text(
        exercise.edits_file.read_text().replace("cost = 2\n", "cost = 5\n")
    )
    generated.reprice(exercise)
    manifest = released.home / "autograder/course.toml"
    manifest.write_text(manifest.read_text().replace("hints = [", 'hints = ["Think.",'))
    assert released.checks_hash() == key
    exercise.edits_file.write_text(exercise.edits_file.read_text().replace("n − 1", "one less"))
    generated.reprice(exercise)
    assert released.checks_hash() != key


def test_an_unknown_mistake_releases_nothing(course):
    before = snapshot(course / "private")
    with pytest.raises(WorkbookError, match="Did you mean sample_variance"):
        release(course, FILE.replace("sample_variance", "variance"))
    assert snapshot(course / "private") == before


def test_the_best_attempt_is_the_best_after_the_late_penalty(course, tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    for student in ("late", "unwell", "worse"):
        hand_in(first, student, UNBIASED)
        hand_in(second, student, HALF if student == "worse" else RIGHT, TWO_DAYS_LATE)
    for download in (second, first):
        grade_class(download, course)
    assert scores(course) == {"late": 22.5, "unwell": 22.5, "worse": 2.5}
    release(course, f'attempt = "best"{FILE}')
    grade_class(None, course)
    assert {id: (row["score"], row["late"]) for id, row in grades(course).items()} == {
        "late": ("20.5", "no"),
        "unwell": ("22.5", "no"),
        "worse": ("20.5", "no"),
    }
    mark_by_hand(course, "unwell", "layer_norm", 1, "Copied")
    assert "Another earns 20.5" in " ".join(grade_class(None, course).split())


def test_an_exam_names_no_mistake_at_home_and_is_priced_in_class(course, tmp_path):
    release(course, 'feedback = "verdicts"' + FILE.replace("hints = 1", ""), "--gradescope")
    with at_home(course, tmp_path, UNBIASED):
        files = snapshot(tmp_path / "home")
        shown = autograder("grade", "--json", "report.json", status=1) + autograder("submit")
        assert "no hints" in autograder("hint", "layer_norm")
        with pytest.raises(WorkbookError, match="This is an exam"):
            autograder("grade", "layer_norm", "--trace")
    assert "layer_norm  fails, worth 20" in shown and "Score at least 2.5/20" in shown
    told = shown + (tmp_path / "home/report.json").read_text()
    assert not [words for words in ("expected", "ariance", "hint", "--trace") if words in told]

    texts = "\n".join(data.decode(errors="replace") for data in files.values())
    known = generated.stored_prices(BOOK["layer_norm"])
    secrets = ["sample_variance", "reverses_all_axes", *(says for says, _ in known.values())]
    assert not [each for each in (*secrets, *BOOK["layer_norm"].hints) if each in texts]
    assert not [file for file in files if file.suffix == ".mistakes"]

    grade_class(hand_in(tmp_path / "download", "ada", UNBIASED), course)
    assert scores(course) == {"ada": 20.5}
    outcome = on_gradescope(course, tmp_path, UNBIASED)
    assert {each["visibility"] for each in outcome["tests"]} == {"after_published"}
    assert outcome["score"] == 20.5 and "layer_norm  fails" in outcome["output"]
