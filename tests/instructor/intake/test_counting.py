from dataclasses import replace

from autograder.instructor.course_folder.record import Attempt
from autograder.instructor.intake.counting import Worth, best, contenders, counted


def attempts(*rows):
    """Each from a download of its own, with its code named by a letter."""
    return [
        Attempt("folders", "s", **{"files": str(n), "seen": n, "work": code, "code": code, **more})
        for n, (code, more) in enumerate(rows)
    ]


def test_the_same_code_in_other_files_is_no_new_attempt():
    assert counted(attempts(("a", {}), ("b", {}), ("a", {}))).attempt.code == "b"
    assert counted(attempts(("a", {"time": "2031"}), ("a", {}))).attempt.time == "2031"


def test_canvas_tells_a_return_to_earlier_code_and_an_older_download():
    back = counted(attempts(("a", {"upload": 1}), ("b", {"upload": 2}), ("a", {"upload": 3})))
    assert back.attempt.upload == 3 and not back.doubts
    older = counted(attempts(("b", {"upload": 2}), ("a", {"upload": 1})))
    assert older.attempt.code == "a" and "another is newer" in older.doubts[""]


def test_a_last_attempt_that_is_unreadable_or_lacks_an_answer_goes_to_a_person():
    whole = ("a", {"answered": ["softmax", "rope"]})
    broken = counted(attempts(whole, ("", {"problem": "It is damaged."})))
    assert broken.attempt.code == "a" and "It is damaged." in broken.doubts[""]
    assert list(counted(attempts(whole, ("b", {"answered": ["rope"]}))).doubts) == ["softmax"]


def test_a_fault_in_reading_stands_until_the_same_files_are_read():
    first, faulty = attempts(("a", {}), ("", {"fault": "Ours."}))
    assert counted([first, faulty]).attempt.fault
    assert counted([first, faulty, replace(faulty, fault="", work="a", code="a")]).attempt == first


def test_the_same_code_handed_in_again_is_no_later():
    early, other, late = ("a", {"time": "1"}), ("b", {"time": "2"}), ("a", {"time": "3"})
    for rows in (early, late), (late, early), (late, other, early):
        chosen = counted(attempts(*rows)).attempt
        assert (chosen.code, chosen.time) == ("a", "1")


def test_an_undated_attempt_that_displaces_a_dated_one_goes_to_a_person():
    found = counted(attempts(("a", {"time": "2031"}), ("b", {})))
    assert found.attempt.code == "b" and "in place of one dated 2031" in found.doubts[""]


def test_another_written_answer_may_make_another_attempt_the_best():
    one, two = (
        Attempt("", "a", seen=n, work="w", code=f"{n}", prose={"q": f"{n}"}) for n in (1, 2)
    )
    worths = [Worth(6, 6, False), Worth(8, 8, False)]
    assert "might earn more" in best([one, two], worths, {"q": 5}).doubts[""]
    assert not best([one, two], worths, {"q": 2}).doubts


def test_of_equally_good_attempts_the_latest_that_is_on_time_is_the_best():
    three = attempts(*((code, {"time": f"203{n}"}) for n, code in enumerate("abc")))
    chosen = best(three, [Worth(8, 8, False), Worth(8, 8, False), Worth(8, 8, True)], {})
    assert (chosen.attempt.code, chosen.doubts) == ("b", {})


def test_an_attempt_that_a_person_might_make_the_best_is_flagged():
    two = attempts(("a", {"time": "2030"}), ("b", {"time": "2031"}))
    chosen = best(two, [Worth(0, 10, False), Worth(8, 8, False)], {})
    assert chosen.attempt.code == "b" and "attempt of 2030 earns 0" in chosen.doubts[""]


def test_work_that_came_in_parts_is_flagged_and_a_later_fuller_attempt_is_not():
    worths = [Worth(10, 10, False), Worth(8, 8, True)]
    for second, flagged in (["rope"], ["rope"]), (["softmax", "rope"], []):
        two = attempts(("a", {"answered": ["softmax"]}), ("b", {"answered": second}))
        assert list(best(two, worths, {}).doubts) == flagged


def test_no_attempt_is_the_best_while_one_waits_to_be_read():
    two = attempts(("", {"time": "2030", "fault": "Disk full."}), ("b", {"time": "2031"}))
    assert not contenders(two) and counted(two, waits_for_all=True).attempt.fault
