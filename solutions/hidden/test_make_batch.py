from autograder.checking import Failure, Trial, clause
from autograder.checks.text import test_make_batch as public


@clause("edges")
def test_a_long_window(trial: Trial) -> None:
    try:
        public.TestMakeBatch().test_room(trial)
    except Failure:
        return  # that is charged already, and here it would fail every call
    seq_len = trial.draw.size(10, 40)
    trial.expect([public.TestMakeBatch.case(trial.draw, "", seq_len + 3, 4, seq_len)])
