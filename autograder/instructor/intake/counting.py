"""Which of a student's attempts counts. The order in which dated ones came makes no difference."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from autograder.instructor.course_folder.record import Attempt

_IN_PIECES = "The work may have come in parts: another attempt answers this, and the best does not."


@dataclass(frozen=True)
class Counted:
    attempt: Attempt | None
    is_by_arrival: bool = False  # no time tells it from another, so the order of downloads did
    doubts: dict[str, str] = field(default_factory=dict)  # by exercise id, or by "" for the whole
    fault: str = ""  # why we cannot tell whether it is the one, so that it gets no mark
    next_best: float = 0  # where the best counts: the most that another attempt earns


def counted(attempts: Sequence[Attempt], *, waits_for_all: bool = False) -> Counted:
    """The latest that could be read. One that we failed to read gives no mark, if it may count."""
    ordered = in_order(attempts)
    if waits_for_all and (unread := [each for each in ordered if each.fault]):
        return Counted(unread[-1])
    if not ordered or ordered[-1].fault:
        return Counted(ordered[-1] if ordered else None)
    readable = [each for each in ordered if each.work]
    if not readable:
        return Counted(ordered[-1])
    (*earlier, last), doubts = readable, {}
    for id in {id for each in earlier for id in each.answered}.difference(last.answered):
        doubts[id] = "An earlier attempt answers this, and the latest, which counts, does not."
    rivals = [each for each in earlier if each.code != last.code and not _precedes(each, last)]
    if ordered[-1] != last:
        doubts[""] = f"An earlier attempt counts: the last is unreadable. {ordered[-1].problem}"
    elif any(each.seen == last.seen and each.files != last.files for each in rivals):
        doubts[""] = "One download has two attempts that differ, and no time tells which is later."
    elif any(each.upload > last.upload > 0 for each in rivals):
        doubts[""] = "This attempt was seen last, but Canvas's numbers say that another is newer."
    elif not last.time and (dated := [each for each in rivals if each.time]):
        doubts[""] = (
            f"This attempt, from {last.site}, has no time, so it cannot be late. It came last, and "
            f"counts in place of one dated {dated[-1].time}. Check that it is this assignment's."
        )
    if last.time:  # handing in the same code again makes it no later
        first = next(each for each in readable if each.time and each.code == last.code)
        last = replace(last, time=first.time, late=first.late) if _precedes(first, last) else last
    return Counted(last, bool(rivals), doubts)


class Worth(NamedTuple):
    """Of one attempt, after the late penalty."""

    score: float
    at_most: float  # if a person gave full marks wherever the verdict asks for one
    is_late: bool


def contenders(attempts: Sequence[Attempt]) -> list[Attempt]:
    """Those among which the best is chosen, the latest last. None while one waits to be read."""
    ordered = in_order(attempts)
    return [] if any(each.fault for each in ordered) else [each for each in ordered if each.work]


def best(
    attempts: Sequence[Attempt], worths: Sequence[Worth], points: Mapping[str, float]
) -> Counted:
    """Given the worth of each contender. Of equals, one that is on time, and then the latest."""
    rated = list(zip(contenders(attempts), worths, strict=True))
    chosen, worth = max(reversed(rated), key=lambda each: (each[1].score, not each[1].is_late))
    others = [(each, its) for each, its in rated if each.code != chosen.code]

    def other_prose(attempt: Attempt) -> float:
        return sum(points[id] for id, _ in attempt.prose.items() - chosen.prose.items())

    doubts = [
        f"The attempt of {each.time or each.site} earns {its.score:g}, but needs a person, and "
        f"might earn more than the {worth.score:g} of this one."
        for each, its in others
        if its.at_most + other_prose(each) > worth.score
    ]
    if not (last := in_order(attempts)[-1]).work:
        doubts.append(f"The last attempt is unreadable, so it cannot be the best. {last.problem}")
    if not chosen.time and any(each.time for each, _ in others):
        doubts.append(f"The best attempt, from {chosen.site}, has no time, so it cannot be late.")
    ours = set(chosen.answered)
    pieces = [each for each, _ in others if ours.difference(each.answered)]
    lost = {id: _IN_PIECES for each in pieces for id in each.answered if id not in ours}
    reasons = lost | ({"": " ".join(doubts)} if doubts else {})
    return Counted(chosen, doubts=reasons, next_best=max((i.score for _, i in others), default=0))


def in_order(attempts: Sequence[Attempt]) -> list[Attempt]:
    """The distinct attempts, the latest last. One with no time is as late as its download."""
    distinct: list[Attempt] = []
    dated_code = {each.code for each in attempts if each.time and each.code}
    for attempt in sorted(attempts, key=lambda each: each.seen):
        distinct = [each for each in distinct if not _is_retried(each, attempt)]
        is_copy = not attempt.time and attempt.code in dated_code
        is_known = is_copy or any(_repeats(attempt, each) for each in distinct)
        if attempt.is_chosen or not (attempt.is_empty or is_known):
            distinct.append(attempt)
    dated = sorted((each for each in distinct if each.time), key=lambda each: each.time or "")
    return dated[:-1] + [each for each in distinct if not each.time or each is dated[-1]]


def _repeats(attempt: Attempt, earlier: Attempt) -> bool:
    """The same code in other files, such as a zip that has since been unpacked."""
    if not attempt.code or (attempt.code, attempt.time) != (earlier.code, earlier.time):
        return False
    says_the_same = attempt.upload in (0, earlier.upload) and attempt.doubts == earlier.doubts
    return attempt.late in (None, earlier.late) and (says_the_same or not earlier.files)


def _is_retried(earlier: Attempt, attempt: Attempt) -> bool:
    is_same = earlier.time == attempt.time and earlier.files in ("", attempt.files)
    return bool(earlier.fault) and is_same and not attempt.is_empty


def _precedes(one: Attempt, other: Attempt) -> bool:
    return bool(one.time and other.time and one.time < other.time)
