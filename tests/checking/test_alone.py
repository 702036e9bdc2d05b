"""A score depends on that answer alone: not on the others, their order, or its speed of import."""

import pickle
from functools import cache

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.grading import Private, grade_submission
from autograder.submission import Source, Submission
from autograder.worker.calls import Call, How, perform
from autograder.worker.values import mapped
from autograder.worker.wire import encode_request, kept
from tests.built_in import BOOK
from tests.grading_helpers import ROOT, SOLUTIONS, graded, solution

# Each leaves something behind, or is right only if another did.
MEDDLERS = {
    "softmax": solution("softmax") + "import numpy; numpy.short_cut = 1; del numpy.zeros",
    "causal_mask": solution("causal_mask") + "import numpy; numpy.short_cut",
    "merge_heads": solution("merge_heads") + "import math; math.log = lambda x: 1.0",
    "sinusoidal_encoding": solution("sinusoidal_encoding") + "open('notes', 'w').close()",
    "embedding_bytes": solution("embedding_bytes") + "open('notes').close()",
}
WORK = Submission(BOOK, {id: Source(text, f"{id}.py") for id, text in MEDDLERS.items()})
KEEPS_ITS_MASK = """
import time, torch
time.sleep({})
kept = []
def causal_mask(seq_len, *, device=None):
    kept.append(torch.ones(seq_len, seq_len, dtype=torch.bool, device=device).tril())
    return kept[0]
"""


@cache
def alone(id):
    return grade_submission(WORK, [BOOK[id]]).exercises[0]


@settings(derandomize=True, max_examples=8, deadline=None, database=None)
@given(st.lists(st.sampled_from(list(MEDDLERS)), min_size=2, unique=True))
def test_any_selection_and_order_gives_each_exercise_the_same_result(ids):
    assert grade_submission(WORK, [BOOK[id] for id in ids]).exercises == [*map(alone, ids)]


def test_what_one_answer_leaves_behind_neither_helps_nor_harms_another():
    statuses = {
        each.id: each.status for each in grade_submission(WORK, BOOK.select(MEDDLERS)).exercises
    }
    assert (statuses["causal_mask"], statuses["sinusoidal_encoding"]) == ("failed", "passed")


def test_a_slow_import_changes_nothing():
    quick, slow = (graded("causal_mask", KEEPS_ITS_MASK.format(delay)) for delay in (0, 0.06))
    assert quick == slow
    assert "values" not in [check.clause for check in quick.failures]


def test_a_right_answer_is_imported_only_a_few_times(tmp_path):
    note = f"open({str(tmp_path / 'imports')!r}, 'a').write('.')"
    assert graded("softmax", solution("softmax") + note, secret="s").score == 10
    assert len((tmp_path / "imports").read_text()) < 20


@pytest.mark.parametrize("id", ["layer_norm", "sinusoidal_encoding"])
def test_torchs_settings_at_the_top_of_a_file_cost_nothing(id):
    settings = """
torch.set_default_dtype(torch.float64)
torch.set_default_device("meta")
torch.set_grad_enabled(False)
torch.set_float32_matmul_precision("medium")
torch.autograd.set_detect_anomaly(True)
"""
    assert graded(id, solution(id) + settings, secret="s").score == 10


def in_class(answers, helpers=None):
    sources = {id: Source(text, f"{id}.py") for id, text in answers.items()}
    helpers = {path: Source(text, path) for path, text in (helpers or {}).items()}
    private = Private("s", ROOT / "solutions/hidden", SOLUTIONS)
    work = Submission(BOOK, sources, helpers)
    return grade_submission(work, [BOOK["transformer_block"]], private=private).exercises[0]


def test_a_right_answer_needs_no_earlier_one_to_be_handed_in():
    assert in_class({"transformer_block": solution("transformer_block")}).score == 10


def test_a_faulty_answer_that_is_reached_through_a_helper_is_replaced():
    answers = {id: source.text for id, source in SOLUTIONS.answers.items()}
    answers["layer_norm"] = solution("layer_norm", "centred.square().mean(", "centred.var(")
    line = "from exercises.transformer.layer_norm import LayerNorm1d"
    answers["transformer_block"] = solution("transformer_block", line, "from parts import *")
    result = in_class(answers, {"parts.py": line})
    assert (result.score, result.replaced) == (10, ["layer_norm"])


@pytest.mark.parametrize("way", ["strided", "backward", "interrupted", "edit_result"])
@pytest.mark.parametrize("shape", [(), (2, 3)])
def test_an_answer_that_edits_its_inputs_leaves_the_next_call_its_own(way, shape):
    def answer(x, several):
        total = x + several[0]
        for tensor in (x, *several):
            tensor.detach().zero_()
        return total

    arguments = mapped(kept, {"x": torch.ones(shape), "several": [torch.ones(shape)]})
    request = encode_request([Call(arguments, How(**{way: True}))])
    calls = [pickle.loads(request) for _ in range(2)]
    assert calls[0][0].arguments["x"] is calls[1][0].arguments["x"]
    for each in calls:
        [outcome] = perform(answer, each)
        assert torch.equal(outcome["output"], torch.full(shape, 2.0))
