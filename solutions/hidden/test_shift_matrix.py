from autograder.checking import Trial, clause
from autograder.checks.positions import test_shift_matrix as public

case = public.TestShiftMatrix.case


@clause("sizes")
def test_other_sizes(trial: Trial) -> None:
    draw = trial.draw
    trial.expect([case("", draw.size(100, 900), 2 * draw.size(9, 60))])
