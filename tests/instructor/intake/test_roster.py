"""A roster means the same however it was saved, and never gives work to the wrong student."""

import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from autograder.errors import WorkbookError
from autograder.instructor.course_folder.record import Attempt, Record
from autograder.instructor.intake.people import identify
from autograder.instructor.intake.roster import read_table
from autograder.instructor.intake.student_ids import Enrolled

PLAIN = 'id,name\n1001,"O\'Neil, Zoë"\n1002,Bo Li\n'
MOODLE = "ID,Name,E-Mail,Status,Bewertung,Bestwertung,Geändert (Bewertung)\n"


@pytest.fixture
def saved(tmp_path):
    def saved(content):
        path = tmp_path / "roster.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return saved


def enrol(path, names, site="Canvas"):
    """The people with work, by the site's id, and the absent."""
    table = read_table(path)
    attempts = [Attempt(site, id, name) for id, name in names.items()]
    people = identify(Record(attempts, {table.kind: [table.header, *table.rows]}), Enrolled({}))
    found = {each.attempts[0].id: each for each in people if each.attempts}
    return found, [each for each in people if not each.attempts]


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("cp1252"),
        PLAIN.replace("\n", "\r").encode("utf-16"),
        "sep=;\nAutumn, 2030\n\n Student ID ;Name;\n1.001;O'Neil, Zoë;\n;;\n1002,0;Bo Li;\nTotal;2",
        '```\nName\tID\nO\'Neil, Zoë\0\t="1001"\nName\tID\nBo  Li\t1002\nBo Li\t1002\n```',
        'Student,ID,SIS User ID\n  Points Possible,,\n"O\'Neil, Zoë",1001,7\nBo Li,1002,8\n',
        'Last Name,First Name,Username,Student ID\nZoë,"O\'Neil,",1001,7\nLi,Bo,1002,8\n',
        'Full name,Identifier\n,(text)\n"O\'Neil, Zoë",Participant 1001\nBo Li,Participant 1002\n',
        f'{MOODLE}Teilnehmer/in1001,"O\'Neil, Zoë"\nTeilnehmer/in1002,Bo Li\n',
    ],
)
def test_it_reads_the_same_however_it_was_saved(saved, content):
    site = "Moodle" if re.search("Participant|Teilnehmer", str(content)) else "Canvas"
    found, absent = enrol(saved(content), {"1001": "oneilzoe"}, site)
    assert (found["1001"].id, found["1001"].name) == ("1001", "O'Neil, Zoë")
    assert [(each.id, each.name) for each in absent] == [("1002", "Bo Li")]


def test_it_adds_the_absent_and_names_but_leaves_the_downloads_ids(saved):
    roster = saved("username,name\n7,James\nada,Ada L\naway,<b>\n")
    found, absent = enrol(roster, dict.fromkeys(["007", "Ada", "guest"], ""), "folders")
    assert [(each.id, each.name) for each in (*found.values(), *absent)] == [
        ("007", "James"),
        ("Ada", "Ada L"),
        ("guest", ""),
        ("away", "<b>"),
    ]


def test_without_the_sites_ids_it_goes_by_name_but_never_between_namesakes(saved):
    roster = saved("id,name\nzo,Zoë O'Neil\nb1,Bo Li\nb2,Bo Li\nal,Al Wu\n")
    found, absent = enrol(roster, {"1": "oneilzoe", "2": "libo", "3": "wual", "4": "wual"})
    assert {id: entry.id for id, entry in found.items()} == {
        "1": "zo",
        "2": "2",
        "3": "3",
        "4": "4",
    }
    assert [each.id for each in absent] == ["al", "b1", "b2"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no column of ids"),
        ("id,name\n", "lists no ids"),
        (b"PK\3\4", "Save it as CSV"),
        ("id\n1.23457E+11\n", "rounded"),
        ("id,name\n1001,Ada\n1001,Bo\n", "two students"),
    ],
)
def test_a_roster_that_cannot_be_trusted_is_refused(saved, content, message):
    with pytest.raises(WorkbookError, match=message):
        enrol(saved(content), {"1001": "oneilzoe"})


@settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.text('id,;"\n\t\0 01é'))
def test_any_text_gives_students_or_a_clear_error(saved, text):
    try:
        found, absent = enrol(saved(f"id,name\n1,Ada\n{text}"), {"1": ""})
    except WorkbookError:
        return
    assert found["1"].name == "Ada" and all(each.id.lstrip("0") != "1" for each in absent)
