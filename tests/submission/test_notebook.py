"""Notebooks as people leave them. An answer here is right if it makes 3 into 6."""

import json

import pytest

from autograder.notebook import build_notebook
from autograder.submission import Submission, read_files
from tests.built_in import BOOK
from tests.submission.samples import LABEL, STUB, notebook, run

RIGHT, WRONG = "def softmax(x):\n    return 2 * x\n", "def softmax(x):\n    return x\n"
USES_TWICE, TWICE = "def softmax(x):\n    return twice(x)\n", "def twice(x):\n    return 2 * x\n"
USES_MAX = "def softmax(x): return max(x, {})"
CLASS = "# exercise: layer_norm\nclass LayerNorm1d:\n    def __init__(self):\n        self.n = 2\n"
METHOD = "def forward(self, x):\n    return self.n * x\n"
INDENTED = "    def forward(self, x):\n        return self.n * x\n"
CHECK = 'from autograder.notebook import check\n\ncheck("softmax")'
SOUND = {
    "imports alone": [LABEL + "import math", "def softmax(x): return math.floor(2.1 * x)"],
    "below the stub": [
        LABEL + "import math\n" + STUB,
        "def softmax(x): return math.comb(x + 1, 2)",
    ],
    "earlier import": ["from operator import mul", LABEL + "def softmax(x): return mul(x, 2)"],
    "earlier star": ["from operator import *", LABEL + "def softmax(x): return mul(x, 2)"],
    "earlier helper": [TWICE + "1 / 0", LABEL + USES_TWICE],
    "later helper": [LABEL + USES_TWICE, "1 / 0\n" + TWICE],
    "a chain": ["N = {}", "N[0] = 2", "def twice(x): return N[0] * x", LABEL + USES_TWICE],
    "helper needs its import": [
        "def twice(x: math.pi): return 2 * x",
        LABEL + "import math\n" + USES_TWICE,
    ],
    "a future import": [TWICE, LABEL + "from __future__ import annotations\n" + USES_TWICE],
    "function goes on": [LABEL + "def softmax(x):\n    y = 2 * x", "    return y"],
    "cut in a bracket": [LABEL + "def softmax(x):\n    return (2 *", "x)"],
    "indented": ["    # exercise: softmax\n    def softmax(x):\n        return 2 * x"],
    "display": [LABEL + "def softmax(x):\n    display(x)\n    return 2 * x\ndisplay(1)"],
    "get_ipython": [LABEL + "def softmax(x):\n    get_ipython().system('ls')\n    return 2 * x"],
    "colab": [LABEL + "from google.colab import drive; drive.mount('x'); n = 2\n" + RIGHT],
    "colab's folders": [LABEL + "import os\nos.chdir('/content/drive')\n" + RIGHT],
    "its own check": [LABEL + RIGHT + CHECK],
    "a demo on other data": ["data = 1 / 0", LABEL + RIGHT + "y = softmax(data)\nprint(y)"],
    "a built-in rebound": ["sum = 0", LABEL + "def softmax(x): return sum([x, x])"],
    "a built-in imported": ["from operator import mul as max", LABEL + USES_MAX.format(2)],
    "a built-in defined": ["def max(a, b): return a * b", LABEL + USES_MAX.format(2)],
    "a built-in imported later": [LABEL + USES_MAX.format(6), "from operator import mul as max"],
    "a built-in beside a star": ["from no_such_package import *", LABEL + USES_MAX.format(6)],
    "the name rebound": [LABEL + RIGHT, "softmax = None"],
}


def read(*cells):
    return read_files(BOOK, {"hw.ipynb": notebook(*cells)})


def as_kind(kind, text, *cells):
    data = json.loads(notebook(*cells))
    data["cells"].append({"cell_type": kind, "source": text})
    return read_files(BOOK, {"hw.ipynb": json.dumps(data).encode()})


@pytest.mark.parametrize("cells", SOUND.values(), ids=SOUND)
def test_an_answer_is_gathered_from_its_notebook_and_survives_submit(cells):
    work = read(*cells)
    assert run(work.answers["softmax"])["softmax"](3) == 6
    assert not work.reasons_to_review("softmax")
    built = json.dumps(build_notebook(BOOK, "hw", [BOOK["softmax"]], work)).encode()
    handed_in = read_files(BOOK, {"hw.ipynb": built})
    assert handed_in.answers["softmax"].text == work.answers["softmax"].text


@pytest.mark.parametrize(
    "rest",
    [
        [INDENTED],
        ["print(1)", "# the rest\n" + INDENTED],
        [METHOD],
        [METHOD + "LayerNorm1d.forward = forward"],
        [METHOD, "setattr(LayerNorm1d, 'forward', forward)"],
        ["class LayerNorm1d(LayerNorm1d):\n" + INDENTED],
    ],
)
def test_a_class_may_go_on_in_a_later_cell(rest):
    work = read(CLASS, *rest)
    assert run(work.answers["layer_norm"])["LayerNorm1d"]().forward(3) == 6
    assert work.warnings(["layer_norm"]) and not work.reasons_to_review("layer_norm")


def test_a_rest_that_does_not_fit_goes_to_a_person():
    [reason] = read(CLASS + "print(1)", INDENTED).reasons_to_review("layer_norm")
    assert "cell 2 seems to be the rest" in reason


def test_an_earlier_answer_is_imported_and_not_copied():
    work = read(LABEL + RIGHT, "def scaled_attention(x): return softmax(x)")
    assert work.uses("scaled_attention") == ["softmax"]
    assert "2 * x" not in work.answers["scaled_attention"].text


def test_what_is_taken_from_another_cell_is_said():
    [warning] = read(TWICE, LABEL + USES_TWICE).warnings(["softmax"])
    assert "`twice` from hw.ipynb, cell 1" in warning


@pytest.mark.parametrize(
    "cells",
    [
        pytest.param([(LABEL + WRONG, 41), (LABEL + RIGHT, 2), (CHECK, 3)], id="restarted"),
        pytest.param([(LABEL + RIGHT, 1), (WRONG, 2)], id="defined again"),
        pytest.param(
            [(f"{LABEL}N = {n}\ndef twice(x): return N * x\n{USES_TWICE}", n) for n in (1, 2)],
            id="only a constant differs",
        ),
        pytest.param(
            [("def twice(x): ...", 1), (TWICE, 2), (LABEL + USES_TWICE, 3)], id="two helpers"
        ),
    ],
)
def test_a_choice_between_cells_that_differ_goes_to_a_person(cells):
    work = read(*cells)
    assert run(work.answers["softmax"])["softmax"](3) == 6
    [reason] = work.reasons_to_review("softmax")
    assert "cell 1" in reason and "cell 2" in reason


def test_copies_that_agree_raise_no_doubt():
    assert not read(LABEL + RIGHT, RIGHT + "print(1)", LABEL + STUB).doubts


@pytest.mark.parametrize("kind", ["markdown", "raw"])
@pytest.mark.parametrize("text", [LABEL + RIGHT, f"```python\n{LABEL}{RIGHT}```"])
def test_an_answer_whose_cell_was_turned_into_text_counts_with_a_warning(kind, text):
    work = as_kind(kind, text, LABEL + STUB)
    assert run(work.answers["softmax"])["softmax"](3) == 6
    assert "not a code cell" in work.warnings(["softmax"])[0]
    assert not as_kind(kind, text, LABEL + WRONG).doubts


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("markdown", "Here it is:\n" + RIGHT),
        ("code", "# def softmax(x):\n#     return 2 * x"),
        ("code", "# exercise: rope\n" + RIGHT),
        ("code", "%%script python\n" + RIGHT),
    ],
)
def test_code_that_is_no_answer_goes_to_a_person_if_there_is_no_other(kind, text):
    assert "cell 2" in as_kind(kind, text, LABEL + STUB).reasons_to_review("softmax")[0]
    assert not as_kind(kind, text, LABEL + RIGHT).reasons_to_review("softmax")


def test_the_released_notebook_raises_no_doubt():
    built = json.dumps(build_notebook(BOOK, "hw", BOOK.select())).encode()
    assert not read_files(BOOK, {"hw.ipynb": built}).doubts


def test_format_3_is_read():
    cell = {"cell_type": "code", "input": [LABEL, RIGHT], "prompt_number": 1}
    data = json.dumps({"nbformat": 3, "worksheets": [{"cells": [cell]}]}).encode()
    assert read_files(BOOK, {"hw.ipynb": data}).answers["softmax"].text == LABEL + RIGHT


@pytest.mark.parametrize("path", ["softmax.py", "hw.ipynb"])
def test_a_null_byte_is_dropped_and_its_line_is_shown(path):
    text = RIGHT.replace("    return", "\0    return")
    work = read_files(BOOK, {path: notebook(text) if "ipynb" in path else text.encode()})
    assert work.answers["softmax"].text == RIGHT
    [warning] = work.warnings(["softmax"])
    assert ":2 has a null byte" in warning and r"\x00    return 2 * x" in warning


def test_doubts_survive_json():
    work = read(LABEL + WRONG, LABEL + RIGHT)
    assert work.doubts
    assert Submission.from_dict(BOOK, json.loads(json.dumps(work.to_dict()))) == work
