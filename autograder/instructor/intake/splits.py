"""Finds those who may be in the gradebook twice, each time with a part of their marks."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from autograder.instructor.intake.classmates import Classmates
from autograder.instructor.intake.enrolment import Person, parts
from autograder.instructor.intake.roster import is_a_name


@dataclass(frozen=True)
class Split:
    assignment: str  # as a `Person` has it
    id: str  # under which that has their work
    others: list[str]  # the ids that may be theirs too
    remedy: Literal["run", "rename", "roster"]


def likely_splits(everyone: Collection[Person]) -> list[Split]:
    course, classes, with_part = Classmates(everyone), defaultdict(list), defaultdict(set)
    for person in everyone:
        classes[person.assignment].append(person)
        for part in parts(person.name or person.id) if not is_a_name(person.id) else ():
            with_part[part].add(person.id)
    found = [
        split
        for people in classes.values()
        for split in _splits_in(people, course.seen_from(people), with_part)
    ]
    # Each side may see the other. The one with the easier remedy tells it.
    splits, told = list[Split](), dict[frozenset[str], str]()
    for each in sorted(found, key=lambda each: (each.remedy != "run", -len(each.others))):
        pairs = [frozenset((each.id, other)) for other in each.others]
        if each.id in [told.setdefault(pair, each.id) for pair in pairs]:
            splits.append(each)
    return splits


def _splits_in(
    people: list[Person], classmates: Classmates, with_part: Mapping[str, set[str]]
) -> Iterator[Split]:
    at_work = {each.id for each in people if each.attempts}
    for person in (each for each in people if each.attempts):
        name, id = person.assignment, person.id
        best = classmates.id_for(person, [id])
        is_parted = best != id and classmates.are_listed_apart(id, best)
        if name and best != id and not is_parted:
            yield Split(name, id, [best], "run")
            continue
        same = classmates.same_as(person)
        if person.inbox == id and (inboxes := {e.id for e in same if e.id == e.inbox != id}):
            yield Split(name, id, sorted(inboxes), "rename")
            continue
        others = {best}
        if not (person.is_listed and any(each.name for each in classmates.by_id(person))):
            others |= {each.id for each in classmates.namesakes(person)}
        if is_a_name(id) and others == {id} and not person.is_listed:
            others = others.union(*(with_part.get(part, ()) for part in parts(id)))
        others -= at_work | {each.id for each in same if each.id != best}
        if person.is_listed or not is_a_name(person.wanted):
            others = {each for each in others if not classmates.are_listed_apart(id, each)}
        if others:
            yield Split(name, id, sorted(others), "roster")
