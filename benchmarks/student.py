"""A student's commands, against `python -c "import torch"`."""

import statistics
import time
from pathlib import Path

from benchmarks.measuring import REPEATS, ROOT, import_torch_seconds, row, seconds, start
from tools import BOOK


def run(folder: Path) -> None:
    seconds("autograder", "init", folder)
    seconds("autograder", "grade", "--submission", "solutions")  # so that all files are cached
    baselines: list[float] = []
    solutions = ("--submission", ROOT / "solutions")
    for work, target, arguments in (
        ("grade core on the solutions, from cold", 1.5, ("grade", "core", *solutions)),
        ("grade part-1, from cold", 3.0, ("grade", "part-1", *solutions)),
        (f"grade all {len(BOOK)}, from cold", 5.0, ("grade", *solutions)),
        ("grade on untouched stubs", 0.5, ("grade",)),
        ("hint", 0.5, ("hint",)),
        ("--help", 0.5, ("--help",)),
    ):
        # In turns, so that a drift in the machine's speed cancels out.
        pairs = [
            (seconds("autograder", *arguments, cwd=folder), import_torch_seconds())
            for _ in range(REPEATS)
        ]
        baselines += [theirs for _, theirs in pairs]
        taken = statistics.median(ours for ours, _ in pairs)
        ratio = statistics.median(ours / theirs for ours, theirs in pairs)
        row(work, f"{taken:.2f} s", ratio, f"at most {target}×")
    baseline = statistics.median(baselines)
    row('python -c "import torch"', f"{baseline:.2f} s", 1)
    for kind, verdicts in _watch(folder).items():
        slowest = max(verdicts, key=verdicts.__getitem__)
        median = statistics.median(verdicts.values())
        over = [id for id, taken in verdicts.items() if taken > 0.25 * baseline]
        for work, taken in (("median", median), (f"slowest, {slowest}", verdicts[slowest])):
            row(
                f"watch, a {kind} answer: {work}",
                f"{taken:.2f} s",
                taken / baseline,
                "at most 0.25×",
            )
        print(f"    above that: {', '.join(over) or 'none'}")


def _watch(folder: Path) -> dict[str, dict[str, float]]:
    """Work through the course: three wrong saves, then three right. The median time of each."""
    process = start("autograder", "watch", cwd=folder)
    assert process.stdout
    screens = (line for line in process.stdout if line.startswith("Save a file"))
    next(screens)

    def save(text: str, path: str) -> float:
        (draft := folder / "draft").write_text(f"{text}# {time.time()}\n", "utf-8")
        started = time.perf_counter()
        draft.replace(folder / "exercises" / path)
        next(screens)
        return time.perf_counter() - started

    medians: dict[str, dict[str, float]] = {"wrong": {}, "right": {}}
    for exercise in BOOK.values():
        wrong = sorted(ROOT.glob(f"tests/answers/{exercise.id}/wrong/*.py"))[:3]
        for kind, files in ("wrong", wrong), ("right", [exercise.solution] * 3):
            times = [save(file.read_text("utf-8"), exercise.path) for file in files]
            medians[kind][exercise.id] = statistics.median(times)
    process.terminate()  # not Ctrl-C, which a job in the background ignores
    process.wait()
    return medians
