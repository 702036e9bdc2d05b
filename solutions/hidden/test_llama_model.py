from autograder.checking import Case, Draw, Trial, clause
from autograder.checks.llama import test_llama_model as public


def any_sizes(draw: Draw, seq: int | list[int]) -> Case:
    sizes, n_layers = (2 * draw.size(1, 3), 2, 2 * draw.size(2, 3)), draw.size(3, 5)
    return public.TestLlama.case(draw, "", draw.size(1, 3), seq, sizes, n_layers, draw.size(20, 60))


@clause("Llama.values")
def test_other_sizes(trial: Trial) -> None:
    trial.expect([any_sizes(trial.draw, trial.draw.size(5, 9))])


@clause("Llama.caches")
def test_any_pieces(trial: Trial) -> None:
    trial.expect([any_sizes(trial.draw, [trial.draw.size(1, 3) for _ in range(4)])])
