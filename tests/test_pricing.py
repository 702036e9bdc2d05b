"""Marking a stored verdict at other prices gives what grading afresh at those prices gives."""

import json
import random
import shutil
from dataclasses import replace

import pytest

from autograder.assignment import Assignment
from autograder.book import PACKAGE, PROJECT, generated, load_book
from autograder.grading import Private, grade_submission
from autograder.report import ExerciseResult, Mistake, Report
from autograder.submission import Source, Submission, read_solutions
from tests.built_in import BOOK


def edited(id, *changes):
    text = BOOK[id].solution.read_text("utf-8")
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


UNBIASED = ("centred.square().mean(", "centred.var(")
ODD = """
_Usual = LayerNorm1d
class LayerNorm1d(_Usual):
    def forward(self, x):
        y = super().forward(x)
        return y.sin() if {} else y
"""
CLASS = [
    {"layer_norm": edited("layer_norm", *UNBIASED)},
    {"layer_norm": edited("layer_norm", *UNBIASED, " + self.beta", "")},
    {"layer_norm": edited("layer_norm", *UNBIASED) + ODD.format("x.dim() in (1, 4)")},
    {"layer_norm": f"```python\n{edited('layer_norm')}{ODD.format(True)}```\n"},
    {
        "scaled_attention": BOOK["scaled_attention"].stub,
        "causal_mask": edited("causal_mask"),
        "attention_head": edited(
            "attention_head", "x, causal_mask(x.size(1), device=x.device)", "x, None"
        ),
    },
]


def verdicts(book):
    private = Private("secret", PROJECT / "solutions/hidden", read_solutions(BOOK))
    private = replace(private, solutions=replace(private.solutions, book=book))
    for answers in CLASS:
        work = Submission(book, {id: Source(text, f"{id}.py") for id, text in answers.items()})
        report = grade_submission(work, [book[[*answers][-1]]], private=private)
        yield Report.from_dict(json.loads(json.dumps(report, default=vars)))  # as it is cached


@pytest.fixture(scope="module")
def stored():
    return list(verdicts(BOOK))


@pytest.mark.parametrize("costs", [(0.1, 0.5), (3, 4.5, 7)])
def test_a_verdict_marked_at_other_prices_is_a_fresh_grading_at_them(stored, costs, tmp_path):
    shutil.copytree(PACKAGE / "checks", tmp_path / "checks")
    for name in ("course.toml", "stubs.json"):
        shutil.copy(PACKAGE / name, tmp_path)
    (tmp_path / "solutions").symlink_to(PROJECT / "solutions")
    book, chance, prices = load_book(tmp_path), random.Random(0), {}
    for id in ("layer_norm", "attention_head"):
        header, data = generated.read(file := book[id].mistakes_file)
        prices[id] = {mistake: chance.choice(costs) for mistake in header["prices"]}
        entries = {key: [says, prices[id][key]] for key, (says, _) in header["prices"].items()}
        generated.write(file, book[id], data, prices=entries)

    def facts(report):
        [result] = report.exercises
        return result.score, result.other_cost, result.mistakes, result.replaced

    fresh = [facts(each) for each in verdicts(book)]
    assert fresh == [facts(Assignment(prices=prices).marked(each, BOOK)) for each in stored]
    assert fresh == [facts(Assignment().marked(each, book)) for each in stored]  # the book's own
    assert all(each.exercises[0].mistakes for each in stored)
    assert stored[2].exercises[0].other_cost and stored[4].exercises[0].runner_up


@pytest.mark.parametrize(("cost", "score"), [(0, 4), (1.5, 4), (3, 3), (8, 0)])
def test_a_price_bites_only_below_the_cap(stored, cost, score):
    [capped] = stored[3].exercises
    assert (capped.left, capped.limit, capped.score) == (6, 4, 4)
    marked = Assignment(prices={"layer_norm": {"code_fence": cost}}).marked(stored[3], BOOK)
    assert marked.score == score


def test_prices_decide_which_of_two_runs_counts():
    slip = Mistake("syntax", "A slip.", 8)
    mended = ExerciseResult("rope", "failed", 2, mistakes=[slip], replaced=["softmax"])
    report = Report([ExerciseResult("rope", "failed", 4, runner_up=mended)])
    assert Assignment().marked(report, BOOK).score == 4
    cheap = Assignment(points={"rope": 5}, prices={"rope": {"syntax": 1}}).marked(report, BOOK)
    [result] = cheap.exercises
    assert (result.score, result.mistakes[0].cost, result.replaced) == (4.5, 0.5, ["softmax"])
