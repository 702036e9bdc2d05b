from autograder.checking import Case, Draw, Trial, clause
from autograder.checks.llama import test_kv_cache as public


def any_pieces(draw: Draw, **more: list[int]) -> Case:
    sizes = draw.size(1, 3), draw.size(1, 5), draw.size(2, 8)
    pieces = [draw.size(1, 9) for _ in range(draw.size(5, 8))]
    return public.TestKVCache.case(draw, "", sizes, pieces, **more)


@clause("values")
def test_any_pieces(trial: Trial) -> None:
    trial.expect([any_pieces(trial.draw)])


@clause("length")
def test_any_length(trial: Trial) -> None:
    trial.expect([any_pieces(trial.draw, len_after=[2, 5])])
