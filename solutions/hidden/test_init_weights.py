from autograder.checking import Trial, clause
from autograder.checks.training import test_init_weights as public


@clause("values")
def test_every_block_of_a_deeper_model(trial: Trial) -> None:
    paths = public.in_blocks(public.READERS + public.WRITERS, *range(8), ending=".weight")
    trial.expect([public.TestInitWeights.case("", 8, paths)])


@clause("biases")
def test_the_biases_of_later_blocks(trial: Trial) -> None:
    paths = public.in_blocks(public.READERS + public.WRITERS, 1, 2, ending=".bias")
    trial.expect([public.TestInitWeights.case("", 3, paths)])
