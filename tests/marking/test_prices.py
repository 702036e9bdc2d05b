"""Several mistakes are all named and priced, and what is not known is said to be so."""

import random
from itertools import combinations

import pytest

from autograder import WorkbookError, terminal
from autograder.book.edits import code_of, edited, edits_of
from autograder.grading import Private
from tests.built_in import BOOK
from tests.checking.small_book import write_book
from tests.grading_helpers import SOLUTIONS, graded, solution

SCALE = "import torch\ndef scale(x, shift=1.0):\n    return 3 * (x - shift).abs()"
CHECKS = """
class TestScale(TensorContract):
    @recorded
    def reference(x, shift=1.0): ...
    @cases(points=3)
    def test_values(self, draw):
        yield from (Case(x=draw(3)), Case(x=draw(2, 4)), Case(x=draw(5), shift=0.5))
    @cases()
    def test_sizes(self, draw):
        yield Case("three axes", x=draw(2, 2, 3))
"""
EDITS = """
[doubled]
edit = ["3 *", "2 *"]
also = [["3 *", "4 *"]]
says = "The factor is wrong."
cost = 2
[added]
edit = ["x - shift", "x + shift"]
says = "The shift is added."
cost = 2.5
"""
BOTH = SCALE.replace("3 *", "4 *").replace("x - shift", "x + shift")


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    folder = tmp_path_factory.mktemp("book")
    return folder, write_book(folder, "scale", SCALE, CHECKS, EDITS)


def test_each_mistake_is_named_once_with_its_cost(book):
    result = book[1](BOTH)
    assert [(each.id, each.cost) for each in result.mistakes] == [("doubled", 2), ("added", 2.5)]
    assert (result.score, result.review) == (5.5, [])
    shown = terminal.format_exercise(result)
    assert shown.count("The shift is added.") == 1 and "−2.5" in shown and "expected" in shown


@pytest.mark.parametrize(
    ("old", "new", "clause"),
    [
        ("    return", "    assert x.dim() < 3\n    return", "sizes"),
        ("    return", "    x = x.view(-1).view(x.shape)\n    return", "strides"),
        (".abs()", ".abs().detach()", "gradients"),
        (".abs()", ".abs().float()", "float64"),
    ],
)
def test_what_fails_for_another_reason_costs_its_clause_as_well(book, old, new, clause):
    result = book[1](BOTH.replace(old, new))
    others = {each.clause for each in result.failures if "The shift is added." not in each.cause}
    assert others == {clause} and len(result.mistakes) == 2
    assert 3.5 <= result.score == 5.5 - result.other_cost < 5.5


OWN_CHECK = """
    @clause("{}", 1)
    def test_{}(self, trial):
        case = trial.working()[0]
        output, x = trial.outcome(case)["output"], case.arguments["x"]
        assert {}
"""


def test_a_check_that_counts_on_right_values_is_flagged_where_it_could_change_the_mark(tmp_path):
    fragile = "{3: True}[round((output / (x - 1).abs()).mean().item())]"
    checks = CHECKS + OWN_CHECK.format("factor", "fragile", fragile)
    checks += OWN_CHECK.format("factor", "sturdy", "output.sum() < 3.5 * (x - 1).abs().sum()")
    grade = write_book(tmp_path, "scale", SCALE, checks, EDITS.partition("[added]")[0])
    too_small, too_large = (grade(SCALE.replace("3 *", each)) for each in ("2 *", "4 *"))
    assert too_small.score == 8 and "'test_fragile' cannot run" in too_small.review[0]
    assert (too_large.score, too_large.review) == (8, [])  # the sturdy check fails that clause


def test_an_unknown_mistake_keeps_its_shares_and_goes_to_a_person(book):
    result = book[1](SCALE.replace(".abs()", ".square()"))
    assert (result.score, result.mistakes) == (4, []) and result.review
    assert not any(check.named for check in result.failures)


@pytest.mark.parametrize("body", ["x", "x * 0", "torch.rand(x.shape).to(x)", "torch.ones(3)"])
def test_an_answer_that_does_no_work_earns_next_to_nothing(book, body):
    assert book[1](SCALE.replace("3 * (x - shift).abs()", body)).score <= 1.5


def test_recorded_outputs_do_at_home_and_the_solution_does_in_class(book, tmp_path):
    folder, grade = book
    assert grade(private=Private("s", tmp_path, SOLUTIONS)).score == 10
    (folder / "stubs.json").write_text('{"task": "raise NotImplementedError"}')
    (folder / "solutions").rename(folder / "away")
    try:
        assert (grade().score, grade(BOTH).score) == (10, 5.5)
    finally:
        (folder / "away").rename(folder / "solutions")


@pytest.mark.parametrize(
    ("edit", "words"),
    [('"3 *", "3.0 *"', "passes every check"), ('"4 *", "5 *"', "not in the solution's code")],
)
def test_an_edit_that_is_no_mistake_is_refused(tmp_path, edit, words):
    with pytest.raises(WorkbookError, match=f"(?s)task.toml.*slight.*{words}"):
        write_book(tmp_path, "scale", SCALE, CHECKS, f"[slight]\nedit=[{edit}]\nsays='?'\ncost=1")


def test_a_half_written_class_is_started_and_told_what_is_left():
    text = solution("layer_norm").partition("        centred = ")[0]
    result = graded("layer_norm", f"{text}        raise NotImplementedError")
    assert result.status == "failed" and 0 < result.score <= 4
    assert "`forward` is still to be written" in terminal.format_exercise(result)


@pytest.mark.parametrize("id", ["softmax", "scaled_attention", "layer_norm", "sinusoidal_encoding"])
def test_adding_a_known_mistake_never_raises_a_mark(id):
    code, edits = code_of(BOOK[id]), edits_of(BOOK[id])[:10]
    pairs = [pair for pair in combinations(edits, 2) if edited(code, pair)]
    for pair in random.Random(0).sample(pairs, 3):
        both, *alone = (graded(id, edited(code, e)).score for e in (pair, pair[:1], pair[1:]))
        assert both <= min(alone) < 10, [edit.id for edit in pair]
