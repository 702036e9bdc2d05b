"""`grade-class`, against stock nbgrader on a plain notebook of the same answers."""

import os
import random
import sys
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from benchmarks.measuring import ROOT, row, seconds, seconds_and_peak_bytes
from tools import BOOK

CORE = BOOK.select(["core"])
STUDENTS = 100
NEW_TERMS = """
name = "workbook"
due = 2030-10-11T00:00:00Z
late_penalty = 5
exercises = { core = 7, layer_norm = 20 }
prices.layer_norm.sample_variance = 1
"""
# What a hand-made notebook asks: one comparison for each exercise.
ASSERTS = {
    "one_hot_embedding": "w, i = torch.randn(5, 3), torch.tensor([4, 0])\n"
    "assert torch.allclose(one_hot_embedding(i, w), w[i])",
    "scaled_attention": "q = torch.randn(2, 3, 4)\nassert torch.allclose(scaled_attention(q, q, q)"
    "[0], torch.nn.functional.scaled_dot_product_attention(q, q, q), atol=1e-5)",
    "causal_mask": "assert causal_mask(2).tolist() == [[True, False], [True, True]]",
    "reshape_for_multihead": "assert reshape_for_multihead(torch.ones(2, 3, 8), 4).size(1) == 4",
    "sinusoidal_encoding": "assert sinusoidal_encoding(2, 4)[0].tolist() == [0, 1, 0, 1]",
    "layer_norm": "x = torch.randn(2, 8)\n"
    "assert torch.allclose(LayerNorm1d(8)(x), torch.nn.LayerNorm(8)(x), atol=1e-4)",
    "weight_tying": "e, h = torch.nn.Embedding(5, 3), torch.nn.Linear(3, 5)\n"
    "tie_weights(e, h)\nassert h.weight is e.weight",
}


def answers_of(student: int) -> dict[str, str]:
    """Seven in ten are right, two wrong and one not started. No two students share a text."""
    chance, answers = random.Random(student), {}
    for exercise in CORE:
        samples = ROOT / "tests/answers" / exercise.id
        right = [ROOT / "solutions" / exercise.path, *sorted(samples.glob("right/*.py"))]
        [files] = chance.choices([right, sorted(samples.glob("wrong/*.py")), []], [7, 2, 1])
        text = chance.choice(files).read_text("utf-8") if files else exercise.stub
        answers[exercise.id] = text + f"\nSTUDENT = {student}\n" * bool(files)
    return answers


def run(folder: Path, largest: int) -> None:
    # Ours runs before and after the baseline, so that a drift in the machine's speed cancels out.
    before, peak = _ours(folder / "before", range(STUDENTS))
    stock = _stock(folder / "stock")
    after, _ = _ours(folder / "after", range(STUDENTS))
    taken = (before + after) / 2
    row(f"stock nbgrader, per student of {STUDENTS}", f"{stock:.2f} s", 1)
    work = f"grade-class, per student of {STUDENTS}"
    row(work, f"{taken:.2f} s", stock / taken, "faster than stock; at least 10×")
    row("    peak memory", f"{peak / 2**30:.2f} GiB", 1, "under 2 GiB")
    same, _ = _ours(folder / "same", [0] * STUDENTS)
    row("    with identical files", f"{same:.2f} s", stock / same, "faster than stock")
    if largest:
        each, most = _ours(folder / "largest", range(largest))
        target = f"of that at {STUDENTS}; at most 1.2×"
        row(f"grade-class, per student of {largest}", f"{each:.2f} s", each / taken, target)
        row("    peak memory", f"{most / 2**30:.2f} GiB", most / peak, target)


def run_attempts(folder: Path, largest: int) -> None:
    """Few answers are distinct, so this is the cost of the record and not of the checks."""
    small, large = (_resubmitting(folder / str(size), size) for size in (STUDENTS, largest))
    labels = ("three downloads, per student", "    then no download", "    peak memory")
    units = ("CPU s", "CPU s", "GiB")
    for size, figures in (STUDENTS, small), (largest, large):
        print(f"{size} students with three attempts each")
        for label, unit, figure, base in zip(labels, units, figures, small, strict=True):
            row(
                label, f"{figure:.3f} {unit}", figure / base, f"of that at {STUDENTS}; at most 1.2×"
            )
        taken, cpu = _marking_anew(folder / str(size))
        target = "of its CPU time; under a minute for 1,000"
        row("    new prices, points and dates, the class", f"{taken:.1f} s", taken / cpu, target)


def _marking_anew(folder: Path) -> tuple[float, float]:
    """The seconds that `grade-class` takes, by the clock and of CPU, when every mark moves."""
    course, cache = ("--course", folder / "course"), folder / "course/private/workbook/cache"
    (file := folder / "workbook.toml").write_text(NEW_TERMS)
    verdicts = {path: path.stat().st_mtime_ns for path in cache.iterdir()}
    seconds("autograder", "release", "--from", file, *course)
    started = _cpu_seconds()
    taken = seconds("autograder", "grade-class", *course)
    if verdicts != {path: path.stat().st_mtime_ns for path in cache.iterdir()}:
        raise SystemExit("A change of terms ran answers again.")
    return taken, _cpu_seconds() - started


def _resubmitting(folder: Path, size: int) -> tuple[float, float, float]:
    course, kinds = ("--course", folder / "course"), [answers_of(kind) for kind in range(3)]
    seconds("autograder", "release", "core", *course)
    peak, started = 0, _cpu_seconds()
    for day in range(3):
        download = folder / f"download-{day}"
        for student in range(size):
            (own := download / f"s{student}").mkdir(parents=True)
            (own / "timestamp.txt").write_text(f"2030-10-1{day}T12:00Z")
            for id, text in kinds[(student + day) % len(kinds)].items():
                (own / f"{id}.py").write_text(text, "utf-8")
        peak = max(peak, seconds_and_peak_bytes("autograder", "grade-class", download, *course)[1])
    graded = _cpu_seconds()
    seconds("autograder", "grade-class", *course)
    return (graded - started) / size, (_cpu_seconds() - graded) / size, peak / 2**30


def _cpu_seconds() -> float:
    """Of the commands that have ended. Unlike the clock, it holds up on a busy machine."""
    times = os.times()
    return times.children_user + times.children_system


def _ours(folder: Path, students: range | list[int]) -> tuple[float, int]:
    download, course = folder / "download", ("--course", folder / "course")
    for number, student in enumerate(students):
        (download / f"s{number}").mkdir(parents=True)
        for id, text in answers_of(student).items():
            (download / f"s{number}" / f"{id}.py").write_text(text, "utf-8")
    seconds("autograder", "release", "core", *course)
    taken, peak = seconds_and_peak_bytes("autograder", "grade-class", download, *course)
    return taken / len(students), peak


def _stock(course: Path) -> float:
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    solutions = {each.id: (ROOT / "solutions" / each.path).read_text("utf-8") for each in CORE}
    _write_notebook(course / "source", solutions)
    (course / "nbgrader_config.py").write_text("c.CourseDirectory.course_id = 'stock'\n")
    seconds("nbgrader", "generate_assignment", "plain", cwd=course)
    for student in range(STUDENTS):
        _write_notebook(course / "submitted" / f"s{student}", answers_of(student))
    steps = ("autograde", "generate_feedback")
    return sum(seconds("nbgrader", step, "plain", cwd=course) for step in steps) / STUDENTS


def _write_notebook(folder: Path, answers: dict[str, str]) -> None:
    def cell(text: str, id: str, is_answer: bool) -> nbformat.NotebookNode:
        marks = {"grade_id": id, "schema_version": 3, "solution": is_answer, "task": False}
        marks |= {"grade": not is_answer, "locked": not is_answer}
        marks |= {} if is_answer else {"points": 10}
        return new_code_cell(text, metadata={"nbgrader": marks})

    notebook = new_notebook()
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "", "language": "python"}
    for id, text in answers.items():
        check = f"import torch\n{ASSERTS[id]}"
        notebook.cells += [cell(text, id, True), cell(check, f"{id}_check", False)]
    (folder / "plain").mkdir(parents=True)
    nbformat.write(notebook, folder / "plain" / "plain.ipynb")
