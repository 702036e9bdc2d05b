from autograder.checking import Trial, clause
from autograder.checks.training import test_adamw as public


@clause("values")
def test_a_longer_run(trial: Trial) -> None:
    draw = trial.draw
    shapes = (2, draw.size(2, 4), 3), (draw.size(1, 9),)
    settings = {"lr": draw.size(1, 9) / 50, "betas": (draw.size(50, 95) / 100, 0.95)}
    trial.expect([public.TestAdamW.case(draw, "", draw.size(12, 20), *shapes, **settings)])
