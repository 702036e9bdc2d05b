"""An exercise's known mistakes, and the combination of them that an answer's results bear out."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from autograder.book import Exercise, generated
from autograder.checking.declaration import ORDINARY
from autograder.checking.explanation import Raised
from autograder.checking.failure import Failure
from autograder.checking.verdicts import Trials
from autograder.marking.fingerprints import (
    EXACT,
    KIND,
    RAISED,
    SUMS,
    TELLING,
    TYPES,
    Sample,
    alike,
    of_error,
    of_outcome,
)
from autograder.report import Mistake
from autograder.worker import wire

Combination = tuple[int, ...]  # of edits, by their place in the catalogue


@dataclass(frozen=True)
class Match:
    """The edits that an answer is shown to make, and the samples that they do not explain."""

    edits: Combination
    other_values: list[Sample]
    other_types: list[Sample]


@dataclass
class Catalogue:
    prices: dict[str, list[Any]]  # by id: the sentence and the cost
    ids: list[str]  # of each edit's mistake
    fails: list[dict[str, str]]  # for each edit: the clauses that it fails, and their causes
    keys: list[str]  # of the samples
    combinations: list[Combination]  # fewest first. An edit that no sample shows is in none
    prints: np.ndarray  # (combination, sample, 6)
    starter: Combination = ()  # the edits that the starter code makes, if there is any

    def mistakes(self, edits: Combination) -> list[Mistake]:
        made = {self.ids[edit] for edit in edits}
        return [Mistake(id, *price) for id, price in self.prices.items() if id in made]

    def behind(self, clause: str, failure: Failure) -> int | None:
        """An edit that no sample shows, but that fails this very check with this very cause."""
        for edit, fails in enumerate(self.fails):
            if (edit,) not in self.combinations and next(iter(fails.items())) == (
                clause,
                failure.cause,
            ):
                return edit
        return None

    def match(self, samples: list[Sample], trials: Trials) -> Match:
        """The fewest edits that explain the most samples, each with evidence of its own."""
        samples = [sample for sample in samples if sample.key in self.keys]
        prints = self.prints[:, [self.keys.index(sample.key) for sample in samples]]
        theirs = np.array(list(fingerprints(samples, trials)), np.float32).reshape(-1, 6)
        evidence = _Evidence(samples, theirs)
        values, types = evidence.same_values(prints), evidence.same_types(prints)
        errors = (prints[..., EXACT] == theirs[:, EXACT]) & evidence.raised
        rows = {combination: row for row, combination in enumerate(self.combinations)}

        def is_borne_out(row: int) -> bool:
            edits = self.combinations[row]
            if len(edits) > 1 and evidence.is_blank:  # mistakes that leave nothing, between them
                return False
            lesser = (rows.get(tuple(e for e in edits if e != left_out)) for left_out in edits)
            return all(
                each is not None and evidence.prefers(prints[row], prints[each]) for each in lesser
            )

        fit = 4 * values.sum(1) + (values & types).sum(1) + errors.sum(1)
        best = next(filter(is_borne_out, np.argsort(-fit, kind="stable")))
        return Match(
            self.combinations[best],
            [sample for sample, same in zip(samples, values[best], strict=True) if not same],
            [s for s, other in zip(samples, values[best] & ~types[best], strict=True) if other],
        )


class _Evidence:
    """An answer's fingerprints, to hold variants against."""

    def __init__(self, samples: list[Sample], prints: np.ndarray) -> None:
        self.prints, self.raised = prints, prints[:, KIND] == RAISED
        self.tolerances = np.array([sample.tolerance for sample in samples])
        self.plain = np.array([not sample.how.backward for sample in samples], bool)
        self.ordinary = self.plain & [sample.case.group == ORDINARY for sample in samples]
        returned = prints[self.ordinary & ~self.raised]
        # Text and bytes add nothing to the sums, and still tell.
        has_content = returned[:, SUMS].any() or (returned[:, KIND] == TELLING).any()
        self.is_blank = len(returned) > 0 and not has_content

    def same_values(self, prints: np.ndarray) -> np.ndarray:
        return alike(prints, self.prints, self.tolerances)

    def same_types(self, prints: np.ndarray) -> np.ndarray:
        return prints[..., TYPES] == self.prints[:, TYPES]

    def prefers(self, variant: np.ndarray, lesser: np.ndarray) -> bool:
        """Whether the answer shows the one edit by which two variants differ."""
        fits, fits_lesser = self.same_values(variant), self.same_values(lesser)
        effect = ~alike(variant, lesser, 2 * self.tolerances)
        if not effect.any():  # it changes only a type, or how the variant raises
            place = TYPES if (variant[:, TYPES] != lesser[:, TYPES]).any() else EXACT
            effect = variant[:, place] != lesser[:, place]
            return effect.any() and (variant[effect, place] == self.prints[effect, place]).all()
        if (effect & fits_lesser & ~self.raised).any():
            return False
        # Where the answer raises and the variant does not, another fault hides the evidence.
        seen = effect & (fits | ~self.raised)
        telling = fits & (variant[:, KIND] == TELLING)
        # On a few odd sizes, many variants coincide.
        if (telling & self.ordinary).sum() < 2 and 2 * fits[
            self.ordinary
        ].sum() < self.ordinary.sum():
            return False
        if (seen & telling).any():
            return fits[seen & self.ordinary].all() and 2 * fits[seen].sum() > seen.sum()
        # Errors, NaNs and constants have many causes, so nothing less than a perfect fit will do.
        same_errors = (variant[:, EXACT] == self.prints[:, EXACT])[effect].all()
        return same_errors and fits[effect | self.ordinary].all()


def fingerprints(samples: list[Sample], trials: Trials) -> Iterator[list[float]]:
    for declaration, trial in trials.items():  # in a few messages, not one for each
        trial.returned(s.case for s in samples if s.declaration is declaration)
    for sample in samples:
        outcome = trials[sample.declaration].result(sample.case, sample.how)
        if isinstance(outcome, Raised):
            yield of_error(outcome.kinds[0], outcome.text)
        else:
            yield of_error("", "") if isinstance(outcome, Failure) else of_outcome(sample, outcome)


def catalogue_of(exercise: Exercise) -> Catalogue | None:
    file = exercise.mistakes_file
    return _load(file, file.read_bytes()) if file.is_file() else None


@lru_cache(maxsize=64)
def _load(file: Path, content: bytes) -> Catalogue:
    header, data = generated.read(file)
    fields = wire.decode_reply(data)
    return Catalogue(header["prices"], **fields | {"prints": fields["prints"].T})
