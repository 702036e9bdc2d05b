import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    "module",
    [
        "commands",  # or `--help` would be slow
        "batch.one_student",  # or each job process would start slowly
        "zips.gradescope",  # its container has only a student's libraries
    ],
)
def test_it_needs_neither_torch_nor_the_instructors_libraries(module):
    program = f"import sys, autograder.instructor.{module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"torch", "nbgrader", "sqlalchemy", "yaml", "dateutil"}.intersection(loaded)
