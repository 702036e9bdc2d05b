"""Finds the students whom the assignment's extensions are for."""

import difflib
from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime

from autograder.instructor.course_folder.record import MOODLE
from autograder.instructor.intake.enrolment import Person
from autograder.instructor.intake.roster import id_key


def granted(
    extensions: Mapping[str, datetime], people: list[Person]
) -> tuple[dict[str, str], list[str]]:
    """The times by gradebook id, and a note on each extension that may miss its student."""
    holders = defaultdict(set)
    for person in people if extensions else ():
        # Moodle's participant numbers are small, so they match a student number by chance.
        accounts = [each.id for each in person.attempts if each.site != MOODLE]
        for id in (person.id, *person.school_ids.values(), *accounts):
            holders[id_key(id)].add(person.id)
    times, notes = dict[str, str](), []
    for id, time in sorted(extensions.items(), key=lambda each: each[1]):
        found = sorted({id} & holders[id_key(id)] or holders[id_key(id)])
        if len(found) == 1:
            times[found[0]] = time.isoformat()
            if id.isdigit() and id != found[0]:  # one site's number may be another's by chance
                notes.append(f"The extension of {id} goes to {found[0]}, who has that number.")
        elif found:
            notes.append(f"The extension of {id} is not used: it fits {' and '.join(found)}.")
        else:
            close = difflib.get_close_matches(id, [each.id for each in people], n=1, cutoff=0.75)
            guess = f" Did you mean {close[0]}?" if close else ""
            notes.append(f"The extension of {id} fits no student so far.{guess}")
    return times, notes
