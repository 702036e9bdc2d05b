"""The one way from a submission to a report."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from autograder import judge
from autograder.assignment import find_assignment, find_book
from autograder.book import PACKAGE, Exercise
from autograder.pricing import withheld
from autograder.report import UNACCOUNTED, CheckResult, ExerciseResult, Report
from autograder.submission import Submission, is_stub, read_submission, warnings_about

Judging = Callable[[Submission, list[str]], list[ExerciseResult]]  # of the answers with these ids


@dataclass(frozen=True)
class Private:
    """What an instructor's grading adds to a student's own."""

    secret: str  # seeds the fresh inputs
    hidden: Path  # a pytest folder of hidden checks
    solutions: Submission  # stand in for prerequisites that failed
    engine: Path = PACKAGE  # the copy of this package that judges and scores
    workings: bool = False  # have it give every failure in full, for the instructor's eyes


def grade(submission: str | Path = "exercises", selection: Iterable[str] | None = None) -> Report:
    """Grade a folder, zip, notebook or `.py` file. Later calls in this process start warm."""
    names = [selection] if isinstance(selection, str) else list(selection or ())
    work = read_submission(find_book(), submission, find_assignment().questions)
    return grade_at_home(work, work.book.select(names) if names else work.parts_held())


def grade_at_home(
    submission: Submission, exercises: Sequence[Exercise], settled: Iterable[ExerciseResult] = ()
) -> Report:
    """On the terms of the assignment that the current folder is in."""
    assignment = find_assignment()
    code = assignment.with_provided(replace(submission, written={}))
    verdicts = grade_submission(code, exercises, packages=assignment.packages, settled=settled)
    report = assignment.with_questions(assignment.marked(verdicts, submission.book), submission)
    if assignment.is_exam:
        report.exercises = list(map(withheld, report.exercises))
    return report


def grade_submission(
    submission: Submission,
    exercises: Sequence[Exercise],
    *,
    private: Private | None = None,
    confined: bool = False,
    packages: Collection[str] = (),
    through: Callable[[Judging], Judging] = lambda judging: judging,
    settled: Iterable[ExerciseResult] = (),
) -> Report:
    """The verdicts: out of 10, at the book's prices.

    `through` may put a cache before the judge. `settled` are other answers' results that still
    hold, which spare running a failing answer's prerequisites.
    """

    @through
    def check(work: Submission, ids: list[str]) -> list[ExerciseResult]:
        if not ids:
            return []
        if not private:
            return judge.run(work, ids, confined=confined)
        return judge.run(
            work,
            ids,
            confined=confined,
            secret=private.secret,
            hidden=private.hidden,
            engine=private.engine,
            workings=private.workings,
        )

    ids = [exercise.id for exercise in exercises]
    known = _with_prerequisites(submission, ids, check, settled)
    results = []
    for exercise in exercises:
        result = known[exercise.id]
        if result.status == "failed":
            earlier = submission.uses(exercise.id)
            result.blocked_by = [id for id in earlier if known[id].status != "passed"]
        runs, doubts = [result], submission.reasons_to_review(exercise.id)
        if private and result.blocked_by:
            work = _with_stand_ins(submission, exercise.id, known, private.solutions)
            [mended] = check(work, [result.id])
            runs.insert(0, _verdicts_only(mended, replaced=result.blocked_by))
            # If that run was cut short, it might have been the better one.
            doubts += [why for why in mended.review if why != UNACCOUNTED]
            result.timed_out = result.timed_out or mended.timed_out
        runs = [replace(each, review=[*dict.fromkeys(doubts + each.review)]) for each in runs]
        best, *others = sorted(runs, key=lambda each: -each.score)
        results.append(replace(best, runner_up=others[0] if others else None))
    warnings = warnings_about(submission, ids, packages)
    return Report(results, warnings, submission.reasons_to_review())


def _with_prerequisites(
    submission: Submission, ids: list[str], check: Judging, settled: Iterable[ExerciseResult]
) -> dict[str, ExerciseResult]:
    """The results of these, and of the earlier answers that the failing ones rely on."""
    results = {each.id: each for each in settled}
    while ids := [id for id in dict.fromkeys(ids) if id not in results]:
        results |= {id: result for id in ids if (result := _at_sight(submission, id))}
        to_run = [id for id in ids if id not in results]
        results |= {result.id: result for result in check(submission, to_run)}
        failed = [id for id in ids if results[id].status == "failed"]
        ids = [earlier for id in failed for earlier in submission.uses(id)]
    return results


def _with_stand_ins(
    submission: Submission, id: str, known: dict[str, ExerciseResult], solutions: Submission
) -> Submission:
    """Solutions in place of the faulty answers that this one uses, and of all that those need."""
    passed = {each for each in submission.uses(id) if known[each].status == "passed"}
    faulty = [submission.book[each] for each in submission.uses(id) if each not in passed]
    needed = {each.id for each in submission.book.with_prerequisites(faulty)} - passed
    stand_ins = {each: source for each, source in solutions.answers.items() if each in needed}
    return replace(submission, answers=submission.answers | stand_ins)


def _at_sight(submission: Submission, id: str) -> ExerciseResult | None:
    """The result of an exercise that has nothing to run."""
    exercise, source = submission.book[id], submission.answers.get(id)
    if id in submission.problems:
        problem = submission.problems[id]
    elif source:
        untouched = is_stub(exercise, source.text)
        return ExerciseResult(id, "not_started", path=source.path) if untouched else None
    elif submission.partial:
        return ExerciseResult(id, "not_started")
    else:
        problem = f"{id}.py is missing. Put it back, or reset the exercise."
    found = CheckResult("The answer is found", "failed", problem, "found", cause=problem)
    return ExerciseResult(id, "failed", checks=[found], path=source.path if source else "")


def _verdicts_only(result: ExerciseResult, replaced: list[str]) -> ExerciseResult:
    """That worker held solutions, so nothing that it said may reach the student."""
    checks = [replace(check, message="", cause="", named=False) for check in result.checks]
    return replace(result, checks=checks, replaced=replaced)
