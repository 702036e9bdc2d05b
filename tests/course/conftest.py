import sys

import pytest

from autograder.submission import read_submission
from autograder.submission.importer import Importer
from tests.built_in import BOOK
from tools import ROOT


@pytest.fixture(scope="module")
def solutions():
    """Each solution's module, by exercise id, loaded as a student's answer would be."""
    importer = Importer(read_submission(BOOK, ROOT / "solutions"))
    importer.install()
    modules = {id: importer.load(exercise) for id, exercise in BOOK.items()}
    importer.forget()
    sys.meta_path.remove(importer)
    return modules


@pytest.fixture(scope="session")
def solution_lines():
    """The lines between the markers, but for comments, a starter's own and very short ones."""
    lines = set()
    for exercise in BOOK.values():
        text = (ROOT / "solutions" / exercise.path).read_text("utf-8")
        for region in text.split("### BEGIN SOLUTION")[1:]:
            answer, _, starter = region.partition("### END SOLUTION")[0].partition("### STARTER")
            code = (line.partition("#")[0].strip() for line in answer.splitlines())
            lines.update(line.removeprefix("return ") for line in code if line not in starter)
    return {line for line in lines if len(line) > 21}
