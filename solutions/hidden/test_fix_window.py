from autograder.checking import Trial, clause
from autograder.checks.debugging import test_fix_window as public


@clause("values")
def test_a_long_sequence(trial: Trial) -> None:
    length, radius = trial.draw.size(130, 200), trial.draw.size(10, 120)
    trial.expect([public.TestFixWindow.case("", [length], length, radius)])


@clause("padding")
def test_any_padding(trial: Trial) -> None:
    lengths = (1 + trial.draw.ids(20, 7)).tolist()
    trial.expect([public.TestFixWindow.case("", lengths, 21, radius=50)])
