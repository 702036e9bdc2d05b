"""An exercise that starts from code with bugs counts those that are left, and names none."""

import re

import pytest

from autograder.book import generated
from tests.built_in import BOOK
from tests.grading_helpers import graded

each_starter = pytest.mark.parametrize("exercise", BOOK.select(["debugging"]), ids=lambda e: e.id)


@each_starter
def test_an_untouched_starter_is_not_started(exercise):
    assert graded(exercise.id, f"# a note to myself\n{exercise.stub}").status == "not_started"


@each_starter
def test_a_starter_runs_and_earns_nothing_until_a_bug_is_mended(exercise):
    result = graded(exercise.id, f"{exercise.stub}\npass\n")
    assert [mistake.id for mistake in result.mistakes] == ["bug_1", "bug_2", "bug_3"]
    assert (result.score, result.left, result.review) == (0, 10, [])
    assert all(row in result.failures[0].message for row in ("expected", "got"))


@each_starter
def test_what_students_get_says_only_that_there_is_a_bug(exercise):
    header, _ = generated.read(exercise.mistakes_file)
    for id, (sentence, _) in header["prices"].items():
        assert re.fullmatch(r"(new_)?bug_\d", id)
        assert sentence in (
            f"Bug {id[-1]} of the starter's 3 is not yet mended.",
            "There is a bug that the starter did not have.",
        )
