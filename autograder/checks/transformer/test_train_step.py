"""`train_step`: one step of SGD, on a model that is only a table of logits."""

import inspect
from collections.abc import Callable, Iterator
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from autograder.checking import Case, Draw, OnAnyDevice, TakesArrays, cases
from autograder.checks.lengths import LONG

MOMENTUM = 0.5
# A case's `model` is only for the report, where it explains the row of the `table`.
MODEL = "logits = table[inputs]"
WITH_GAIN = "logits = gain * table[inputs], with no gain in eval mode"


class Table(nn.Module):
    """A token's logits are its row times `gain`. Like dropout, that acts in training only."""

    def __init__(self, table: Tensor, gain: float) -> None:
        super().__init__()
        self.weight, self.gain = nn.Parameter(table.detach().clone()), gain

    def forward(self, ids: Tensor) -> Tensor:
        return F.embedding(ids, self.weight) * (self.gain if self.training else 1)


def real_sgd(model: nn.Module, **options: float) -> torch.optim.Optimizer:
    """Torch's own SGD, less the decorators that import its compiler, which takes seconds."""
    names = ("add_param_group", "zero_grad", "step", "state_dict", "load_state_dict")
    methods = {name: inspect.unwrap(getattr(torch.optim.SGD, name)) for name in names}
    methods["step"] = torch.no_grad()(methods["step"])
    return type("SGD", (torch.optim.SGD,), methods)(model.parameters(), foreach=False, **options)


def stepped(
    train_step: Any,
    inputs: Tensor,
    targets: Tensor,
    model: str,
    table: Tensor,
    lr: float,
    gain: float = 1,
    stale_grad: Tensor | None = None,
    momentum: Tensor | None = None,
) -> tuple[Any, Tensor]:
    module = Table(table, gain)
    optimizer = real_sgd(module, lr=lr, momentum=0 if momentum is None else MOMENTUM)
    if stale_grad is not None:
        module.weight.grad = stale_grad.detach().clone()
    if momentum is not None:
        optimizer.state[module.weight]["momentum_buffer"] = momentum.detach().clone()
    with torch.enable_grad():
        return train_step(module, optimizer, inputs, targets), module.weight.detach()


def mean_loss(logits: Tensor, targets: Tensor, **options: Any) -> Tensor:
    return F.nll_loss(logits.log_softmax(-1).movedim(-1, 1), targets, **options)


def step(
    loss_of: Callable[[Tensor, Tensor], Tensor] = mean_loss,
    change: Callable[[Tensor, dict[str, Any]], Tensor] = lambda gradient, given: gradient,
) -> Any:
    """One step of SGD, worked out. A mistake replaces the loss, or changes the gradient."""

    def run(**given: Any) -> tuple[float, Tensor]:
        table = given["table"].detach().requires_grad_()
        loss = loss_of(given.get("gain", 1) * table[given["inputs"]], given["targets"])
        [gradient] = torch.autograd.grad(loss, table)
        velocity = change(gradient, given) + MOMENTUM * given.get("momentum", 0)
        return loss.item(), table.detach() - given["lr"] * velocity

    return run


class TestTrainStep(TakesArrays, OnAnyDevice):
    outputs = ("loss", "table after the step")
    adapter = staticmethod(stepped)
    reference = staticmethod(step())

    @staticmethod
    def case(draw: Draw, about: str, batch: int, seq: int, vocab: int, **given: Any) -> Case:
        inputs, targets = draw.ids(4, batch, seq), 1 + draw.ids(vocab - 1, batch, seq)
        table = draw(4, vocab) / given.get("gain", 1)
        model = WITH_GAIN if "gain" in given else MODEL
        return Case(
            about, inputs=inputs, targets=targets, model=model, table=table, lr=0.3, **given
        )

    @cases(points=4, advice="The model here looks up each input's logits in `table`.")
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Returns the mean cross-entropy, and takes one step on it"""
        inputs, targets = torch.tensor([[0, 1]]), torch.tensor([[2, 1]])
        table = draw.of([[0, 0, 1], [2, 0, 0]])
        yield Case(inputs=inputs, targets=targets, model=MODEL, table=table, lr=1.0)
        yield self.case(draw, "several sequences", 2, 3, 5)
        yield self.case(draw, "several sequences", 3, draw.size(4, 6), 7)

    @cases(points=2, advice="What earlier steps left in `.grad` plays no part in this one.")
    def test_stale_gradients(self, draw: Draw) -> Iterator[Case]:
        """Clears the gradients that were left from earlier"""
        yield self.case(draw, "gradients left from earlier", 2, 3, 5, stale_grad=draw(4, 5))

    @cases(advice="The optimizer makes the update, from its own state and the gradient as it is.")
    def test_update(self, draw: Draw) -> Iterator[Case]:
        """Leaves the update to the optimizer, and does not clip"""
        yield self.case(draw, "an optimizer with momentum", 2, 3, 5, momentum=draw(4, 5))
        yield self.case(draw, "a large gradient", 2, 3, 5, gain=10_000)

    @cases(advice="A probability can round to 0, and an exponential overflow. The loss does not.")
    def test_large_logits(self, draw: Draw) -> Iterator[Case]:
        """Is right when the model is very sure, and wrong"""
        inputs, targets = torch.tensor([[0, 1]]), torch.tensor([[1, 2]])
        table = draw.of([[120, 0, 0], [-150, -150, -150]])
        yield Case("large logits", inputs=inputs, targets=targets, model=MODEL, table=table, lr=1.0)

    @cases(advice="The logits are (batch, seq, vocab) at any size, and all positions count alike.")
    def test_sizes(self, draw: Draw) -> Iterator[Case]:
        """Works for any sizes, and any target"""
        zeros = self.case(draw, "targets of 0", 2, 2, 3)
        zeros.arguments["targets"][0] = 0
        yield zeros
        yield self.case(draw, "a single position", 1, 1, 3)
        yield self.case(draw, "many sequences of one token", 67, 1, 4)
        yield self.case(draw, "as many positions as tokens in the vocabulary", 3, 3, 3)
        yield self.case(draw, "a large vocabulary", 2, 40, LONG)


# Known mistakes

CLIPPED = "The gradient is clipped{}. This step has no clipping."


def clipped_to(norm: float) -> Any:
    return step(change=lambda gradient, _: gradient * (norm / gradient.norm()).clamp(max=1))


def raised_by(tiny: float) -> Any:
    return step(lambda logits, targets: F.nll_loss((logits.softmax(-1) + tiny).log().mT, targets))


def returning(loss_of: Callable[[Tensor, Tensor], Tensor]) -> Any:
    """The right step, beside another loss."""
    return lambda **given: (step(loss_of)(**given)[0], step()(**given)[1])


def returning_the_later_loss(**given: Any) -> tuple[float, Tensor]:
    _, table = step()(**given)
    later, _ = step()(**given | {"table": table})
    return later, table


TestTrainStep.mistakes = {
    "The parameters do not move. The optimizer has to step after the backward pass, and "
    "before the gradients are cleared again.": step(change=lambda gradient, _: 0 * gradient),
    "Gradients left from earlier are added to the new ones. They have to be cleared before "
    "the backward pass.": step(change=lambda new, given: new + given.get("stale_grad", 0)),
    "The step is twice as large as it should be.": step(change=lambda grad, _: 2 * grad),
    "The step goes uphill.": step(change=lambda gradient, _: -gradient),
    "The loss is the mean, but the step is taken on the sum.": (
        step(change=lambda gradient, given: gradient * given["targets"].numel())
    ),
    "The parameters are updated without the optimizer that was passed, so its momentum is "
    "lost.": step(change=lambda gradient, given: gradient - MOMENTUM * given.get("momentum", 0)),
    **{CLIPPED.format(f" to a norm of {n}"): clipped_to(n) for n in (0.25, 0.5, 1, 5, 10)},
    CLIPPED.format(" at ±1"): step(change=lambda gradient, _: gradient.clamp(-1, 1)),
    "The loss that is returned is from after the update. Return the one from before it.": (
        returning_the_later_loss
    ),
    "The step is right, but what is returned is the sum of the losses, not their mean.": (
        returning(lambda logits, targets: mean_loss(logits, targets, reduction="sum"))
    ),
    "The step is right, but what is returned is the perplexity, not the loss.": (
        returning(lambda logits, targets: mean_loss(logits, targets).exp())
    ),
    "The softmax is applied twice: torch's cross-entropy takes logits, and applies its own.": (
        step(lambda logits, targets: mean_loss(logits.softmax(-1), targets))
    ),
    "The loss is summed over the positions, not averaged.": (
        step(lambda logits, targets: mean_loss(logits, targets, reduction="sum"))
    ),
    "The loss is averaged over the batch, but summed along each sequence.": (
        step(lambda logits, targets: mean_loss(logits, targets) * targets.size(1))
    ),
    "The loss is averaged along each sequence, but summed over the batch.": (
        step(lambda logits, targets: mean_loss(logits, targets) * len(targets))
    ),
    "The loss has the wrong sign: it is minus the log-probability.": (
        step(lambda logits, targets: -mean_loss(logits, targets))
    ),
    "The targets are shifted once more. They are already shifted.": (
        step(lambda logits, targets: mean_loss(logits[:, :-1], targets[:, 1:]))
    ),
    "Only the last position counts. Every position has a target.": (
        step(lambda logits, targets: mean_loss(logits[:, -1:], targets[:, -1:]))
    ),
    "Targets of 0 are ignored, as if they were padding. Every position counts.": (
        step(lambda logits, targets: mean_loss(logits, targets, ignore_index=0))
    ),
    "The logits are never normalised. NLL loss expects log-probabilities.": (
        step(lambda logits, targets: F.nll_loss(logits.mT, targets))
    ),
    "The logarithm is missing: NLL loss expects log-probabilities, not probabilities.": (
        step(lambda logits, targets: F.nll_loss(logits.softmax(-1).mT, targets))
    ),
    "The logits are reshaped to (batch, vocab, seq), which scrambles them: a reshape does "
    "not swap axes.": step(lambda x, targets: mean_loss(x.reshape(x.mT.shape).mT, targets)),
    "The labels are smoothed. The loss is the plain cross-entropy.": (
        step(lambda logits, targets: F.cross_entropy(logits.mT, targets, label_smoothing=0.1))
    ),
    "The probabilities are worked out before their logarithm is taken, and a tiny one rounds "
    "to 0 on the way.": step(lambda x, targets: F.nll_loss(x.softmax(-1).log().mT, targets)),
    "The exponentials of the logits overflow. They need shifting first, as in a softmax.": (
        step(lambda x, targets: F.nll_loss((x - x.exp().sum(-1, True).log()).mT, targets))
    ),
    **{
        f"{tiny:g} is added to the probabilities, which caps the loss.": raised_by(tiny)
        for tiny in (1e-8, 1e-9, 1e-10, 1e-12)
    },
    "The model is switched to eval mode, which would turn its dropout off while it trains.": (
        lambda gain=1, **given: step()(**given)
    ),
}
TestTrainStep.errors = {
    "Expected target size|Expected input batch_size|multi-target not supported": "Torch's "
    "cross-entropy looks for the classes on axis 1, and wants one target for each of the "
    "other entries. These logits have the classes last.",
    "does not require grad and does not have a grad_fn": "The loss is cut off from the "
    "parameters, by .detach(), .item(), argmax, no_grad or a new tensor.",
    "'float' object has no attribute 'backward'": "A Python float has no history. The "
    "backward pass needs the loss while it is still a tensor.",
    "implicitly created only for scalar": "The backward pass needs one number: the mean loss.",
}
