# Turns the comparison round.
# mistakes: highest_rank rightmost_place
# mark: 4.5 to 6.5
def bpe_encode(word, ranks):
    cuts = list(range(len(word) + 1))
    while True:
        best = None
        for i in range(1, len(cuts) - 1):
            rank = ranks.get((word[cuts[i - 1] : cuts[i]], word[cuts[i] : cuts[i + 1]]))
            if rank is not None and (best is None or rank >= best[0]):
                best = rank, i
        if best is None:
            return [word[a:b] for a, b in zip(cuts, cuts[1:])]
        del cuts[best[1]]
