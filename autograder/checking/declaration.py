"""What a check file declares: a reference, known mistakes, bans, and clauses with their cases."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any, ClassVar, NamedTuple

import torch

from autograder.checking import comparison
from autograder.checking.case import Case, Draw
from autograder.checking.failure import ours
from autograder.worker.bans import OffLimits
from autograder.worker.calls import PLAINLY, Call, How
from autograder.worker.values import gradients, is_float_tensor, mapped, parts, snapshot
from autograder.worker.wire import Packed, kept

ORDINARY = "values"  # the clause whose cases are ordinary use; all others are edges
PUBLIC_SEED = "public"
LARGE = 1500  # a case with more numbers than this is run once, and is given longer

CaseMaker = Callable[[Any, Draw], Iterable[Case]]


class Clause(NamedTuple):
    name: str
    points: int
    order: int  # a lower one runs first, and so is the failure that a student reads
    fresh: bool


def clause(name: str, points: int = 0, *, order: int = 2, fresh: bool = True) -> Any:
    """Mark a check as part of a clause, which earns its points if none of its checks fails.

    Points are shares of the exercise's ten. Unless `fresh` is off, an instructor's grading runs
    the check again on fresh inputs.
    """

    def mark(check: Any) -> Any:
        check.clause = Clause(name, points, order, fresh)
        return check

    return mark


def cases(points: int = 1, advice: str = "") -> Callable[[CaseMaker], Any]:
    """Make a clause of a method that yields cases, smallest first.

    Its check holds each against the reference, and the standard checks use them again. `advice`
    is shown with a failure that matches no known mistake, so it states a fact and guesses nothing.
    """

    def decorate(make: CaseMaker) -> Any:
        name = make.__name__.removeprefix("test_")

        def check(self: Any, trial: Any) -> None:
            trial.expect_group(name)

        check.__doc__ = make.__doc__
        vars(check).update(make=make, advice=advice)
        return clause(name, points, order=1 if name == ORDINARY else 2)(check)

    return decorate


def recorded(signature: Callable[..., Any]) -> Any:
    """Mark a `reference` that has no body: the solution's outputs stand in for it."""
    vars(signature)["is_recorded"] = True
    return staticmethod(signature)


def members(cls: type) -> list[str]:
    """A class's names as pytest lists them: the inherited ones first."""
    owners = {name: owner for owner in reversed(cls.__mro__) for name in vars(owner)}
    return [name for each in reversed(cls.__mro__) for name in vars(each) if owners[name] is each]


class Declaration:
    # Which of the exercise's names is called. If it has several and none is given here, `adapter`
    # and the probes get an object that holds them all.
    subject: ClassVar[str] = ""
    # Takes a case's arguments by name; for a module also its settings, and `weights`. The answer
    # is passed by keyword whatever has a default here.
    reference: ClassVar[Callable[..., Any]]
    # These two are set when the file is loaded.
    book_format: ClassVar[int] = 2
    outputs_on_record: ClassVar[Any]  # stands in for a reference that is `recorded`
    # What to tell a student whose outputs are those of a function that is called like `reference`.
    mistakes: ClassVar[dict[str, Callable[..., Any]]] = {}
    # What to tell one whose error, followed by the line that raised it, matches a pattern.
    errors: ClassVar[dict[str, str]] = {}
    off_limits: ClassVar[OffLimits] = OffLimits()
    outputs: ClassVar[tuple[str, ...]] = ("result",)  # the names of a tuple's parts
    # For an answer that takes or gives live objects: `adapter(answer, **arguments)` runs in the
    # worker and returns tensors.
    adapter: ClassVar[Callable[..., Any] | None] = None

    @staticmethod
    def canonical(tensor: torch.Tensor) -> torch.Tensor:
        """Remove from a result whatever the contract leaves free, such as a sign."""
        return tensor

    @classmethod
    @cache
    def groups(cls) -> list[str]:
        checks = [name for name in members(cls) if hasattr(getattr(cls, name, None), "make")]
        names = [name.removeprefix("test_") for name in checks]
        return sorted(names, key=lambda name: name != ORDINARY)

    @classmethod
    @lru_cache(maxsize=512)
    def cases_of(cls, group: str, seed: str = PUBLIC_SEED) -> list[Case]:
        if group not in cls.groups():
            return []
        check = getattr(cls, f"test_{group}")
        with ours(f"the cases of {cls.__name__}"):
            made = list(check.make(cls(), Draw(f"{seed} {cls.__name__} {group}", cls.book_format)))
        for case in made:
            case.group, case.advice = group, check.advice
        if seed == PUBLIC_SEED:
            return made
        # A case that the seed does not change is the public one, which need not be run again.
        public = cls.cases_of(group, PUBLIC_SEED)
        return [next(filter(case.same_as, public), case) for case in made]

    @classmethod
    @cache
    def defaults(cls) -> dict[str, Any]:
        parameters = inspect.signature(cls.reference).parameters.values()
        return {each.name: each.default for each in parameters if each.default is not each.empty}

    @classmethod
    def is_recorded(cls) -> bool:
        return hasattr(cls.reference, "is_recorded")

    @classmethod
    def call(cls, case: Case, how: How = PLAINLY) -> Call:
        case = case.cast(torch.float64 if how.float64 else torch.float32)
        arguments = case.arguments
        if how.device != "cpu" and "device" in cls.defaults():
            arguments = arguments | {"device": how.device}
        return Call(arguments, how, [*cls.defaults()], case.settings, case.weights, cls.adapter)

    @classmethod
    def packed_call(cls, case: Case, how: How) -> Packed:
        if how not in case.known:
            call = cls.call(case, how)
            # The answer gets only copies of these, so the worker may keep them for the next call.
            arguments, weights = mapped(kept, (call.arguments, call.weights))
            case.known[how] = Packed(replace(call, arguments=arguments, weights=weights))
        return case.known[how]

    @classmethod
    def expected(cls, case: Case, float64: bool = False, backward: bool = False) -> dict[str, Any]:
        """The reference's outcome, in float64, on the very numbers that the answer is given."""
        if (key := (float64, backward)) not in case.known:
            given = case if float64 else case.cast(torch.float32)
            with ours(f"the reference of {cls.__name__}"):
                case.known[key] = (
                    cls.outputs_on_record(cls, case, float64, backward)
                    if cls.is_recorded()
                    else evaluate(cls.reference, given.cast(torch.float64), backward)
                )
        return case.known[key]

    @classmethod
    def is_large(cls, case: Case) -> bool:
        if "large" not in case.known:
            values = [*case.arguments.values(), *parts(cls.expected(case)["output"])]
            sizes = [len(each) for each in values if isinstance(each, str | bytes | list | dict)]
            sizes += [each.numel() for each in map(comparison.numbers, values) if each is not None]
            case.known["large"] = max(sizes, default=0) > LARGE
        return case.known["large"]


def evaluate(function: Callable[..., Any], case: Case, backward: bool = False) -> dict[str, Any]:
    """Call a reference or a known mistake."""
    case = case.changed(torch.clone)
    for value in filter(is_float_tensor, case.inputs.values()):
        value.requires_grad_(backward)
    module = {} if case.settings is None else {**case.settings, "weights": case.weights}
    output = function(**case.arguments, **module)
    found = gradients(output, case.inputs) if backward else {}
    return {"output": snapshot(output), "gradients": found}
