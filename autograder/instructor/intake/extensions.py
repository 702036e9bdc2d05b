"""Finds the students whom the assignment's extensions and days late are for."""

import difflib
from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from typing import TypeVar

from autograder.instructor.course_folder.record import MOODLE
from autograder.instructor.intake.enrolment import Person
from autograder.instructor.intake.roster import id_key

Value = TypeVar("Value")


def granted(
    extensions: Mapping[str, datetime], people: list[Person]
) -> tuple[dict[str, str], list[str]]:
    """The times by gradebook id, and a note on each extension that may miss its student."""
    in_order = dict(sorted(extensions.items(), key=lambda each: each[1]))
    return by_student({id: time.isoformat() for id, time in in_order.items()}, people, "extension")


def by_student(
    table: Mapping[str, Value], people: list[Person], noun: str
) -> tuple[dict[str, Value], list[str]]:
    """The same for any table of students. Of two lines for one student, the last counts."""
    holders = defaultdict(set)
    for person in people if table else ():
        # Moodle's participant numbers are small, so they match a student number by chance.
        accounts = [each.id for each in person.attempts if each.site != MOODLE]
        for id in (person.id, *person.school_ids.values(), *accounts):
            holders[id_key(id)].add(person.id)
    values, notes = dict[str, Value](), []
    for id, value in table.items():
        found = sorted({id} & holders[id_key(id)] or holders[id_key(id)])
        if len(found) == 1:
            if values.get(found[0], value) != value:
                notes.append(f"{found[0]} has more than one {noun}, and that of {id} counts.")
            values[found[0]] = value
            if id.isdigit() and id != found[0]:  # one site's number may be another's by chance
                notes.append(f"The {noun} of {id} goes to {found[0]}, who has that number.")
        elif found:
            notes.append(f"The {noun} of {id} is not used: it fits {' and '.join(found)}.")
        else:
            close = difflib.get_close_matches(id, [each.id for each in people], n=1, cutoff=0.75)
            guess = f" Did you mean {close[0]}?" if close else ""
            notes.append(f"The {noun} of {id} fits no student so far.{guess}")
    return values, notes
