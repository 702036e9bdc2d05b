"""nbgrader's buttons, pressed in a real browser."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import sysconfig
import time
import venv
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.instructor.buttons.campus import Student, add_exchange, put_answers
from tests.instructor.classroom import (
    BLANK,
    HALF,
    SQUASHED,
    UNBIASED,
    feedback,
    grade_class,
    grades,
    hand_in,
    mark_by_hand,
    nbgrader,
    read_csv,
    write_answers,
)
from tests.instructor.test_terms import release

pytestmark = pytest.mark.heavy
NAME = "Zoë <b>bold</b>"


@contextmanager
def jupyter(python, app, folder, home):
    """A user's server, started in that folder. Yields its address and token."""
    token, runtime = secrets.token_hex(), home / "runtime"
    options = ["--ip=127.0.0.1", "--port=0", "--allow-root", "--no-browser"]
    options += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    own = {f"JUPYTER_{kind}_DIR": str(runtime) for kind in ("CONFIG", "DATA", "RUNTIME")}
    own |= {"JUPYTER_TOKEN": token, "PYTHONPATH": ""}
    own["PATH"] = os.pathsep.join([os.path.dirname(python), os.defpath])
    command = [python, "-m", app, *options]
    with subprocess.Popen(command, cwd=folder, env=os.environ | own) as process:
        try:
            while not list(runtime.glob("jpserver-*-open.html")):
                assert process.poll() is None
                time.sleep(0.1)
            port = json.loads(next(runtime.glob("jpserver-*.json")).read_text())["port"]
            yield f"http://127.0.0.1:{port}", token
        finally:
            process.terminate()


@pytest.fixture
def server(folder, tmp_path):
    add_exchange(folder, tmp_path / "exchange")
    with jupyter(sys.executable, "jupyter_server", folder, tmp_path / "instructor") as started:
        yield started


@pytest.fixture
def page():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        context = browser.new_context(viewport={"width": 1200, "height": 800})
        context.set_default_timeout(300_000)
        context.route(
            re.compile(r"^(?!http://127\.0\.0\.1|file:)"), lambda route: route.abort()
        )  # MathJax
        yield context.new_page()
        browser.close()


def python_without_our_package(folder):
    """As on a hub: it has all of this environment's other packages."""
    venv.create(folder, symlinks=True)
    ours = Path(sysconfig.get_path("purelib"))
    for package in ours.iterdir():
        if not re.search("transformer_workbook|^autograder$|__pycache__", package.name):
            (folder / ours.relative_to(sys.prefix) / package.name).symlink_to(package)
    for shared in "share", "etc":
        (folder / shared).symlink_to(Path(sys.prefix, shared))
    python = folder / "bin/python"
    assert subprocess.run([python, "-Ic", "import autograder"], capture_output=True).returncode
    return python


def test_a_mark_and_a_comment_made_in_the_browser_reach_the_export(folder, tmp_path, server, page):
    write_answers(tmp_path / "class/s1", UNBIASED)
    (tmp_path / "class/s1/more.ipynb").write_text("{")  # a doubt about the whole
    (tmp_path / "roster.csv").write_text(f"id,name\ns1,{NAME}\n", "utf-8")
    command = (tmp_path / "class", folder, "--roster", tmp_path / "roster.csv")
    grade_class(*command)

    address, token = server
    # The formgrader binds its keys only if MathJax, which it takes from a CDN, is there.
    page.add_init_script("window.MathJax = {Hub: {Startup: {signal: {Interest() {}}}}}")
    page.goto(f"{address}/formgrader/gradebook?token={token}")
    page.get_by_role("link", name="workbook").click()
    page.wait_for_url("**/gradebook/workbook")
    page.locator("#main-table").get_by_role("link", name="workbook").click()
    page.get_by_role("link", name="Submission #1").click()
    expect(page.locator("body")).to_contain_text("centred.var(")
    expect(page.locator("body")).to_contain_text("✗ layer_norm")
    assert page.locator("b", has_text="bold").count() == 0
    page.wait_for_load_state("networkidle")
    for field, text in {"#layer_norm-comment": "Divide by n.", "#layer_norm_check": "7.5"}.items():
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.fill(field, text)
            page.locator(field).blur()
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.locator(".no-credit").first.click()
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.locator(".full-credit").first.click()
    page.screenshot(path=tmp_path / "formgrader.png", full_page=True)

    nbgrader(folder, "export")
    assert read_csv(folder / "grades.csv")["s1"]["score"] == "17.5"
    grade_class(*command)
    assert grades(folder)["s1"]["score"] == "17.5"
    assert "Divide by n." in feedback(folder, "s1")

    assert "more.ipynb" in grades(folder)["s1"]["note"]
    with page.expect_response(lambda response: response.url.endswith("/flag")):
        page.keyboard.press("Control+Shift+F")
    grade_class(*command)
    assert not grades(folder)["s1"]["needs_review"]


def test_a_written_answer_is_shown_as_text_and_marked(folder, tmp_path, server, page):
    release(folder, 'name = "workbook"\n[questions.why]\npoints = 5\ntext = "Why *scale*?"')
    answer = "$$x_1$$ <b>bold</b>\n\n</pre><script>document.title = 'ran'</script>" + " so on" * 40
    (write_answers(tmp_path / "download/ada", HALF) / "why.md").write_text(answer)
    grade_class(tmp_path / "download", folder)
    address, token = server
    page.goto(f"{address}/formgrader/gradebook?token={token}")
    page.goto(f"{address}/formgrader/gradebook/workbook/workbook")
    page.get_by_role("link", name="Submission #1").click()
    page.wait_for_load_state("networkidle")
    assert page.locator(".rendered_html pre").text_content() == answer
    for field, text in {"#why-comment": "Say more.", "#why": "3.5"}.items():
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.fill(field, text)
            page.locator(field).blur()
    page.locator(".text_cell").screenshot(path=tmp_path / "question.png")
    assert "to mark" not in grade_class(None, folder)
    assert grades(folder)["ada"]["score"] == "13.5" and "Say more." in feedback(folder, "ada")
    page.set_viewport_size({"width": 390, "height": 800})
    page.set_content(feedback(folder, "ada"))
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.screenshot(path=tmp_path / "feedback.png", full_page=True)


def test_a_whole_round_with_a_student_who_lacks_our_package(folder, tmp_path, server, page):
    address, token = server
    page.goto(f"{address}/formgrader/gradebook?token={token}")

    def press(button, student=None, outcome="success"):
        table = "manage_submissions/workbook" if student else "manage_assignments"
        page.goto(f"{address}/formgrader/{table}")
        page.locator("tr", has_text=student or "workbook").locator(f"td.{button} a").click()
        dialog = page.locator(".modal.in")
        dialog.wait_for()
        name = "-".join(filter(None, (button, student, outcome)))
        page.screenshot(path=tmp_path / f"{name}.png", animations="disabled")
        assert dialog.get_attribute("id") == f"{outcome}-modal", dialog.inner_text()
        assert "Traceback" not in dialog.inner_text()
        return " ".join(dialog.inner_text().split())

    source = folder / "source/workbook/workbook.ipynb"
    source.write_text((original := source.read_text()).replace('"points": 10', '"points": 20', 1))
    assert "has 20 points, not 10" in press("assign", outcome="error")
    source.write_text(original)
    press("assign")
    press("release")

    student = Student("s1", "workbook", tmp_path)
    python = python_without_our_package(tmp_path / "hub")
    with jupyter(python, "jupyterlab", student.home, tmp_path / "student") as (lab, key):
        theirs = page.context.new_page()

        def click(label, then):
            theirs.get_by_role("button", name=label, exact=True).first.click()
            (shown := theirs.locator(then).first).wait_for()
            theirs.screenshot(path=tmp_path / f"student-{label}.png", animations="disabled")
            return shown

        theirs.goto(f"{lab}/lab?token={key}")
        theirs.get_by_role("menuitem", name="Nbgrader").click()
        theirs.get_by_role("menuitem", name="Assignment List").click()
        click("Fetch", "#fetched_assignments_list a:has-text('workbook')").click()
        put_answers(student.notebook, {"layer_norm": UNBIASED["layer_norm"]})
        verdicts = click("Validate", ".jp-Dialog").inner_text()
        assert "causal_mask  not started" in verdicts and "divided by n" in verdicts
        theirs.get_by_role("button", name="Ok", exact=True).click()
        put_answers(student.notebook, UNBIASED)
        click("Submit", "#submitted_assignments_list :text('workbook')")

        hand_in(folder, "broken", {})
        write_answers(folder / "submitted/by-mail/workbook", HALF)  # stock nbgrader would skip it
        press("collect")
        assert "s1: 18/20" in press("autograde", "s1")
        assert "Their work is in" in press("autograde", "broken")
        press("generate-feedback")
        mark_by_hand(folder, "s1", "layer_norm", 9, "Only the divisor.")
        assert "through the exchange: broken, by-mail." in press("release-feedback")
        click("Fetch Feedback", "a:has-text('view feedback')")

    [fetched] = student.work.glob("feedback/*/workbook.html")
    assert "workbook: 19 / 20" in fetched.read_text("utf-8")
    assert [row["score"] for row in grades(folder).values()] == ["0.0", "10.0", "19.0"]
    handed_out = [
        *tmp_path.glob("exchange/*/outbound/**/*"),
        *tmp_path.glob("exchange/*/feedback/*"),
    ]
    assert all(path.stat().st_mode & 0o004 for path in handed_out)  # any other user can read it


def test_both_pages_fit_a_phone_and_the_table_of_students_sorts(folder, tmp_path, page):
    for student, answers in {"s1": UNBIASED, "s2": BLANK, "s10": SQUASHED}.items():
        write_answers(tmp_path / "class" / student, answers)
    grade_class(tmp_path / "class", folder)
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((folder / "workbook-class.html").as_uri())
    ids = page.locator("#students td:first-child")
    for heading, order in ("score", "s2 s10 s1"), ("score", "s1 s10 s2"), ("id", "s1 s2 s10"):
        page.get_by_role("button", name=heading).click()
        expect(ids).to_have_text(order.split())
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    ids.first.get_by_role("link").click()
    cause = page.get_by_text("The variance is divided by n − 1. LayerNorm divides by n.")
    box = cause.bounding_box()
    assert box["x"] + box["width"] <= page.evaluate("document.documentElement.scrollWidth") == 390
