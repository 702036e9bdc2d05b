"""Judges one answer: runs its checks, accounts for what fails, and marks it."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from autograder.book import POINTS, Book
from autograder.checking.collection import Check, public_checks, secret_checks
from autograder.checking.explanation import ON_IMPORT
from autograder.checking.failure import NoVerdict, ours
from autograder.checking.remote import Budget
from autograder.checking.standard import OFF_LIMITS
from autograder.checking.verdicts import Trials, Verdict, trials_for, verdict
from autograder.marking import marks, wording
from autograder.marking.account import Account, account_for, clause_of, failed_clauses
from autograder.marking.behaviour import behaviour_of, verdicts_if_any
from autograder.marking.catalogue import catalogue_of
from autograder.marking.outputs import Outputs
from autograder.marking.slips import read_past_slips
from autograder.marking.workings import failures_in_full
from autograder.report import UNACCOUNTED, ExerciseResult, Mistake, Workings
from autograder.submission import Submission


def checks_of(book: Book, id: str) -> tuple[list[Check], Outputs]:
    """The public checks, and what stands in for any reference that they lack."""
    checks, outputs = public_checks(book[id]), Outputs(book, id)
    for check in checks:
        check.declaration.outputs_on_record = outputs
    return checks, outputs


def judge_answer(
    submission: Submission,
    id: str,
    secret: str | None = None,
    hidden: Path | None = None,
    confined: bool = False,
    workings: bool = False,
) -> ExerciseResult:
    exercise, path = submission.book[id], submission.answers[id].path
    checks, outputs = checks_of(submission.book, id)
    with ExitStack() as workers, ours(exercise.checks):
        budget = Budget()

        def try_out(work: Submission) -> Account:
            trials = workers.enter_context(trials_for(checks, work, id, confined, budget))
            return Account(trials, [verdict(check, trials) for check in checks])

        account = try_out(submission)
        if note := wording.not_started(account, submission, id):
            return ExerciseResult(id, "not_started", checks=[note], path=path)
        slips: list[Mistake] = []
        as_written = account.verdicts
        if exercise.format > 1:  # the first format's assignments went out with shares alone
            account, slips = _past_slips(account, try_out)
            account = account_for(account, catalogue_of(exercise))
        limit = marks.limit_of(account)
        # All that a student may read is settled before a worker meets a secret.
        result = ExerciseResult(id, "passed", float(POINTS), path=path)
        result.checks = wording.entries(account, slips, as_written, submission, id)
        result.mistakes = [*slips, *account.mistakes]
        if secret is not None:
            outputs.may_run = True
            fresh = {each: trial.with_secret(secret) for each, trial in account.trials.items()}
            secrets = secret_checks(exercise, checks, hidden)
            tried = _secret_verdicts(secrets, account, fresh)
            result.checks += [wording.hidden_entry(v.check, account) for v in tried if v.failure]
            limit = min(limit, marks.limit_on_fresh_inputs(account, fresh))
        if result.failures:
            marks.mark_down(result, account, limit)
        if secret is not None and result.failures and workings:
            done = {each.check for each in tried}
            tried += verdicts_if_any([each for each in secrets if each not in done], fresh)
            shares = marks.shares_lost(result, account)
            result.workings = Workings(failures_in_full(account, tried), shares)
        elif secret is not None and UNACCOUNTED in result.review:
            with suppress(NoVerdict), ours(exercise.checks):  # it is flagged, with a group or not
                result.behaviour = behaviour_of(result, account, fresh, secrets)
    return result


def _past_slips(
    account: Account, try_out: Callable[[Submission], Account]
) -> tuple[Account, list[Mistake]]:
    failed = failed_clauses(account.verdicts)
    for trial in account.trials.values() if failed and OFF_LIMITS not in failed else ():
        mended, slips = read_past_slips(trial)
        if slips:
            after = try_out(mended)
            # A slip may have been a refusal or a missing package, which a person should know of.
            after.trials[trial.declaration].worker.review |= trial.worker.review - {ON_IMPORT}
            return after, slips
    return account, []


def _secret_verdicts(checks: list[Check], account: Account, fresh: Trials) -> list[Verdict]:
    """Of the checks that can still change the mark."""
    failed, verdicts = failed_clauses(account.verdicts), []
    for check in checks:
        # Values that are wrong already would be charged again, by whichever check met them.
        can_tell = not account.is_priced or account.trials[check.declaration].works
        if can_tell and clause_of(check) not in failed:
            verdicts.append(verdict(check, fresh))
            failed |= failed_clauses(verdicts[-1:])
    return verdicts
