"""Moodle names a group's work after the group, with a number that is not a participant's."""

from collections import defaultdict
from collections.abc import Collection

from autograder.instructor.intake.roster import Table, letters


class MoodleGroups:
    """Who is in which, by the grading worksheet."""

    def __init__(self, worksheet: Table, folder_names: Collection[str]) -> None:
        self.members: dict[str, list[str]] = defaultdict(list)  # participant ids, by group
        cells = worksheet.column("group", "groups")
        if not any(cells):  # headed in another language, or not there
            wanted = set(map(letters, folder_names)) - set(map(letters, worksheet.names()))
            others = range(2, len(worksheet.header))
            columns = ([row[at].strip() for row in worksheet.rows] for at in others)
            cells = next((c for c in columns if wanted.intersection(map(letters, c)) - {""}), cells)
        for id, group in zip(worksheet.site_ids(), cells, strict=False):
            if id and letters(group):
                self.members[group].append(id)
        self._spelled = defaultdict(list)
        for group in self.members:
            self._spelled[letters(group)].append(group)

    def named(self, names: Collection[str]) -> str | None:
        """The group that a folder had these names for. Moodle drops some signs from them."""
        for name in names:
            found = [name] if name in self.members else self._spelled[letters(name)]
            if len(found) == 1:
                return found[0]
        return None
