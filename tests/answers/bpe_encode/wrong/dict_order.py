# Takes the dict to be in the order of its ranks.
# mistakes: dict_order
def bpe_encode(word, ranks):
    pieces = [word[i : i + 1] for i in range(len(word))]
    for pair in ranks:
        out = []
        for piece in pieces:
            if out and (out[-1], piece) == pair:
                out[-1] += piece
            else:
                out.append(piece)
        pieces = out
    return pieces
