import pytest

from tests.instructor.buttons.campus import Campus


@pytest.fixture
def campus(folder, tmp_path):
    """The course, released to an exchange of its own."""
    campus = Campus(folder, tmp_path)
    campus.press("release_assignment")
    return campus
