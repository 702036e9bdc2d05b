"""A random Llama in a folder, laid out as the published ones are, and what it should say."""

import json

import numpy as np
import torch
import torch.nn.functional as F
from safetensors.torch import save_file
from tokenizers import Tokenizer

from autograder.lab.chat_format import BYTES

SPECIAL = ["<|start|>", "<|end|>", "<|end|>!"]
MERGES = ["Ġ Ġ", "t h", "Ġ th", "Ġth e", "1 2", "Ġ 1", ". .", "Ċ Ċ", "Ã ©"]
LACKING = b"\x04\xf1"
TOKENS = [
    *SPECIAL,
    *(character for character, byte in BYTES.items() if byte not in LACKING),
    *(merge.replace(" ", "") for merge in MERGES),
]
END, WIDTH, HIDDEN = 1, 32, 24
FLAGS = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False) | {"special": True}
BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
FILES = {
    "config.json": {
        "model_type": "llama",
        "vocab_size": len(TOKENS),
        "hidden_size": WIDTH,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "intermediate_size": HIDDEN,
        "num_hidden_layers": 2,
        "max_position_embeddings": 128,
        "rms_norm_eps": 1e-5,
        "rope_theta": 50,
        "tie_word_embeddings": True,
        "eos_token_id": END,
    },
    "tokenizer_config.json": {
        "eos_token": "<|end|>",
        "chat_template": "{% for m in messages %}\n<|start|>{{ m.role[0] }}\n"
        "{{ m.content + eos_token }}{% endfor %}"
        "{% if add_generation_prompt %}<|start|>a\n{% endif %}",
    },
    "tokenizer.json": {
        "version": "1.0",
        "added_tokens": [{"id": id, "content": each} | FLAGS for id, each in enumerate(SPECIAL)],
        "pre_tokenizer": {
            "type": "Sequence",
            "pretokenizers": [{"type": "Digits", "individual_digits": True}, BYTE_LEVEL],
        },
        "decoder": BYTE_LEVEL,
        "model": {
            "type": "BPE",
            "vocab": {token: id for id, token in enumerate(TOKENS)},
            "merges": MERGES,
        },
    },
}
BLOCK = {
    "input_layernorm": [WIDTH],
    "self_attn.q_proj": [WIDTH, WIDTH],
    "self_attn.k_proj": [WIDTH // 2, WIDTH],
    "self_attn.v_proj": [WIDTH // 2, WIDTH],
    "self_attn.o_proj": [WIDTH, WIDTH],
    "post_attention_layernorm": [WIDTH],
    "mlp.gate_proj": [HIDDEN, WIDTH],
    "mlp.up_proj": [HIDDEN, WIDTH],
    "mlp.down_proj": [WIDTH, HIDDEN],
}


class TinyLlama:
    def __init__(self, folder, seed=0):
        self.folder = folder
        folder.mkdir()
        for name in FILES:
            self.change(name)
        draw = np.random.RandomState(seed).randn  # the same everywhere, as a stored tune needs
        shapes = {f"layers.{n}.{name}": shape for n in (0, 1) for name, shape in BLOCK.items()}
        shapes |= {"embed_tokens": [len(TOKENS), WIDTH], "norm": [WIDTH]}
        self.weights = {
            f"model.{name}.weight": torch.tensor(draw(*shape) / len(shape) ** 2).bfloat16()
            for name, shape in shapes.items()
        }
        self.weights["model.norm.weight"] *= 2
        save_file(self.weights, folder / "model.safetensors")

    def change(self, name, **settings):
        (self.folder / name).write_text(json.dumps(FILES[name] | settings))

    def tokenizer(self):
        tokenizer = Tokenizer.from_file(str(self.folder / "tokenizer.json"))
        return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer

    def reply(self, *turns, n_tokens=12):
        said = (f"<|start|>{'ua'[n % 2]}\n{turn}<|end|>" for n, turn in enumerate(turns))
        ids, new = self.tokenizer().encode(f"{''.join(said)}<|start|>a\n").ids, []
        while len(new) < n_tokens and END not in new:
            new.append(self.logits(ids + new)[-1].argmax().item())
        return self.tokenizer().decode(new)

    def logits(self, ids):
        """Straight from the file's own names, and rotating the two halves of a head."""

        def layer(name, x):
            weight = self.weights[f"model.{name}.weight"].float()
            return F.rms_norm(x, [WIDTH], weight, 1e-5) if "norm" in name else x @ weight.T

        def rotated(x):
            angles = torch.outer(torch.arange(len(ids)), 50 ** -(torch.arange(4) / 4))
            turned = torch.complex(*x.chunk(2, dim=-1)) * torch.exp(1j * angles)
            return torch.cat([turned.real, turned.imag], dim=-1)

        x = self.weights["model.embed_tokens.weight"].float()[ids]
        for at in ("layers.0", "layers.1"):
            normed = layer(f"{at}.input_layernorm", x)
            q, k, v = (
                layer(f"{at}.self_attn.{name}_proj", normed).unflatten(1, (-1, 8)).transpose(0, 1)
                for name in "qkv"
            )
            k, v = k.repeat_interleave(2, dim=0), v.repeat_interleave(2, dim=0)
            heads = F.scaled_dot_product_attention(rotated(q), rotated(k), v, is_causal=True)
            x = x + layer(f"{at}.self_attn.o_proj", heads.transpose(0, 1).flatten(1))
            normed = layer(f"{at}.post_attention_layernorm", x)
            gate, up = (layer(f"{at}.mlp.{name}_proj", normed) for name in ("gate", "up"))
            x = x + layer(f"{at}.mlp.down_proj", F.silu(gate) * up)
        return layer("embed_tokens", layer("norm", x))
