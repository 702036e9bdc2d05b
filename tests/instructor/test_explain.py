import json
import re

import pytest

from autograder import WorkbookError
from autograder.worker.confinement import why_unavailable
from tests.instructor.classroom import (
    RIGHT,
    SQUASHED,
    UNBIASED,
    autograder,
    ending_in,
    grade_class,
    gradebook,
    mark_by_hand,
    snapshot,
    solution,
    write_answers,
)
from tests.released.stored import stored_course

pytestmark = pytest.mark.heavy


def explain(folder, *arguments):
    unconfined = ["--unconfined"] if why_unavailable() else []
    return " ".join(autograder("explain", *arguments, "--course", folder, *unconfined).split())


def sum_of_steps(text):
    """What the steps of the checks' mark come to, and the total that is printed under them."""
    steps, total = re.search(r"nothing more: (.*?) = ([\d.]+) In the gradebook", text).groups()
    costs = re.findall(r" ([−+])(\d[\d.]*) ", steps)
    start = float(steps.split()[0])
    return start + sum(float(n) * (1 if sign == "+" else -1) for sign, n in costs), float(total)


def test_a_hidden_failure_is_shown_in_full_and_nothing_changes(folder, tmp_path):
    (folder / "private/workbook/hidden/test_causal_mask.py").write_text(
        "from autograder.checking import Case, clause\n"
        "@clause('sizes')\n"
        "def test_unusual(trial):\n"
        "    trial.expect([Case(seq_len=77)])\n"
    )
    fussy = RIGHT["causal_mask"].replace(".tril()", ".tril(int(seq_len == 77))")
    write_answers(tmp_path / "class/s1", SQUASHED | {"causal_mask": fussy})
    grade_class(tmp_path / "class", folder)
    before = snapshot(folder)

    text = explain(folder, "s1", "causal_mask")
    assert re.search(r"test_unusual \[sizes\], hidden seq_len 77 .*expected .*False.* got ", text)
    assert "Do not pass it on" in text and "differs from the stored" not in text
    added, total = sum_of_steps(text)
    assert added == pytest.approx(total, abs=0.03) and total < 10

    text = explain(folder, "s1", "layer_norm")
    assert "test_any_rank [sizes], hidden" in text and "the limit of 4 for" in text
    assert sum_of_steps(text) == (pytest.approx(4, abs=0.03), 4)
    assert re.search(r"Its group, layer_norm\.\w+, has no mark", text)
    after = snapshot(folder)
    assert {p for p in after if after[p] != before.get(p) and p.suffix != ".pyc"} == set()


def test_it_follows_the_mark_to_the_gradebook_and_says_if_the_verdict_differs(folder, tmp_path):
    write_answers(tmp_path / "class/s1", UNBIASED)
    grade_class(tmp_path / "class", folder)
    mark_by_hand(folder, "s1", "layer_norm", 9, "Close.")
    text = explain(folder, "s1", "layer_norm")
    assert "10 in full −2 sample_variance: The variance" in text
    assert "8 from the checks 9 in its place, by hand = 9 out of 10 Comment: Close." in text
    assert "passes every check" in explain(folder, "s1", "causal_mask")

    stored = json.loads((path := folder / "private/workbook/results/s1.json").read_text())
    stored["report"]["exercises"][1]["score"] = 7
    path.write_text(json.dumps(stored))
    assert re.search(r"differs .* gives 7 .* this one gives 8", explain(folder, "s1", "layer_norm"))


def test_a_failure_beside_a_stand_in_is_shown_too(folder, tmp_path):
    autograder("release", "causal_mask", "attention_head", "--course", folder)
    answers = {id: solution(id) for id in ("scaled_attention", "attention_head")}
    answers["causal_mask"] = solution("causal_mask").replace(".tril()", ".triu()")
    answers["attention_head"] += (
        "\nright = AttentionHead.forward\n"
        "AttentionHead.forward = lambda *a, **k: right(*a, **k).tanh()\n"
    )
    write_answers(tmp_path / "class/s1", answers)
    grade_class(tmp_path / "class", folder)
    text = explain(folder, "s1", "attention_head")
    assert re.search(r"solution in place of: causal_mask.* expected .* got ", text)


@pytest.mark.skipif(bool(why_unavailable()), reason="this machine cannot confine")
def test_the_answer_is_confined(folder, tmp_path):
    secret = folder / "private/workbook/release.json"
    write_answers(tmp_path / "class/s1", ending_in(f"raise KeyError(open({str(secret)!r}).read())"))
    grade_class(tmp_path / "class", folder)
    text = explain(folder, "s1", "layer_norm")
    assert "PermissionError" in text and "selection" not in text


def test_a_course_of_the_first_version_is_explained(tmp_path):
    text = explain(stored_course(tmp_path), "late", "attention_head", "--name", "hw1")
    assert "differs" not in text and "cannot show" not in text
    text = explain(tmp_path / "course", "late", "layer_norm", "--name", "hw1")
    assert ", hidden" in text and "differs from" not in text and "less 10 for" in text
    assert sum_of_steps(text) == (pytest.approx(9, abs=0.03), 9)


@pytest.mark.parametrize(
    ("student", "id", "error"),
    [
        ("s1", "softmax", "It has: causal_mask, layer_norm"),
        ("surname", "layer_norm", r"The nearest: s1 \(Surname\)"),
        ("s1", "layer_norm", "handed in nothing"),
    ],
)
def test_what_cannot_be_explained_is_refused(folder, student, id, error):
    with gradebook(folder) as book:
        book.add_student("s1", last_name="Surname")
    with pytest.raises(WorkbookError, match=error):
        explain(folder, student, id)
