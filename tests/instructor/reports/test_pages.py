import html
import re

from autograder import grade
from tests.instructor.classroom import (
    HALF,
    RIGHT,
    SELECTION,
    UNBIASED,
    autograder,
    feedback,
    grade_class,
    gradebook,
    scores,
    solution,
    write_answers,
)


def words(page):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", page)).split())


def test_the_class_page_counts_each_student_once_for_a_named_mistake(folder, tmp_path):
    for student, answers in {"a": UNBIASED, "b": UNBIASED, "c": RIGHT, "d": HALF}.items():
        write_answers(tmp_path / "class" / student, answers)
    grade_class(tmp_path / "class", folder)

    page = words((folder / "workbook-class.html").read_text("utf-8"))
    assert "causal_mask 100% 4 0 0" in page and "layer_norm 25% 1 2 1" in page
    assert re.search(r"were told 2 [^0-9]*n − 1", page)


def test_feedback_names_a_file_that_could_not_be_read(folder, tmp_path):
    (write_answers(tmp_path / "class/s1", HALF) / "more.ipynb").write_text("{")
    grade_class(tmp_path / "class", folder)

    assert re.search(r"more\.ipynb .* Any answers in it do not", words(feedback(folder, "s1")))


def test_a_students_text_stays_text(folder, tmp_path):
    tag = "<script>alert(1)</script>"
    write_answers(tmp_path / "class/s1", {"causal_mask": f"raise ValueError({tag!r})"})
    with gradebook(folder) as book:
        book.add_student("s2", last_name=tag)
    grade_class(tmp_path / "class", folder)

    for page in feedback(folder, "s1"), (folder / "workbook-class.html").read_text("utf-8"):
        assert "<script" not in page and tag in html.unescape(page)


def test_feedback_says_when_a_hidden_check_cost_points_but_not_what_it_was(folder, tmp_path):
    (folder / "private/workbook/hidden/test_causal_mask.py").write_text(
        "from autograder.checking import Case, clause\n"
        "@clause('sizes')\n"
        "def test_unusual(trial):\n"
        "    trial.expect([Case(seq_len=777)])\n"
    )
    fussy = "\nright = causal_mask\ndef causal_mask(seq_len, **k):\n"
    fussy += "    assert seq_len != 700 + 77, seq_len\n    return right(seq_len, **k)\n"
    work = write_answers(
        tmp_path / "class/s1", RIGHT | {"causal_mask": RIGHT["causal_mask"] + fussy}
    )
    grade_class(tmp_path / "class", folder)

    assert scores(folder)["s1"] < grade(work, SELECTION).score == 20
    page = words(feedback(folder, "s1"))
    assert "does not run the instructor's hidden checks" in page
    assert "777" not in page and "unusual" not in page


def test_an_early_mistake_is_charged_once_and_the_feedback_says_so(folder, tmp_path):
    autograder("release", "causal_mask", "attention_head", "--course", folder)
    answers = {id: solution(id) for id in ("scaled_attention", "attention_head")}
    answers["causal_mask"] = solution("causal_mask").replace(".tril()", ".triu()")
    work = write_answers(tmp_path / "class/s1", answers)
    grade_class(tmp_path / "class", folder)

    mask, head = grade(work, ["causal_mask", "attention_head"]).exercises
    assert head.score < 10 and scores(folder)["s1"] == mask.score + 10
    page = feedback(folder, "s1")
    assert "solution in place of your causal_mask" in words(page) and "tril" not in page
