"""What the instructor's tests share: answers, and the commands run in this warm process."""

import csv
import html
import io
import json
import re
import sys
import zipfile
from contextlib import chdir

from nbgrader.api import Gradebook
from nbgrader.apps import NbGraderApp
from typer.testing import CliRunner

from autograder.book import PACKAGE
from autograder.cli import app
from autograder.notebook import build_notebook
from autograder.submission import Source, Submission
from autograder.worker.confinement import why_unavailable
from tests.built_in import BOOK

CHECKOUT = PACKAGE.parent
SELECTION = ["causal_mask", "layer_norm"]


def solution(id):
    return (CHECKOUT / "solutions" / BOOK.find(id).path).read_text("utf-8")


RIGHT = {id: solution(id) for id in SELECTION}
UNBIASED = RIGHT | {
    "layer_norm": solution("layer_norm").replace("centred.square().mean(", "centred.var(")
}
HALF = {"causal_mask": solution("causal_mask"), "layer_norm": BOOK.find("layer_norm").stub}
BLANK = {id: BOOK.find(id).stub for id in SELECTION}


def ending_in(*lines):
    """Right answers, but for the last line of layer_norm. `z` is the normalised input."""
    start = RIGHT["layer_norm"].partition("return self.gamma")[0]
    lines = ["z = centred / torch.sqrt(variance + self.eps)", *lines]
    return RIGHT | {"layer_norm": start + "\n        ".join(lines) + "\n"}


SQUASHED = ending_in("return self.gamma * torch.tanh(z) + self.beta")  # no known mistake


def write_answers(folder, answers):
    folder.mkdir(parents=True, exist_ok=True)
    for id, text in answers.items():
        (folder / f"{id}.py").write_text(text, "utf-8")
    return folder


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def notebook_of(answers):
    work = Submission(BOOK, {id: Source(text, f"{id}.py") for id, text in answers.items()})
    return build_notebook(BOOK, "workbook", BOOK.select(SELECTION), work)


def hand_in(folder, student, notebook, name="workbook.ipynb", when=None, assignment="workbook"):
    """Leave a notebook where `nbgrader collect` would."""
    inbox = folder / "submitted" / student / assignment
    inbox.mkdir(parents=True, exist_ok=True)
    (inbox / name).write_text(json.dumps(notebook), "utf-8")
    if when:
        (inbox / "timestamp.txt").write_text(when)


def autograder(*arguments, status=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def class_arguments(download, folder, *options):
    unconfined = ["--unconfined"] if why_unavailable() else []
    source = [download] if download else []
    return list(map(str, ["grade-class", *source, "--course", folder, *unconfined, *options]))


def grade_class(download, folder, *options, status=0):
    return autograder(*class_arguments(download, folder, "--jobs", 1, *options), status=status)


def nbgrader(folder, command, *arguments):
    """nbgrader's own application, run in the course folder."""
    unconfined = ["--Workbook.unconfined=True"] if why_unavailable() else []
    application, path, hook = (
        NbGraderApp().subcommands[command][0](),
        sys.path.copy(),
        sys.excepthook,
    )
    try:
        with chdir(folder):
            application.initialize([*arguments, *unconfined])
            application.start()
    finally:
        application.reset()
        sys.path[:], sys.excepthook = path, hook


def gradebook(folder):
    return Gradebook(f"sqlite:///{folder / 'gradebook.db'}")


def scores(folder, assignment="workbook"):
    with gradebook(folder) as book:
        return {each.student_id: each.score for each in book.assignment_submissions(assignment)}


def mark_by_hand(folder, student, id, score, comment):
    with gradebook(folder) as book:
        book.find_grade(f"{id}_check", "workbook", "workbook", student).manual_score = score
        book.find_comment(id, "workbook", "workbook", student).manual_comment = comment
        book.db.commit()


def read_csv(path, key="student_id"):
    with path.open(encoding="utf-8", newline="") as file:
        return {row[key]: row for row in csv.DictReader(file)}


def grades(folder):
    return read_csv(folder / "workbook-grades.csv")


def feedback(folder, student):
    return (folder / "feedback" / student / "workbook/workbook.html").read_text("utf-8")


def words(page):
    page = page.replace("<wbr>", "")
    return " ".join(
        html.unescape(
            re.sub(r"<style>.*</style>|<script>.*</script>|<[^>]+>", " ", page, flags=re.S)
        ).split()
    )


def class_page(folder):
    return (folder / "workbook-class.html").read_text("utf-8")


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
