from autograder.checking import Case, Trial, clause
from autograder.checks.text import test_bpe_train as public


@clause("many_merges")
def test_a_larger_text(trial: Trial) -> None:
    words = public.random_words(trial.draw, b"abcde", 60, 12)
    trial.expect([Case(word_counts=words, n_merges=trial.draw.size(40, 80))])
