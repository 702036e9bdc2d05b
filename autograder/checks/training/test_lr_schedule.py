"""`learning_rate`: single steps of a schedule, held against recorded outputs."""

from collections.abc import Iterator
from typing import Any

from autograder.checking import Case, Contract, Draw, OffLimits, cases, recorded


class TestLearningRate(Contract):
    off_limits = OffLimits(
        "A scheduler does the whole exercise.",
        functions=("torch.optim.lr_scheduler.LRScheduler.__init__",),
    )
    errors = {
        r"(?s)ZeroDivisionError.*/ ?warmup_steps": "The code divides by a `warmup_steps` of 0."
    }

    @recorded
    def reference(
        step: int, peak: float, floor: float, warmup_steps: int, total_steps: int
    ) -> Any: ...

    @staticmethod
    def case(
        about: str, step: int, warmup: int, total: int, peak: float = 3.0, floor: float = 0.5
    ) -> Case:
        return Case(
            about, step=step, peak=peak, floor=floor, warmup_steps=warmup, total_steps=total
        )

    @cases(points=4)
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Rises in a line, and falls along a cosine"""
        yield self.case("a step of the fall", 3, 2, 5, peak=1.0, floor=0.2)
        yield self.case("a step of the fall", draw.size(11, 14), 4, 17)
        yield self.case("a floor of 0", draw.size(13, 19), 10, 40, floor=0.0)
        yield self.case("a step of the warm-up", 1, 4, 10)
        yield self.case("a step of the warm-up", draw.size(4, 8), 11, 30, peak=2.0, floor=0.3)

    @cases(advice="The rate is 0 at step 0, `peak` at `warmup_steps` and `floor` at `total_steps`.")
    def test_corners(self, draw: Draw) -> Iterator[Case]:
        """Is right at the first step, the peak and the last step"""
        yield self.case("step 0", 0, 4, 10)
        yield self.case("the end of the warm-up", 4, 4, 10)
        yield self.case("the step before total_steps", 9, 4, 10)
        yield self.case("step total_steps", 10, 4, 10)
        yield self.case("a warm-up of one step", 0, 1, 2)

    @cases(points=2, advice="After `total_steps` the rate stays at `floor`.")
    def test_afterwards(self, draw: Draw) -> Iterator[Case]:
        """Stays at the floor"""
        yield self.case("a step after total_steps", 11, 4, 10)
        yield self.case("a step long after total_steps", draw.size(24, 27), 4, 10)

    @cases(advice="With no warm-up, the fall starts at step 0, from `peak`.")
    def test_no_warmup(self, draw: Draw) -> Iterator[Case]:
        """Works with no warm-up"""
        yield self.case("no warm-up, at step 0", 0, 0, 7)
        yield self.case("no warm-up", draw.size(1, 5), 0, 7)

    @cases(advice="Real rates are tiny, and are not rounded.")
    def test_real_sizes(self, draw: Draw) -> Iterator[Case]:
        """Is accurate for small rates and long runs"""
        for step in (7, draw.size(100_000, 500_000)):
            case = self.case("a small rate", step, 2000, 600_000, peak=6e-4, floor=6e-5)
            yield case.within(1e-9)  # a dozen float32 roundings of the peak
