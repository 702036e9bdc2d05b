"""One student for each person across the course's assignments, whichever site each came from."""

import copy
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import combinations

from autograder.instructor.course_folder.record import MOODLE, NUMBERING_SITES, SCHOOL, Record
from autograder.instructor.intake.enrolment import Account, Person, alike
from autograder.instructor.intake.roster import id_key, is_a_name, is_one_word, letters, spellings

_GUESS = "login by email"


class Classmates:
    """The course's people, once for each assignment, and the ways to know one of them again."""

    def __init__(self, everyone: Iterable[Person]) -> None:
        self.as_student: dict[str, list[Person]] = defaultdict(list)  # by gradebook id
        self._with_id: dict[Account, list[Person]] = defaultdict(list)
        self._with_name: dict[str, list[Person]] = defaultdict(list)
        self._ids: dict[Person, dict[str, Account]] = {}
        self._own: set[Person] = set()
        self._spelled = Counter[str]()
        for other in everyone:
            self.as_student[other.id].append(other)
            self._ids[other] = _lasting_ids(other)
            for id in set(self._ids[other].values()):
                self._with_id[id].append(other)
            for spelling in spellings(other.name):
                self._with_name[spelling].append(other)

    def seen_from(self, people: Collection[Person]) -> "Classmates":
        """For looking up one assignment's people."""
        view = copy.copy(self)
        view._own = set(people)
        view._spelled = Counter(each for person in people for each in _spellings(person))
        return view

    def same_as(self, person: Person) -> list[Person]:
        """In other assignments: by an id, or else by a name that is one person's on both sides."""
        found = self.by_id(person)
        students = {each.id for each in found}
        if any(self.are_listed_apart(*pair) for pair in combinations(students, 2)):
            return _own_among(found, person)
        if any(each.name for each in found):
            return found
        if any(self._spelled[each] > 1 for each in _spellings(person)):
            return found
        if not person.name and all(is_one_word(each.id) for each in person.attempts):
            return found
        named = [each for each in self.namesakes(person) if each not in self._own]
        return found + (named if len({e.id for e in named}) == 1 else _own_among(named, person))

    def by_id(self, person: Person) -> list[Person]:
        ids = _lasting_ids(person)
        accounts = {(SCHOOL, id_key(each.id)) for each in person.attempts if each.kind == SCHOOL}
        return [
            other
            for kind, id in sorted({*ids.values(), *accounts})
            for other in self._with_id.get((kind, id), ())
            if other not in self._own
            if kind != SCHOOL or not person.name or alike([person.name], other.name)
            if _agree(ids, self._ids[other]) or _are_sure((kind, id), ids, self._ids[other])
        ]

    def with_number(self, person: Person) -> list[Person]:
        """Those who have their number from the school or any site, if only by chance."""
        if not person.wanted.isdecimal() or person.kind_wanted == MOODLE:
            return []
        accounts = ((kind, id_key(person.wanted)) for kind in (SCHOOL, *NUMBERING_SITES))
        return [other for each in accounts for other in self._with_id.get(each, ())]

    def namesakes(self, person: Person) -> list[Person]:
        """Not those whom another id of the same sort shows to be someone else."""
        ids = _lasting_ids(person) if person.name else {}
        return [
            other
            for spelling in sorted(_spellings(person))
            for other in self._with_name.get(spelling, ())
            if _agree(ids, self._ids[other])
        ]

    def are_listed_apart(self, one: str, other: str) -> bool:
        """Whether some assignment's rosters have a row for each of these students."""
        lists = ({p.assignment for p in self.as_student[id] if p.is_listed} for id in (one, other))
        return bool(set.intersection(*lists))

    def id_for(self, person: Person, held: list[str], same: list[Person]) -> str:
        """Of the ids that they hold here and elsewhere, the one that all assignments settle on."""
        theirs = [each.id for each in same]
        ids = [  # less any that has proved to be another student's
            id for id in held if not same or id in theirs or id == person.inbox or self._is_free(id)
        ] + theirs
        if ids and all(map(is_a_name, ids)) and person.is_listed and not person.inbox:
            return person.wanted

        def rank(id: str) -> tuple[object, ...]:
            inboxes = id == person.inbox, any(id == each.inbox for each in same)
            rosters = sum(id == next(iter(p.school_ids.values()), "") for p in (person, *same))
            return *inboxes, not is_a_name(id), rosters, ids.count(id)

        return max(sorted(ids) if same else ids, key=rank, default="")

    def _is_free(self, id: str) -> bool:
        return self._own.issuperset(self.as_student[id])


def _agree(one: dict[str, Account], other: dict[str, Account]) -> bool:
    return all(one.get(sort, id) == id for sort, id in other.items())


def _are_sure(id: Account, *holders: dict[str, Account]) -> bool:
    """Whether each has this id, and not just an email that starts with it."""
    return all([sort for sort in ids if ids[sort] == id] != [_GUESS] for ids in holders)


def _own_among(found: list[Person], person: Person) -> list[Person]:
    ids = {each.id for each in found}
    own = next((id for id in (person.wanted, person.id) if id in ids), None)
    return [each for each in found if each.id == own]


def _spellings(person: Person) -> set[str]:
    """Where nothing gives a name, a folder's may be one."""
    folders = {letters(each.id) for each in person.attempts if each.kind == SCHOOL}
    return spellings(person.name) or folders


def _lasting_ids(person: Person) -> dict[str, Account]:
    """Each with its kind, by the heading or site that gave it. Moodle's last one assignment."""
    ids = {heading: (SCHOOL, id) for heading, id in person.school_ids.items()}
    for each in person.attempts:
        if each.kind == SCHOOL and not is_a_name(each.id):
            ids[each.site] = SCHOOL, each.id
    ids |= {site: (site, id) for site, id in person.site_ids.items() if site != MOODLE}
    if person.name:  # which must agree, since the login is a guess
        for email in (id for id in person.school_ids.values() if "@" in id):
            ids[_GUESS] = SCHOOL, email.partition("@")[0]
    return {sort: (kind, id_key(id)) for sort, (kind, id) in ids.items()}


def strangers(record: Record, others: Collection[Record]) -> Iterator[str]:
    """Those known only by numbers that mean nothing in this assignment. They are not absent."""
    kinds = defaultdict(set)
    for each in (record, *others):
        for key, id in each.students.items():
            kinds[id].add(key.partition(":")[0])
    in_use = {*record.rosters, *(each.kind for each in record.attempts)} - {MOODLE}
    foreign = set(NUMBERING_SITES) - in_use
    return (id for id in kinds if kinds[id] <= foreign)
