"""Puts an account into the entries that a student reads."""

import ast

from autograder.checking.collection import Check
from autograder.checking.explanation import Raised, place
from autograder.checking.failure import Failure
from autograder.checking.verdicts import Verdict
from autograder.marking.account import Account, clause_of
from autograder.report import CheckResult, Mistake
from autograder.submission import Submission
from autograder.submission.syntax import parse
from autograder.worker.wire import Setup

_STUB = "raise NotImplementedError"
_ON_HIDDEN_INPUTS = (
    "This holds on the inputs that you can see, but not on the instructor's. They test the same "
    "sentences of the docstring with other sizes and values."
)


def not_started(account: Account, work: Submission, id: str) -> CheckResult | None:
    """A note, if every call meets the stub's own `raise` and no other has been replaced."""
    places, exercise = [trial.unfinished for trial in account.trials.values()], work.book[id]
    is_half_written = work.answers[id].text.count(_STUB) < exercise.stub.count(_STUB)
    if not all(places) or (is_half_written and exercise.format > 1):
        return None
    text = f"{places[0]} still raises NotImplementedError. Your code goes in its place."
    return CheckResult("The answer is written", "skipped", text, "started")


def entries(
    account: Account, slips: list[Mistake], as_written: list[Verdict], work: Submission, id: str
) -> list[CheckResult]:
    failures = [each.failure for each in account.verdicts if each.failure]
    _say_what_is_left(failures, work.answers[id].text)
    found = []
    if slips:
        found.append(_entry(next(each for each in as_written if each.failure), slips))
        found[0].clause = "slips"
        # The mended copy has the same line numbers, and is not the student's to see.
        for failure in (each for each in failures if "line" in each.rows):
            path, _, line = failure.rows["in"].rpartition(":")
            failure.rows |= place({"path": path, "line": int(line)}, Setup(work, id))
    for each in account.verdicts:
        found.append(_entry(each, account.mistakes if each.check in account.explained else []))
    return found


def hidden_entry(check: Check, account: Account) -> CheckResult:
    """Only that a clause failed, under its public name: the rest could give the input away."""
    clause, text = clause_of(check), _ON_HIDDEN_INPUTS
    public = next(each.check for each in account.verdicts if clause_of(each.check) == clause)
    return CheckResult(public.label, "failed", text, clause, text, hidden=True)


def _entry(verdict: Verdict, mistakes: list[Mistake]) -> CheckResult:
    check, failure, skipped = verdict
    clause = clause_of(check)
    if skipped is not None:
        return CheckResult(check.label, "skipped", skipped, clause)
    if not failure:
        return CheckResult(check.label, "passed", clause=clause)
    if mistakes:
        failure = failure.explained_by(" ".join(mistake.message for mistake in mistakes))
    return CheckResult(check.label, "failed", str(failure), clause, failure.cause, failure.named)


def _say_what_is_left(failures: list[Failure], text: str) -> None:
    causes = {each.cause for each in failures if isinstance(each, Raised) and each.unfinished}
    nodes = ast.walk(parse(text) or ast.Pass()) if causes else ()
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef)]
    if left := [
        f"`{each.name}`" for each in functions if ast.unparse(each.body[-1]).startswith(_STUB)
    ]:
        sentence = f"{' and '.join(left)} {'are' if left[1:] else 'is'} still to be written."
        for failure in (each for each in failures if each.cause in causes):
            failure.because(sentence)
