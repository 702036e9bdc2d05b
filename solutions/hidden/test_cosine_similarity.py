from autograder.checking import Trial, clause
from autograder.checks.embeddings import test_cosine_similarity as public

case = public.TestCosineSimilarity.case


@clause("zero_rows")
def test_a_zero_row_anywhere(trial: Trial) -> None:
    vectors = public.rows(trial.draw, 9, trial.draw.size(2, 12))
    vectors[trial.draw.size(0, 8)] = 0
    trial.expect([case("", vectors)])
