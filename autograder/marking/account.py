"""Accounts for an answer's failures: which are known mistakes, and which are something else."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from autograder.checking import standard
from autograder.checking.collection import Check
from autograder.checking.declaration import ORDINARY
from autograder.checking.explanation import Raised
from autograder.checking.failure import Failure, NoVerdict
from autograder.checking.verdicts import Trials, Verdict, verdict
from autograder.marking.catalogue import Catalogue, Match
from autograder.marking.fingerprints import Sample, samples_of
from autograder.marking.itself import OwnTrial, does_work
from autograder.report import Mistake

_SOMETHING_ELSE = "Something else goes wrong here as well, which the grader cannot name."


@dataclass
class Account:
    trials: Trials
    verdicts: list[Verdict]
    is_priced: bool = False  # its failures have been accounted for; or else shares alone count
    mistakes: list[Mistake] = field(default_factory=list)
    explained: set[Check] = field(default_factory=set)  # the failures that those mistakes cause
    is_unknown: bool = False  # it is wrong on ordinary inputs, in a way that no known mistake is
    untried: list[Check] = field(default_factory=list)  # uncharged, though they gave no verdict
    is_starter: bool = False  # it still behaves as the starter code does


def clause_of(check: Check) -> str:
    """What is off limits for one name is so for the whole exercise."""
    name = check.clause.name
    return standard.OFF_LIMITS if name.endswith(f".{standard.OFF_LIMITS}") else name


def failed_clauses(verdicts: list[Verdict]) -> set[str]:
    return {clause_of(each.check) for each in verdicts if each.failure}


def account_for(first: Account, catalogue: Catalogue | None) -> Account:
    trials, verdicts = first.trials, first.verdicts
    if not failed_clauses(verdicts):
        return Account(trials, verdicts, is_priced=True)
    samples = samples_of([each.check for each in verdicts])
    match = catalogue.match(samples, trials) if catalogue else Match((), [], [])
    if catalogue and match.edits:
        account = _with_edits(verdicts, trials, catalogue, match, samples)
        account.is_starter = match.edits == catalogue.starter and not match.other_values
    else:
        unknown = {each: t for each, t in trials.items() if not t.works and does_work(t)}
        own = against_itself([each for each in verdicts if _is_standard(each.check)], unknown)
        second = [own.get(each.check, each) for each in verdicts]
        account = Account(trials, second, is_priced=True, is_unknown=bool(unknown))
    if catalogue:
        account.mistakes = catalogue.mistakes((*match.edits, *_unseen_edits(account, catalogue)))
    return account


def against_itself(verdicts: list[Verdict], trials: Trials) -> dict[Check, Verdict]:
    """Second verdicts for the checks that waited for right values, where they can give one."""
    own: Trials = {each: OwnTrial(trial) for each, trial in trials.items() if not trial.works}
    second = {}
    for check, failure, _ in verdicts:
        if check.declaration in own and failure and failure.waits:
            try:
                second[check] = verdict(check, own)
            except NoVerdict:  # an exercise's own check may count on right values
                if _is_standard(check):
                    raise
    return second


def _with_edits(
    verdicts: list[Verdict],
    trials: Trials,
    catalogue: Catalogue,
    match: Match,
    samples: list[Sample],
) -> Account:
    theirs = {clause for edit in match.edits for clause in catalogue.fails[edit]}
    own, others = against_itself(verdicts, trials), _other_failures(match, trials)
    results = [_result(sample, trials) for sample in samples if sample not in match.other_values]
    crashes = set(map(_crash, results)) - {None}  # the edits' own
    account = Account(trials, [], is_priced=True)
    for first in verdicts:
        check, clause = first.check, first.check.clause.name
        latest, name = own.get(check, first), clause.rpartition(".")[2]
        is_sampled = name == "shapes" or _is_group(check)
        if trials[check.declaration].unfinished:  # no mistake explains what is not written
            latest = first
        elif other := others.pop((check.declaration, name), None) if first.failure else None:
            latest = Verdict(check, other)
        elif is_sampled and first.failure and (name in ("shapes", ORDINARY) or not latest.failure):
            latest = first
            account.explained.add(check)
        elif (now := latest.failure) and (clause in theirs or now.waits or _crash(now) in crashes):
            account.explained.add(check)
        account.verdicts.append(latest)
    waiting = [each.check for each in account.verdicts if each.failure and each.failure.waits]
    # Where another check fails the same clause, this one could not change the mark.
    settled = failed_clauses([each for each in account.verdicts if each.check not in waiting])
    account.untried = [c for c in waiting if c not in own and clause_of(c) not in settled]
    wrong = [s for s in match.other_values if s.case.group == ORDINARY and not s.how.backward]
    account.is_unknown = sum(not isinstance(_result(s, trials), Failure) for s in wrong) > 1
    return account


def _other_failures(match: Match, trials: Trials) -> dict[tuple[type, str], Failure]:
    """By class and clause, the first sample that the edits do not explain."""
    others: dict[tuple[type, str], Failure] = {}
    crashes, cases = set(), set()
    for sample in match.other_values:
        declaration, case, how = sample
        if case in cases or (how.backward and trials[declaration].works):
            continue
        cases.add(case)
        if isinstance(failure := _result(sample, trials), Failure):
            if isinstance(failure, Raised) and failure.key in crashes:
                continue
            crashes.add(failure.key)
        elif how.backward:
            failure = Failure("The gradient differs by more than that explains.", case, named=False)
        else:
            failure = Failure(_SOMETHING_ELSE, case, named=False)
        if case.about and not how.backward:
            failure.note(f"It goes wrong with {case.about}.")
        others.setdefault((declaration, "gradients" if how.backward else case.group), failure)
    for declaration, case, _ in match.other_types:
        if case in trials[declaration].misshapen:
            wrong_form = trials[declaration].failure(case, strict=True)
            others.setdefault((declaration, "shapes"), wrong_form or Failure(_SOMETHING_ELSE))
    return others


def _unseen_edits(account: Account, catalogue: Catalogue) -> Iterator[int]:
    """Some mistakes, such as a wrong start, show in no result, and only in one check's cause."""
    for check, failure, _ in account.verdicts:
        if not failure or check in account.explained:
            continue
        if (edit := catalogue.behind(check.clause.name, failure)) is not None:
            yield edit
            account.explained |= {
                each.check
                for each in account.verdicts
                if each.failure
                and catalogue.fails[edit].get(each.check.clause.name) == each.failure.cause
            }


def _crash(result: object) -> tuple[object, str] | None:
    """Where it raised and in what words, whatever the sizes."""
    return (result.key, re.sub(r"\d+", "", result.text)) if isinstance(result, Raised) else None


def _result(sample: Sample, trials: Trials) -> object:
    return trials[sample.declaration].result(sample.case, sample.how)


def _is_group(check: Check) -> bool:
    return hasattr(check.run.func, "make")


def _is_standard(check: Check) -> bool:
    return check.run.func.__module__ == standard.__name__
