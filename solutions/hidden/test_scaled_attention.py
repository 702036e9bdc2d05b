from autograder.checking import Trial, clause
from autograder.checks.attention import test_scaled_attention as public

case = public.TestScaledAttention.case


@clause("sizes")
def test_any_sizes(trial: Trial) -> None:
    draw = trial.draw
    for n_leading in range(4):
        lead = tuple(draw.size(1, 3) for _ in range(n_leading))
        trial.expect([case(draw, "", lead, tuple(draw.size(1, 12) for _ in range(4)))])


@clause("masks")
def test_masks_of_any_shape(trial: Trial) -> None:
    draw = trial.draw
    shapes = (1, 1, 1, 7), (3, 1, 7), (2, 3, 5, 7)
    trial.expect(case(draw, "", (2, 3), (5, 7, 8, 3), mask=draw.mask(*shape)) for shape in shapes)
