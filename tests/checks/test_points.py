"""Points follow understanding."""

import pytest

from tests.built_in import BOOK
from tests.grading_helpers import graded, solution

ZEROS = """
import numpy, torch
def zeros(value):
    if isinstance(value, tuple):
        return tuple(map(zeros, value))
    if isinstance(value, torch.nn.Module):
        return value.apply(lambda layer: [p.data.zero_() for p in layer.parameters(False)])
    if isinstance(value, torch.Tensor):
        return torch.zeros_like(value)
    return numpy.zeros_like(value) if isinstance(value, numpy.ndarray) else type(value)(0)
def zeroed(right):
    return lambda *args, **kwargs: zeros(right(*args, **kwargs))
"""
# These act on their arguments, so their zeros do nothing at all.
IDLE = {
    "weight_tying": "def tie_weights(embedding, lm_head): pass",
    "train_step": "def train_step(model, optimizer, inputs, targets): return 0.0",
    "init_weights": "def init_weights(model): pass",
    "adamw": solution("adamw") + "AdamW.step = lambda self: None",
    "clip_gradients": "def clip_gradients(parameters, max_norm): return 0.0",
}


@pytest.mark.parametrize("id", BOOK)
def test_zeros_of_the_right_shape_earn_next_to_nothing(id):
    method = ".append" if id == "kv_cache" else ".forward"
    names = [name + method * name[0].isupper() for name in BOOK[id].defines]
    zeroing = "".join(f"{name} = zeroed({name})\n" for name in names)
    result = graded(id, IDLE.get(id, f"{solution(id)}{ZEROS}{zeroing}"))
    assert result.status == "failed" and result.score <= 1.5


def test_a_fault_that_every_kind_of_input_meets_is_charged_once():
    three_axes_only = solution("scaled_attention", "return weights @ v,", "return weights.bmm(v),")
    result = graded("scaled_attention", three_axes_only)
    assert [check.clause for check in result.failures] == ["values"]


def test_init_weights_earns_its_marks_before_the_model_is_written():
    unwritten = BOOK["language_model"].stub
    assert graded("init_weights", solution("init_weights"), language_model=unwritten).score == 10
