"""All that an answer was seen to do, so that a person can mark those that do the same at once."""

import hashlib
import re
from contextlib import suppress

from autograder.checking.declaration import ORDINARY
from autograder.checking.explanation import Raised
from autograder.checking.failure import Failure, NoVerdict, show
from autograder.checking.verdicts import Trials, Verdict
from autograder.marking.account import Account, against_itself
from autograder.marking.catalogue import fingerprints
from autograder.marking.fingerprints import KIND, SUMS, TELLING, samples_of
from autograder.marking.itself import does_work
from autograder.report import Behaviour, Mistake

_OF_THE_TEXT = {"in", "line", "where", "raised in", "on line", "with"}  # rows that quote the code


def behaviour_of(
    account: Account, fresh: Trials, secret: list[Verdict], mistakes: list[Mistake]
) -> Behaviour:
    """Its results on every small case, public and fresh, and how it fares in every check."""
    verdicts, sums, telling = [*account.verdicts, *secret], [], 0
    if is_working := all(map(does_work, account.trials.values())):
        with suppress(NoVerdict):  # these cost nothing, and only tell answers apart
            verdicts += against_itself(account.verdicts, account.trials).values()
    exact: list[object] = [sorted(each.id for each in mistakes)]
    exact += [(each.check.label, _gist(each.failure)) for each in verdicts]
    for trials in account.trials, fresh:
        seed = next(iter(trials.values())).seed
        samples = samples_of([each.check for each in account.verdicts], seed)
        for sample, row in zip(samples, fingerprints(samples, trials), strict=True):
            result = trials[sample.declaration].result(sample.case, sample.how)
            exact.append(_gist(result) if isinstance(result, Failure) else row[: SUMS.start])
            sums += [round(float(each) / sample.tolerance, 1) for each in row[SUMS]]
            telling += row[KIND] == TELLING and sample.case.group == ORDINARY
    key = hashlib.sha256(repr(exact).encode()).hexdigest()
    return Behaviour(key, sums, is_telling=is_working and telling > 1)


def _gist(failure: Failure | None) -> object:
    """What went wrong, wherever in the file that was."""
    if isinstance(failure, Raised):
        return failure.kinds[0], re.sub(r"0x[0-9a-f]+", "", failure.text)
    if failure is None or failure.waits:
        return failure and "waits"
    rows = {label: show(row) for label, row in failure.rows.items() if label not in _OF_THE_TEXT}
    return failure.cause, rows
