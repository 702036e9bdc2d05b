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
    ### BEGIN SOLUTION
    words = [([bytes([byte]) for byte in word], count) for word, count in word_counts.items()]
    merges: list[tuple[bytes, bytes]] = []
    for _ in range(n_merges):
        counts: dict[tuple[bytes, bytes], int] = {}
        for pieces, count in words:
            for pair in zip(pieces, pieces[1:], strict=False):
                counts[pair] = counts.get(pair, 0) + count
        if not counts:
            break
        best = max(counts, key=lambda pair: (counts[pair], pair))
        merges.append(best)
        for pieces, _ in words:
            i = 0
            while i < len(pieces) - 1:
                if (pieces[i], pieces[i + 1]) == best:
                    pieces[i : i + 2] = [pieces[i] + pieces[i + 1]]
                i += 1
    return merges
    ### END SOLUTION
