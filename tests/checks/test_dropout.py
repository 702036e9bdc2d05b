"""Dropout is blamed only for its own faults."""

from tests.grading_helpers import ROOT, graded, solution


def test_a_model_that_is_wrong_without_dropout_keeps_the_points_for_dropout():
    answer = ROOT / "tests/answers/language_model/wrong/mask_token_zero.py"
    result = graded("language_model", answer.read_text("utf-8"))
    assert {check.clause for check in result.failures} == {"values", "edges"}


def test_a_fault_that_only_the_check_of_dropout_meets_is_reported_as_a_wrong_value():
    large_batches = solution("language_model", "in self.blocks:", "in self.blocks[len(x) // 8 :]:")
    [failure] = graded("language_model", large_batches).failures
    assert "values differ" in failure.cause
