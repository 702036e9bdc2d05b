"""A layout that can be read in two ways is decided by what is known, or refused."""

import pytest

from autograder.errors import WorkbookError
from autograder.instructor.course_folder.record import Attempt, Record
from autograder.instructor.intake.claims import Known
from autograder.instructor.intake.people import identify
from autograder.instructor.intake.roster import table_of
from autograder.instructor.intake.sites import recognise
from autograder.instructor.intake.student_ids import Enrolled
from tests.built_in import BOOK
from tests.instructor.classroom import zipped

FLAT, NESTED = zipped({"softmax.py": ""}), zipped({"hw1-student/exercises/softmax.py": ""})
BLACKBOARD = "HW_1_a_smith_attempt_2030-10-30-09-00-00_softmax.py"


def students_in(paths, known):
    files = paths if isinstance(paths, dict) else dict.fromkeys(paths.split(), FLAT)
    _, claims = recognise(files, files, None, Known(BOOK, ["hw1"], known.split()))
    return " ".join(sorted({claim.id for claim in claims}))


@pytest.mark.parametrize(
    ("paths", "known", "students"),
    [
        ("late/ada/softmax.py", "ada bo", "ada"),
        ("a/b/ada/hw1/exercises/tensors/softmax.py", "ada", "ada"),
        ("late/ada.zip", "ada", "ada"),
        ("hw1/ada/softmax.py", "", "ada"),
        ("ada/hw1/softmax.py", "", "ada"),
        ("ada/whatever/softmax.py", "ada", "ada"),
        ("ada/anything.ipynb", "bo", "ada"),
        ("ada/softmax.py ada/mine/utils.py", "", "ada"),
        ("ada/one/softmax.py ada/two/layer_norm.py", "ada", "ada"),
        ("ada/hw_1_2_softmax.py", "ada", "ada"),
        ("ada/softmax.py late/bo/softmax.py", "ada bo", "ada bo"),
        ("tue/ada/softmax.py tue/cy/softmax.py wed/bo/softmax.py", "ada bo", "ada bo cy"),
        ("x/y/ada/softmax.py x/y/bo/softmax.py", "", "ada bo"),
        ("ada.zip bo.zip ada/softmax.py", "", "ada bo"),
        ("all/ada.zip all/bo.zip all/cy/softmax.py", "", "ada bo cy"),
        ("ada.zip bo.zip softmax.py", "", "ada bo"),
        ("ada/softmax.py bo/softmax.py hw1.ipynb cy.zip", "", "ada bo cy"),
        ({"ada.zip": FLAT, "bo.zip": FLAT, "ada 2/softmax.py": b""}, "", "ada bo"),
        (
            {"ada.zip": NESTED, "bo.zip": FLAT, "hw1-student/exercises/softmax.py": b""},
            "",
            "ada bo",
        ),
        (
            {"x.zip": zipped({"a/s.py": "", "b/s.py": ""}), "a/s.py": b"", "b/s.py": b""},
            "",
            "a b",
        ),
        ("team_1_501_9001_softmax.py team_2_502_9002_softmax.py", "", "501 502"),
        ("lab_2_team_1_LATE_501_9001_softmax.py team_3_502_text.html", "", "501 502"),
        ("team_101_501_9001_softmax.py", "501", "501"),
        ("moss_501_9001_20301234_hw.ipynb fern_502_9002_hw.ipynb", "", "501 502"),
        ("moss_501_9001_1_softmax.py", "", "501"),
        ("moss_501_9001_work/softmax.py fern_502_9002_work.zip", "", "501 502"),
        (BLACKBOARD, "a_smith", "a_smith"),
    ],
)
def test_the_layout_gives_these_students(paths, known, students):
    assert students_in(paths, known) == students


@pytest.mark.parametrize(
    ("paths", "known", "message"),
    [
        ("late/ada/softmax.py", "", "(?s)the work of late.*with the work of ada"),
        ("late/ada.zip", "bo", "two ways"),
        ("bo/ada/softmax.py", "ada bo", "two ways"),
        ("ada/one/softmax.py ada/two/layer_norm.py", "", "two ways"),
        ("team_101_501_9001_softmax.py", "", "(?s)user 101's.*user 501's"),
        ("ada.zip bo.zip exercises/tensors/softmax.py", "", "names no student"),
        ("hw1/softmax.py", "", "one student's work"),
        ("a/X_1_assignsubmission_file/softmax.py b/softmax.py", "", "one download at a time"),
    ],
)
def test_otherwise_it_is_refused(paths, known, message):
    with pytest.raises(WorkbookError, match=message):
        students_in(paths, known)


IDA, ULI = Attempt("Moodle", "41", "Ida Moss"), Attempt("Moodle", "42", "Uli Fern")


def whose(record, *attempts, roster="", enrolled=None):
    """Add these to the record, and give the sites' ids of each student's attempts."""
    record.attempts += attempts
    if rows := [line.split(",") for line in roster.splitlines()]:
        record.rosters[table_of(rows).kind] = rows
    people = identify(record, enrolled or Enrolled({}))
    return {each.id: [attempt.id for attempt in each.attempts] for each in people}


def test_a_student_number_is_no_one_elses_participant_id():
    roster = "student_id,name\n42,Ida Moss\n77,Uli Fern\n41,Oona Reed"
    assert whose(record := Record(), IDA, ULI, roster=roster) == {
        "42": ["41"],
        "77": ["42"],
        "41": [],
    }
    assert whose(record, Attempt("folders", "41"))["41"] == ["41"]
    assert whose(record, Attempt("folders", "42"))["42"] == ["41", "42"]


def test_a_participant_who_is_not_on_the_roster_takes_no_ones_number():
    found = whose(Record(), IDA, ULI, roster="student_id,name\n77,Uli Fern\n41,Oona Reed")
    assert found == {"41": [], "77": ["42"], "moodle-41": ["41"]}


def test_with_no_roster_to_tell_the_two_stay_apart_or_it_is_refused():
    whose(record := Record(), Attempt("folders", "42"))
    assert whose(record, ULI) == {"42": ["42"], "moodle-42": ["42"]}
    with pytest.raises(WorkbookError, match="(?s)participant 42, Uli Fern.*student number"):
        whose(Record(), ULI, Attempt("folders", "42"))


def test_nor_does_it_match_across_assignments():
    assert whose(Record(), ULI, enrolled=Enrolled({"42": "Ida Moss"})) == {"moodle-42": ["42"]}
    enrolled = Enrolled({"42": "Uli Fern"}, {"42"})
    assert whose(Record(), Attempt("folders", "42"), enrolled=enrolled) == {"student-42": ["42"]}


def test_an_id_outlives_a_later_roster_a_changed_name_and_a_drop():
    whose(record := Record(), IDA, ULI)
    same = {"41": ["41"], "42": ["42"]}
    assert whose(record, roster="id,name\nimoss,Ida Moss\nufern,Uli Fern") == same
    assert whose(record, roster="id,name\nimoss,Ida Reed") == same
    assert whose(record, Attempt("folders", "imoss"))["41"] == ["41", "imoss"]


def test_a_folder_reaches_a_canvas_user_by_login_id_or_name():
    export = "Student,ID,SIS Login ID,Section\nIda Moss,501,imoss,A"
    folders = [Attempt("folders", name) for name in ("imoss", "501", "Ida Moss")]
    found = whose(Record(), Attempt("Canvas", "501", "mossida"), *folders, roster=export)
    assert [len(attempts) for attempts in found.values()] == [4]


@pytest.mark.parametrize("heading", ["Group", "Gruppe"])
def test_a_groups_work_goes_to_its_members_and_never_by_its_number(heading):
    worksheet = (
        f"Identifier,Full name,{heading}\nParticipant 41,Ida Moss,Blue\n"
        "Participant 42,Uli Fern,R/ed\nParticipant 43,Oona Reed,R/ed\nParticipant 44,Pim,Green"
    )
    groups = {"41": "Red", "42": "Blue", "44": "Gone"}
    attempts = [Attempt("Moodle", id, name) for id, name in groups.items()]
    assert whose(Record(), *attempts, roster=worksheet) == {
        "41": ["42"],
        "42": ["41"],
        "43": ["41"],
        "44": [],
        "group-44": ["44"],
    }


def after(roster):
    """The course, once an earlier assignment has had this roster."""
    whose(record := Record(), roster=roster)
    people = identify(record, Enrolled({}))
    return Enrolled({each.id: each.name for each in people}, people=people)


def test_a_student_keeps_their_id_on_another_site_and_through_a_later_change_of_name():
    enrolled, same = after("id,name\nim,Ida Moss\nuf,Uli Fern"), {"im": ["41"], "uf": ["42"]}
    worksheet = "Identifier,Full name\nParticipant 41,Ida Moss\nParticipant 42,Uli Fern"
    for first in "", worksheet:
        assert whose(record := Record(), IDA, ULI, roster=first, enrolled=enrolled) == same
        assert whose(record, roster="id,name\nim,Ida Reed\nuf,Uli Fern", enrolled=enrolled) == same


def test_namesakes_in_another_assignment_are_told_apart_by_email_or_flagged():
    enrolled = after("id,name\nim1,Ida Moss\nim2,Ida Moss")
    worksheet = "Identifier,Full name,Email address\nParticipant 41,Ida Moss,im2@example.edu"
    assert whose(Record(), IDA, roster=worksheet, enrolled=enrolled) == {"im2": ["41"]}
    [person] = identify(Record([IDA]), enrolled)
    assert person.id == "41" and "im1 and im2" in person.doubts[0]
    other = whose(Record(), roster="id,name\nim3,Ida Moss", enrolled=after("id,name\nim1,Ida Moss"))
    assert other == {"im3": []}
