"""What `explain` prints: every failure, and each step from the full points to the mark."""

from collections.abc import Iterator

from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.results import Result
from autograder.instructor.course_folder.standing import Standing
from autograder.instructor.reports.deductions import deductions
from autograder.report import CheckResult, ExerciseResult
from autograder.terminal import counted, points, wrap

_NO_WORKINGS = (
    "The grader that this release froze cannot show hidden inputs or shares, so this is only "
    "what the student was told. Releasing again freezes one that can."
)
_MARGIN = 10


def heading(released: Released, student: Standing, id: str) -> str:
    mark = f"{points(student.marks[id].score)}/{points(released.points[id])}"
    when = f", handed in {student.submitted_at:%Y-%m-%d %H:%M} UTC" if student.submitted_at else ""
    return wrap(f"{released.name}, {id}: {mark} for {student.label}{when}")


def failures(verdict: ExerciseResult) -> Iterator[str]:
    if verdict.status != "failed":
        yield "It passes every check." if verdict.status == "passed" else "It was not started."
    if verdict.replaced:
        yield wrap(f"It ran with the solution in place of: {', '.join(verdict.replaced)}.")
    checks = verdict.workings.failures if verdict.workings else verdict.failures
    if not verdict.workings and any(each.clause != "found" for each in checks):
        yield wrap(_NO_WORKINGS)
    elif any(each.hidden for each in checks) or verdict.replaced:
        yield "This shows what students may not see. Do not pass it on as it is."
    alike: dict[str, list[CheckResult]] = {}
    for check in checks:
        alike.setdefault(check.message, []).append(check)
    for message, its_checks in alike.items():
        yield "\n".join([*map(_title, its_checks), wrap(message, 4)])


def addition(verdict: ExerciseResult) -> str:
    """From the full points to the checks' mark."""
    lines = ["How the checks' mark adds up. A failure that is not listed costs nothing more:"]
    lines += [_line(points(verdict.max_score), "in full")]
    lines += [_line(each.signed, each.why) for each in deductions(verdict)]
    return "\n".join([*lines, _line(f"= {points(verdict.score)}", "")])


def recorded(released: Released, student: Standing, result: Result, id: str) -> str:
    """From the checks' mark to the gradebook's."""
    mark, group, lines = student.marks[id], result.groups.get(id), []
    if verdict := result.by_exercise.get(id):
        lines.append(_line(points(verdict.score), "from the checks"))
    elif id in released.selection:
        lines.append(_line("0", f"since no check ran. {student.reason}"))
    if group and group.mark is not None:
        worth = points(group.points(released.points[id]))
        lines.append(_line(worth, f"in its place, as the mark of its group, {group.id}"))
    if mark.by_hand:
        lines.append(_line(points(mark.score - mark.extra_credit), "in its place, by hand"))
    if mark.extra_credit:
        lines.append(_line(f"{mark.extra_credit:+g}", "of extra credit"))
    lines.append(_line(f"= {points(mark.score)}", f"out of {points(released.points[id])}"))
    notes = [f"It is flagged. {why}" for why in student.review.get(id, ())]
    if id in released.questions:
        state = "It waits for a mark. " * (id in student.waiting)
        notes.append(
            f"{state}The answer: {result.prose[id]}" if id in result.prose else "Not answered."
        )
    if group and group.mark is None:
        notes.append(f"Its group, {group.id}, has no mark.")
    if mark.comment:
        notes.append(f"Comment: {mark.comment}")
    total = f"All of {released.name} comes to {points(student.score)}"
    if student.penalty:
        late = counted(student.days_late, "day")
        total += f": {points(student.raw_score)}, less {points(student.penalty)} for {late} late"
    return "\n".join(["In the gradebook:", *lines, *map(wrap, [*notes, f"{total}."])])


def _title(check: CheckResult) -> str:
    return wrap(f"✗ {check.name} [{check.clause}]{', hidden' * check.hidden}")


def _line(number: str, words: str) -> str:
    return (f"  {number} ".ljust(_MARGIN) + wrap(words, _MARGIN).lstrip()).rstrip()
