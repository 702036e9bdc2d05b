from autograder.checking import Trial, clause
from autograder.checks.llama import test_swiglu as public


@clause("sizes")
def test_any_sizes(trial: Trial) -> None:
    draw = trial.draw
    for n_leading in (0, 2, 4):
        shape = [*(draw.size(1, 3) for _ in range(n_leading)), draw.size(8, 24)]
        trial.expect([public.TestSwiGLU.case(draw, "", *shape, hidden_dim=draw.size(10, 70))])
