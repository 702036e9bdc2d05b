"""A time is read rightly or refused, since a penalty may follow from it."""

from datetime import UTC, datetime

import pytest

from autograder.errors import WorkbookError
from autograder.instructor.intake.times import read_time


@pytest.mark.parametrize(
    "text",
    [
        "2030-11-01 20:00:00.000000 UTC\n",
        "2030-11-01 20:00",
        "2030-11-01-20-00-00",
        "2030-11-01T12:00-08:00",
        "2030-11-01 12:00:00 -0800",
        "2030-11-01 12:00:00 PST",
        "2030-11-01 22:00 GMT+2",
        "Nov 1, 2030 800 PM",
    ],
)
def test_each_spelling_gives_the_same_moment(text):
    assert read_time(text, "It", UTC) == datetime(2030, 11, 1, 20, tzinfo=UTC)


@pytest.mark.parametrize("text", ["", "12:00", "01/11/2030", "2030-11-01 12:00 CST", "9" * 40])
def test_an_unclear_time_is_refused(text):
    with pytest.raises(WorkbookError, match="not clear"):
        read_time(text, "It")
