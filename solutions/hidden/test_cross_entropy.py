from autograder.checking import Trial, clause
from autograder.checks.training import test_cross_entropy as public


@clause("ignore_index")
def test_any_ignore_index(trial: Trial) -> None:
    draw, vocab = trial.draw, trial.draw.size(20, 300)
    for ignored in (-1, -draw.size(301, 999), draw.size(1, vocab - 1), vocab):
        case = public.TestCrossEntropy.case(draw, "", 3, draw.size(5, 12), vocab)
        targets = case.arguments["targets"]
        targets[0], targets[1, -2:], targets[2, 0] = ignored, ignored, 0
        case.arguments["ignore_index"] = ignored
        trial.expect([case])
