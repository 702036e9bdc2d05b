"""How a published model wants a conversation: its template, its words and its vocabulary."""

import json
from collections.abc import Callable
from typing import Any

import regex
from jinja2.sandbox import ImmutableSandboxedEnvironment

from autograder.lab.hub import check_settings
from autograder.lab.llama import reading
from autograder.lab.tokenizer import WORDS, Tokenizer

# tokenizer.json spells each byte as a visible character: its own, or else the next from 256 on.
VISIBLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
BYTES = {chr(byte): byte for byte in VISIBLE}
BYTES |= {chr(n): byte for n, byte in enumerate(sorted({*range(256)} - {*VISIBLE}), 256)}
SETTINGS: dict[str, list[Any]] = {
    "normalizer": [None],
    "unk_token": [None],
    "ignore_merges": [False],
    "add_prefix_space": [False],
    "use_regex": [True],
    "individual_digits": [True],
    "lstrip": [False],
    "rstrip": [False],
    "single_word": [False],
    "special": [True],
}


class ChatFormat:
    def __init__(self, name: str, vocab_size: int, bpe_encode: Callable) -> None:
        with reading(name, "tokenizer_config.json") as file:
            settings = json.loads(file.read_bytes())
            source = settings.get("chat_template")
        filename = "tokenizer_config.json" if source else "chat_template.jinja"
        with reading(name, filename) as file:
            # A template is a stranger's code.
            jinja = ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True)
            tokens = {key: value for key, value in settings.items() if key.endswith("_token")}
            self._template = jinja.from_string(source or file.read_text("utf-8"), tokens)
            self._file = file
        with reading(name, "tokenizer.json") as file:
            stored = json.loads(file.read_bytes())
            self.tokenizer = _tokenizer(stored, settings.get("tokenizer_class"), bpe_encode)
            if len(self.tokenizer) > vocab_size:
                raise ValueError("it has more tokens than the model")

    def ids(self, turns: list[str]) -> list[int]:
        """What the model is to continue, after turns that begin and end with the user's."""
        roles = ("user", "assistant")
        messages = [{"role": roles[n % 2], "content": turn} for n, turn in enumerate(turns)]
        with reading(str(self._file.parent), self._file.name):
            text = self._template.render(messages=messages, add_generation_prompt=True)
            if not text:
                raise ValueError("its chat template gives no text")
        return self.tokenizer.encode(text)


def _tokenizer(stored: dict[str, Any], kind: str | None, bpe_encode: Callable) -> Tokenizer:
    model, first = stored["model"], stored.get("pre_tokenizer") or {}
    steps = first.get("pretokenizers", [first])
    names = [step.get("type") for step in steps]
    if model.get("type") != "BPE" or names not in (["ByteLevel"], ["Digits", "ByteLevel"]):
        raise ValueError("it is not a byte-level BPE that splits words as GPT-2's does")
    for part in (stored, model, *steps, *stored["added_tokens"]):
        check_settings(part, SETTINGS, "the lab's")
    # For this class transformers 5 splits as GPT-2 does, whatever tokenizer.json says of digits.
    digits = "Digits" in names and kind not in ("GPT2Tokenizer", "GPT2TokenizerFast")

    def split(text: str) -> list[str]:
        parts = regex.split(r"(\p{N})", text) if digits else [text]
        return [word for part in parts for word in regex.findall(WORDS, part)]

    special = {token["content"]: token["id"] for token in stored["added_tokens"]}
    ids = {_bytes(token): id for token, id in model["vocab"].items() if token not in special}
    pairs = (merge.split(" ") if isinstance(merge, str) else merge for merge in model["merges"])
    merges = [(_bytes(left), _bytes(right)) for left, right in pairs]
    if not all(left + right in ids for left, right in merges):
        raise ValueError("a merge makes a token that its vocabulary lacks")
    return Tokenizer(ids, merges, split, bpe_encode, special)


def _bytes(token: str) -> bytes:
    return bytes(BYTES[character] for character in token)
