import sys

import pytest

from autograder.submission import read_files
from autograder.submission.importer import Importer
from tests.built_in import BOOK
from tests.submission.samples import as_bytes


@pytest.fixture
def load(monkeypatch):
    monkeypatch.setattr(sys, "meta_path", sys.meta_path.copy())

    def load(id, files):
        importer = Importer(read_files(BOOK, as_bytes(files)))
        importer.install()
        try:
            return importer.load(BOOK[id])
        finally:
            importer.forget()

    return load


@pytest.mark.parametrize("name", ["utils", ".utils", "exercises.positions.utils"])
def test_an_answer_gets_the_helper_beside_it_however_it_is_spelled(load, name):
    files = {f"exercises/{each}/utils.py": f"x = {each!r}" for each in ("attention", "positions")}
    answer = {"exercises/positions/rope.py": f"from {name} import x"}
    assert load("rope", files | answer).x == "positions"


def test_a_helper_never_hides_a_library(load):
    files = {"rope.py": "from colorsys import ONE_THIRD", "colorsys.py": "ONE_THIRD = 0"}
    assert load("rope", files).ONE_THIRD == 1 / 3


def test_a_folder_that_lies_on_the_path_never_hides_a_helper(load, tmp_path, monkeypatch):
    (tmp_path / "gadgets").mkdir()
    (tmp_path / "gadgets/__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    assert load("rope", {"rope.py": "from gadgets import x\ny = x", "gadgets.py": "x = 1"}).y == 1


def test_a_broken_prerequisite_counts_only_when_it_is_called(load):
    files = {"rope.py": "from exercises.tensors.softmax import softmax", "softmax.py": "def ("}
    module = load("rope", files)
    with pytest.raises(NotImplementedError):
        module.softmax(None)


@pytest.mark.parametrize(
    "text",
    [
        "import absent",
        "import absent.deep as a, math\nmath.pi",
        "from math import pi, absent\npi",
        "from absent import *",
        "import broken",
        "import absent\ndef plot(): absent.show()",
        "import absent\nif __name__ == '__main__':\n    absent.show()",
        "def f():\n    import absent\nf()",
    ],
)
def test_an_import_that_is_never_used_cannot_fail(load, text):
    files = {"softmax.py": f"{text}\ndef softmax(): return 1", "broken.py": "1 / 0"}
    assert load("softmax", files).softmax() == 1


@pytest.mark.parametrize(
    "text",
    [
        "import absent\ndef f(): return absent.x\ndef softmax(): return f()",
        "from absent import softmax",
        "from absent import *\ndef softmax(): return x",
        "import absent\ndef plot(x: absent.Array): ...",
    ],
)
def test_an_import_that_is_used_fails_as_an_import(load, text):
    with pytest.raises(ModuleNotFoundError):
        load("softmax", {"softmax.py": text})


def test_a_helper_may_pass_on_what_it_imports(load):
    files = {"rope.py": "from mine import rich\nx = rich.__name__", "mine.py": "import rich"}
    assert load("rope", files).x == "rich"
