"""Whether a shape and its strides are contiguous. The answer is only a bool, so it is also held
to torch's verdict on a thousand small layouts."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any

import torch

from autograder.checking import Case, Contract, Draw, Failure, OffLimits, Trial, cases, clause

Sizes = tuple[int, ...]


def contiguous(shape: Sizes, strides: Sizes) -> bool:
    return torch.empty_strided(shape, strides).is_contiguous()


def row_major_strides(shape: Sizes) -> Sizes:
    return torch.empty(shape).stride()


def verdicts(is_row_major: Any, layouts: list[tuple[Sizes, Sizes]]) -> list[Any]:
    return [is_row_major(*layout) for layout in layouts]


class TestIsRowMajor(Contract):
    off_limits = OffLimits(
        "It gives the verdict; the point is to work it out from the strides.",
        operations="is_contiguous",
    )
    reference = staticmethod(contiguous)

    @cases(
        points=4,
        advice="One step along an axis has to move past all the elements of the later axes, and "
        "no further.",
    )
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Tells contiguous layouts from the others"""
        yield Case(shape=(2, 3), strides=(3, 1))
        yield Case("a transposed matrix", shape=(3, 2), strides=(1, 3))
        yield Case("a gap after each row", shape=(2, 3), strides=(4, 1))
        yield Case("a gap after each element", shape=(2, 3), strides=(6, 2))
        yield Case("a vector", shape=(draw.size(2, 9),), strides=(1,))
        for n_axes in (3, 4):
            shape = tuple(draw.size(2 + axis, 9) for axis in range(n_axes))
            first, second, *rest = row_major_strides(shape)
            yield Case(f"{n_axes} axes", shape=shape, strides=(first, second, *rest))
            yield Case(
                "a gap along the first axis", shape=shape, strides=(2 * first, second, *rest)
            )
            yield Case("a wrong inner stride", shape=shape, strides=(first, second + 1, *rest))

    @cases(points=2, advice="An axis of size 1 may have any stride. All the others still count.")
    def test_size_one(self, draw: Draw) -> Iterator[Case]:
        """Ignores the stride of an axis of size 1"""
        odd = draw.size(20, 99)
        yield Case("a first axis of size 1", shape=(1, 3), strides=(odd, 1))
        yield Case("a last axis of size 1", shape=(3, 1), strides=(1, odd))
        yield Case("an inner axis of size 1", shape=(2, 1, 3), strides=(3, odd, 1))
        yield Case("only axes of size 1", shape=(1, 1), strides=(0, odd))
        yield Case("an axis of size 1, and gaps", shape=(3, 1), strides=(2, 1))
        yield Case("an axis of size 1, and gaps", shape=(2, 1, 3), strides=(odd, odd, 1))

    @cases(
        points=2, advice="Contiguous means no gap and no repeat, for any number and size of axes."
    )
    def test_unusual(self, draw: Draw) -> Iterator[Case]:
        """Works for repeated elements, and for no axes or many"""
        yield Case("a stride of 0, as after expand()", shape=(2, 3), strides=(0, 1))
        yield Case("rows that overlap", shape=(2, 3), strides=(2, 1))
        yield Case("a single number with no axes", shape=(), strides=())
        many, large = (2, 3, 2, 2, 3, 2), (2, draw.size(300, 400), 3)
        yield Case("6 axes", shape=many, strides=row_major_strides(many))
        yield Case(
            "numbers above 256, where `is` and == differ",
            shape=large,
            strides=row_major_strides(large),
        )

    @clause("unusual", order=3, fresh=False)
    def test_untouched(self, trial: Trial) -> None:
        """Leaves lists as they were"""
        trial.require_working()
        for case, outcome in trial.returned([Case(shape=[2, 3], strides=[3, 1])]).items():
            if modified := outcome["modified"]:
                raise Failure(
                    f"Your code changes the list `{modified[0]}`, which belongs to its caller. "
                    "reverse(), pop() and del change a list in place.",
                    case,
                )

    @clause("unusual", order=3, fresh=False)
    def test_small_layouts(self, trial: Trial) -> None:
        """Is right on each of a thousand small layouts"""
        trial.require_working()
        if any(trial.failure(case) for case in trial.every_case()):
            return  # already charged
        layouts = [
            (shape, strides)
            for n_axes, sizes in ((1, (1, 2, 3)), (2, (1, 2, 3)), (3, (1, 2)))
            for shape in product(sizes, repeat=n_axes)
            for strides in product(range(5), repeat=n_axes)
        ]
        for (shape, strides), verdict in zip(layouts, trial.run(verdicts, layouts), strict=True):
            if verdict is not contiguous(shape, strides):
                trial.expect([Case(shape=shape, strides=strides)])  # to name the mistake


# Known mistakes


def on_axes(choose: Callable[[Sizes, Sizes], Sequence[int]]) -> Any:
    """The verdict on only some of the axes, or on the axes in another order."""

    def mistake(shape: Sizes, strides: Sizes) -> bool:
        axes = choose(shape, strides)
        return contiguous(tuple(shape[i] for i in axes), tuple(strides[i] for i in axes))

    return mistake


def falling(strides: Sizes) -> bool:
    return list(strides) == sorted(strides, reverse=True)


def falling_to_one(shape: Sizes, strides: Sizes) -> bool:
    walked = [stride for size, stride in zip(shape, strides, strict=True) if size > 1]
    return walked == sorted({*walked, 1}, reverse=True) or not walked


def by_next_axis(shape: Sizes, strides: Sizes) -> bool:
    spans = [size * stride for size, stride in zip(shape, strides, strict=True)]
    needed = [*spans[1:], 1]
    return all(size == 1 or strides[axis] == needed[axis] for axis, size in enumerate(shape))


def without_even_gaps(shape: Sizes, strides: Sizes) -> bool:
    gap = math.gcd(*strides) or 1
    return contiguous(shape, tuple(stride // gap for stride in strides))


TestIsRowMajor.mistakes = {
    "The stride of an axis of size 1 is held against the layout. No step is ever taken along "
    "such an axis, so its stride does not matter.": (
        lambda shape, strides: strides == row_major_strides(shape)
    ),
    "That is the test for column-major order. In row-major order the last axis is the "
    "fastest.": on_axes(lambda shape, _: range(len(shape))[::-1]),
    "The axes are accepted in any order, so a transposed tensor passes. It has no gaps, but "
    "reading it in order jumps about in memory.": (
        on_axes(lambda shape, strides: sorted(range(len(shape)), key=lambda i: -strides[i]))
    ),
    "Only the last axis is looked at. Each earlier stride has to fit as well.": (
        on_axes(lambda shape, _: range(len(shape))[-1:])
    ),
    "The first axis is never looked at. Its stride has to fit as well.": (
        on_axes(lambda shape, _: range(1, len(shape)))
    ),
    "Only the last two axes are looked at. Each earlier stride has to fit as well.": (
        on_axes(lambda shape, _: range(len(shape))[-2:])
    ),
    "Any strides that fall from left to right are accepted, but those can leave gaps.": (
        lambda shape, strides: falling(strides)
    ),
    "Any strides that fall from left to right and end in 1 are accepted, but those can leave "
    "gaps.": lambda shape, strides: falling(strides) and strides[-1] == 1,
    "Apart from axes of size 1, any strides that fall from left to right and end in 1 are "
    "accepted, but those can leave gaps.": falling_to_one,
    "Each stride is worked out from the next axis's stride, even if that axis has size 1. Its "
    "stride may be anything, so nothing can be built on it.": by_next_axis,
    "The strides are compared only with each other, so evenly spaced gaps pass. The fastest "
    "axis has to move by exactly one element.": without_even_gaps,
    "A stride of 0 is let through. On an axis longer than 1 it reads the same elements "
    "again.": on_axes(lambda _, strides: [i for i, stride in enumerate(strides) if stride]),
    "The verdict is the wrong way round.": (lambda shape, strides: not contiguous(shape, strides)),
}
