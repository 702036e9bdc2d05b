import csv

import pytest

from autograder import WorkbookError
from autograder.instructor.reports.spreadsheets import write_csv


def test_text_stays_text_and_numbers_stay_numbers(tmp_path):
    row = ["=SUM(A1)", " +1", "\t@x", "-2", -2.5, "O'Neil, Zoë", 'a "b"\nc', None]
    write_csv(tmp_path / "out.csv", [row])
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
        assert list(csv.reader(file)) == [
            ["'=SUM(A1)", "' +1", "'\t@x", "'-2", "-2.5", "O'Neil, Zoë", 'a "b"\nc', ""]
        ]


def test_a_file_that_cannot_be_replaced_gets_a_remedy_and_leaves_no_draft(tmp_path):
    (tmp_path / "out.csv").mkdir()
    with pytest.raises(WorkbookError, match="Cannot write .*out.csv.*run the command again"):
        write_csv(tmp_path / "out.csv", [["a"]])
    assert [path.name for path in tmp_path.iterdir()] == ["out.csv"]
