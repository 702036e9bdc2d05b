from autograder.checking import Trial, clause
from autograder.checks.inference import test_tiled_attention as public


@clause("blocks")
def test_any_blocks(trial: Trial) -> None:
    draw = trial.draw
    sizes = draw.size(2, 9), draw.size(20, 70), draw.size(2, 9), draw.size(2, 9)
    trial.expect([public.TestTiledAttention.case(draw, "", (2, 1, 1), sizes, draw.size(3, 19))])


@clause("causal")
def test_any_causal_length(trial: Trial) -> None:
    draw = trial.draw
    length, block_size = draw.size(10, 24), draw.size(2, 9)
    case = public.TestTiledAttention.case
    trial.expect([case(draw, "", (2,), (length, length, 4, 3), block_size, causal=True)])
