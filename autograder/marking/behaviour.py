"""All that an answer was seen to do, so that a person can mark those that do the same at once."""

import hashlib
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from autograder.checking.case import Case
from autograder.checking.collection import Check
from autograder.checking.declaration import ORDINARY
from autograder.checking.explanation import Raised
from autograder.checking.failure import Failure, NoVerdict, show
from autograder.checking.trial import Trial
from autograder.checking.verdicts import Trials, Verdict, verdict
from autograder.marking.account import Account, against_itself
from autograder.marking.catalogue import fingerprints
from autograder.marking.fingerprints import KIND, SUMS, TELLING, Sample, samples_of
from autograder.marking.itself import does_work
from autograder.report import Behaviour, ExerciseResult
from autograder.worker.calls import PLAINLY, How

_OF_THE_TEXT = {"in", "line", "where", "raised in", "on line", "with"}  # rows that quote the code


class _Onlooker(Trial):
    """Notes the cases that a check expects, so that it goes on past the first wrong one."""

    def __init__(self, trial: Trial, samples: list[Sample]) -> None:
        vars(self).update(vars(trial))
        self._samples = samples

    def expect(self, cases: Iterable[Case], **how: Any) -> None:
        self._samples += [Sample(self.declaration, case, How(**how)) for case in cases]


def behaviour_of(
    result: ExerciseResult, account: Account, fresh: Trials, secret: list[Check]
) -> Behaviour:
    """Its results on every case, public, fresh and hidden, and how it fares in every check."""
    public, verdicts = [each.check for each in account.verdicts], list(account.verdicts)
    samples = samples_of(public, next(iter(fresh.values())).seed)
    onlookers: Trials = {each: _Onlooker(trial, samples) for each, trial in fresh.items()}
    verdicts += verdicts_if_any([each for each in secret if each not in public], onlookers)
    samples += samples_of(public)
    if is_working := all(map(does_work, account.trials.values())):
        with suppress(NoVerdict):
            verdicts += against_itself(account.verdicts, account.trials).values()
        for each, trial in account.trials.items():
            samples += [Sample(each, c, PLAINLY) for c in trial.every_case() if each.is_large(c)]

    exact: list[object] = [sorted(each.id for each in result.mistakes)]
    exact += [(each.clause, each.hidden) for each in result.failures]
    exact += [(each.check.label, _gist(each.failure)) for each in verdicts]
    sums, telling = [], 0
    for sample, row in zip(samples, fingerprints(samples, fresh), strict=True):
        outcome = fresh[sample.declaration].result(sample.case, sample.how)
        exact.append(_gist(outcome) if isinstance(outcome, Failure) else row[: SUMS.start])
        sums += [round(float(each) / sample.tolerance, 1) for each in row[SUMS]]
        telling += row[KIND] == TELLING and sample.case.group == ORDINARY
    key = hashlib.sha256(repr(exact).encode()).hexdigest()
    return Behaviour(key, sums, is_telling=is_working and telling > 1)


def verdicts_if_any(checks: list[Check], trials: Trials) -> list[Verdict]:
    """For checks that cost nothing. One that counts on right values may give no verdict."""
    verdicts = []
    for check in checks:
        with suppress(NoVerdict):
            verdicts.append(verdict(check, trials))
    return verdicts


def _gist(failure: Failure | None) -> object:
    """What went wrong, wherever in the file that was."""
    if isinstance(failure, Raised):
        return failure.kinds[0], re.sub(r"0x[0-9a-f]+", "", failure.text)
    if failure is None or failure.waits:
        return failure and "waits"
    rows = {label: show(row) for label, row in failure.rows.items() if label not in _OF_THE_TEXT}
    return failure.cause, rows
