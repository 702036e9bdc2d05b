"""The people on the rosters, and the ways to look one up."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from autograder.instructor.course_folder.record import MOODLE, NBGRADER, SCHOOL, Attempt, Record
from autograder.instructor.intake.claims import two_readings
from autograder.instructor.intake.roster import Table, id_key, letters, spellings, table_of

Account = tuple[str, str]  # a kind, and an id of that kind


@dataclass(eq=False)
class Person:
    wanted: str  # the id to give them, if they have none yet
    id: str = ""  # in the gradebook
    name: str = ""
    is_listed: bool = False  # on a roster
    site_ids: dict[str, str] = field(default_factory=dict)  # by site
    school_ids: dict[str, str] = field(default_factory=dict)  # by a roster's heading
    keys: list[str] = field(default_factory=list)  # under which the record notes their id
    attempts: list[Attempt] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # why the work may not be theirs
    lateness: str = ""  # in the words of Moodle's worksheet
    assignment: str = ""  # that knows them so, unless it is the one being graded

    def kind_of(self, id: str) -> str:
        """The site whose number for them this is, if any."""
        return next((site for site, its in self.site_ids.items() if its == id), "student")

    @property
    def kind_wanted(self) -> str:
        return self.kind_of(self.wanted)

    @property
    def inbox(self) -> str:
        """Their folder under `submitted/`, which nbgrader finds only by their id."""
        collected = ((each.seen, each.id) for each in self.attempts if each.site == NBGRADER)
        return max(collected, default=(0, ""))[1]


class Enrolment:
    def __init__(self, record: Record) -> None:
        rosters, self.students = record.rosters, record.students
        self.holders: dict[str, Person] = {}  # of the gradebook's ids
        self.people: list[Person] = []
        self.with_site_id: dict[Account, Person] = {}
        self.with_school_id: dict[str, dict[str, set[Person]]] = defaultdict(dict)  # by heading
        self.with_name: dict[str, set[Person]] = defaultdict(set)
        self.kinds = set(rosters)
        for kind in sorted(rosters, key=lambda kind: kind != SCHOOL):
            self._enrol(table_of(rosters[kind]))

    def add(self, person: Person) -> Person:
        self.people.append(person)
        return person

    def rename(self, person: Person, name: str) -> None:
        person.name = name
        for spelling in spellings(name):
            self.with_name[spelling].add(person)

    def link(self, person: Person, kind: str, id: str) -> None:
        if kind != SCHOOL:
            person.site_ids[kind] = id
            self.with_site_id[kind, id_key(id)] = person

    def columns_for(self, accounts: Mapping[Account, list[str]]) -> dict[str, Counter[str]]:
        """For each kind of id, given the names that go with them: the hits under each heading.

        A column of the school's may hold a site's ids, but not if the names speak against that.
        """
        hits: dict[str, Counter[str]] = defaultdict(Counter)
        headings = {heading for person in self.people for heading in person.school_ids}
        for (kind, id), names in accounts.items():
            found = self.with_school_id.get(id_key(id), {})
            namesakes = {each for name in names for each in self.with_name[letters(name)]}
            for heading in sorted(headings) if kind == SCHOOL or kind not in self.kinds else ():
                holders = found.get(heading, set())
                is_denied = kind != SCHOOL and namesakes and namesakes.isdisjoint(holders)
                hits[kind][heading] += -1 if is_denied else bool(holders)
        return defaultdict(Counter, {kind: +counts for kind, counts in hits.items()})

    def by_id(self, kind: str, id: str, names: list[str], hits: Counter[str]) -> Person | None:
        if person := self.with_site_id.get((kind, id_key(id))):
            return person
        found = self.with_school_id.get(id_key(id), {})
        most = max((hits[heading] for heading in found), default=0)
        holders = {p for heading in found if most and hits[heading] == most for p in found[heading]}
        if kind == MOODLE:  # its numbers are small, so they match a student number by chance
            holders = {p for p in holders if spellings(p.name).intersection(map(letters, names))}
        if len(holders) > 1:
            one, other, *_ = sorted(f"{each.name} ({each.wanted})" for each in holders)
            remedy = "Leave only the download's ids on the roster, and each id once."
            raise two_readings(f"the id {id}", one, other, remedy)
        return next(iter(holders), None)

    def _enrol(self, table: Table) -> None:
        kind, columns, names = table.kind, table.school_ids(), table.names()
        namesakes, earlier = Counter(map(letters, names)), set(self.people)
        rows: dict[str, Person] = {}
        lateness, previews = table.lateness(), table.test_students()
        for row, (site_id, name) in enumerate(zip(table.site_ids(), names, strict=True)):
            ids = {heading: cells[row] for heading, cells in columns.items() if cells[row]}
            first = site_id or next(iter(ids.values()), "") * (kind == SCHOOL)
            if not first or id_key(first) in rows or first in previews:
                continue
            # The same person on another roster.
            found = {p for id in ids.values() for p in self._holders(id)} & earlier
            student = self.students.get(f"{kind}:{first}", "")
            if not found and student in self.holders:
                found = {self.holders[student]} & earlier
            if not found and namesakes[letters(name)] == 1:
                found = self.with_name[letters(name)] & earlier
            is_one = len(found) == 1 and kind not in next(iter(found)).site_ids
            person = found.pop() if is_one else self.add(Person(first, is_listed=True))
            rows[id_key(first)] = person
            person.keys.append(f"{kind}:{first}")
            if student:
                self.holders[student] = person
            if kind == MOODLE:
                person.lateness = lateness[row]
            person.school_ids |= ids
            self.rename(person, name or person.name)
            self.link(person, kind, first)
            for heading, id in ids.items():
                self.with_school_id[id_key(id)].setdefault(heading, set()).add(person)

    def _holders(self, id: str) -> set[Person]:
        return set().union(*self.with_school_id.get(id_key(id), {}).values())


def alike(names: Sequence[str], name: str) -> bool:
    """Whether nothing says that they are two people's: a changed name keeps a part."""
    return not (names and name) or not parts(name).isdisjoint(set().union(*map(parts, names)))


def parts(name: str) -> set[str]:
    return spellings(name) | set(map(letters, re.split(r"[\s,._-]", name))) - {""}
