from autograder.checking import Trial, clause
from autograder.checks.positions import test_rope as public

case = public.TestRope.case


@clause("sizes")
def test_other_sizes(trial: Trial) -> None:
    draw = trial.draw
    for n_leading in (0, 2, 4):
        lead = [draw.size(1, 2) for _ in range(n_leading)]
        trial.expect([case("", draw(*lead, draw.size(8, 20), 2 * draw.size(5, 16)))])
