# Words as tuples in a Counter, with a helper that rebuilds one.
from collections import Counter
from itertools import pairwise


def join(word, pair):
    out = []
    for piece in word:
        if out and (out[-1], piece) == pair:
            out[-1] += piece
        else:
            out.append(piece)
    return tuple(out)


def train_bpe(word_counts, n_merges):
    words = {tuple(w[i : i + 1] for i in range(len(w))): n for w, n in word_counts.items()}
    merges = []
    while len(merges) < n_merges:
        pairs = Counter()
        for word, n in words.items():
            for pair in pairwise(word):
                pairs[pair] += n
        if not pairs:
            return merges
        merges.append(sorted((n, pair) for pair, n in pairs.items())[-1][1])
        words = {join(word, merges[-1]): n for word, n in words.items()}
    return merges
