"""Chooses the attempt that counts for each student. For the best, each needs a verdict first."""

from dataclasses import replace

from autograder.instructor.batch.jobs import Jobs
from autograder.instructor.batch.one_student import Contest, StudentJob
from autograder.instructor.course_folder.gradebook import Ledger
from autograder.instructor.course_folder.standing import Standing
from autograder.instructor.intake.counting import Counted, Worth, best, contenders, counted
from autograder.instructor.intake.enrolment import Person
from autograder.instructor.intake.recording import told
from autograder.instructor.lateness import Lateness
from autograder.instructor.receiving import Request


def choose(
    people: list[Person],
    lateness: Lateness,
    ledger: Ledger,
    job: StudentJob,
    jobs: Jobs,
    request: Request,
) -> dict[str, Counted]:
    is_best = ledger.released.terms.attempt == "best"
    choices = {each.id: counted(each.attempts, waits_for_all=is_best) for each in people}
    every = {each.id: each for each in people}
    contests = [
        Contest(each.id, rivals, request.force and request.is_for(each))
        for each in people
        if is_best and len(rivals := contenders(each.attempts)) > 1
    ]
    for contest, done in jobs.shown("Comparing", job.rate, contests):
        id, worths = contest.student, []
        if error := done.exception():  # the one with no verdict may be the best: give no mark
            choices[id] = replace(choices[id], fault=told(error))
            continue
        for attempt, scores in zip(contest.attempts, done.result(), strict=True):
            late = lateness.seconds(every[id], attempt)
            score, at_most = (
                round(s - ledger.penalty(id, s, late), 6) if late else s for s in scores
            )
            worths.append(Worth(score, at_most, bool(late or attempt.late)))
        choices[id] = best(every[id].attempts, worths, ledger.released.points)
    return choices


def overtaken(choices: dict[str, Counted], students: list[Standing]) -> list[str]:
    """A note on each student whose best attempt a person has marked down below another."""
    return [
        f"As marked by hand, the best attempt of {each.label} earns {each.score:g}. Another earns "
        f"{choice.next_best:g} automatically. Raise the mark if that one should count."
        for each in students
        if (choice := choices.get(each.id)) and each.has_mark and each.score < choice.next_best
    ]
