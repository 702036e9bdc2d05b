def bpe_encode(word: bytes, ranks: dict[tuple[bytes, bytes], int]) -> list[bytes]:
    """Split `word` into the pieces that the merges in `ranks` make of it.

        word     any bytes, whether or not they are text; an empty word has no pieces
        ranks    for each merge (left piece, right piece), its rank: 0 or more, and all different
        returns  a list of `bytes` that join to give `word`

    The word starts as pieces of one byte. Of the pairs of adjacent pieces that have a rank, the
    one with the lowest is joined into one piece; if it stands in several places, the leftmost goes
    first. This repeats until no adjacent pair has a rank.

    The merges are as training leaves them: a piece of several bytes is made by one merge only,
    whose rank is lower than that of any merge that uses the piece. The dict may be empty, is in
    no particular order, and is not modified.

    >>> bpe_encode(b"hugs", {(b"u", b"g"): 0, (b"h", b"u"): 1, (b"ug", b"s"): 2})
    [b'h', b'ugs']
    """
    ### BEGIN SOLUTION
    pieces = [bytes([byte]) for byte in word]
    while True:
        pairs = list(zip(pieces, pieces[1:], strict=False))
        known = [pair for pair in pairs if pair in ranks]
        if not known:
            break
        best = min(known, key=lambda pair: ranks[pair])
        i = pairs.index(best)  # the leftmost
        pieces[i : i + 2] = [pieces[i] + pieces[i + 1]]
    return pieces
    ### END SOLUTION
