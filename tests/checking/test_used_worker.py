"""A worker goes on to a submission's next exercise, and every verdict is what it would be alone."""

import pytest

from autograder.course import select
from autograder.grading import Private, grade_submission
from autograder.submission import Source, Submission
from tests.grading_helpers import ROOT, SOLUTIONS, graded, solution

EARLIER, LATER = "causal_mask", "sinusoidal_encoding"
ONCE = "\nif not hasattr(torch, 'done'):\n    torch.done = True\n    "


def after(earlier, text, id=LATER, secret=None):
    """The result for `text`, graded after an earlier answer with `earlier` at its end."""
    texts = {EARLIER: solution(EARLIER) + earlier, id: text}
    answers = {name: Source(code, f"{name}.py") for name, code in texts.items()}
    private = Private(secret, ROOT / "solutions/hidden", SOLUTIONS) if secret else None
    submission = Submission(SOLUTIONS.answers | answers)
    return grade_submission(submission, select(texts), private=private).exercises[1]


def test_answers_that_pass_share_one_process(tmp_path):
    note = f"\nimport os; print(os.getpid(), file=open({str(tmp_path / 'pids')!r}, 'a'))"
    assert after(note, solution(LATER) + note).score == 10
    assert len(set((tmp_path / "pids").read_text().split())) == 1


@pytest.mark.parametrize(
    "harm",
    [
        "torch.outer = lambda a, b: a[:, None] + b",
        "del torch.outer",
        "import os; torch.outer = lambda *_: os._exit(1)",
        "import time; torch.outer = lambda *_: time.sleep(1000)",
        "def stub(*_):\n        raise NotImplementedError\n    torch.outer = stub",
        "import sys; sys.meta_path[:] = sys.meta_path[2:]",
    ],
)
def test_what_an_earlier_answer_breaks_costs_a_later_one_nothing(harm):
    assert after(ONCE + harm, solution(LATER)) == graded(LATER, solution(LATER))


def test_an_earlier_answers_default_dtype_hides_no_mistake():
    text = "import torch\ndef merge_heads(x):\n"
    text += "    return x.to(torch.get_default_dtype()).to(x.dtype).transpose(1, 2).flatten(2)"
    result = after("\ntorch.set_default_dtype(torch.float64)", text, "merge_heads")
    assert "float64" in [check.clause for check in result.failures]


def test_a_built_in_on_one_branch_is_charged_as_it_is_alone():
    in_eval = "if not self.training: torch.layer_norm(x, x.shape[-1:])\n        centred = "
    text = solution("layer_norm", "centred = ", in_eval)
    result = after("", text, "layer_norm")
    assert result.score == 0 and result == graded("layer_norm", text)


def test_a_later_answer_cannot_tell_what_hidden_inputs_an_earlier_one_met():
    keeps = "\nright = causal_mask\ndef causal_mask(n, **device):\n"
    keeps += "    torch.kept = n\n    return right(n, **device)"
    tells = "import torch\ndef sinusoidal_encoding(*_, **__):\n"
    tells += "    raise ValueError(getattr(torch, 'kept', 'nothing was kept'))"
    assert "ValueError: nothing was kept" in after(keeps, tells, secret="s").failures[0].message
