"""The zip of an assignment's solutions, for after its deadline."""

import io
import zipfile
from collections.abc import Iterator

from autograder.book.stubs import plain_solution
from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.files import write_file


def write_solutions(released: Released) -> None:
    """Not under `exercises/`, where unpacking it would overwrite a student's own answers."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for each in released.exercises:
            archive.writestr(f"{released.name}-solutions/{each.path}", plain_solution(each))
    write_file(released.output("solutions.zip"), content.getvalue())


def when_to_hand_out(released: Released) -> str:
    terms = released.terms
    if not terms.due:
        return "once you take no more work"
    last = max([terms.due, *terms.extensions.values()])
    which = "the last extension" if last > terms.due else "the due date"
    return f"after {which}, {last.isoformat()}, once you take no more late work"


def notes_on_provided(released: Released) -> Iterator[str]:
    """What the students' zip gives away, and which other assignment that may spoil."""
    if not (provided := released.provided):
        return
    yield f"The students' zip holds the solutions of {', '.join(provided)}."
    for other in (Released.load(released.layout, name) for name in released.layout.released()):
        if shared := [id for id in other.selection if id in provided]:
            when = when_to_hand_out(other)
            yield f"{other.name} grades {', '.join(shared)}, so hand this zip out {when} for that."
