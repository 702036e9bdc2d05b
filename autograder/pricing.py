"""From a verdict, which is out of 10 at the book's prices, to a mark. No answer runs."""

from collections.abc import Mapping
from dataclasses import replace

from autograder.book import POINTS, Exercise, generated
from autograder.report import WITHHELD, CheckResult, ExerciseResult, Mistake

_IN_AN_EXAM = "In this exam, the grader says only whether an answer passes."


def repriced(
    verdict: ExerciseResult, exercise: Exercise, prices: Mapping[str, float]
) -> ExerciseResult:
    """What a grading would give at these prices, and otherwise at those that the book has now."""

    def cost_of(mistake: Mistake) -> float:
        says, cost = generated.stored_prices(exercise).get(mistake.id, ("", 0))
        return prices.get(mistake.id, cost if says == mistake.message else mistake.cost)

    def charged(run: ExerciseResult) -> ExerciseResult:
        mistakes = [replace(each, cost=cost_of(each)) for each in run.mistakes]
        result = replace(run, mistakes=mistakes, runner_up=None)
        if mistakes != run.mistakes:
            result.add_up()
        return result

    runs = map(charged, filter(None, (verdict, verdict.runner_up)))
    return max(runs, key=lambda each: (each.score, bool(each.replaced)))


def scaled(result: ExerciseResult, points: float) -> ExerciseResult:
    """Costs are scaled too, so that the mark still adds up."""
    if points == POINTS:
        return result

    def share(value: float) -> float:
        return round(value * points / POINTS, 6)

    return replace(
        result,
        score=share(result.score),
        max_score=points,
        mistakes=[replace(each, cost=share(each.cost)) for each in result.mistakes],
        other_cost=share(result.other_cost),
    )


def withheld(result: ExerciseResult) -> ExerciseResult:
    """Only that it fails. A missing file is no mistake, so a student is still told of that."""
    if result.status != "failed" or result.failures[0].clause == "found":
        return result
    check = CheckResult("The answer passes its checks", "failed", _IN_AN_EXAM, WITHHELD)
    kept = {key: getattr(result, key) for key in ("max_score", "bonus", "path", "blocked_by")}
    return ExerciseResult(result.id, "failed", checks=[check], **kept)
