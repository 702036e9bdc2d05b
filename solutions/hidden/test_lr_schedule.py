from autograder.checking import Trial, clause
from autograder.checks.training import test_lr_schedule as public


@clause("values")
def test_other_schedules(trial: Trial) -> None:
    draw = trial.draw
    warmup, total = draw.size(20, 90), draw.size(100, 900)
    peak, floor = draw.size(10, 50) / 7, draw.size(1, 9) / 7
    steps = (draw.size(1, warmup - 1), draw.size(warmup + 1, total - 1), total - 1)
    trial.expect(public.TestLearningRate.case("", n, warmup, total, peak, floor) for n in steps)


@clause("corners")
def test_a_floor_as_high_as_the_peak(trial: Trial) -> None:
    trial.expect([public.TestLearningRate.case("", trial.draw.size(4, 9), 4, 9, 2.0, 2.0)])
