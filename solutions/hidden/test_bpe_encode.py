from autograder.checking import Trial, clause
from autograder.checks.text import test_bpe_encode as public


@clause("long")
def test_other_merges(trial: Trial) -> None:
    draw = trial.draw
    trial.expect(public.random_case(draw, b"abcd", draw.size(20, 300), 40) for _ in range(3))
