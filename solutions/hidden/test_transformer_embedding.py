from autograder.checking import Trial, clause
from autograder.checks.positions import test_transformer_embedding as public

case = public.TestTransformerEmbedding.case


@clause("sizes")
def test_other_sizes(trial: Trial) -> None:
    draw = trial.draw
    ids = draw.ids(draw.size(20, 300), draw.size(1, 5), draw.size(6, 40))
    dim, spare = draw.size(16, 130), draw.size(0, 9)
    trial.expect([case(draw, "", ids, dim, spare)])
