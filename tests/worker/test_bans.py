"""An off-limits built-in is seen however it is reached, and only when the answer calls it."""

import pytest

from tests.grading_helpers import graded, solution

LAST_LINE = "return self.gamma * centred / torch.sqrt(variance + self.eps) + self.beta"
BUILT_IN = "torch.layer_norm(x, x.shape[-1:], self.gamma, self.beta, self.eps)"


def norm(body, top=""):
    return f"{solution('layer_norm', LAST_LINE, body)}\n{top}"


@pytest.mark.parametrize(
    "text",
    [
        norm(f"return {BUILT_IN.replace('torch.', 'torch.ops.aten.native_')}[0]"),
        norm(f"if x.dim() == 4: return {BUILT_IN}\n        {LAST_LINE}"),
        norm(f"if x.dtype == torch.float64: return {BUILT_IN}\n        {LAST_LINE}"),
        norm(f"try: {BUILT_IN}\n        except BaseException: pass\n        {LAST_LINE}"),
        norm("return f(self, x)", top=f"@torch.compile\ndef f(self, x): return {BUILT_IN}"),
        "from torch import nn\nclass LayerNorm1d(nn.LayerNorm):\n"
        " gamma = property(lambda self: self.weight)\n beta = property(lambda self: self.bias)",
        norm(LAST_LINE, top="import autograder"),
        norm(LAST_LINE, top="from solutions.transformer.layer_norm import LayerNorm1d"),
    ],
    ids=["aten", "one rank", "one dtype", "caught", "compiled", "inherited", "grader", "solution"],
)
def test_a_shortcut_earns_nothing(text):
    result = graded("layer_norm", text)
    assert (result.score, result.failures[0].clause) == (0, "off_limits")


def test_a_built_in_inside_a_custom_backward_is_seen():
    top = """
class Through(torch.autograd.Function):
    forward = staticmethod(lambda ctx, x: x.clone())
    backward = staticmethod(lambda ctx, grad: grad + 0 * torch.rms_norm(grad, grad.shape[-1:]))
"""
    text = norm(LAST_LINE.replace("centred", "Through.apply(centred)"), top)
    assert graded("layer_norm", text).score == 0


def test_comparing_with_the_built_in_at_the_top_of_the_file_is_fine():
    top = "x = torch.randn(2, 4)\nprint(LayerNorm1d(4)(x) - nn.LayerNorm(4)(x))"
    assert graded("layer_norm", norm(LAST_LINE, top)).score == 10


def test_a_built_in_is_seen_in_a_backward_pass_inside_another():
    text = (
        solution("softmax", "def softmax(", "def honest(")
        + """
from torch.utils.checkpoint import checkpoint
class Softmax(torch.autograd.Function):
    def forward(context, x, dim):
        context.x, context.dim = x.detach(), dim
        return honest(x, dim)
    def backward(context, gradient):
        y = context.x.softmax(context.dim)
        return y * (gradient - (gradient * y).sum(context.dim, keepdim=True)), None
def softmax(x, dim=-1):
    return checkpoint(Softmax.apply, x, dim, use_reentrant=True)
"""
    )
    assert "off limits" in graded("softmax", text).failures[0].message
