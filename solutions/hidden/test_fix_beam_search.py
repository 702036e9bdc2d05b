from autograder.checking import Trial, clause
from autograder.checks.debugging import test_fix_beam_search as public


@clause("ending")
def test_a_long_search(trial: Trial) -> None:
    draw = trial.draw
    n_tokens, width = draw.size(6, 10), draw.size(4, 7)
    trial.expect([public.TestFixBeamSearch.case(draw, [2, 3], n_tokens, width, 1, ending=-1)])
