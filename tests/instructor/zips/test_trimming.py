"""What is left in a zip must still grade by itself."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace

import pytest

from autograder import WorkbookError
from autograder.book import generated
from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.config import layout_of, open_course
from autograder.instructor.course_folder.terms import Terms
from autograder.instructor.zips.handout import write_handout
from autograder.instructor.zips.trimming import grader_for_students, require_no_public_mistakes
from tests.instructor.classroom import solution


@pytest.fixture
def exam(folder):
    """Its checks import those of an exercise that it does not need."""
    terms = Terms(feedback="verdicts", points={"multi_head_attention": 3}, stated=["name"])
    released = Released.load(layout_of(open_course(folder)), None)
    return replace(released, selection=["multi_head_attention"], terms=terms)


def test_an_exams_notebook_uses_the_zip_beside_it_and_not_the_installed_grader(exam, tmp_path):
    write_handout(exam)
    with zipfile.ZipFile(exam.output("student.zip")) as archive:
        setup = json.loads(archive.read("workbook.ipynb"))["cells"][1]["source"]
    (answers := tmp_path / "answers").mkdir()
    shutil.copy(exam.output("student.zip"), tmp_path)
    for each in exam.needed:
        (answers / f"{each.id}.py").write_text(solution(each.id), "utf-8")
    program = f"""
{setup.removesuffix("connect()")}
import pathlib
from autograder import grade
print(grade("answers", ["multi_head_attention"]).score)
pathlib.Path("answers/merge_heads.py").write_text("def merge_heads(x): return undefined")
print(grade("answers", ["merge_heads"]).exercises[0].failures[0].message)
"""
    env = os.environ | {"TMPDIR": str(tmp_path)}
    shown = subprocess.check_output(
        [sys.executable, "-c", program], cwd=tmp_path, env=env, text=True
    )
    assert shown.startswith("3.0\nIn this exam")


def test_no_check_in_an_exam_gives_a_mistakes_sentence(exam):
    files = grader_for_students(replace(exam, selection=list(exam.book)))
    text = b"".join(files.values()).decode(errors="replace").replace("\\'", "'")
    text = re.sub(r'"\s+f?"', "", text)  # a string may run over several lines
    known = [each for id in exam.book for each in generated.stored_prices(exam.book[id]).values()]
    assert known and not [says for says, _ in known if says in text]


def test_an_exam_refuses_checks_that_hold_their_mistakes(exam):
    require_no_public_mistakes(exam.needed, exam.home)
    with exam.book["causal_mask"].checks.open("a") as file:
        file.write("\nclass TestOld:\n    mistakes = {}\n")
    with pytest.raises(WorkbookError, match="test_causal_mask.py lists its `mistakes`"):
        require_no_public_mistakes(exam.needed, exam.home)
