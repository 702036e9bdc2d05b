from autograder.checking import Trial, clause
from autograder.checks.training import test_lora as public


@clause("sizes")
def test_any_sizes(trial: Trial) -> None:
    draw = trial.draw
    sizes = {"out": draw.size(8, 30), "rank": draw.size(5, 9), "alpha": draw.size(1, 32)}
    trial.expect([public.TestLoRALinear.case(draw, "", 2, 5, draw.size(8, 30), **sizes)])


@clause("start_a")
def test_the_start_at_another_width(trial: Trial) -> None:
    public.TestLoRALinear.expect_start(trial, trial.draw.size(500, 900), rank=8)
