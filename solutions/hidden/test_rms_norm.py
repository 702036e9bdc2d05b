from autograder.checking import Trial, clause
from autograder.checks.llama import test_rms_norm as public

case = public.TestRmsNorm.case


@clause("sizes")
def test_any_rank(trial: Trial) -> None:
    draw = trial.draw
    for n_leading in (0, 3, 4):
        lead = [draw.size(1, 3) for _ in range(n_leading)]
        trial.expect([case(draw, "", *lead, draw.size(8, 40))])


@clause("eps")
def test_any_eps(trial: Trial) -> None:
    eps = 10.0 ** -trial.draw.size(1, 8)
    trial.expect([case(trial.draw, "", 3, 12, size=eps**0.5, eps=eps)])
