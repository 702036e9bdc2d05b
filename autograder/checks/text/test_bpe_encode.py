"""`bpe_encode`: with a few merges at a time, so that each encoding can be worked by hand."""

from collections.abc import Iterator
from typing import Any

from autograder.checking import Case, Draw, LeavesInputs, cases, recorded
from autograder.checks.text.errors import BYTE_ERRORS

Ranks = dict[tuple[bytes, bytes], int]


def ranked(merges: bytes, first: int = 0, step: int = 1) -> Ranks:
    """From merges in the order of their ranks, written as in b"u+g h+ug"."""
    halves = (merge.partition(b"+") for merge in merges.split(b" "))
    return {(left, right): first + step * n for n, (left, _, right) in enumerate(halves)}


def backwards(ranks: Ranks) -> Ranks:
    return dict(reversed(ranks.items()))


def random_case(draw: Draw, alphabet: bytes, length: int, n_merges: int) -> Case:
    """Each merge makes a new piece of up to four bytes, out of two that are there already."""
    pieces = [alphabet[n : n + 1] for n in range(len(alphabet))]
    ranks: Ranks = {}
    while len(ranks) < n_merges:
        left, right = (pieces[n] for n in draw.ids(len(pieces), 2).tolist())
        if left + right not in pieces and len(left + right) <= 4:
            ranks[left, right] = len(ranks)
            pieces.append(left + right)
    word = bytes(alphabet[n] for n in draw.ids(len(alphabet), length).tolist())
    return Case("a long word", word=word, ranks=ranks)


class TestBpeEncode(LeavesInputs):
    errors = BYTE_ERRORS

    @recorded
    def reference(word: bytes, ranks: Ranks) -> Any: ...

    @cases(points=5, advice="The lowest rank goes first, wherever in the word its pair stands.")
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Joins the pair with the lowest rank, again and again"""
        yield Case(word=b"hugs", ranks=ranked(b"u+g h+u ug+s"))
        for word, merges in (
            (b"then%dother", b"e+r h+e t+h th+er o+t he+n"),
            (b"%dbananas", b"n+a a+n b+a na+na a+s"),
            (b"lower%dslow", b"o+w l+o e+r w+e s+l l+ow low+er"),
            (b"tests%d", b"s+t t+e e+s t+s e+st st+s"),
        ):
            yield Case(word=word % draw.size(0, 999), ranks=ranked(merges))

    @cases(advice="A pair that stands in several places is joined at each, from the left.")
    def test_repeats(self, draw: Draw) -> Iterator[Case]:
        """Joins a pair wherever it stands, the leftmost first"""
        yield Case("a run of one byte", word=b"aaa", ranks=ranked(b"x+y a+a"))
        yield Case("a run of one byte", word=b"baaaaa", ranks=ranked(b"x+y a+a aa+aa"))
        yield Case("a pair that repeats", word=b"ababcab", ranks=ranked(b"x+y a+b b+a"))

    @cases(advice="Only its rank says when a merge comes: not its place in the dict.")
    def test_ranks(self, draw: Draw) -> Iterator[Case]:
        """Goes by the ranks, whatever their order and size"""
        unordered = backwards(ranked(b"x+y u+g h+u ug+s"))
        yield Case("a dict that is not in the order of its ranks", word=b"hugs", ranks=unordered)
        large = ranked(b"u+g h+u ug+s", first=9, step=10**6)
        yield Case("large ranks, far apart", word=b"hugs", ranks=large)

    @cases(advice="It ends when no adjacent pair has a rank, which includes when there is none.")
    def test_stopping(self, draw: Draw) -> Iterator[Case]:
        """Stops when nothing is left to join"""
        yield Case("a word that becomes one piece", word=b"hug", ranks=ranked(b"x+y u+g h+ug"))
        yield Case("no pair that has a rank", word=b"cat", ranks=ranked(b"t+a c+t"))
        yield Case("no merges", word=b"cat", ranks={})
        yield Case("a word of one byte", word=b"a", ranks=ranked(b"a+a"))
        yield Case("an empty word", word=b"", ranks=ranked(b"a+a"))

    @cases(advice="Every byte starts as a piece of its own, and none has a special meaning.")
    def test_bytes(self, draw: Draw) -> Iterator[Case]:
        """Works on any bytes"""
        yield Case("spaces", word=b" a b\n", ranks={(b" ", b"a"): 1})
        yield Case("letters of two bytes", word="néà".encode(), ranks=ranked(b"x+y \xc3+\xa9"))
        yield Case("bytes that are not text", word=b"\x80\xff\0", ranks=ranked(b"x+y \xff+\0"))

    @cases(advice="A join makes new pairs, with the pieces on both sides of it.")
    def test_long(self, draw: Draw) -> Iterator[Case]:
        """Stays right on a long word"""
        yield random_case(draw, b"abc", length=150, n_merges=24)
