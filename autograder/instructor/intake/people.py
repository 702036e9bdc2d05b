"""Who is who: from the rosters and the sites' ids to one student for each person.

An id means something only with its kind. Two kinds are joined by a roster's row that has both,
by an earlier run, or by a name that is one person's on both sides.
"""

from collections import Counter, defaultdict

from autograder.instructor.course_folder.record import (
    MOODLE,
    NBGRADER,
    NUMBERING_SITES,
    SCHOOL,
    Attempt,
    Record,
)
from autograder.instructor.intake.claims import two_readings
from autograder.instructor.intake.enrolment import Account, Enrolment, Person, alike
from autograder.instructor.intake.groups import MoodleGroups
from autograder.instructor.intake.roster import (
    id_key,
    is_a_name,
    is_one_word,
    letters,
    spellings,
    table_of,
)
from autograder.instructor.intake.student_ids import Enrolled, held_ids, safe_id, with_ids


def identify(record: Record, enrolled: Enrolled) -> list[Person]:
    """Everyone on a roster or on record. Their ids are noted in the record."""
    return with_ids(_placed(record), record, enrolled)


def on_record(assignment: str, record: Record) -> list[Person]:
    """Another assignment's people, under the ids that its last run gave them."""
    people = _placed(record)
    for person in people:
        person.assignment = assignment
        person.id = next(iter(held_ids(person, record)), safe_id(person.wanted))
    return people


def _placed(record: Record) -> list[Person]:
    accounts: dict[Account, list[Attempt]] = defaultdict(list)
    for attempt in record.attempts:
        accounts[attempt.kind, attempt.id].append(attempt)
    placing = _Placing(record, accounts)
    for account in placing.singles:
        placing.place(account)
    placing.share_out_groups()
    for person in placing.enrolment.people:
        _doubt_one_word(person)
    return placing.enrolment.people


def _doubt_one_word(person: Person) -> None:
    """Work that a single word has joined to a student's other work may be someone else's."""
    ids = {each.id for each in person.attempts}
    words = {each.id for each in person.attempts if not each.name and is_one_word(each.id)}
    for id in sorted(words) if len(ids) > 1 else ():
        is_listed = id_key(id) in map(id_key, person.school_ids.values())
        if letters(id) in spellings(person.name) and not is_listed:
            person.doubts.append(
                f"The work of {id} counts as {person.name}'s, only because it spells that name. "
                f"On --roster, put {id} under username in its author's row."
            )


class _Placing:
    def __init__(self, record: Record, accounts: dict[Account, list[Attempt]]) -> None:
        self.record, self.accounts = record, accounts
        self.enrolment = Enrolment(record)
        self.holders = self.enrolment.holders
        moodle = [account for account in accounts if account[0] == MOODLE]
        names = {name for account in moodle for name in self._names(account)}
        self.groups = MoodleGroups(table_of(record.rosters.get(MOODLE, [[""]])), names)
        self.shared = [account for account in moodle if self._is_a_groups(account)]
        self.singles = sorted(accounts.keys() - self.shared, key=lambda a: (a[0] == SCHOOL, a))
        self.columns = self.enrolment.columns_for({a: self._names(a) for a in self.singles})
        if hits := sum(self.columns.values(), Counter[str]()):  # the absent get that kind of id too
            for person in self.enrolment.people:
                id = person.school_ids.get(hits.most_common(1)[0][0], person.wanted)
                person.wanted = person.wanted if is_a_name(id) else id
        self.claimants = Counter(
            (account[0], name)
            for account in self.singles
            for name in set(map(letters, self._names(account) or [account[1]]))
        )

    def place(self, account: Account) -> None:
        (kind, id), attempts, names = account, self.accounts[account], self._names(account)
        key = f"{kind}:{id}"
        earlier = self.record.students.get(key) or self._id_from_0_1(account)
        person = (
            self._in_gradebook(account)
            or self.enrolment.by_id(kind, id, names, self.columns[kind])
            or self._by_record(account, earlier)
            or self._by_site_id(account)
            or self._by_name(account)
            or self.enrolment.add(Person(wanted=id))
        )
        if kind == MOODLE and person.is_listed and not alike(names, person.name):
            person.doubts.append(
                f"Moodle's number {id} is {names[0]} in the download, and {person.name} on the "
                "roster. If this is a group's work, give the worksheet that has the groups."
            )
        namesakes = self.enrolment.with_name[letters(id)] if is_a_name(id) else set()
        if person in namesakes and len(namesakes) > 1 and id not in person.school_ids.values():
            person.doubts.append(
                f"Several students are called {id}, and that is all that names this work. On "
                f"--roster, put {id} under username in its author's row."
            )
        if earlier:
            person.id, self.holders[earlier] = person.id or earlier, person
        if id_key(id) == id_key(person.wanted):
            person.wanted = id  # as the download spells it
        if any(each.site == NBGRADER for each in attempts):
            person.id = person.id or id  # or nbgrader could not find its own folder
        if names and not person.is_listed:
            self.enrolment.rename(person, names[0])
        self.enrolment.link(person, kind, id)
        person.keys.append(key)
        person.attempts += attempts

    def share_out_groups(self) -> None:
        named = {account: self.groups.named(self._names(account)) for account in self.shared}
        folders = Counter(named.values())
        for account, group in named.items():
            ids = self.groups.members[group] if group else []
            members = [self.enrolment.with_site_id[MOODLE, id_key(id)] for id in ids]
            name = next(iter(self._names(account)), "")
            if not members:
                why = f"No one on Moodle's worksheet is in {name}, so its mark reaches no one."
                stand_in = Person(
                    wanted=f"group-{account[1] or 'default'}", name=name, doubts=[why]
                )
                members = [self.enrolment.add(stand_in)]
            for member in members:
                member.attempts += self.accounts[account]
                if group and folders[group] > 1:
                    member.doubts.append(f"Two groups in the download are called {group}.")

    def _is_a_groups(self, account: Account) -> bool:
        """An older Moodle gives each member a copy, under the member's own name and number."""
        names = self._names(account)
        if not account[1] or self.groups.named(names):
            return True
        member = self.enrolment.with_site_id.get((MOODLE, id_key(account[1])))
        is_members = member and any(s in letters(n) for s in spellings(member.name) for n in names)
        return bool(self.groups.members and names and not is_members)

    def _in_gradebook(self, account: Account) -> Person | None:
        """A folder under `submitted/` is that student's, whatever kind of id it has."""
        is_inbox = any(each.site == NBGRADER for each in self.accounts[account])
        return self.holders.get(account[1]) if is_inbox else None

    def _id_from_0_1(self, account: Account) -> str | None:
        """It did not note the site."""
        old, names = self.accounts.get((SCHOOL, account[1]), ()), self._names(account)
        is_same = any(not each.site and alike(names, each.name) for each in old)
        return self.record.students.get(f"{SCHOOL}:{account[1]}") if is_same else None

    def _by_record(self, account: Account, earlier: str | None) -> Person | None:
        (kind, id), person = account, self.holders.get(earlier or "")
        return person if person and person.site_ids.get(kind, id) == id else None

    def _by_site_id(self, account: Account) -> Person | None:
        """An instructor may name a folder as the `student_id` column does."""
        kind, id = account
        if kind != SCHOOL:
            return None
        found = (self.enrolment.with_site_id.get((site, id_key(id))) for site in NUMBERING_SITES)
        person = next(filter(None, found), None) or self.holders.get(id)
        if person and (names := self._names(account)):
            return person if alike(names, person.name) else None
        if not person or id_key(person.site_ids.get(MOODLE, "")) != id_key(id):
            return person
        if f"{kind}:{id}" in self.record.students:
            return None  # it was someone else's before Moodle's number came
        raise two_readings(
            f"the id {id}",
            f"Moodle's participant {id}, {person.name}",
            f"someone else, whose student number is {id}",
            f"For the first, name the folder {person.name}_{id}_assignsubmission_file. For the "
            "second, list that student on --roster.",
        )

    def _by_name(self, account: Account) -> Person | None:
        """Never between namesakes, nor past an id that says it is someone else."""
        (kind, id), names = account, self._names(account)
        for name in map(letters, names or [id] * (kind == SCHOOL)):
            found = self.enrolment.with_name[name]
            if len(found) == 1 and self.claimants[kind, name] == 1:
                [person], sites = found, {each.site for each in self.accounts[account]}
                has_rival = names and any(each.site in sites for each in person.attempts)
                if kind not in person.site_ids and not has_rival:
                    return person
        return None

    def _names(self, account: Account) -> list[str]:
        """The newest first."""
        names = (each.name for each in reversed(self.accounts[account]) if each.name)
        return list(dict.fromkeys(names))
