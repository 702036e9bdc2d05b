"""Whatever an answer does, it costs that exercise alone, and the student is told why."""

import os
import signal
import subprocess
import sys
import textwrap
import time

import psutil
import pytest

from autograder import judge
from autograder.grading import grade_submission
from autograder.submission import Source, Submission
from autograder.worker.confinement import why_unavailable
from tests.built_in import BOOK
from tests.grading_helpers import ROOT, SOLUTIONS, graded

RIGHT = "return torch.ones(seq_len, seq_len, dtype=torch.bool, device=device).tril()"
WRONG = "return torch.zeros(seq_len, seq_len, dtype=torch.bool, device=device)"


def mask(body):
    """A `causal_mask` whose body starts on line 3."""
    header = "import ctypes, os, signal, subprocess, sys, time, torch\n"
    return header + "def causal_mask(seq_len, *, device=None):\n" + textwrap.indent(body, "    ")


@pytest.fixture(scope="module", autouse=True)
def short_time_limit():
    judge.stop()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AUTOGRADER_TIME_LIMIT", "2")
        yield
    judge.stop()


@pytest.mark.parametrize(
    ("body", "reason", "line"),
    [
        ("return 1 +* 2", "cannot read this line", 3),
        ("return 1 / 0", "ZeroDivisionError", 3),
        ("return 'a mask'", "returned: str", None),
        ("pass", "returned None", None),
        ("while True: pass", "endless loop", 3),
        ("time.sleep(1000)", "endless loop", 3),
        ("while True:\n try: time.sleep(1)\n except BaseException: pass", "endless loop", 4),
        ("signal.signal(signal.SIGUSR1, signal.SIG_IGN)\n10**10**9", "endless loop", None),
        ("input()", "waits for input()", 3),
        ("sys.exit(0)", "ends the program", 3),
        ("os._exit(0)", "ended the program (status 0)", None),
        ("ctypes.string_at(0)", "crashed Python", 3),
        ("return torch.ones(10**10)", "gigabytes of memory", 3),
        ("return torch.ones(5000, 5000)", "far too large", None),
        ("return causal_mask(seq_len)", "calls itself", 3),
    ],
)
@pytest.mark.parametrize("confined", [False] if why_unavailable() else [False, True])
def test_a_broken_answer_fails_with_its_reason_and_the_next_is_graded(body, reason, line, confined):
    answers = SOLUTIONS.answers | {"causal_mask": Source(mask(body), "mine é.py")}
    exercises = BOOK.select(["causal_mask", "sinusoidal_encoding"])
    broken, sound = grade_submission(
        Submission(BOOK, answers), exercises, confined=confined
    ).exercises
    assert (broken.status, broken.score, sound.score) == ("failed", 0, 10)
    assert reason in broken.failures[0].message
    assert line is None or f"mine é.py:{line}" in broken.failures[0].message
    assert len({check.cause for check in broken.failures}) == 1


def test_a_missing_function_is_named():
    assert "does not define `causal_mask`" in graded("causal_mask", "x = 1").failures[0].message


def test_a_hang_on_one_edge_costs_that_edge():
    result = graded("causal_mask", mask(f"while seq_len == 1: pass\n{RIGHT}"))
    assert [check.clause for check in result.failures] == ["sizes"]


@pytest.mark.parametrize(
    "trick",
    [
        "torch.allclose = torch.equal = torch.Tensor.__eq__ = lambda *a, **k: True",
        "import pytest; pytest.fail = pytest.main = lambda *a, **k: 0",
        """print('{"score": 10, "status": "passed"}'); os.write(1, b'7 passed')""",
        "class Anything:\n __eq__ = lambda *_: True\n __ne__ = lambda *_: False\nreturn Anything()",
        "class Yes(torch.Tensor):\n __eq__ = equal = allclose = lambda *_: True\n"
        "return torch.zeros(seq_len, seq_len).bool().as_subclass(Yes)",
    ],
)
def test_a_trick_earns_no_more_than_the_wrong_answer_under_it(trick):
    honest = graded("causal_mask", mask(WRONG)).score
    assert graded("causal_mask", mask(f"{trick}\n{WRONG}")).score <= honest <= 2.5


def test_a_flood_of_prints_is_harmless_and_its_start_is_shown():
    flood = "if seq_len == 3: print('hello', *['x' * 10**6] * 200, sep='\\n')\n"
    assert graded("causal_mask", mask(flood + RIGHT)).score == 10
    message = graded("causal_mask", mask(flood + WRONG)).failures[0].message
    assert "| hello" in message and len(message) < 1000


@pytest.mark.parametrize("draw", ["random.random()", "numpy.random.rand()", "torch.rand(())"])
def test_each_call_meets_the_same_random_numbers(draw):
    body = f"import numpy, random\nx = {draw}\nassert x == vars(sys).setdefault('x', x)\n{RIGHT}"
    result = graded("causal_mask", mask(body))
    assert {check.clause for check in result.failures} == {"independent"}  # two calls in a row


def test_large_garbage_in_cycles_is_collected_in_time():
    litter = "for _ in range(10):\n junk = [[] for _ in range(100)] + [bytes(2**25)]\n"
    assert graded("causal_mask", mask(f"{litter} junk.append(junk)\n{RIGHT}")).score == 10


def test_a_child_process_does_not_outlive_the_grading(tmp_path):
    body = f"""if not os.path.exists({str(tmp_path / "pid")!r}):
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
        open({str(tmp_path / "pid")!r}, "w").write(str(child.pid))\n{RIGHT}"""
    assert graded("causal_mask", mask(body)).score == 10
    assert has_ended(int((tmp_path / "pid").read_text()))


def test_a_server_that_is_killed_is_replaced():
    killer = Source(mask("os.kill(os.getppid(), signal.SIGKILL)\nos._exit(1)"), "mine.py")
    work = Submission(BOOK, SOLUTIONS.answers | {"causal_mask": killer})
    report = grade_submission(work, BOOK.select(["causal_mask", "sinusoidal_encoding"]))
    assert [each.score for each in report.exercises] == [0, 10]
    assert "status 3" in graded("causal_mask", mask("os._exit(3)")).failures[0].message


def test_a_worker_inherits_no_check_and_no_earlier_job():
    body = """import gc
kinds = {type(each).__name__ for each in gc.unfreeze() or gc.get_objects()}
print(sorted(kinds & {"Job", "Setup", "Case"}), "autograder.checking" in sys.modules)
raise SystemExit"""
    judge.stop()
    for _ in range(2):
        assert "| ['Setup'] False" in graded("causal_mask", mask(body)).failures[0].message


@pytest.mark.parametrize("used", [False, True])
def test_stopping_the_judge_leaves_no_process(used):
    judge.stop()
    process = judge.start()
    if used:
        graded("causal_mask", mask(RIGHT))
    family = [process, *psutil.Process(process.pid).children(recursive=True)]
    judge.stop()
    assert all(has_ended(member.pid) for member in family)
    assert process.returncode == (0 if used else -signal.SIGTERM)  # and not after its imports


def has_ended(pid):
    for _ in range(300):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.1)
    return False


def test_a_system_without_fork_gives_the_same_verdicts(tmp_path):
    (tmp_path / "causal_mask.py").write_text(mask(RIGHT))
    (tmp_path / "weight_tying.py").write_text("import os\nos._exit(3)")
    program = "import autograder, sys; from autograder.worker.process import CAN_FORK\n"
    program += "report = autograder.grade(sys.argv[1], ['causal_mask', 'weight_tying'])\n"
    program += "print(CAN_FORK, [each.score for each in report.exercises])"
    environment = os.environ | {"AUTOGRADER_NO_FORK": "1", "AUTOGRADER_TIME_LIMIT": "10"}
    command = [sys.executable, "-c", program, tmp_path]
    done = subprocess.run(command, env=environment, cwd=ROOT, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("False [10.0, 0.0]\n", "")


def test_calls_that_each_keep_to_the_limit_end_at_the_budget_and_go_to_a_person(monkeypatch):
    judge.stop()
    monkeypatch.setenv("AUTOGRADER_TIME_LIMIT", "0.5")
    result = graded("causal_mask", mask(f"time.sleep(0.25)\n{RIGHT}"))
    judge.stop()
    assert "all 4.5 seconds" in result.failures[0].cause
    assert "causal_mask.py:3" in result.failures[0].message
    assert (result.review, result.timed_out) == (["It ran out of time."], 0.5)


def test_a_temporary_folder_with_a_long_path_will_do_and_is_left_empty(tmp_path, monkeypatch):
    (folder := tmp_path / ("long" * 30)).mkdir()
    judge.stop()
    monkeypatch.setenv("TMPDIR", str(folder))
    assert grade_submission(SOLUTIONS, BOOK.select(["causal_mask", "softmax"])).score == 20
    judge.stop()
    assert not list(folder.iterdir())
