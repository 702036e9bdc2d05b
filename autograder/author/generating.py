"""Runs a solution and its known mistakes, to make the files that stand in for them."""

import warnings
from collections.abc import Iterator
from itertools import combinations

import numpy as np
import torch

from autograder.book import Book, generated
from autograder.book.edits import Edit, code_of, edited, edits_of
from autograder.book.stubs import STARTER, make_stub
from autograder.checking.collection import Check, mount
from autograder.checking.failure import ours
from autograder.checking.verdicts import trials_for, verdict
from autograder.errors import WorkbookError
from autograder.marking.account import against_itself
from autograder.marking.catalogue import Catalogue, Combination
from autograder.marking.fingerprints import (
    KIND,
    RAISED,
    TYPES,
    Sample,
    alike,
    of_error,
    of_outcome,
    samples_of,
)
from autograder.marking.judging import checks_of
from autograder.marking.variants import Variant, solutions_for, with_answer
from autograder.worker import wire

# How many of the first edits are combined in twos, in threes and in fours.
COMBINED = {2: 60, 3: 16, 4: 8}
_RETURNS = "{0} = (lambda right: lambda *a, **k: right(*a, **k){1})({0})"


def generate(book: Book, id: str) -> str:
    """Returns a line that says what was made."""
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    torch._C._set_deterministic_algorithms(True, warn_only=True)  # as in a worker
    mount(book)
    exercise, (checks, outputs) = book[id], checks_of(book, id)
    outputs.recorded, outputs.may_run = {}, True
    with ours(exercise.checks):
        _ask_for_every_output(checks, book, id)
        catalogue = _catalogue(checks, book, id) if exercise.edits_file.is_file() else None
    exercise.outputs_file.unlink(missing_ok=True)
    exercise.mistakes_file.unlink(missing_ok=True)
    if outputs.recorded:
        generated.write(exercise.outputs_file, exercise, wire.encode_reply(outputs.recorded))
    if not catalogue:
        return f"{id}: {len(outputs.recorded)} outputs"
    fields = vars(catalogue) | {"prints": catalogue.prints.T}  # like beside like, to compress
    prices = fields.pop("prices")
    generated.write(exercise.mistakes_file, exercise, wire.encode_reply(fields), prices=prices)
    return f"{id}: {len(prices)} known mistakes in {len(catalogue.combinations)} combinations"


def _ask_for_every_output(checks: list[Check], book: Book, id: str) -> None:
    """Those that a right answer's checks ask for, and those that a partly right one's may."""
    with trials_for(checks, solutions_for(book, id), id) as trials:
        for check, failure, _ in (verdict(check, trials) for check in checks):
            if failure:
                raise WorkbookError(f"The solution of {id} fails {check.label!r}:\n{failure}")
    samples = samples_of(checks)
    for declaration, case, _ in samples:
        backward = any(each.how.backward for each in samples if each.declaration is declaration)
        optional = tuple(name for name, value in declaration.defaults().items() if value is None)
        for each in (case.twin, case.without(optional)) if declaration.is_recorded() else ():
            declaration.expected(each)
            for float64 in (False, True):
                declaration.expected(case, float64)
                declaration.expected(case, float64, backward)


def _catalogue(checks: list[Check], book: Book, id: str) -> Catalogue:
    exercise, solutions, samples = book[id], solutions_for(book, id), samples_of(checks)
    code, edits = code_of(exercise), edits_of(exercise)
    edits[:0] = _slips_of_return(checks, exercise.defines, {edit.id for edit in edits})
    tolerances = np.array([2 * sample.tolerance for sample in samples])
    prints: dict[Combination, np.ndarray] = {}

    def add(combination: Combination) -> None:
        chosen = [edits[each] for each in combination]
        if len({edit.id for edit in chosen}) == len(chosen) and (text := edited(code, chosen)):
            variant = Variant(with_answer(solutions, id, text), id)
            prints[combination] = np.array([_print(variant, s) for s in samples], np.float32)

    for combination in [(), *combinations(range(len(edits)), 1)]:
        add(combination)
    for single in [*prints][1:]:
        same_types = (prints[single][:, TYPES] == prints[()][:, TYPES]).all()
        if same_types and alike(prints[single], prints[()], tolerances).all():
            del prints[single]
    shown = [edit for (edit,) in [*prints][1:]]
    for size, count in COMBINED.items():
        # One that always raises hides any other, so it is worth no place in threes.
        runs = [edit for edit in shown if size == 2 or (prints[edit,][:, KIND] != RAISED).any()]
        for combination in combinations(runs[:count], size):
            if all(lesser in prints for lesser in combinations(combination, size - 1)):
                add(combination)

    prices = {edit.id: [edit.says, edit.cost] for edit in edits}
    ids, keys = [edit.id for edit in edits], [sample.key for sample in samples]
    catalogue = Catalogue(prices, ids, [], keys, list(prints), np.stack(list(prints.values())))
    faults = []
    for index, edit in enumerate(edits):
        work = with_answer(solutions, id, edited(code, [edit]) or "")
        with trials_for(checks, work, id) as trials:
            verdicts = [verdict(check, trials) for check in checks]
            own = against_itself(verdicts, trials)
            failed = [own.get(each.check, each) for each in verdicts]
            failures = [(each.check.clause.name, each.failure) for each in failed if each.failure]
            catalogue.fails.append({})
            for clause, failure in failures:  # a cause is kept only where it is the evidence
                catalogue.fails[-1].setdefault(clause, "" if index in shown else failure.cause)
            found = catalogue.match(samples, trials).edits
        if not failures:
            faults.append(f"[{edit.id}] passes every check. Add a case that catches it.")
        elif any(clause.endswith("off_limits") for clause, _ in failures):
            faults.append(f"[{edit.id}] uses what is off limits. Write it without.")
        elif index not in shown and not failures[0][1].named:
            faults.append(f"[{edit.id}] shows in no small case and no named cause. Add a case.")
        else:
            found = found if index in shown else (catalogue.behind(*failures[0]) or 0,)
            if (told := [ids[each] for each in found]) != [edit.id]:
                faults.append(f"[{edit.id}] is taken for {told}. Merge them, or add a case.")
    if faults:
        raise WorkbookError("\n  ".join([f"In {exercise.edits_file}:", *faults]))
    if STARTER.search(code):
        starter = with_answer(solutions, id, make_stub(exercise.solution))
        with trials_for(checks, starter, id) as trials:
            match = catalogue.match(samples, trials)
        catalogue.starter = () if match.other_values else match.edits
    return catalogue


def _slips_of_return(checks: list[Check], names: list[str], taken: set[str]) -> Iterator[Edit]:
    """Any function that returns a pair has these two."""
    for each in dict.fromkeys(check.declaration for check in checks):
        if len(each.outputs) == 2 and not each.adapter and (each.subject or len(names) == 1):
            (first, second), name = each.outputs, each.subject or names[0]
            name += ".forward" * (each.cases_of("values")[0].settings is not None)
            swapped = f"The two results are swapped. The order is: {first}, {second}."
            alone = f"Only the {first} is returned. The contract asks for ({first}, {second})."
            for id, says, how in (("swapped", swapped, "[::-1]"), ("first_only", alone, "[0]")):
                if id not in taken:
                    yield Edit(id, says, 2, ["", _RETURNS.format(name, how)])


def _print(variant: Variant, sample: Sample) -> list[float]:
    try:
        outcome = variant.outcome(*sample)
    except Exception as error:
        return of_error(type(error).__name__, str(error))
    return of_outcome(sample, outcome)
