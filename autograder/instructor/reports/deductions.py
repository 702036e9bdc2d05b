"""Each step from an exercise's full points to the checks' mark."""

from typing import NamedTuple

from autograder.book import POINTS
from autograder.report import ExerciseResult
from autograder.terminal import counted, points


class Deduction(NamedTuple):
    cost: float
    why: str

    @property
    def signed(self) -> str:
        return f"{'+' if self.cost < 0 else '−'}{points(abs(self.cost))}"


def deductions(verdict: ExerciseResult, *, is_brief: bool = False) -> list[Deduction]:
    """With no workings, it tells only what a student may read. In brief, mistakes are one step."""
    scale, steps = verdict.max_score / POINTS, list[Deduction]()
    shares = verdict.workings.shares if verdict.workings else {}
    names = {each.clause: each.name for each in reversed(verdict.failures)}
    failing = "what else fails" if verdict.mistakes else "the checks that fail"

    def down_to(score: float, why: str) -> None:
        if round(cost := verdict.max_score - sum(each.cost for each in steps) - score, 2):
            steps.append(Deduction(cost, why))

    if "off_limits" in names:
        down_to(0, "It uses what is off limits.")
    elif shares:
        steps += [Deduction(part * scale, f"[{id}] {names[id]}") for id, part in shares.items()]
        down_to(verdict.left * scale, f"rounded down to a step of {points(scale / 2)}")
    else:
        down_to(verdict.left * scale, failing)
    if not is_brief:
        steps += [Deduction(each.cost, f"{each.id}: {each.message}") for each in verdict.mistakes]
    elif costs := [each.cost for each in verdict.mistakes]:
        steps.append(Deduction(sum(costs), f"{counted(len(costs), 'mistake')}, as named above"))
    if verdict.score == 0 and sum(each.cost for each in steps) > verdict.max_score:
        down_to(0, "No mark is below 0.")
    if verdict.limit < POINTS:
        limit = f"the limit of {points(verdict.score)} for {_limited(verdict.limit)}"
        down_to(verdict.score, limit)
    down_to(verdict.score, "not started" if verdict.status == "not_started" else failing)
    return steps


def _limited(limit: float) -> str:
    if not limit:
        return "starter code that behaves as it was handed out"
    if limit < POINTS / 4:
        return "an answer that does no work, or none on fresh inputs"
    return "an answer that is unfinished, or wrong on ordinary inputs in no known way"
