import math
import random
import re
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from autograder.lab import pretraining, text_model
from autograder.lab.answers import Answers
from autograder.lab.corpus import python_help

TEXT = ("text", "words.txt")
SAVED = Path("lab-output/text_words.safetensors")


@pytest.fixture
def words(lab, monkeypatch):
    """A text in which a line's first word decides its last, which no bigram model can tell."""
    monkeypatch.setattr(pretraining, "SIZES", text_model.Sizes(64, 4, 1, 4))
    monkeypatch.setattr(pretraining, "LOOKS", 2)
    lines = ["owls eat mice\n", "cows eat grass\n", "bees eat nectar\n"]
    file = Path("words.txt")
    file.write_text("".join(random.Random(0).choices(lines, k=400)))
    return file


def test_a_run_beats_the_bigrams_and_leaves_a_model_that_writes(lab, words):
    code, printed = lab(*TEXT, "--steps", 300)
    found = re.search(r"([\d.]+) for your model, ([\d.]+) for a bigram", printed)
    assert code == 0 and float(found[1]) < float(found[2]) - 0.1
    assert re.search("Step 150: held-out loss .* eat .*Step 300", printed)
    assert SAVED.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
    words.unlink()
    assert lab(*TEXT, "--prompt", "cows", "--tokens", 1) == (0, "cows eat")


def test_a_run_that_is_interrupted_and_resumed_ends_as_an_unbroken_one(lab, words):
    lab(*TEXT, "--steps", 8, "--output", "unbroken")
    lab.interrupt("adamw", "p.mul_(", call=30)  # half way through an update
    code, printed = lab(*TEXT, "--steps", 8)
    assert code == 130 and "at step 2. To go on:" in printed
    lab.edit("adamw", "== 30", "== 0")
    assert "for a bigram model" in lab(*TEXT, "--steps", 1)[1]
    code, printed = lab(*TEXT)
    assert code == 0 and "Going on from step 2" in printed and "Learning merges" not in printed
    resumed, unbroken = load_file(SAVED), load_file(Path("unbroken", SAVED.name))
    torch.testing.assert_close(resumed, unbroken)


def test_a_checkpoint_is_replaced_only_on_request_and_even_then_kept(lab, words):
    lab(*TEXT, "--steps", 2)
    assert "Going on from step 2" in lab(*TEXT, "--steps", 3)[1]
    earlier = SAVED.read_bytes()
    code, printed = lab(*TEXT)
    assert code == 0 and "has had 3 steps" in printed
    words.write_text(words.read_text() + "and more")
    code, printed = lab(*TEXT)
    assert code == 2 and "another text" in printed and SAVED.read_bytes() == earlier
    assert lab(*TEXT, "--restart", "--steps", 1)[0] == 0
    assert SAVED.with_suffix(".old.safetensors").read_bytes() == earlier != SAVED.read_bytes()


def test_a_checkpoint_that_cannot_be_used_gets_the_reason(lab, words):
    lab(*TEXT, "--steps", 1)
    extra = "self.extra = nn.Linear(1, 1); self.final_norm ="
    lab.edit("language_model", "self.final_norm =", extra)
    assert "no longer those of the checkpoint" in lab(*TEXT)[1]
    SAVED.write_bytes(SAVED.read_bytes()[:-9])
    code, printed = lab(*TEXT)
    assert code == 2 and "is damaged" in printed and "--restart" in printed


def test_a_loss_that_is_no_number_is_not_saved(lab, words):
    lab.edit("cross_entropy", "return ", "return torch.nan * ")
    code, printed = lab(*TEXT)
    assert code == 2 and "the loss is nan at step 1" in printed and not SAVED.exists()


@pytest.mark.parametrize("text", ["a", "Too few words to learn from.", "a" * 1000])
def test_a_tiny_text_is_refused(lab, words, text):
    words.write_text(text)
    code, printed = lab(*TEXT)
    assert code == 2 and "too short" in printed


def test_any_script_comes_back_from_its_tokens(lab):
    text = "日本語" * 40 + " café 🙂\n\n\t" + "7" * 70 + " " * 70 + "."
    with Answers().using("bpe_train", "bpe_encode") as (train_bpe, bpe_encode):
        tokenizer = text_model.make_tokenizer(text_model.learn_merges(text, train_bpe), bpe_encode)
        ids = tokenizer.encode(text + "ñ")
    assert "".join(tokenizer.decode(ids)) == text + "ñ" and len(ids) < 30


def test_the_bigram_loss_is_that_of_what_follows_each_token():
    tokens = torch.tensor([0, 1, 0, 2] * 1000)  # after 0 a coin is tossed, and the rest is certain
    loss = pretraining.bigram_loss(tokens, tokens[:8], tokens[1:9], vocab_size=4)
    assert loss == pytest.approx(math.log(2) / 2, abs=0.002)


def test_the_default_text_repeats_no_paragraph():
    paragraphs = python_help().split("\n\n")
    assert len(set(paragraphs)) == len(paragraphs) > 1000
