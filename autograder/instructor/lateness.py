"""How late an attempt is: by its time, by the site's word, or by the instructor's."""

import json
from collections.abc import Iterator

from autograder.instructor.course_folder.days_late import place_for_days
from autograder.instructor.course_folder.gradebook import Ledger
from autograder.instructor.course_folder.record import MOODLE, Attempt
from autograder.instructor.course_folder.standing import DAY
from autograder.instructor.intake.enrolment import Person
from autograder.instructor.intake.extensions import by_student, granted
from autograder.instructor.intake.roster import id_key
from autograder.instructor.reports.summary import Found


class Lateness:
    def __init__(self, ledger: Ledger, people: list[Person], days: dict[str, int]) -> None:
        self._ledger, self._released = ledger, ledger.released
        self.extensions, unused = granted(self._released.terms.extensions, people)
        self._days, unmatched = by_student(days, people, "[days_late] line")
        self._notes = [*unused, *unmatched]
        self._tables = (  # each with its keys, and the students whom those reach
            ("[extensions]", set(map(id_key, self._released.terms.extensions)), self.extensions),
            ("[days_late]", set(map(id_key, days)), self._days),
        )

    def left_behind(self, old: str, new: str) -> list[str]:
        """The headings with a line for the id that some work had, and none for its new one."""
        return [
            heading
            for heading, keys, reached in self._tables
            if (old in reached or id_key(old) in keys) and new not in reached
        ]

    def days_given(self, person: Person, attempt: Attempt) -> int | None:
        """They are for a student's late attempts. Only if there is none are they for the others."""
        if (days := self._days.get(person.id)) is None or not self._is_on_time(person, attempt):
            return days
        handed_in = (each for each in person.attempts if not each.is_empty)
        return days if all(self._is_on_time(person, each) for each in handed_in) else None

    def seconds(self, person: Person, attempt: Attempt) -> float:
        days = self.days_given(person, attempt)
        return (self._by_its_time(person, attempt) or 0) if days is None else days * DAY

    def is_said_late(self, person: Person, attempt: Attempt) -> bool:
        return bool(attempt.late or (attempt.site == MOODLE and person.lateness))

    def lacks_days(self, person: Person, attempt: Attempt) -> str:
        """What to tell the instructor, if a penalty is due and nothing says how large."""
        is_due = self._released.terms.late_penalty and self.is_said_late(person, attempt)
        if not is_due or attempt.time or person.id in self._days:
            return ""
        extension = self.extensions.get(person.id)
        since = f"past their extension, {extension}" if extension else "late"
        key = json.dumps(person.id, ensure_ascii=False)
        return (
            f"{attempt.site} says that it is {person.lateness or 'late'}, but the download has no "
            f"time, so no penalty is taken yet. Add the line {key} = DAYS "
            f"under [days_late] in {place_for_days(self._released)}. DAYS is the whole days "
            f"{since}; 0 if you waive the penalty, or have taken it another way."
        )

    def notes(self, found: list[Found], marked_before: dict[str, float]) -> Iterator[str]:
        yield from self._notes
        again = {each.student for each in found if each.is_new and each.student in marked_before}
        for id in sorted(again & self._days.keys()):
            yield f"{id} has a new attempt. Check their {self._days[id]} under [days_late]."

    def _by_its_time(self, person: Person, attempt: Attempt) -> float | None:
        return self._ledger.seconds_late(person.id, attempt.time, self.extensions.get(person.id))

    def _is_on_time(self, person: Person, attempt: Attempt) -> bool:
        seconds = self._by_its_time(person, attempt)
        return attempt.late is False if seconds is None else not seconds
