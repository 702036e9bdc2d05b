from datetime import UTC, datetime

from autograder.instructor.intake.enrolment import Person
from autograder.instructor.intake.extensions import granted


def test_an_extension_goes_by_any_id_that_fits_one_student():
    people = [Person("", id) for id in ("Bob", "bob")]
    people.append(Person("", "17", school_ids={"email": "s17@example.edu"}))
    time = datetime(2030, 1, 1, tzinfo=UTC)
    times, notes = granted(dict.fromkeys(["bob", "BOB", "S17@example.edu", "eve"], time), people)
    assert times == dict.fromkeys(["bob", "17"], time.isoformat())
    assert notes == [
        "The extension of BOB is not used: it fits Bob and bob.",
        "The extension of eve fits no student so far.",
    ]


def test_an_extension_by_a_number_says_whom_it_reached():
    people = [Person("", "ada", school_ids={"number": "4711"})]
    times, notes = granted({"4711": datetime(2030, 1, 1, tzinfo=UTC)}, people)
    assert (list(times), notes) == (
        ["ada"],
        ["The extension of 4711 goes to ada, who has that number."],
    )
