from autograder.checking import Trial, clause
from autograder.checks.training import test_clip_gradients as public


@clause("sizes")
def test_many_parameters(trial: Trial) -> None:
    draw = trial.draw
    grads = {f"p{n}": draw(*(draw.size(1, 4) for _ in range(n % 4 + 1)), std=9) for n in range(12)}
    trial.expect([public.TestClipGradients.case("", **grads, max_norm=draw.size(1, 30) / 4)])
