"""Mark once for many: answers that the grader cannot account for, grouped by how they behave.

groups.json is ours. It keeps each group's first behaviour, so that its id outlasts its members.
groups.toml is the instructor's, and gives groups their marks. We only ever start it.
"""

import difflib
import os
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.book import POINTS
from autograder.errors import WorkbookError
from autograder.instructor.course_folder.assignment import Released, digest
from autograder.instructor.course_folder.files import read_json, write_file, write_json
from autograder.instructor.course_folder.record import bare
from autograder.instructor.course_folder.results import Membership, Result
from autograder.instructor.course_folder.standing import Standing
from autograder.report import UNACCOUNTED, Behaviour
from autograder.terminal import counted
from autograder.text import read_text

_FORMAT = 1  # of groups.toml
_START = f"""\
# Marks for groups of answers that behave alike. The class page has each group's lines to paste
# here. A mark is out of {POINTS}, whatever the exercise is worth; a comment is Markdown. Delete the
# lines to withdraw them. After a change, run `autograder grade-class` again.
format = {_FORMAT}
"""


@dataclass
class _Group:
    id: str  # EXERCISE.HASH, which is also its table in groups.toml
    behaviour: Behaviour
    shown: list[str] = field(default_factory=list)  # hashes of its answers from before its mark


class Groups:
    def __init__(self, released: Released) -> None:
        self._released, self._path = released, released.home / "groups.json"
        self._alike: dict[tuple[str, str], list[_Group]] = defaultdict(list)
        self._members: dict[str, set[tuple[str, str]]] = {}  # each a student and an exercise
        stored = read_json(self._path)["groups"] if self._path.is_file() else []
        for each in stored:
            group = _Group(each["id"], Behaviour(**each["behaviour"]), each["shown"])
            self._alike[group.id.partition(".")[0], group.behaviour.exact].append(group)
        self._given = _read_marks(marks_path(released), [each["id"] for each in stored])

    def place(self, result: Result) -> None:
        """Put each answer that needs it in a group, which it may be the first of."""
        result.groups = {}
        for id, verdict in result.by_exercise.items():
            if not (verdict.behaviour and UNACCOUNTED in verdict.review):
                continue
            group = self._group_of(id, verdict.behaviour)
            self._members.setdefault(group.id, set()).add((result.id, id))
            given = self._given.get(group.id, {})
            # Errors and constants have many causes, so a person has to have seen this very one.
            answer = digest(bare(id, result.answers[id]))[:16]
            is_unseen = not verdict.behaviour.is_telling and answer not in group.shown
            if is_unseen and "mark" not in given:
                group.shown.append(answer)
            is_settled = "mark" in given and not is_unseen
            result.groups[id] = Membership(group.id, **given, is_settled=is_settled)

    def save(self) -> None:
        if groups := [group for alike in self._alike.values() for group in alike]:
            write_json(self._path, {"groups": groups})
            if not marks_path(self._released).exists():
                write_file(marks_path(self._released), _START)

    def notes(self, students: list[Standing]) -> Iterator[str]:
        """For the summary of a run."""
        flagged = {(each.id, id) for each in students for id in each.review}
        unmarked = (m for id, m in self._members.items() if "mark" not in self._given.get(id, {}))
        sizes = [size for each in unmarked if (size := len(each & flagged))]
        if sum(sizes) > len(sizes):
            some = f"{len(sizes)} of the " * (len(sizes) < len(self._members))
            yield (
                f"{sum(sizes)} answers to review fall into {some}"
                f"{counted(len(self._members), 'group')} by how they behave. The class page says "
                "how to mark a group at once."
            )
        if idle := [id for id, given in self._given.items() if given and id not in self._members]:
            yield (
                f"{os.path.relpath(marks_path(self._released))} marks groups that now have no "
                f"member, since the answers or the checks have changed: {', '.join(idle)}."
            )

    def _group_of(self, exercise: str, behaviour: Behaviour) -> _Group:
        alike = self._alike[exercise, behaviour.exact]
        if not (group := next((g for g in alike if g.behaviour.is_like(behaviour)), None)):
            alike.append(group := _Group(f"{exercise}.{digest(vars(behaviour))[:8]}", behaviour))
        return group


def marks_path(released: Released) -> Path:
    return released.home / "groups.toml"


def _read_marks(path: Path, known: list[str]) -> dict[str, dict[str, Any]]:
    if not path.is_file():
        return {}
    try:
        tables = tomllib.loads(read_text(path))
        if (format := tables.pop("format", _FORMAT)) != _FORMAT:
            raise ValueError(f"It has format {format!r}, which needs a newer transformer-workbook")
        given = {}
        for exercise, groups in tables.items():
            for name, table in groups.items() if isinstance(groups, dict) else [("", None)]:
                given[f"{exercise}.{name}"] = _checked(f"{exercise}.{name}", table, known)
        return given
    except (ValueError, RecursionError) as error:
        raise WorkbookError(f"{path}: {error}. Nothing was changed. Mend that first.") from error


def _checked(id: str, table: object, known: list[str]) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise ValueError(f"{id.strip('.')} is not under a group's line, [EXERCISE.GROUP]")
    if known and id not in known:  # with no record of groups, this run finds them again
        nearest = difflib.get_close_matches(id, known, 1, cutoff=0)[0]
        raise ValueError(f"There is no group {id}. The nearest is {nearest}")
    if unknown := table.keys() - {"mark", "comment"}:
        raise ValueError(f"[{id}] has the key {min(unknown)}, and takes only mark and comment")
    mark = table.get("mark", 0)
    if type(mark) not in (int, float) or not 0 <= mark <= POINTS:
        raise ValueError(
            f"The mark of [{id}] is {mark!r}. It is a number from 0 to {POINTS}, whatever the "
            "exercise is worth"
        )
    if not isinstance(table.get("comment", ""), str):
        raise ValueError(f"The comment of [{id}] needs quotes around it")
    return table
