from autograder.checking import Trial, clause
from autograder.checks.inference import test_generate_cached as public


@clause("conversation")
def test_a_long_reply(trial: Trial) -> None:
    draw = trial.draw
    lengths = draw.size(1, 30), draw.size(1, 12)
    trial.expect([public.TestGenerateCached.case(draw, "", lengths, draw.size(130, 200))])


@clause("end")
def test_any_end_token(trial: Trial) -> None:
    draw, case = trial.draw, public.TestGenerateCached.case
    trial.expect([case(draw, "", (0, 3), 20, end_token=draw.size(0, 10)) for _ in range(3)])
