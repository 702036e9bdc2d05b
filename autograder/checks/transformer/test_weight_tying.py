"""`tie_weights`: one parameter in two layers. Probes build the layers, and look at them after."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn

from autograder.checking import Case, Draw, Failure, OnAnyDevice, Trial, cases, clause
from autograder.worker.modules import BadAttribute

# The shapes of a table and a head that an answer must refuse.
MISFITS: dict[tuple[tuple[int, ...], ...], str] = {
    ((3, 2), (4, 2)): "vocabularies that differ",
    ((3, 2), (3, 4)): "widths that differ",
    ((3, 2), (2, 3)): "a head whose shape is the table's transposed",
    ((3, 2), (1, 2)): "shapes that only broadcast",
}


def layers(table: Tensor, head: Tensor, bias: Tensor | None = None) -> tuple[Any, Any]:
    embedding = nn.Embedding.from_pretrained(table.clone(), freeze=False)
    lm_head = nn.Linear(head.size(1), head.size(0), bias=False)
    lm_head.weight = nn.Parameter(head.clone())
    if bias is not None:
        lm_head.bias = nn.Parameter(bias.clone())
    return embedding, lm_head


def tied_weights(tie: Any, **tensors: Tensor) -> tuple[Tensor, Tensor]:
    embedding, lm_head = layers(**tensors)
    try:
        tie(embedding, lm_head)
    except (ValueError, AssertionError) as refusal:
        if (tensors["table"].shape, tensors["head"].shape) in MISFITS:
            raise
        # In our words, since each answer words its refusal differently.
        raise BadAttribute("Your code refuses two weights of the same shape.") from refusal
    return embedding.weight, lm_head.weight


def backpropagate(embedding: nn.Module, lm_head: nn.Module) -> None:
    loss = lm_head(embedding(torch.tensor([0]))).sin().sum()
    if loss.requires_grad:
        loss.backward()


def after_tying(tie: Any, tensors: dict[str, Tensor]) -> dict[str, Any]:
    embedding, lm_head = layers(**tensors)
    table, bias = embedding.weight, lm_head.bias
    returned = [tie(embedding, lm_head) for _ in range(2)]  # tying twice does no harm
    return {
        "one object": lm_head.weight is embedding.weight,
        "one memory": lm_head.weight.data_ptr() == embedding.weight.data_ptr(),
        "registered": dict(lm_head.named_parameters()).get("weight") is lm_head.weight,
        "keeps table": dict(embedding.named_parameters()).get("weight") is table,
        "keeps bias": lm_head.bias is bias and (bias is None or bias.requires_grad),
        "bias": lm_head.bias,
        "returns None": returned == [None, None],
    }


def table_gradient(tie: Any, tensors: dict[str, Tensor]) -> tuple[Tensor, Tensor | None]:
    embedding, lm_head = layers(**tensors)
    tie(embedding, lm_head)
    backpropagate(embedding, lm_head)
    return embedding.weight, embedding.weight.grad


def after_refusal(tie: Any, tensors: dict[str, Tensor]) -> list[Any]:
    embedding, lm_head = layers(**tensors)
    try:
        tie(embedding, lm_head)
    except ValueError:
        return [embedding.weight, lm_head.weight, lm_head.bias]
    return [None] * 3


class TestWeightTying(OnAnyDevice):
    outputs = ("embedding.weight", "lm_head.weight")
    adapter = staticmethod(tied_weights)

    @staticmethod
    def reference(table: Tensor, head: Tensor, **_: Tensor) -> tuple[Tensor, Tensor]:
        return table, table

    @staticmethod
    def facts(trial: Trial, *others: Case) -> Iterator[tuple[Case, dict[str, Any]]]:
        """What holds after tying, for each ordinary case that runs and for the `others`."""
        trial.require_running()
        for case in [*trial.returned(trial.cases()), *others]:
            yield case, trial.run(after_tying, case.cast(torch.float32).arguments, case=case)

    @cases(points=2, advice="Tying changes no number: the embedding keeps the values that it had.")
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Leaves the embedding's values in both layers"""
        yield Case(table=draw.of([[1], [2]]), head=draw.of([[8], [9]]))
        yield Case("a square table", table=draw(3, 3), head=draw(3, 3))
        yield Case("a head with a bias", table=draw(5, 3), head=draw(5, 3), bias=draw(5))
        yield Case("a table wider than it is long", table=draw(1, 4), head=draw(1, 4))

    @clause("float64", 1, order=3)
    def test_float64(self, trial: Trial) -> None:
        """Works for float64 layers"""
        for case in trial.working():
            if failure := trial.failure(case, float64=True):
                raise failure.note("It works for float32 layers, and not for float64 ones.")

    @clause("identity", 4)
    def test_identity(self, trial: Trial) -> None:
        """Makes both layers hold one and the same parameter"""
        # Not an ordinary case, since doing nothing gets its values right.
        table = trial.draw(2, 2)
        for _, facts in self.facts(trial, Case(table=table, head=table)):
            if not facts["one memory"]:
                raise Failure(
                    "The head has a weight of its own. Even if the values are equal now, the first "
                    "training step would pull the two apart."
                )
            if not facts["one object"]:
                raise Failure(
                    "The layers share memory, but through two parameters, as after .data or a new "
                    "nn.Parameter. Each gets its own gradient, and an optimiser counts both."
                )
            if not facts["registered"]:
                raise Failure("The head's `weight` is no longer the parameter that it registers.")

    @clause("keeps", 1)
    def test_keeps(self, trial: Trial) -> None:
        """Keeps the embedding's parameter and the head's bias, and returns None"""
        trial.require_working()
        for case, facts in self.facts(trial):
            if not facts["keeps table"]:
                raise Failure(
                    "The embedding gets a new parameter. An optimiser that holds the old one would "
                    "go on training that."
                )
            bias = case.cast(torch.float32).arguments.get("bias")
            if not facts["keeps bias"] or (bias is not None and not bias.equal(facts["bias"])):
                raise Failure("The head's bias is changed. Tying concerns the weight alone.", case)
            if not facts["returns None"]:
                raise Failure(
                    "The function returns a value. It changes the head, and returns None."
                )

    @clause("gradients", 3, order=4)
    def test_gradients(self, trial: Trial) -> None:
        """Gives the table the dense sum of both uses' gradients"""
        trial.require_running()
        for case in trial.returned(trial.cases()[:3]):
            tensors = case.cast(torch.float32).arguments
            table, got = trial.run(table_gradient, tensors, case=case)
            if got is None:
                raise Failure(
                    "The table gets no gradient. Mind that freezing either weight freezes both."
                )
            untied = layers(table.double(), table.double(), case.arguments.get("bias"))
            backpropagate(*untied)
            expected = untied[0].weight.grad + untied[1].weight.grad
            # The table's entries are of order 1, and so are the few terms of its gradient.
            if not torch.allclose(got.double(), expected, rtol=0, atol=1e-4):
                cause = (
                    "After looking up id 0 and scoring it, the table's gradient should be the sum "
                    "of both uses, and so reach every row. The head's share is missing or wrong."
                )
                raise Failure(cause, case, expected=expected, got=got)

    @clause("errors", 2)
    def test_errors(self, trial: Trial) -> None:
        """Raises ValueError, and changes nothing, if the shapes differ"""
        for (table_shape, head_shape), about in MISFITS.items():
            table, head = trial.draw(*table_shape), trial.draw(*head_shape)
            bias = trial.draw(len(head))
            case = Case(about, table=table, head=head, bias=bias)
            trial.expect_error(case, ValueError)
            before = case.cast(torch.float32).arguments
            after = trial.run(after_refusal, before, case=case)
            for old, new in zip(before.values(), after, strict=True):
                if new is None or not old.equal(new):
                    cause = "The layers are changed before the error is raised. Check first."
                    raise Failure(cause, case)
