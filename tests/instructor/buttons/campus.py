"""A course with an exchange, used through the objects that nbgrader's buttons call."""

import json
import logging
import shutil
from contextlib import chdir

from nbgrader.apps.api import NbGraderAPI
from nbgrader.server_extensions.assignment_list.handlers import AssignmentList

from autograder.instructor.course_folder.config import open_course
from autograder.worker.confinement import why_unavailable
from tests.instructor.classroom import write_answers

COURSE = "transformer-workbook"


def add_exchange(folder, exchange):
    exchange.mkdir()
    with (folder / "nbgrader_config.py").open("a") as config:
        config.write(f"c.Exchange.root = {str(exchange)!r}\n")
        config.write(f"c.Workbook.unconfined = {bool(why_unavailable())}\n")


def put_answers(notebook, answers):
    content = json.loads(notebook.read_text("utf-8"))
    for cell in content["cells"]:
        if cell["id"] in answers:
            cell["source"] = f"# exercise: {cell['id']}\n{answers[cell['id']]}"
    notebook.write_text(json.dumps(content), "utf-8")


class Campus:
    def __init__(self, folder, scratch, name="workbook"):
        self.folder, self.scratch, self.name = folder, scratch, name
        self.exchange = scratch / "exchange"
        add_exchange(folder, self.exchange)
        course = open_course(folder)
        self.api = NbGraderAPI(course, config=course.config, log=logging.getLogger("formgrader"))
        self.api.log.setLevel(logging.INFO)

    def press(self, button, *student, works=True):
        """What the formgrader's dialog shows, on one line. It is never a traceback."""
        shown = getattr(self.api, button)(self.name, *student)
        assert "error" not in shown and shown["success"] == works, shown
        assert max(map(len, shown["log"].splitlines())) <= 70  # the dialog cuts off the rest
        return " ".join(shown["log"].split())

    def student(self, id):
        """Someone who has pressed Fetch."""
        student = Student(id, self.name, self.scratch)
        student.press("fetch_assignment")
        return student


class Student:
    def __init__(self, id, name, scratch):
        self.name, self.home = name, scratch / id
        self.work = self.home / self.name
        self.notebook = self.work / f"{self.name}.ipynb"
        self.home.mkdir()
        (self.home / "nbgrader_config.py").write_text(
            f"c.Exchange.root = {str(scratch / 'exchange')!r}\n"
            f"c.Exchange.cache = {str(self.home / 'cache')!r}\n"
            f"c.CourseDirectory.student_id = {id!r}\n"
            "c.Execute.timeout = 300\n"
        )
        self.list = AssignmentList()
        self.list.root_dir = str(self.home)

    def press(self, button):
        with chdir(self.home):
            shown = getattr(self.list, button)(COURSE, self.name)
        assert shown["success"], shown

    def submit(self, answers=None, files=None):
        if answers:
            put_answers(self.notebook, answers)
        write_answers(self.work, files or {})
        self.press("submit_assignment")
        return self

    def feedback(self):
        """For each submission in order, the page that the assignment list links to, or None."""
        shutil.rmtree(self.work / "feedback", ignore_errors=True)
        self.press("fetch_feedback")
        with chdir(self.home):
            [listed] = self.list.list_submitted_assignments(COURSE)["value"]
        folders = [each["local_feedback_path"] for each in listed["submissions"]]
        return [
            each and next((self.home / each).glob("*.html")).read_text("utf-8") for each in folders
        ]
