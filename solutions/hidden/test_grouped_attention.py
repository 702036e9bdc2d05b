from autograder.checking import Case, Draw, Trial, clause
from autograder.checks.llama import test_grouped_attention as public


def any_sizes(draw: Draw, seq: int | list[int]) -> Case:
    n_kv_heads = draw.size(2, 3)
    sizes = n_kv_heads * draw.size(2, 4), n_kv_heads, 2 * draw.size(2, 4)
    case = public.TestGroupedAttention.case(draw, "", draw.size(1, 3), seq, sizes)
    return case.within(2e-4, float32_inside=True)  # float32 angles, at later positions


@clause("values")
def test_any_groups(trial: Trial) -> None:
    trial.expect([any_sizes(trial.draw, trial.draw.size(6, 12))])


@clause("decoding")
def test_many_steps(trial: Trial) -> None:
    trial.expect([any_sizes(trial.draw, [trial.draw.size(2, 6), *[1] * 8])])


@clause("pieces")
def test_any_pieces(trial: Trial) -> None:
    trial.expect([any_sizes(trial.draw, [trial.draw.size(1, 5) for _ in range(4)])])
