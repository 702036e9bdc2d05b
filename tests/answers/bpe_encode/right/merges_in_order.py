# Replays every merge in the order of the ranks, each over the whole word.
def bpe_encode(word, ranks):
    pieces = [word[i : i + 1] for i in range(len(word))]
    for pair in sorted(ranks, key=ranks.get):
        out = []
        for piece in pieces:
            if out and (out[-1], piece) == pair:
                out[-1] += piece
            else:
                out.append(piece)
        pieces = out
    return pieces
