"""Gives each person their id in the gradebook, and notes whose marks must follow them there."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from autograder.instructor.course_folder.record import MOODLE, SCHOOL, Record
from autograder.instructor.intake.classmates import Classmates
from autograder.instructor.intake.enrolment import Person, alike
from autograder.instructor.intake.roster import spellings


@dataclass(frozen=True)
class Enrolled:
    """The gradebook, which spans assignments."""

    names: Mapping[str, str]  # by id
    participants: Collection[str] = ()  # ids that are Moodle's numbers in another assignment
    people: Collection[Person] = ()  # as each of the other assignments knows them


def held_ids(person: Person, record: Record) -> list[str]:
    earlier = (record.students.get(key) for key in person.keys)
    return list(dict.fromkeys(filter(None, (person.id, *earlier))))


def with_ids(people: list[Person], record: Record, enrolled: Enrolled) -> list[Person]:
    """An id is kept, unless the student has a better one. Of new ids, the school's come first."""
    classmates = Classmates(enrolled.people).seen_from(people)
    held = {person: held_ids(person, record) for person in people}
    for person in people:
        person.id = next(iter(held[person]), "")
    same = {person: classmates.same_as(person) for person in people}
    best = {person: classmates.id_for(person, held[person], same[person]) for person in people}
    best |= _renamed_inboxes(same)

    def claim(person: Person) -> tuple[bool, ...]:
        return best[person] not in held[person], best[person] != person.wanted, not person.attempts

    taken: dict[str, Person] = {}
    for person in sorted(people, key=claim):
        holder = taken.get(best[person])
        if holder and same[holder] and same[person] and _unite(holder, person):
            held[holder] += held.pop(person)
        else:
            person.id = next((id for id in (best[person], *held[person]) if id not in taken), "")
            if person.id:
                taken[person.id] = person
    lasting: dict[str, str] = {}  # so that a later roster finds them, even under another name
    for person in sorted(held, key=lambda p: (p.kind_wanted != "student", not p.attempts)):
        if not person.id:
            person.id = next(id for id in _offers(person, enrolled, classmates) if id not in taken)
            taken[person.id] = person
        keys = (key for each in same[person] if each.id == person.id for key in each.keys)
        lasting |= {key: person.id for key in keys if not key.startswith(MOODLE)}
        record.students |= dict.fromkeys(person.keys, person.id)
    record.students = lasting | record.students
    for person in held:
        if not same[person] and person.kind_wanted != "student":
            _doubt_namesakes(person, classmates, taken)
    _note_moves(held, record)
    return sorted(held, key=lambda person: person.id)


def _renamed_inboxes(same: Mapping[Person, list[Person]]) -> dict[Person, str]:
    """Collected work keeps its id, until it is found in the folder of their other one."""
    last_seen = {p.inbox: max(each.seen for each in p.attempts) for p in same if p.inbox}
    return {
        person: other.id
        for person, others in same.items()
        for other in others
        if person.inbox and last_seen.get(other.id, 0) > last_seen[person.inbox]
    }


def _unite(holder: Person, person: Person) -> bool:
    """Make one of two whom the course knows as one, unless a roster or a site has them as two."""
    if holder.is_listed and person.is_listed or holder.site_ids.keys() & person.site_ids:
        return False
    if not all(each.kind == SCHOOL for each in person.attempts) and holder.name:
        return False
    holder.name, holder.is_listed = holder.name or person.name, holder.is_listed or person.is_listed
    holder.site_ids |= person.site_ids
    holder.school_ids |= person.school_ids
    holder.lateness = holder.lateness or person.lateness
    holder.keys += person.keys
    holder.attempts += person.attempts
    holder.doubts += person.doubts
    return True


def _doubt_namesakes(person: Person, classmates: Classmates, taken: Collection[str]) -> None:
    ids = {each.id for each in classmates.namesakes(person)}
    if person.id not in ids and (others := sorted(ids.difference(taken))):
        person.doubts.append(
            f"{person.name} is also the name of {' and '.join(others)} in another "
            "assignment, and nothing tells whether this is the same student."
        )


def _note_moves(held: Mapping[Person, list[str]], record: Record) -> None:
    """Marks follow a student, and also the files of a set-aside download that came again later."""
    moves = {old: person.id for person, ids in held.items() for old in ids if old != person.id}
    owners: dict[str, dict[str, int]] = defaultdict(dict)  # by files: who had them, and since when
    aside = {each.key for each in record.set_aside}
    for person in held:
        for attempt in person.attempts:
            owners[attempt.files].setdefault(person.id, attempt.seen)
            if attempt.key not in aside and (old := record.unpinned.pop(attempt.key, None)):
                moves.setdefault(old, person.id)
    for attempt in record.set_aside:
        if attempt.files and attempt.key in record.unpinned and len(owners[attempt.files]) == 1:
            [(owner, since)] = owners[attempt.files].items()
            if since > attempt.seen:  # or else they are a partner's
                moves.setdefault(record.unpinned.pop(attempt.key), owner)
    at_work = {person.id for person in held if person.attempts}
    record.moves = {old: new for old, new in _then(record.moves, moves) if old not in at_work}
    record.former = {old: new for old, new in _then(record.former, moves) if new in at_work}


def _then(earlier: dict[str, str], later: dict[str, str]) -> list[tuple[str, str]]:
    moves = {old: later.get(new, new) for old, new in earlier.items()} | later
    return [(old, new) for old, new in moves.items() if old != new]


def unpin_set_aside(record: Record) -> None:
    """Forget whose the set-aside attempts were, and the ids that were made from theirs."""
    counting = {each.key for each in record.attempts}
    made = set()
    for each in record.set_aside:
        if each.key not in counting and (id := record.students.get(each.key)):
            own = safe_id(each.id)
            if id in (own, f"{each.kind.lower()}-{own}", f"student-{own}"):
                made.add(id)
            record.unpinned[each.key] = record.students.pop(each.key)
    made -= {each.id for each in record.attempts}
    for key in [key for key, id in record.students.items() if id in made]:
        record.unpinned[key] = record.students.pop(key)


def _offers(person: Person, enrolled: Enrolled, classmates: Classmates) -> Iterable[str]:
    """A site's number is no one's id elsewhere. A participant's holds for one assignment."""
    id, kind = safe_id(person.wanted), person.kind_wanted
    may_clash = id in (enrolled.names if kind == MOODLE else enrolled.participants)
    is_theirs = spellings(enrolled.names.get(id, "")) & spellings(person.name)
    named = [each for each in classmates.as_student[id] if each.name]
    is_anothers = named and not any(
        each.kind_of(id) == kind or alike([each.name], person.name) for each in named
    )
    if is_theirs or not (may_clash or person.name and is_anothers):
        yield id
    yield f"{kind.lower()}-{id}"
    yield safe_id(f"{id}/{person.keys}")


def safe_id(id: str) -> str:
    """The id itself if nbgrader, a URL and a file system can all take it, or else a stand-in."""
    if re.fullmatch(r"(?![. ])[\w .,'@()=+-]+(?<![. ])", id) and len(id.encode()) <= 100:
        return id
    digest = hashlib.sha256(id.encode(errors="surrogatepass")).hexdigest()[:8]
    return "-".join([*re.findall(r"\w+", id[:20]), digest])
