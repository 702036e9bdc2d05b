from autograder.checking import Case, Trial, clause
from autograder.checks.inference import test_filter_logits as public


@clause("values")
def test_any_top_k(trial: Trial) -> None:
    draw = trial.draw
    logits = public.rows(draw, draw.size(2, 5), draw.size(60, 200))
    trial.expect([Case(logits=logits, top_k=draw.size(2, 59))])


@clause("values")
def test_any_top_p(trial: Trial) -> None:
    """top_p lies halfway through a token's share, so that rounding decides nothing."""
    draw = trial.draw
    logits = public.rows(draw, 1, draw.size(20, 40))
    totals = logits.softmax(-1).sort(descending=True).values.cumsum(-1)[0]
    cut = draw.size(0, 9)
    trial.expect([Case(logits=logits, top_p=totals[cut : cut + 2].mean().item())])
