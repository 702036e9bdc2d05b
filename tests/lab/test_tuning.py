from pathlib import Path

import pytest
from safetensors.torch import load_file, save_file

from autograder.errors import WorkbookError
from autograder.lab import tuning
from autograder.lab.answers import Answers
from autograder.lab.conversation import NEEDS, Conversation, Replies
from tests.lab.tiny_llama import END, TinyLlama

TUNE = ("tune", "lines.txt", "--model", "tiny")
SAVED = Path("lab-output/tune_lines.safetensors")


@pytest.fixture
def lines(lab, monkeypatch):
    monkeypatch.setattr(tuning, "LEARNING_RATE", 0.01)  # a random model has far to go
    monkeypatch.setattr(tuning, "LEARNED", 0.2)
    file = Path("lines.txt")
    file.write_text("You: Pet?\nModel: Owl.\n\nYou: Town?\nModel: Ys\n")
    return file


def test_the_lines_are_learned_and_chat_loads_them(lab, tiny, lines):
    code, printed = lab(*TUNE)
    assert code == 0 and "Learned after" in printed and lab.out.endswith("Pet?\nAfter:\nOwl.\n")
    assert "Owl" not in lab.out.partition("After")[0]
    assert f"lab chat --tuned {SAVED} --model tiny" in printed
    assert all(name.endswith(("lora_a", "lora_b")) for name in load_file(SAVED))
    for question, reply in (("Pet?", "Owl."), ("Town?", "Ys")):
        lab("chat", "--tuned", SAVED, "--model", "tiny", "--prompt", question)
        assert lab.out == f"{reply}\n"


@pytest.mark.parametrize(
    ("text", "exchanges"),
    [
        ("Q: a\nA: b\nc\n\nuser:d\nAssistant: e\n", [("a", "b\nc"), ("d", "e")]),
        ("Two plain\r\nlines.\r\n", [("Well?", "Two plain\nlines.")]),
    ],
)
def test_a_file_holds_exchanges_or_one_reply(lines, text, exchanges):
    lines.write_bytes(text.encode())
    assert tuning.read_exchanges(lines, "Well?") == exchanges


@pytest.mark.parametrize(
    "text", ["You: a", "Model: a\nYou: b", "a\nYou: b\nModel: c", "You: a\nModel:"]
)
def test_turns_out_of_order_are_refused(lines, text):
    lines.write_text(text)
    with pytest.raises(WorkbookError, match="does not go by turns"):
        tuning.read_exchanges(lines, "Well?")


def test_only_the_reply_and_its_end_are_learned(tiny):
    with Answers().using(*NEEDS) as parts:
        conversation = Conversation("tiny", parts, Replies(1))
        inputs, targets = tuning.example(conversation, "Pet?", "Owl")
        with pytest.raises(WorkbookError, match="128 is the most"):
            tuning.example(conversation, "Pet?", "Owl" * 50)
    asked, reply = (tiny.tokenizer().encode(text).ids for text in ("<|start|>a\n", "Owl"))
    assert inputs[0, -6:].tolist() == asked + reply
    assert targets[0].tolist() == [tuning.IGNORED] * (inputs.size(1) - 4) + [*reply, END]


def test_ctrl_c_saves_the_tune_and_leaves_an_earlier_one_alone(lab, tiny, lines):
    assert "Not yet learned after 1 step" in lab(*TUNE, "--steps", 1)[1]
    earlier, later = SAVED.read_bytes(), SAVED.with_stem("tune_lines-2")
    lab.interrupt("cross_entropy", "return ", call=3)
    code, printed = lab(*TUNE)
    assert code == 130 and "after 3 steps" in printed and f"Saved {later}" in printed
    assert SAVED.read_bytes() == earlier
    assert lab("chat", "--tuned", later, "--model", "tiny", "--prompt", "Hi", "--tokens", 1)[0] == 0


def test_a_tune_that_does_not_fit_is_refused_with_the_reason(lab, tiny, lines):
    lab(*TUNE, "--steps", 1)
    TinyLlama(Path("other"), seed=1)
    Path("cut").write_bytes(SAVED.read_bytes()[:-9])
    save_file({}, "newer", {"format": "2", "kind": "tune"})
    for file, model, cause in (
        (SAVED, "other", "other weights, those of tiny"),
        ("cut", "tiny", "cut is damaged"),
        ("newer", "tiny", "Upgrade"),
        ("tiny/model.safetensors", "tiny", "not a checkpoint of `lab tune`"),
    ):
        code, printed = lab("chat", "--tuned", file, "--model", model, "--prompt", "Hi")
        assert code == 2 and cause in printed
