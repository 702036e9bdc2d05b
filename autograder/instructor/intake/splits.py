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
        name, id, same = person.assignment, person.id, classmates.same_as(person)
        best = classmates.id_for(person, [id], same)
        is_parted = best != id and classmates.are_listed_apart(id, best)
        if name and best != id and not is_parted:
            yield Split(name, id, [best], "run")
            continue
        by_id = classmates.by_id(person)
        # The other id gives way to a folder in `submitted/` only if its own run can find that.
        fixed = {e.id for e in same if e.id == e.inbox or not (person.name or e in by_id)} - {id}
        if person.inbox == id and fixed:
            yield Split(name, id, sorted(fixed), "rename")
            continue
        others = {best}
        if not (person.is_listed and any(each.name for each in by_id)):
            others |= {each.id for each in classmates.namesakes(person)}
        if others == {id} and not any(each.name for each in same):
            others |= _near(person, classmates, with_part)
        others = others - at_work - {each.id for each in same if each.id != best}
        if person.is_listed or not is_a_name(person.wanted):
            others = {each for each in others if not classmates.are_listed_apart(id, each)}
        if others:
            yield Split(name, id, sorted(others), "roster")


def _near(person: Person, classmates: Classmates, with_part: Mapping[str, set[str]]) -> set[str]:
    """For one whom nothing else places: those with their number, or with a part of their name."""
    ids = {each.id for each in classmates.with_number(person)}
    if person.is_listed:
        return ids
    fitting = (id for part in parts(person.id) for id in with_part.get(part, ()))
    if is_a_name(person.id):
        return ids.union(fitting)
    # Two logins may share a surname, so this one has to fit a name.
    return ids.union(id for id in fitting if any(each.name for each in classmates.as_student[id]))
