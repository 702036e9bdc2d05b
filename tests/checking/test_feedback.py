"""A failure shows a tiny input and the true cause, and claims no more than is known."""

import subprocess
import sys

import pytest

from autograder.grading import grade_submission
from autograder.submission import Source, Submission
from tests.built_in import BOOK
from tests.grading_helpers import ROOT, graded, solution

VARIANCE = "centred.square().mean(dim=-1, keepdim=True)"
RESULT = "return runs.transpose(1, 2)"


def first_failure(id, old, new):
    return graded(id, solution(id, old, new)).failures[0]


def test_a_known_mistake_is_shown_on_the_smallest_input_and_once():
    result = graded("layer_norm", solution("layer_norm", VARIANCE, "x.var(-1, keepdim=True)"))
    assert result.failures[0].message.splitlines() == [
        "module    dim=2",
        "x         [[1., 5.]]",
        "gamma     [1., 1.]",
        "beta      [0., 0.]",
        "expected  [[-1., 1.]]",
        "got       [[-0.7071, 0.7071]]",
        "The variance is divided by n − 1. LayerNorm divides by n.",
    ]
    assert len({check.cause for check in result.failures}) == 1


def test_a_mistake_that_fits_only_the_smallest_input_is_not_named():
    """At two features, twice the variance is the variance over n - 1."""
    failure = first_failure("layer_norm", VARIANCE, f"2 * {VARIANCE}")
    assert not failure.named and "n − 1" not in failure.message
    assert "0.7071 times the expected" in failure.message


@pytest.mark.parametrize(
    ("change", "fact"),
    [
        (" + 3", "off by the same amount, +3"),
        (".flip(2)", "right numbers, but in the wrong places"),
        (".mul(0).div(0)", "holds NaN"),
        (".add(1).div(0)", "holds infinities"),
        (".index_fill(3, torch.tensor([1]), 9)", "all in column 1"),
        (".permute(3, 2, 1, 0)", "in the wrong order"),
        (".tolist()", "returned: list"),
    ],
)
def test_an_unknown_mistake_gets_the_facts(change, fact):
    assert fact in first_failure("reshape_for_multihead", RESULT, RESULT + change).message


def test_a_name_from_a_scratch_cell_is_explained():
    answers = {"causal_mask": Source("def causal_mask(n, device=None): return ones(n)", "cell 3")}
    submission = Submission(BOOK, answers, scratch_names=frozenset({"ones"}))
    [result] = grade_submission(submission, BOOK.select(["causal_mask"])).exercises
    assert "another cell" in result.failures[0].cause


def test_plain_pytest_runs_the_checks_and_the_debugger_opens_on_the_failing_input(tmp_path):
    text = solution("layer_norm", VARIANCE, "x.var(-1, keepdim=True)")
    (tmp_path / "layer_norm.py").write_text(text, encoding="utf-8")

    def run(command):
        command = [sys.executable, "-m", *command.split(), "--submission", tmp_path]
        done = subprocess.run(command, cwd=ROOT, input="p x\nc\n", capture_output=True, text=True)
        assert done.returncode == 1
        return done.stdout

    assert "[[-0.7071, 0.7071]]" in run("pytest autograder/checks -k layer_norm -pno:cacheprovider")
    shown = run("autograder grade layer_norm --debug")
    assert "forward()" in shown and "tensor([[1., 5.]])" in shown


def test_a_view_taken_under_no_grad_is_told_that_no_gradient_arrives():
    failure = first_failure("reshape_for_multihead", RESULT, f"with torch.no_grad(): {RESULT}")
    assert "no gradient reaches" in failure.cause


def test_a_print_is_shown_through_a_stream_of_the_students_own():
    rewrap = "import io, sys; sys.stdout = io.TextIOWrapper(sys.stdout.buffer); print('hello')"
    assert "| hello" in first_failure("reshape_for_multihead", RESULT, rewrap).message


def test_a_modules_settings_are_wrapped_and_none_is_cut_off():
    message = first_failure("llama_model", "hidden_dim, rope_base)", "hidden_dim)").message
    assert message.splitlines()[:2] == [
        "module     vocab_size=7, embed_dim=4, n_heads=1, n_kv_heads=1,",
        "           hidden_dim=5, n_layers=2, rope_base=4.0",
    ]


def test_a_mistake_in_one_class_does_not_raise_the_mark_for_another_that_is_unwritten():
    start = "self.token_embedding = "
    half = solution("llama_model", start, f"raise NotImplementedError\n        {start}")
    worse = graded("llama_model", half.replace("self.mlp_norm(x)", "self.attention_norm(x)"))
    assert [mistake.id for mistake in worse.mistakes] == ["one_norm_twice"]
    assert worse.score < graded("llama_model", half).score
