"""A published Llama's weights, in the student's own model."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from safetensors.torch import load_file
from torch import Tensor, nn

from autograder.lab.hub import check_settings, model_file, positive, take

reading = partial(model_file, remedy="Give --model a chat model that is built as SmolLM2 is.")

# Settings that change the arithmetic, with the values that `Llama` computes.
ARCHITECTURE: dict[str, list[Any]] = {
    "model_type": ["llama"],
    "hidden_act": ["silu"],
    "rms_norm_eps": [1e-5],
    "attention_bias": [False],
    "mlp_bias": [False],
    "tie_word_embeddings": [True],
    "rope_scaling": [None],
    "rope_type": ["default"],
}
DEFAULTS = {"rms_norm_eps": 1e-6, "tie_word_embeddings": False, "rope_theta": 10_000}


class Sizes(NamedTuple):
    """`Llama`'s arguments, under their names in `config.json`."""

    vocab_size: int
    hidden_size: int
    num_attention_heads: int
    num_key_value_heads: int
    intermediate_size: int
    num_hidden_layers: int


class Config(NamedTuple):
    sizes: Sizes
    rope_base: float
    context: int  # the most positions that it was trained on
    end_tokens: list[int]


def read_config(name: str) -> Config:
    with reading(name, "config.json") as file:
        config = DEFAULTS | json.loads(file.read_bytes())
        config |= config.get("rope_parameters") or {}  # where transformers 5 puts them
        check_settings(config, ARCHITECTURE, "your Llama's")
        sizes = Sizes(*positive(config, Sizes._fields))
        _, width, heads, kv_heads, *_ = sizes
        if width % (2 * heads) or heads % kv_heads:
            raise ValueError(f"{heads} heads do not fit {width} features and {kv_heads} groups")
        (context,) = positive(config, ["max_position_embeddings"])
        if not config["rope_theta"] > 0:
            raise ValueError("it gives no positive rope_theta")
        ends = config.get("eos_token_id")
        ends = ends if isinstance(ends, list) else [ends]
        if set(map(type, ends)) != {int}:
            raise ValueError("it gives no eos_token_id")
        return Config(sizes, float(config["rope_theta"]), context, ends)


def load(name: str, config: Config, llama: Callable) -> nn.Module:
    with reading(name, "model.safetensors") as file:
        weights = dict(_renamed(load_file(file), config.sizes))
    model = llama(*config.sizes, config.rope_base)
    for path, values in weights.items():
        model.get_submodule(path).weight.detach().copy_(values)
    return model


def _renamed(stored: dict[str, Tensor], sizes: Sizes) -> Iterator[tuple[str, Tensor]]:
    """Each weight as the student's model holds it, under the name of its layer."""
    vocab, width, heads, kv_heads, hidden, n_layers = sizes
    head_size = width // heads
    block = {
        "input_layernorm": ("attention_norm", [width]),
        "self_attn.q_proj": ("attention.q_proj", [width, width]),
        "self_attn.k_proj": ("attention.k_proj", [kv_heads * head_size, width]),
        "self_attn.v_proj": ("attention.v_proj", [kv_heads * head_size, width]),
        "self_attn.o_proj": ("attention.out_proj", [width, width]),
        "post_attention_layernorm": ("mlp_norm", [width]),
        "mlp.gate_proj": ("mlp.gate", [hidden, width]),
        "mlp.up_proj": ("mlp.up", [hidden, width]),
        "mlp.down_proj": ("mlp.down", [width, hidden]),
    }
    yield "token_embedding", take(stored, "model.embed_tokens.weight", vocab, width)  # and the head
    yield "final_norm", take(stored, "model.norm.weight", width)
    for n in range(n_layers):
        for theirs, (ours, shape) in block.items():
            weight = take(stored, f"model.layers.{n}.{theirs}.weight", *shape)
            if ours.endswith(("q_proj", "k_proj")):
                # The file pairs a head's two halves, and `apply_rope` pairs neighbours.
                weight = weight.view(-1, 2, head_size // 2, width).transpose(1, 2).reshape(shape)
            yield f"blocks.{n}.{ours}", weight
