"""`beam_search`: on a model that is only a table, with rows of its own for each step."""

from collections.abc import Iterator
from typing import Any

from autograder.checking import Case, Draw, LeavesInputs, cases, recorded

# A case's `model` is only for the report, where it explains the `table`.
MODEL = "rows = table[step]; gives rows[sum(ids) % len(rows)]"
Table = list[list[list[float]]]


def searched(
    beam_search: Any,
    prompt: list[int],
    n_tokens: int,
    width: int,
    end_id: int,
    model: str,
    table: Table,
) -> Any:
    n_given = len(prompt)

    def log_probs(ids: list[int]) -> list[float]:
        rows = table[(len(ids) - n_given) % len(table)]
        return list(rows[sum(ids) % len(rows)])

    return beam_search(log_probs, prompt, n_tokens, width, end_id)


def on_table(table: Table, prompt: list[int], width: int, end_id: int) -> Case:
    sizes = {"n_tokens": len(table), "width": width}
    return Case(prompt=prompt, **sizes, end_id=end_id, model=MODEL, table=table)


class TestFixBeamSearch(LeavesInputs):
    adapter = staticmethod(searched)

    @recorded
    def reference(prompt: list[int], n_tokens: int, width: int, end_id: int, **_: Any) -> Any: ...

    @staticmethod
    def case(
        draw: Draw, prompt: list[int], n_tokens: int, width: int, end_id: int, ending: float
    ) -> Case:
        """A vocabulary of 4, in which `ending` is added to the end token's logit."""
        logits = draw(n_tokens, 3, 4)
        logits[..., end_id] += ending
        return on_table(logits.log_softmax(-1).tolist(), prompt, width, end_id)

    @cases(points=4)
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Finds the best sequences, and their scores"""
        yield on_table([[[-1.0, -0.5, -4.0]]], [1], width=2, end_id=2)
        yield self.case(draw, [1, 2], 2, width=2, end_id=3, ending=-20)
        yield self.case(draw, [2], 3, width=3, end_id=0, ending=-20)

    @cases(points=4)
    def test_ending(self, draw: Draw) -> Iterator[Case]:
        """Is right when sequences finish"""
        yield on_table([[[-1.0, -0.5]], [[-2.0, -0.25]]], [1], width=2, end_id=0)
        yield on_table([[[-0.5, -1.0, -4.0]], [[-3.0, -1.0, -2.5]]], [2], width=2, end_id=0)
        overtaken = [[[-0.25, -3.0, -4.0]], [[-1.0, -4.0, -0.5]], [[-0.25, -3.0, -1.0]]]
        yield on_table(overtaken, [2], width=2, end_id=1)
        yield on_table([[[-0.5, -1.0]], [[-0.25, -2.0]], [[-1.0, -0.5]]], [1], width=2, end_id=0)
        yield self.case(draw, [3, 1], 4, width=3, end_id=2, ending=0.5)
        crowded = [
            [[-0.5, -1.0, -9.0]],
            [[-8.0, -1.0, -1.5]],
            [[-9.0, -5.0, -6.0], [-9.0, -0.25, -7.0]],
        ]
        yield on_table(crowded, [2], width=2, end_id=0)

    @cases(points=4)
    def test_prompts(self, draw: Draw) -> Iterator[Case]:
        """Is right for any prompt"""
        yield on_table([[[-0.5, -2.0]]], [1], width=1, end_id=1)
        yield self.case(draw, [1, 3], 2, width=2, end_id=3, ending=-20)
        yield self.case(draw, [0, 1], 2, width=2, end_id=0, ending=-20)
        yield on_table([[[-0.5, -1.0]], [[-2.0, -0.25]]], [0], width=2, end_id=0)

    @cases()
    def test_widths(self, draw: Draw) -> Iterator[Case]:
        """Is right for any width"""
        yield self.case(draw, [1], 3, width=1, end_id=0, ending=-20)
        yield self.case(draw, [1], 1, width=5, end_id=2, ending=0)
        yield self.case(draw, [1], 2, width=6, end_id=2, ending=-20)
