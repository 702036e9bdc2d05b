"""Reads past the slips that stop an answer, as a marker does, so that the rest can be graded.

An error proposes a mend, and the mend is kept only if a run then gets past that error.
"""

import re
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import islice
from operator import attrgetter

import torch

from autograder.checking.case import Case
from autograder.checking.comparison import numbers
from autograder.checking.explanation import Died, Raised
from autograder.checking.trial import Trial
from autograder.marking.crash import Crash
from autograder.marking.mends import DIFFERS_IN_EVAL, RETURNS_NONE, SLIPS, Slip
from autograder.report import Mistake
from autograder.submission import Submission
from autograder.worker.values import parts

MAX_TRIES = 8  # each costs a fork
TRIES_PER_SLIP = 3


def read_past_slips(trial: Trial) -> tuple[Submission, list[Mistake]]:
    """The submission with the answer mended on the same lines, and each kind of slip in it."""
    if not (run := _run(trial)):
        return trial.worker.setup.submission, []
    mended, found = _Reader(trial).read_past(run)
    mistakes: dict[str, Mistake] = {}
    for each in found:
        first = mistakes.setdefault(each.id, each)
        if each.message not in first.message:
            first.message += f" {each.message}"
    return mended.submission, list(mistakes.values())


@dataclass
class _Run:
    """What one text does on the small public cases."""

    submission: Submission
    crashes: dict[Case, Crash]
    right: set[Case]


class _Reader:
    def __init__(self, trial: Trial) -> None:
        self._first = trial
        self._tried: set[str] = set()
        setup = trial.worker.setup
        texts = f"{setup.submission.answers[setup.id].text} {setup.exercise.stub}"
        self._own_words = set(re.findall(r"\w+", texts))

    def read_past(self, run: _Run) -> tuple[_Run, list[Mistake]]:
        distinct = {crash: case for case, crash in run.crashes.items()}
        for crash, case in distinct.items():
            for slip, text in _proposals(crash):
                after = self._try(text)
                if not after or _does_harm(run, after) or _is_same(crash, after.crashes.get(case)):
                    continue
                # A line may hold several slips, so the verdict on this one waits for the others.
                last, later = self.read_past(after)
                alike = [each for each, other in run.crashes.items() if other.line == crash.line]
                past = [each for each in alike if _is_past(crash, text, last.crashes.get(each))]
                if case in past and 2 * len(past) >= len(alike):
                    sentence = _sentence(slip, crash, text, self._own_words)
                    return last, [Mistake(slip.id, sentence, slip.cost), *later]
        return run, []

    def _try(self, text: str) -> _Run | None:
        setup, budget = self._first.worker.setup, self._first.worker.budget
        if text in self._tried or len(self._tried) >= MAX_TRIES or budget.seconds <= 0:
            return None
        self._tried.add(text)
        answers = setup.submission.answers
        answers = answers | {setup.id: replace(answers[setup.id], text=text)}
        mended = replace(setup.submission, answers=answers)
        trial = Trial(self._first.declaration, mended, setup.id, setup.confined, budget)
        with closing(trial):
            return _run(trial)


def _run(trial: Trial) -> _Run | None:
    """None if the answer hangs, dies or uses what is off limits: nothing is read past those."""
    setup, cases = trial.worker.setup, trial.small_cases()
    answer = Crash(setup.submission.answers[setup.id].text, setup.exercise.stub)
    returned, crashes = trial.returned(cases), {}
    right = set(trial.right_among(list(returned)))
    for case in cases:
        try:
            output = (returned.get(case) or trial.outcome(case))["output"]
        except Died:
            return None
        except Raised as error:
            spans = tuple(span for span in error.spans if len(span) == 4)
            words = f"{error.kinds[0]}: {error.text}"
            crashes[case] = replace(answer, error=words, spans=spans, importing=error.importing)
            continue
        if case not in right and output is None:
            crashes[case] = replace(answer, error=RETURNS_NONE)
        elif case not in right and "ropout" in answer.text and _differs_in_eval(trial, case):
            crashes[case] = replace(answer, error=DIFFERS_IN_EVAL)
    return None if trial.worker.banned else _Run(setup.submission, crashes, right)


def _differs_in_eval(trial: Trial, case: Case) -> bool:
    """Asked only of a module whose contract has no dropout."""
    if case.settings is None or any("dropout" in each.inputs for each in trial.every_case()):
        return False
    outcomes = [trial.returned([case], evaluating=mode).get(case) for mode in (False, True)]
    training, evaluating = (parts(each["output"] if each else None) for each in outcomes)
    return any(
        one is not None
        and other is not None
        and one.shape == other.shape
        and not torch.allclose(one.double(), other.double(), atol=1e-4, equal_nan=True)
        for one, other in zip(map(numbers, training), map(numbers, evaluating), strict=False)
    )


def _proposals(crash: Crash) -> Iterator[tuple[Slip, str]]:
    for slip in SLIPS:
        if re.search(slip.error, crash.error):
            texts = (text for mend in slip.mends for text in mend(crash) if text != crash.text)
            with suppress(RecursionError):  # from code that is nested too deeply to edit
                yield from ((slip, text) for text in islice(texts, TRIES_PER_SLIP))


def _does_harm(before: _Run, after: _Run) -> bool:
    return bool(before.right - after.right or after.crashes.keys() - before.crashes.keys())


def _is_same(crash: Crash, other: Crash | None) -> bool:
    signs = attrgetter("error", "line", "importing")
    return other is not None and signs(other) == signs(crash)


def _is_past(crash: Crash, mended: str, later: Crash | None) -> bool:
    """Whether a run got beyond the crash, and not just into an error that the mend has made."""
    if not later or (crash.importing and not later.importing):
        return True
    if later.error in (RETURNS_NONE, DIFFERS_IN_EVAL):
        return later.error != crash.error
    changed = _changes(crash.text, mended)
    between = range(min(changed, default=crash.line), crash.line)
    return later.line not in (crash.line, *changed, *between)


def _changes(text: str, mended: str) -> dict[int, tuple[str, str]]:
    pairs = zip(text.split("\n"), mended.split("\n"), strict=False)
    return {number: pair for number, pair in enumerate(pairs, 1) if pair[0] != pair[1]}


def _sentence(slip: Slip, crash: Crash, mended: str, own_words: set[str]) -> str:
    """About the mended line that is nearest to the crash."""
    changes = _changes(crash.text, mended)
    line = min(changes, key=lambda number: abs(number - crash.line), default=crash.line)
    old, new = (re.findall(r"\w+", each) for each in changes.get(line, ("", "")))
    was = next((one for one, other in zip(old, new, strict=False) if one != other), "")
    # An error's text is the worker's, which may have held a solution in a prerequisite's place.
    name, was = (each if each in own_words else "…" for each in (crash.name.partition(".")[0], was))
    return slip.says.format(line=line, name=name, was=was[:60])
