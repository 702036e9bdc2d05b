# Settles a tie by the ids of the pieces.
# mistakes: tie_by_ids
from collections import Counter


def train_bpe(word_counts, n_merges):
    vocab = [bytes([i]) for i in range(256)]
    words = [list(word) for word in word_counts]
    counts, merges = Counter(), []

    def tally(ids, n):
        for i in range(len(ids) - 1):
            counts[ids[i], ids[i + 1]] += n

    for ids, n in zip(words, word_counts.values()):
        tally(ids, n)
    for _ in range(n_merges):
        live = [pair for pair in counts if counts[pair] > 0]
        if not live:
            break
        a, b = max(live, key=lambda p: (counts[p], p))
        merges.append((vocab[a], vocab[b]))
        vocab.append(vocab[a] + vocab[b])
        for ids, n in zip(words, word_counts.values()):
            if a in ids:
                tally(ids, -n)
                for i in range(len(ids)):
                    if ids[i : i + 2] == [a, b]:
                        ids[i : i + 2] = [len(vocab) - 1]
                tally(ids, n)
    return merges
