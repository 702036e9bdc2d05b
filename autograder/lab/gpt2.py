"""`lab gpt2`: published weights, in the student's own model."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn

from autograder.errors import WorkbookError
from autograder.lab.answers import Answers
from autograder.lab.device import best_device
from autograder.lab.hub import check_settings, model_file, positive, take
from autograder.terminal import show
from autograder.text import tidy

_reading = partial(
    model_file,
    remedy="Give --model a GPT-2 with config.json, tokenizer.json and model.safetensors.",
)

# Each layer of a block: its name here, and its weight's shape in the file, in units of the width.
BLOCK = {
    "ln_1": ("ln1", [1]),
    "attn.c_attn": ("attention.qkv_proj", [1, 3]),
    "attn.c_proj": ("attention.out_proj", [1, 1]),
    "ln_2": ("ln2", [1]),
    "mlp.c_fc": ("mlp_in", [1, 4]),
    "mlp.c_proj": ("mlp_out", [4, 1]),
}
# Settings that change the arithmetic but no shape, with the values that `LanguageModel` computes.
ARCHITECTURE: dict[str, list[Any]] = {
    "model_type": ["gpt2"],
    "activation_function": ["gelu_new", "gelu_fast", "gelu_pytorch_tanh"],
    "layer_norm_epsilon": [1e-5],
    "scale_attn_weights": [True],
    "scale_attn_by_inverse_layer_idx": [False],
    "tie_word_embeddings": [True],
}


class Sizes(NamedTuple):
    """`LanguageModel`'s arguments, under their names in `config.json`."""

    vocab_size: int
    n_embd: int
    n_head: int
    n_layer: int
    n_positions: int


def run(name: str, prompt: str, n_tokens: int, answers: Answers) -> None:
    device = best_device()
    with answers.using("language_model", "generate") as (language_model, generate), torch.no_grad():
        # Hear of a missing exercise before a download of hundreds of megabytes.
        generate(language_model(2, 8, 2, 1, 2), torch.tensor([[0]]), 1, 2)
        show(f"Loading the weights of {name} into your LanguageModel…")
        sizes = read_sizes(name)
        tokenizer, ids = _tokenize(name, prompt, sizes)
        model = load(name, sizes, language_model).to(device).eval()
        continued = generate(model, torch.tensor([ids], device=device), n_tokens, sizes.n_positions)
        show(tokenizer.decode(continued[0].tolist(), skip_special_tokens=False))


def _tokenize(name: str, prompt: str, sizes: Sizes) -> tuple[Any, list[int]]:
    """The model's tokenizer, and the prompt's ids."""
    with _reading(name, "tokenizer.json") as file:
        tokenizer: Any = Tokenizer.from_file(str(file))
        if hasattr(tokenizer, "compile"):  # from version 1.0, only a compiled one encodes
            tokenizer = tokenizer.compile()
        ids = tokenizer.encode(tidy(prompt)).ids
        if max(ids, default=0) >= sizes.vocab_size:
            raise ValueError("it has more tokens than the model")
    if not ids:
        raise WorkbookError("The prompt is empty. Give --prompt a few words to continue.")
    return tokenizer, ids


def read_sizes(name: str) -> Sizes:
    with _reading(name, "config.json") as file:
        config = json.loads(file.read_bytes())
        check_settings(config, ARCHITECTURE, "GPT-2's")
        sizes = Sizes(*positive(config, Sizes._fields))
        if sizes.n_embd % sizes.n_head:
            raise ValueError("its n_head does not divide its n_embd")
        return sizes


def load(name: str, sizes: Sizes, language_model: Callable) -> nn.Module:
    with _reading(name, "model.safetensors") as file:
        weights = dict(_renamed(load_file(file), sizes))
    model = language_model(*sizes)
    for (path, kind), values in weights.items():
        layer = model.get_submodule(path)
        if values.dim() == 1 and hasattr(layer, "gamma"):  # a LayerNorm1d
            kind = {"weight": "gamma", "bias": "beta"}[kind]
        getattr(layer, kind).detach().copy_(values)
    return model


def _renamed(stored: dict[str, Tensor], sizes: Sizes) -> Iterator[tuple[tuple[str, str], Tensor]]:
    """Each tensor as the student's model holds it, under its layer and `weight` or `bias`."""
    vocab, width, _, n_layers, length = sizes
    stored = {key.removeprefix("transformer."): values for key, values in stored.items()}

    yield ("token_embedding", "weight"), take(stored, "wte.weight", vocab, width)  # and the head
    yield ("positions", "weight"), take(stored, "wpe.weight", length, width)
    for kind in ("weight", "bias"):
        yield ("final_norm", kind), take(stored, f"ln_f.{kind}", width)
    for n in range(n_layers):
        for theirs, (ours, units) in BLOCK.items():
            layer, shape = f"blocks.{n}.{ours}", [unit * width for unit in units]
            # The file's matrices are (in, out), and those of `nn.Linear` are (out, in).
            yield (layer, "weight"), take(stored, f"h.{n}.{theirs}.weight", *shape).t()
            yield (layer, "bias"), take(stored, f"h.{n}.{theirs}.bias", shape[-1])
