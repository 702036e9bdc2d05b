from autograder.checking import Trial, clause
from autograder.checks.debugging import test_fix_accumulation as public


@clause("uneven")
def test_any_shapes(trial: Trial) -> None:
    draw = trial.draw
    shapes = [(draw.size(1, 6), draw.size(1, 9)) for _ in range(draw.size(4, 12))]
    trial.expect([public.TestFixAccumulation.case(draw, "", shapes, len(shapes))])
