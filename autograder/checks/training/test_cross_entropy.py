"""`cross_entropy`: held against torch's own, also where a probability underflows."""

from collections.abc import Iterator

import torch
import torch.nn.functional as F
from torch import Tensor

from autograder.checking import Case, Draw, OffLimits, TensorContract, cases
from autograder.checks.lengths import LONG


class TestCrossEntropy(TensorContract):
    off_limits = OffLimits("It does the whole exercise.", operations="cross_entropy|nll_loss")
    errors = {
        "index -100 is out of bounds|Class values must be non-negative": "An ignored target is "
        "used as a token id. It need not be one, even if its loss is thrown away afterwards."
    }

    @staticmethod
    def reference(logits: Tensor, targets: Tensor, ignore_index: int = -100) -> Tensor:
        classes_second = logits[None].movedim(-1, 1)
        return F.cross_entropy(classes_second, targets[None], ignore_index=ignore_index)

    @staticmethod
    def case(draw: Draw, about: str, *shape: int) -> Case:
        return Case(about, logits=draw(*shape, std=2), targets=draw.ids(shape[-1], *shape[:-1]))

    @cases(points=4)
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Averages minus the log-probabilities of the targets"""
        yield Case(logits=draw.of([[0, 1, 2], [3, 0, 0]]), targets=torch.tensor([1, 0]))
        yield self.case(draw, "two axes", draw.size(6, 9), 5)
        yield self.case(draw, "three axes of equal size", 3, 3, 3)
        yield self.case(draw, "three axes", 2, 3, draw.size(5, 9))

    @cases(points=3, advice="An ignored position adds nothing to the sum, or to the count.")
    def test_ignored(self, draw: Draw) -> Iterator[Case]:
        """Leaves out the positions whose target is -100"""
        yield Case("an ignored target", logits=draw(3, 4), targets=torch.tensor([0, -100, 2]))
        targets = torch.tensor([[1, 0, 4], [3, -100, -100]])
        yield Case("a padded sequence", logits=draw(2, 3, 5), targets=targets)

    @cases(advice="`ignore_index` may be any integer, and only it marks a position as ignored.")
    def test_ignore_index(self, draw: Draw) -> Iterator[Case]:
        """Follows ignore_index"""
        for ignored, where in (0, "inside"), (9, "beyond"):
            targets = torch.tensor([[1, ignored, 3], [2, 1, ignored]])
            about = f"an ignore_index {where} the vocabulary"
            yield Case(about, logits=draw(2, 3, 4), targets=targets, ignore_index=ignored)

    @cases(points=3, advice="An exponential can overflow, and a probability can round to 0.")
    def test_stable(self, draw: Draw) -> Iterator[Case]:
        """Is accurate for large logits"""
        targets = torch.tensor([1, 2])
        sure, far = [[60, -60, 0], [0, 1, 2]], [[1e4, 1e4 - 2, 1e4 - 1], [-1e4, -1e4 + 1, -1e4]]
        yield Case("a target that is very unlikely", logits=draw.of(sure), targets=targets)
        yield Case("large logits", logits=100 + draw(2, 3), targets=targets)
        # Near 1e4, one float32 is 1e-3 from the next.
        yield Case("logits far from 0", logits=draw.of(far), targets=targets).within(4e-3)
        yield Case("logits far apart", logits=draw.of([[1e3, 0, 0], [0, 0, -1e3]]), targets=targets)

    @cases(advice="A logit of -inf is a token with no chance. Mind that 0 times infinity is NaN.")
    def test_minus_infinity(self, draw: Draw) -> Iterator[Case]:
        """Accepts logits of -inf"""
        logits = draw(1, 3, 4)
        logits[..., [0, -1]] = -torch.inf
        yield Case("logits of -inf", logits=logits, targets=torch.tensor([[1, 2, 2]]))
        targets = torch.tensor([[1, -100, 2]])
        yield Case("-inf at an ignored position", logits=logits, targets=targets)

    @cases(advice="The vocabulary is the last axis, however many come before it.")
    def test_sizes(self, draw: Draw) -> Iterator[Case]:
        """Works for any number of axes"""
        yield self.case(draw, "no leading axis", 4)
        yield self.case(draw, "four axes, one of size 1", 2, 1, 3, 4)
        yield self.case(draw, "a large vocabulary", 1, 3, LONG)
