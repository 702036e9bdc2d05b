"""The file of `release --from`, as far as the terms that it settles. Nothing here is released."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import pytest

from autograder import WorkbookError
from autograder.instructor.assignment_file import read_assignment
from autograder.instructor.course_folder.assignment import Layout
from autograder.instructor.course_folder.terms import Question, Terms
from autograder.instructor.prices import require_known_mistakes
from autograder.instructor.settling import Given, settle
from tests.built_in import BOOK
from tests.instructor.classroom import autograder

DUE = datetime(2030, 11, 1, 7, 59, tzinfo=UTC)
EVERY_KEY = """
due = 2030-10-31T23:59:00-08:00
late_penalty = 10
intro = "Welcome."
attempt = "best"
hints = 1
feedback = "verdicts"
provide = ["scaled_attention"]
packages = ["yaml"]
[exercises]
layer_norm = 20
rope = { points = 5, bonus = true }
[questions.why_scale]
points = 2.5
text = "Why?"
[prices.layer_norm]
sample_variance = 1
[extensions]
"a.b@example.edu" = 2030-11-02T23:59:00-08:00
"""


@pytest.fixture
def settled(tmp_path):
    def settled(text=None, earlier=None, **flags):
        file = None
        if text is not None:
            (tmp_path / "hw.toml").write_text(f'name = "hw"\n{text}', "utf-8")
            file = read_assignment(tmp_path / "hw.toml")
        return settle(Given(**flags, file=file), Layout(tmp_path, "", {}), "hw", earlier)[0]

    return settled


def test_every_key_is_read_and_stored(settled):
    released = settled(EVERY_KEY)
    assert replace(released.terms, stated=[]) == Terms(
        *(DUE, 10, "Welcome.", "best", 1, "verdicts", ["scaled_attention"], ["yaml"]),
        points={"rope": 5, "layer_norm": 20},
        bonus=["rope"],
        questions={"why_scale": Question(2.5, "Why?")},
        prices={"layer_norm": {"sample_variance": 1}},
        extensions={"a.b@example.edu": DUE.replace(day=3)},
    )
    assert list(released.points.items()) == [("rope", 5), ("layer_norm", 20), ("why_scale", 2.5)]
    assert released.max_score == 22.5
    released.save()
    assert type(released).load(released.layout, "hw") == released


def test_an_exercise_overrides_its_chapter(settled):
    released = settled("[exercises]\nsoftmax = 3\ntensors = { points = 1, bonus = true }")
    assert released.points == {"linear_projection": 1, "is_row_major": 1, "softmax": 3}
    assert released.max_score == 3


def test_a_flag_overrides_the_file(settled):
    later = DUE.replace(day=2)
    released = settled(EVERY_KEY, selection=["softmax", "layer_norm"], due=later, late_penalty=0)
    assert released.points == {"softmax": 10, "layer_norm": 20, "why_scale": 2.5}
    assert (released.terms.due, released.terms.late_penalty) == (later, 0)
    released = replace(released, terms=replace(released.terms, provide=[]))  # no book is frozen
    assert not released.assignment.bonus


def test_releasing_again_without_the_file_keeps_its_terms(settled):
    first = settled(EVERY_KEY)
    assert settled(earlier=first) == first
    assert settled(earlier=first, late_penalty=5).terms == replace(first.terms, late_penalty=5)


def test_what_a_file_set_goes_with_its_line_and_what_a_flag_set_stays(settled):
    assert settled("", settled(EVERY_KEY)).terms == Terms(stated=["name"])
    by_flags = settled(selection=["softmax"], due=DUE, late_penalty=5)
    again = settled("[prices.softmax]\nsyntax = 1", by_flags)
    assert (again.selection, again.terms.due, again.terms.late_penalty) == (["softmax"], DUE, 5)


def test_the_book_is_relative_to_the_file(settled, tmp_path):
    autograder("new", "mine/my_layer", "--book", tmp_path / "book")
    assert settled('book = "book"').selection == ["my_layer"]


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("late_penalties = 1", "hw.toml: 'late_penalties' is not a key. Did you mean late_penalty"),
        ("[exercises]\nlayernorm = 1", "hw.toml: There is no exercise.*mean layer_norm"),
        ("[exercises]\nrope = { point = 1 }", "Did you mean points"),
        ("[exercises]\nrope = true", "exercises.rope is True"),
        ("[exercises]\nrope = -1", "a number from 0"),
        ("[exercises]\nrope = nan", "a number from 0"),
        ("[exercises]\nrope = { bonus = 'no' }", "true or false"),
        ("[exercises]\nrope = { bonus = true }", "maximum of 0"),
        ("[exercises]\nrope = 1\nhints = 2", "Move it above the first heading"),
        ("[exercises]", "is empty"),
        ("exercises = ['rope']", "is not a table"),
        ("attempt = 'bset'", "Did you mean best"),
        ("feedback = 3", "Choose: full, verdicts"),
        ("hints = 1.5", "a whole number"),
        ("late_penalty = 101", "from 0 to 100"),
        ("due = 'Friday'", "not a due date"),
        ("due = 23:59:00", "not a due date"),
        ("due = = 1", "line 2"),
        ("format = 2", "Upgrade"),
        ("intro = '### BEGIN SOLUTION'", "where nbgrader would cut"),
        ("book = 'nowhere'", "There is no book"),
        ("packages = 'yaml'", "not a list"),
        ("packages = ['no_such_package']", "cannot be imported here"),
        ("provide = ['scaled_atention']", "Did you mean scaled_attention"),
        ("provide = ['rope']", "cannot provide it"),
        ("[questions.why]\npoints = 1", "needs both"),
        ("[questions.why]\npoints = 1\ntxt = 'Why?'", "Did you mean text"),
        ("[questions.'../why']\npoints = 1\ntext = 'Why?'", "cannot name"),
        ("[questions.note]\npoints = 1\ntext = 'Why?'", "reserved"),
        ("[questions.rope]\npoints = 1\ntext = 'Why?'", "is an exercise"),
        ("[prices.layer_nrm]\nsample_variance = 1", "Did you mean layer_norm"),
        ("[prices.layer_norm]\nsample_variance = 11", "from 0 to 10"),
        ("[exercises]\nrope = 1\n[prices.softmax]\nsyntax = 1", "for no exercise of hw"),
        ("[extensions]\nada = 2030-01-01", "no due date"),
        ("due = 2030-02-01\n[extensions]\nada = 2030-01-01", "ends before"),
        ("[days_late]\nada = -1", "whole number"),
        ("[days_late]\nada = true", "whole number"),
        ("[days_late]\nada.l = 1", "needs quotes"),
        ("[extensions]\nada.l = 2030-01-01", "needs quotes"),
    ],
)
def test_a_fault_is_named(settled, text, error):
    with pytest.raises(WorkbookError, match=error):
        settled(text)


def test_a_file_must_be_there_and_have_a_name(tmp_path):
    with pytest.raises(WorkbookError, match="There is no file"):
        read_assignment(Path(file := tmp_path / "hw.toml"))
    file.write_text("hints = 1")
    with pytest.raises(WorkbookError, match="has no name"):
        read_assignment(file)


def test_whatever_the_list_of_prices_shows_can_be_priced():
    shown = autograder("prices", "scaled_attention")
    costs = dict(line.strip().split(" = ") for line in shown.splitlines() if line.count(" = ") == 1)
    assert (costs["no_scale"], costs["missing_import"]) == ("2.5", "1.5")
    require_known_mistakes(BOOK, {"scaled_attention": costs})
    with pytest.raises(WorkbookError, match="Did you mean sample_variance.*prices layer_norm"):
        require_known_mistakes(BOOK, {"layer_norm": {"sample_varience": 1}})
