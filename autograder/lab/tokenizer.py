"""Text to ids and back. The merging is the student's."""

import codecs
from collections.abc import Callable, Iterable, Iterator

import regex

Pair = tuple[bytes, bytes]
# GPT-2's words: a contraction; a run of letters, digits or signs, with a space before it; spaces.
WORDS = r"'(?:s|t|re|ve|m|ll|d)| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"


class Tokenizer:
    def __init__(
        self,
        ids: dict[bytes, int],
        merges: Iterable[Pair],
        split: Callable[[str], Iterable[str]],
        bpe_encode: Callable,
        special: dict[str, int] | None = None,
    ) -> None:
        self._ids, self._split, self._bpe_encode = ids, split, bpe_encode
        self._ranks = {pair: rank for rank, pair in enumerate(merges)}
        self._special = special or {}
        self._pieces = {id: piece for piece, id in ids.items()}
        self._pieces |= dict.fromkeys(self._special.values(), b"")
        self._missing = bytes(byte for byte in range(256) if bytes([byte]) not in ids)
        self._known: dict[str, list[int]] = {}

    def __len__(self) -> int:
        return max(self._pieces) + 1

    def encode(self, text: str) -> list[int]:
        parts = regex.split(r"(\L<any>)", text, any=self._special) if self._special else [text]
        ids = []
        for part in parts:
            if part in self._special:
                ids.append(self._special[part])
            else:
                ids += [id for word in self._split(part) for id in self._encoded(word)]
        return ids

    def decode(self, ids: Iterable[int]) -> Iterator[str]:
        """The text as the ids come, in whole characters, and without the special tokens."""
        pieces = (self._pieces.get(id, b"") for id in ids)
        return codecs.iterdecode(pieces, "utf-8", errors="replace")

    def _encoded(self, word: str) -> list[int]:
        if word not in self._known:
            # Hugging Face too drops a byte that the vocabulary lacks, and does so before merging.
            data = word.encode(errors="replace").translate(None, self._missing)
            pieces = self._bpe_encode(data, self._ranks) if data else []
            if b"".join(pieces) != data or not all(piece in self._ids for piece in pieces):
                raise ValueError(f"bpe_encode turned {data!r} into {pieces!r}")
            self._known[word] = [self._ids[piece] for piece in pieces]
        return self._known[word]
