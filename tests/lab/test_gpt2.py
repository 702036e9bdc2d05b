import json
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F
from safetensors.torch import save_file

from autograder.lab import gpt2
from autograder.lab.answers import Answers

LETTERS = "abcdefghijk"
CONFIG = {"vocab_size": 11, "n_embd": 8, "n_head": 2, "n_layer": 2, "n_positions": 6}
TOKENIZER = {
    "version": "1.0",
    "added_tokens": [],
    "model": {"type": "BPE", "vocab": {each: i for i, each in enumerate(LETTERS)}, "merges": []},
    "decoder": {"type": "Fuse"},
}
TINY = ("gpt2", "--model", "tiny", "--prompt")


@pytest.fixture
def stored(lab):
    """The weights of a tiny GPT-2, saved in the folder `tiny` as the published ones are."""
    torch.manual_seed(0)
    shapes = {"ln_f": [8]}
    for n in range(2):
        shapes |= {f"h.{n}.ln_1": [8], f"h.{n}.attn.c_attn": [8, 24], f"h.{n}.attn.c_proj": [8, 8]}
        shapes |= {f"h.{n}.ln_2": [8], f"h.{n}.mlp.c_fc": [8, 32], f"h.{n}.mlp.c_proj": [32, 8]}
    weights = {"wte.weight": torch.randn(11, 8), "wpe.weight": torch.randn(6, 8)}
    for name, shape in shapes.items():
        weights[f"{name}.weight"] = torch.randn(shape) / len(shape) ** 2
        weights[f"{name}.bias"] = torch.randn(shape[-1]) / 4
    Path("tiny").mkdir()
    Path("tiny/config.json").write_text(json.dumps(CONFIG))
    Path("tiny/tokenizer.json").write_text(json.dumps(TOKENIZER))
    save_file(weights, "tiny/model.safetensors")
    return weights


def reference_logits(stored, ids):
    """GPT-2 on one sequence, straight from the file's own names and layout."""

    def layer(name, x):
        weight, bias = stored[f"{name}.weight"], stored[f"{name}.bias"]
        return F.layer_norm(x, [8], weight, bias) if "ln_" in name else x @ weight + bias

    x = stored["wte.weight"][ids] + stored["wpe.weight"][: len(ids)]
    for h in ("h.0", "h.1"):
        qkv = layer(f"{h}.attn.c_attn", layer(f"{h}.ln_1", x)).view(-1, 3, 2, 4).permute(1, 2, 0, 3)
        heads = F.scaled_dot_product_attention(*qkv, is_causal=True)
        x = x + layer(f"{h}.attn.c_proj", heads.transpose(0, 1).flatten(1))
        hidden = F.gelu(layer(f"{h}.mlp.c_fc", layer(f"{h}.ln_2", x)), approximate="tanh")
        x = x + layer(f"{h}.mlp.c_proj", hidden)
    return layer("ln_f", x) @ stored["wte.weight"].T


@pytest.mark.parametrize("prefix", ["", "transformer."])
@pytest.mark.parametrize("answers", ["solutions", "other right answers"])
def test_every_weight_lands_where_gpt2_has_it(lab, stored, prefix, answers):
    save_file({prefix + key: values for key, values in stored.items()}, "tiny/model.safetensors")
    if answers != "solutions":
        lab.solve_differently()
    with Answers().using("language_model") as (language_model,):
        model = gpt2.load("tiny", gpt2.read_sizes("tiny"), language_model)
        logits = model(torch.tensor([[3, 1, 4, 1, 5]]))[0]
    assert torch.allclose(logits, reference_logits(stored, [3, 1, 4, 1, 5]), atol=1e-4)


def test_a_prompt_is_continued_greedily_past_the_end_of_the_positions(lab, stored):
    ids = [2, 0, 1]
    for _ in range(6):
        ids.append(reference_logits(stored, ids[-6:])[-1].argmax().item())
    code, printed = lab(*TINY, "cab", "--tokens", 6)
    assert code == 0 and printed.startswith("Loading the weights of tiny")
    assert printed.split()[-1] == "".join(LETTERS[id] for id in ids)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"model_type": "bert"}, "model_type is bert"),
        ({"activation_function": "relu"}, "activation_function is relu"),
        ({"n_layer": 10**9}, "no h.2.ln_1.weight"),
        ({"n_embd": 16}, "no wte.weight of shape (11, 16)"),
        ({"n_head": 3}, "does not divide"),
        ({"n_head": "two"}, "no positive n_head"),
        ({"vocab_size": 2}, "more tokens than the model"),
    ],
)
def test_a_model_of_another_kind_is_refused_with_the_reason(lab, stored, change, cause):
    Path("tiny/config.json").write_text(json.dumps(CONFIG | change))
    code, printed = lab(*TINY, "cab")
    assert code == 2 and cause in printed and "autograder grade" not in printed


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_truncated_or_missing_file_is_named(lab, stored, name):
    file = Path("tiny", name)
    for damage in (lambda: file.write_bytes(file.read_bytes()[:-9]), file.unlink):
        damage()
        code, printed = lab(*TINY, "cab")
        assert code == 2 and f"Cannot use {name} of tiny" in printed


def test_an_empty_prompt_is_refused(lab, stored):
    code, printed = lab(*TINY, "")
    assert code == 2 and "prompt is empty" in printed


@pytest.mark.parametrize(
    ("model", "cause"), [("openai-community/gpt2", "offline"), ("./a/typo", "neither a folder")]
)
def test_a_model_that_cannot_be_had_gets_the_reason(lab, offline, model, cause):
    code, printed = lab("gpt2", "--prompt", "Hi", "--model", model)
    assert code == 2 and cause in printed


def test_a_missing_exercise_is_reported_before_any_download(lab, offline):
    lab.unsolve("merge_heads")
    assert lab("gpt2", "--prompt", "Hi")[1].endswith("still needs: merge_heads")


@pytest.mark.heavy
def test_distilgpt2_gives_its_known_continuation(lab):
    prompt = "Alan Turing theorized that computers would one day become"
    model = "distilbert/distilgpt2"
    code, printed = lab("gpt2", "--model", model, "--prompt", prompt, "--tokens", 8)
    assert code == 0 and f"{prompt} the most powerful computer in the world." in printed
