import json
import shutil
from pathlib import Path

from autograder.book import Book
from autograder.notebook import build_notebook
from autograder.student import importing
from autograder.submission import Source, Submission, read_submission
from tests.built_in import BOOK
from tests.instructor.classroom import solution, write_answers, zipped
from tests.released.stored import HW1, STORED

WITH_HELPER = f"import utils\n{solution('softmax')}"


def test_it_brings_answers_and_their_helpers_and_overwrites_nothing(student, tmp_path):
    answers = {id: solution(id) for id in ("layer_norm", "rope")}
    answers |= {
        "softmax": WITH_HELPER,
        "utils": "A = 1\n",
        "unused": "",
        "alibi": BOOK["alibi"].stub,
    }
    files = {f"hw1/exercises/mine/{id}.py": text for id, text in answers.items()}
    (archive := tmp_path / "hw1.zip").write_bytes(zipped(files))
    student.get_layer_norm_wrong()
    student.file("rope").write_text(f"# my notes\n{BOOK['rope'].stub}", "utf-8")
    before = [student.file(id).read_bytes() for id in ("layer_norm", "rope")]

    status, shown = student.run("import", archive)
    assert status == 0 and "Brought 2 files" in shown
    assert "Left layer_norm: you have work" in shown and "Left rope: you have work" in shown
    assert before == [student.file(id).read_bytes() for id in ("layer_norm", "rope")]
    assert student.file("softmax").read_text("utf-8") == WITH_HELPER
    assert [each.name for each in Path("exercises/mine").iterdir()] == ["utils.py"]
    assert "Left softmax: it is already here" in student.run("import", archive)[1]


def test_a_helper_of_the_same_name_stays(student, tmp_path):
    write_answers(tmp_path / "hw1", {"softmax": WITH_HELPER, "utils": "A = 1"})
    (mine := Path("exercises/utils.py")).write_text("B = 2")
    assert "Left utils.py: you have another" in student.run("import", tmp_path / "hw1")[1]
    assert mine.read_text() == "B = 2"


def test_it_reads_the_notebook_that_the_first_release_wrote(student):
    assert "Brought 5 files" in student.run("import", STORED / "submitted.ipynb")[1]
    here, then = (read_submission(BOOK, at) for at in ("exercises", STORED / "answers/right"))
    assert all(here.answers[id].text == then.answers[id].text for id in HW1)


def test_an_imported_exercise_that_this_zip_lacks_comes_too(student, tmp_path, monkeypatch):
    user = f"from {BOOK['softmax'].module} import softmax\n{solution('scaled_attention')}"
    texts = {"softmax": WITH_HELPER, "scaled_attention": user, "rope": solution("rope")}
    answers = {id: Source(text, id) for id, text in texts.items()}
    work = Submission(BOOK, answers, {"../../utils.py": Source("A = 1", "utils")})
    notebook = tmp_path / "hw1.ipynb"
    notebook.write_text(json.dumps(build_notebook(BOOK, "hw1", BOOK.select(texts), work)))
    shutil.rmtree("exercises/tensors")
    small = Book(scaled_attention=BOOK["scaled_attention"])
    monkeypatch.setattr(importing, "find_book", lambda: small)
    assert "no such exercise: rope" in student.run("import", notebook)[1]
    assert student.file("softmax").read_text("utf-8") == WITH_HELPER
    assert Path("exercises/utils.py").read_text() == "A = 1"


def test_a_wrong_path_is_refused(student):
    for path, words in (".", "this very workbook"), ("nowhere", "no folder or file"):
        status, shown = student.run("import", path)
        assert status == 2 and words in shown
