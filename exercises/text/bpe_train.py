def train_bpe(word_counts: dict[bytes, int], n_merges: int) -> list[tuple[bytes, bytes]]:
    """Learn up to `n_merges` merges of byte-pair encoding, and return them in the order made.

        word_counts  how often each word occurs in the text: at least once
        n_merges     0 or more
        returns      a list of pairs (left piece, right piece), each piece a `bytes`

    Each word starts as pieces of one byte. A word may hold any bytes, whether or not they are
    text. Then, for each merge:

    - Count the pairs of adjacent pieces. A pair counts at every place in a word where it stands,
      overlaps too (b"aaa" holds two), and as often as that word occurs. No pair spans two words.
    - Take the commonest pair. A tie goes to the greater pair, as Python compares tuples of bytes.
    - Join that pair into one piece wherever it stands, going through each word from left to
      right: b"aaa" becomes b"aa", b"a".

    If no pair is left, stop early. `word_counts` is not modified.

    >>> train_bpe({b"hug": 3, b"pug": 2, b"up": 2}, n_merges=3)
    [(b'u', b'g'), (b'h', b'ug'), (b'u', b'p')]
    """
    raise NotImplementedError
