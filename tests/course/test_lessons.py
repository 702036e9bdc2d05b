"""The lessons and hints cover every exercise, print what they show, and hold no solution."""

import re

import pytest

from autograder.notebook.lessons import sections
from tests.built_in import BOOK
from tools import ROOT

LESSONS = {
    each.chapter: (ROOT / "exercises" / each.chapter / "README.md").read_text("utf-8")
    for each in BOOK.values()
}
PAGES = LESSONS | {"primer": (ROOT / "exercises/README.md").read_text("utf-8")}
EXAMPLE = re.compile(r"```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", re.DOTALL)
EXAMPLES = [
    pytest.param(code, output, id=f"{chapter}-{number}")
    for chapter, lesson in PAGES.items()
    for number, (code, output) in enumerate(EXAMPLE.findall(lesson), start=1)
]


@pytest.mark.parametrize("chapter", LESSONS)
def test_a_lesson_has_a_section_per_exercise_in_order(chapter):
    """The notebook is cut from the lesson at these headings."""
    introduction, *parts = LESSONS[chapter].split("\n## ")
    assert introduction.startswith("# ")
    exercises = BOOK.select([chapter])
    own = [part for part in parts if part.startswith("`")]
    for exercise, section in zip(exercises, own, strict=True):
        assert section.startswith(f"`{exercise.id}`: {exercise.title}\n")
        estimate = re.search(r"^\*About \d+ minutes\..*", section, re.MULTILINE)
        assert estimate and re.findall(r"`(\w+)`", estimate[0]) == exercise.selections
        assert EXAMPLE.search(section)


@pytest.mark.parametrize(("code", "output"), EXAMPLES)
def test_an_example_prints_what_the_lesson_shows(code, output, capsys):
    exec(code, {})
    assert capsys.readouterr().out == output


def test_every_exercise_has_three_hints():
    assert [id for id, exercise in BOOK.items() if len(set(exercise.hints)) != 3] == []


def test_no_lesson_or_hint_holds_a_line_of_a_solution(solution_lines):
    hints = [hint for exercise in BOOK.values() for hint in exercise.hints]
    text = "\n".join([*PAGES.values(), *hints])
    assert not [line for line in solution_lines if line in text]


@pytest.mark.parametrize(("path", "command"), [("pretrain", "text"), ("chat", "chat")])
def test_a_path_ends_with_the_lesson_of_its_lab(path, command):
    last = BOOK.select([path])[-1]
    assert f"make lab ARGS={command}\n" in sections(last)[last.id].partition("\n## The lab")[2]
