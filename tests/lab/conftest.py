import shutil
import signal
import sys
from pathlib import Path

import pytest
import torch
from huggingface_hub import constants

from autograder import cli
from autograder.book import PACKAGE
from autograder.lab import answers
from autograder.report import Report
from tests.built_in import BOOK
from tests.lab.tiny_llama import TinyLlama

RIGHT_ANSWERS = {
    "alibi": "numpy_outer",
    "causal_mask": "compare_positions",
    "learned_positions": "inherited",
    "multi_head_attention": "head_by_head",
    "token_embedding": "masked_product",
    "train_step": "by_hand",
    "weight_tying": "reregister",
}


class Lab:
    """A workbook that holds the solutions, in which `autograder lab` runs in this process."""

    def __init__(self, monkeypatch, capsys):
        self.monkeypatch, self.capsys = monkeypatch, capsys

    def __call__(self, *arguments):
        """The exit code, and all that was printed as one line. `out` keeps stdout as it was."""
        self.monkeypatch.setattr(sys, "argv", ["autograder", "lab", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            cli.main()
        self.out, err = self.capsys.readouterr()
        return ended.value.code, " ".join((self.out + err).split())

    def edit(self, id, old, new):
        """Change an answer, and return the number of the line."""
        file = Path("exercises", BOOK[id].path)
        text = file.read_text("utf-8")
        file.write_text(text.replace(old, new), "utf-8")
        return text[: text.index(old)].count("\n") + 1

    def interrupt(self, id, statement, call):
        """Press Ctrl-C when an answer comes to a statement for the `call`th time."""
        press = f"next(CALLS) == {call} and signal.raise_signal(signal.SIGINT)"
        self.edit(id, statement, f"{press}; {statement}")
        with Path("exercises", BOOK[id].path).open("a") as file:
            file.write("import itertools, signal\nCALLS = itertools.count(1)\n")

    def unsolve(self, *ids):
        for id in ids:
            Path("exercises", BOOK[id].path).write_text(BOOK[id].stub, "utf-8")

    def solve_differently(self):
        """Right answers that share only the contract with the solutions."""
        for id, name in RIGHT_ANSWERS.items():
            answer = PACKAGE.parent / "tests" / "answers" / id / "right" / f"{name}.py"
            shutil.copy(answer, Path("exercises", BOOK[id].path))
        self.edit("transformer_block", "= LayerNorm1d(", "= nn.LayerNorm(")
        self.edit("language_model", "self.positions(self", "self.positions(x=self")
        self.edit("language_model", "= block(x, mask)", "= block(x=x, mask=mask)")


@pytest.fixture
def lab(tmp_path, monkeypatch, capsys):
    for exercise in BOOK.values():
        (tmp_path / "exercises" / exercise.chapter).mkdir(parents=True, exist_ok=True)
        solution = PACKAGE.parent / "solutions" / exercise.path
        shutil.copy(solution, tmp_path / "exercises" / exercise.path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(answers, "grade_at_home", lambda *_: Report([]))  # it takes seconds
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job has none
    yield Lab(monkeypatch, capsys)
    signal.signal(signal.SIGINT, handler)
    torch.set_num_threads(threads)


@pytest.fixture
def offline(monkeypatch, tmp_path):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "empty cache"))


@pytest.fixture
def tiny(lab):
    return TinyLlama(Path("tiny"))
