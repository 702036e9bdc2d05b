"""Ten, less the mistakes' costs, and less the share of each clause that fails otherwise."""

import math
from collections import Counter

from autograder.book import POINTS
from autograder.checking.declaration import ORDINARY
from autograder.checking.remote import OUT_OF_TIME, TIME_LIMIT
from autograder.checking.standard import OFF_LIMITS
from autograder.checking.verdicts import Trials
from autograder.marking.account import Account, clause_of, failed_clauses
from autograder.marking.itself import does_work
from autograder.report import UNACCOUNTED, ExerciseResult

UNKNOWN_AT_MOST = 4.0  # about what three known mistakes leave, so that a fourth raises no mark
NO_WORK_AT_MOST = 1.5
_UNTRIED = "The check {!r} cannot run on wrong values, so a further fault there has cost nothing."


def limit_of(account: Account) -> float:
    """The most that the answer may earn, whatever its shares come to."""
    if account.is_starter:
        return 0
    trials = account.trials.values()
    is_wrong = any(clause.endswith(ORDINARY) for clause in failed_clauses(account.verdicts))
    if account.is_priced and is_wrong and not account.mistakes and not any(map(does_work, trials)):
        return UNKNOWN_AT_MOST if any(trial.unfinished for trial in trials) else NO_WORK_AT_MOST
    return UNKNOWN_AT_MOST if account.is_unknown else POINTS


def limit_on_fresh_inputs(account: Account, fresh: Trials) -> float:
    """An answer that can do nothing on other numbers knows the public cases by heart."""
    for each, public in account.trials.items() if account.is_priced else ():
        other = fresh[each]
        if not other.works if public.works else does_work(public) and not does_work(other):
            return NO_WORK_AT_MOST
    return POINTS


def shares_lost(result: ExerciseResult, account: Account) -> dict[str, float]:
    """Out of 10, for each clause that is charged."""
    shares: Counter[str] = Counter()
    for each in account.verdicts:
        shares[each.check.clause.name] += each.check.clause.points
    charged = _charged(account) | {each.clause for each in result.failures if each.hidden}
    return {clause: POINTS * shares[clause] / shares.total() for clause in sorted(charged)}


def mark_down(result: ExerciseResult, account: Account, limit: float) -> None:
    charged = shares_lost(result, account)
    left = POINTS - sum(charged.values())
    # Down to a half point, so that the smallest clause still costs something.
    left = min(math.floor(2 * left + 1e-9) / 2, POINTS - 0.5 * bool(charged))
    if is_banned := any(each.clause == OFF_LIMITS for each in result.failures):
        left, result.mistakes = 0, []
        result.checks.sort(key=lambda each: (each.clause, each.status) != (OFF_LIMITS, "failed"))
    result.status, result.left, result.limit = "failed", left, limit
    result.add_up()

    trials = account.trials.values()
    result.review = sorted({reason for trial in trials for reason in trial.worker.review})
    result.timed_out = TIME_LIMIT * (OUT_OF_TIME in result.review)
    # A crash on every case may hide further mistakes, even where its own cause is known.
    is_clear = all(each.named for each in result.failures) and all(trial.runs for trial in trials)
    if (
        account.is_priced
        and not (result.review or is_banned)
        and (account.is_unknown or not is_clear)
    ):
        result.review = [UNACCOUNTED]
    if result.score:
        result.review += [_UNTRIED.format(check.label) for check in account.untried]


def _charged(account: Account) -> set[str]:
    """The clauses that fail for no known mistake. Of those with one cause, only the first."""
    runs_well = account.mistakes or all(trial.works for trial in account.trials.values())
    by_cause: dict[object, str] = {}
    for check, failure, _ in account.verdicts:
        if failure and check not in account.explained:
            cause = failure.cause if failure.named else failure.key
            is_written = not account.trials[check.declaration].unfinished
            is_shared = account.is_priced and runs_well and is_written and cause
            by_cause.setdefault(cause if is_shared else check, clause_of(check))
    return set(by_cause.values())
