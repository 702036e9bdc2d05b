import html
import re

import pytest

from autograder import grade
from autograder.instructor.reports.pages import findings
from autograder.instructor.templates.comments import markdown
from autograder.pricing import scaled
from autograder.report import CheckResult, ExerciseResult, Mistake
from tests.instructor.classroom import (
    HALF,
    RIGHT,
    SELECTION,
    UNBIASED,
    autograder,
    class_page,
    ending_in,
    feedback,
    grade_class,
    gradebook,
    grades,
    mark_by_hand,
    scores,
    solution,
    words,
    write_answers,
)


def test_the_class_page_names_who_made_each_mistake_and_who_needs_a_person(folder, tmp_path):
    slip = ending_in("return self.gamma * z_ + self.beta")
    moved = slip | {"layer_norm": "\n" + slip["layer_norm"]}
    work = {"a": UNBIASED, "b": UNBIASED, "c": RIGHT, "d": HALF, "e": slip, "f": moved}
    work |= {"g": {"causal_mask": RIGHT["causal_mask"]}, "h": RIGHT, "i": HALF}
    for student, answers in work.items():
        write_answers(tmp_path / "class" / student, answers)
    grade_class(tmp_path / "class", folder)
    with gradebook(folder) as book:
        book.add_student("j")
        book.find_submission_notebook("workbook", "workbook", "c").flagged = True
        book.db.commit()
    grade_class(None, folder)

    page = words(class_page(folder))
    assert "For a person to look at 1 c It is flagged in the formgrader." in page
    assert grades(folder)["c"]["needs_review"] == "yes"
    costliest = r"sample_variance : 2 students, 4 points in all[^:]* a , b layer_norm "
    assert re.search(costliest + r"misspelt_name : 2 students, 3 points in all.* e , f ", page)
    assert re.search(r"hand in together. a , b Exercises", page)
    assert "layer_norm 5.9 / 10 22% 2 4 2 1" in page  # passed, failed, not started, not handed in
    assert "a 18 10 8 graded" in page and "g 10 10 – graded" in page
    assert "j – – – not handed in" in page
    assert "From 8: 0. From 10: 3. From 12: 0. From 14: 0. From 16: 0. From 18: 6." in class_page(
        folder
    )
    assert "not handed in" in feedback(folder, "g") and "failed" not in words(feedback(folder, "g"))


def test_a_mark_by_hand_is_explained_and_its_comment_is_markdown(folder, tmp_path):
    write_answers(tmp_path / "class/s1", UNBIASED)
    grade_class(tmp_path / "class", folder)
    mark_by_hand(folder, "s1", "layer_norm", 9.5, "**Nearly**")
    grade_class(None, folder)

    page = feedback(folder, "s1")
    assert "9.5 / 10 marked by hand" in words(page) and "<strong>Nearly</strong>" in page
    assert "in place of the 8 that the checks gave" in page
    assert "failed" not in words(page) and "8/10" not in page


@pytest.mark.parametrize(
    ("comment", "shown"),
    [
        ("- `x`\n- y", "<li><code>x</code></li>"),
        ("$a*b*c$ for $5 or $6", "<code>$a*b*c$</code> for $5 or $6"),
        ("[notes](https://example.org)", '<a href="https://example.org">notes</a>'),
        ("<script>alert(1)</script>", "&lt;script&gt;"),
        ("<img src=x onerror=alert(1)>", "&lt;img"),
        ("[x](javascript:alert(1))", "[x](javascript:alert(1))"),
        ("![x](https://example.org/x.png)", "!<a href"),
    ],
)
def test_a_comment_lets_no_html_through(comment, shown):
    assert shown in markdown(comment)


def test_feedback_names_a_file_that_could_not_be_read(folder, tmp_path):
    (write_answers(tmp_path / "class/s1", HALF) / "more.ipynb").write_text("{")
    grade_class(tmp_path / "class", folder)

    assert re.search(r"more\.ipynb .* Any answers in it do not", words(feedback(folder, "s1")))


@pytest.mark.parametrize("left", [10, 8.5, 1])
@pytest.mark.parametrize("limit", [10, 4, 1.5])
@pytest.mark.parametrize("earlier", [{}, {"blocked_by": ["a"]}, {"replaced": ["a"]}])
def test_the_findings_add_up_to_the_mark_except_in_an_exam(left, limit, earlier):
    checks, mistakes = [CheckResult("Sums to 1", "failed")], [Mistake("id", "Wrong axis.", 2)]
    verdict = ExerciseResult("x", "failed", checks=checks, mistakes=mistakes, **earlier)
    verdict.left, verdict.limit = left, limit
    verdict.add_up()
    lines = findings(verdict := scaled(verdict, 15))
    start = next((at for at, line in enumerate(lines) if "comes to" in line.text), 0)
    steps = [float(line.label.replace("−", "-")) for line in lines[start:] if line.label]
    assert 15 + sum(steps) == verdict.score
    assert not any(line.label for line in findings(verdict, verdict_only=True))


def test_a_students_text_stays_text(folder, tmp_path):
    tag = "<script>alert(1)</script>"
    write_answers(tmp_path / "class/s1", {"causal_mask": f"raise ValueError({tag!r})"})
    with gradebook(folder) as book:
        book.add_student("s2", last_name=tag)
    grade_class(tmp_path / "class", folder)

    for page in feedback(folder, "s1"), class_page(folder):
        assert tag not in page and tag in html.unescape(page)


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
    mark = scores(folder)["s1"] - 10
    assert f"How 10 comes to {mark:g}: −{10 - mark:g} the checks that fail" in page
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
