"""`train_bpe`: on a few short words, so that each merge can be worked by hand."""

from collections.abc import Iterator
from typing import Any

from autograder.checking import Case, Draw, LeavesInputs, cases, recorded
from autograder.checks.text.errors import BYTE_ERRORS


def random_words(draw: Draw, alphabet: bytes, n_words: int, longest: int) -> dict[bytes, int]:
    spellings = (draw.ids(len(alphabet), draw.size(1, longest)).tolist() for _ in range(n_words))
    return {bytes(alphabet[each] for each in ids): draw.size(1, 9) for ids in spellings}


class TestBpeTrain(LeavesInputs):
    errors = BYTE_ERRORS

    @recorded
    def reference(word_counts: dict[bytes, int], n_merges: int) -> Any: ...

    @cases(points=5, advice="Each merge is the commonest pair of the pieces as they are by then.")
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Merges the commonest pair, again and again"""
        yield Case(word_counts={b"hug": 3, b"pug": 2, b"hum": 1}, n_merges=2)
        # None of these meets a tie, whatever the counts are multiplied by.
        for word_counts, n_merges in (
            ({b"to": 2, b"on": 9, b"top": 3, b"ton": 1, b"stop": 2}, 3),
            ({b"low": 5, b"slow": 2, b"lot": 4, b"lower": 1, b"we": 3}, 5),
            ({b"bonbon": 3, b"to": 5, b"on": 2, b"nob": 1}, 4),
            ({b"in": 5, b"ink": 2, b"nk": 4}, 3),
            ({b"the": 9, b"then": 4, b"he": 3, b"hen": 2, b"thethe": 1, b"at": 6}, 6),
        ):
            times = draw.size(1, 9)
            scaled = {word: times * count for word, count in word_counts.items()}
            yield Case(word_counts=scaled, n_merges=n_merges)

    @cases(points=2, advice="Tuples compare by their first pieces, and then by their second.")
    def test_ties(self, draw: Draw) -> Iterator[Case]:
        """Gives a tie to the greater pair"""
        yield Case("a tie", word_counts={b"be": 2, b"to": 2, b"ax": 2}, n_merges=3)
        yield Case("a tie", word_counts={b"an": 2, b"at": 2, b"am": 2}, n_merges=2)
        longer = "a tie between pieces of unequal lengths"
        yield Case(longer, word_counts={b"ab": 3, b"abc": 2, b"az": 2, b"ca": 2}, n_merges=4)

    @cases(advice='b"aaa" holds its pair twice, and becomes b"aa", b"a".')
    def test_runs(self, draw: Draw) -> Iterator[Case]:
        """Counts overlapping pairs, and joins them from the left"""
        yield Case("a run of one byte", word_counts={b"aaa": 2, b"to": 3}, n_merges=3)
        yield Case("a run of one byte", word_counts={b"aaaa": 3, b"aaaaa": 2}, n_merges=3)

    @cases(advice="There are n_merges merges, or fewer if every word has become one piece.")
    def test_stopping(self, draw: Draw) -> Iterator[Case]:
        """Stops when no pair is left, and no sooner"""
        yield Case("more merges than pairs", word_counts={b"cat": 2, b"at": 3}, n_merges=5)
        yield Case("pairs that occur once", word_counts={b"cat": 1, b"at": 2}, n_merges=2)
        yield Case("no pair at all", word_counts={b"a": 4, b"b": 1}, n_merges=2)
        yield Case("no words", word_counts={}, n_merges=1)
        yield Case("no merges", word_counts={b"cat": 2}, n_merges=0)

    @cases(advice="Every byte starts as a piece of its own, and none has a special meaning.")
    def test_bytes(self, draw: Draw) -> Iterator[Case]:
        """Works on any bytes"""
        yield Case("spaces", word_counts={b" a": 5, b" a b": 2, b"b\n": 1, b" b": 1}, n_merges=4)
        yield Case(
            "a letter of two bytes", word_counts={"né".encode(): 2, b"n\xc3\xa0": 1}, n_merges=2
        )
        yield Case(
            "bytes that are not text", word_counts={b"\xff\0": 3, b"\x80\xff\0": 2}, n_merges=2
        )

    @cases(advice="Counts change with each merge, in every word and at every place.")
    def test_many_merges(self, draw: Draw) -> Iterator[Case]:
        """Stays right over many merges"""
        yield Case("many merges", word_counts=random_words(draw, b"abc", 12, 8), n_merges=14)
