"""Shows reports and errors as text: in a terminal, a pipe, a notebook or a feedback page."""

import re
import shutil
import subprocess
import sys
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import groupby
from pathlib import Path

from rich.console import Console
from rich.text import Text

from autograder.assignment import Assignment
from autograder.book import Book
from autograder.report import CheckResult, ExerciseResult, Mistake, QuestionResult, Report

Wrap = Callable[[str, int], str]  # a text and its indent, to lines
WIDTH = 80
_CAUSES_IN_FULL = 3
_MARKS = {"passed": "✓", "failed": "✗", "not_started": "·"}
_STYLES = {
    "^[✓+] ": "green",
    r"^[✗x] \w+": "bold red",
    "^(Score|Next).*": "bold",
    "^Warning:": "bold yellow",
    r"^Hint \d.*": "bold",
}
_ASCII = dict(zip("✓✗·−–—×█░‘’“”", "+x.---x#-''\"\"", strict=True))
_ASCII |= {"→": "->", "√": "sqrt ", "≤": "<=", "≥": ">=", "≠": "!=", "±": "+/-", "²": "^2"}
# Everything that moves the cursor or reorders text, but the newline.
_CONTROL = re.compile("[\0-\t\v-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def show(text: str, *, stderr: bool = False) -> None:
    """Print text as text, in colour where that is welcome and in ASCII where it must be."""
    console = Console(stderr=stderr, soft_wrap=True, force_jupyter=False)
    styled = Text("".join(_spelled(each, console.encoding) for each in _printable(text)))
    for pattern, style in _STYLES.items():
        styled.highlight_regex(f"(?m){pattern}", style)
    console.print(styled)


def stream(text: str) -> None:
    """Print a piece of a model's text at once: as text, and with its tabs."""
    shown = "\t".join(map(_printable, text.split("\t")))
    encoding = sys.stdout.encoding or "utf-8"
    print("".join(_spelled(each, encoding) for each in shown), end="", flush=True)


def clear() -> None:
    """Start a fresh screen, if there is a screen."""
    Console().clear()


def show_error(message: str) -> None:
    show(wrap(message), stderr=True)


def show_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        show_error(f"Warning: {warning}")


def command(*, from_anywhere: bool = False) -> str:
    """How to run `autograder` again. After `make`, it is not on the PATH."""
    if shutil.which("autograder"):
        return "autograder"
    script = sys.argv[0]
    if Path(script).stem != "autograder":
        return subprocess.list2cmdline([sys.executable, "-m", "autograder"])
    return subprocess.list2cmdline([Path(script).absolute() if from_anywhere else script])


def wrap(text: str, indent: int = 0) -> str:
    """Wrap sentences. Paths stay whole, and so do lines laid out in columns."""
    margin = " " * indent
    wrapper = textwrap.TextWrapper(
        WIDTH, margin, margin, break_long_words=False, break_on_hyphens=False
    )
    lines = _printable(text).split("\n")
    return "\n".join(margin + line if "  " in line else wrapper.fill(line) for line in lines)


def format_exercise(result: ExerciseResult, wrap: Wrap = wrap) -> str:
    """One exercise's verdict and what to do about it, as plain text."""
    lines = [_headline(result)]
    if result.status == "not_started" or (result.is_withheld and not result.blocked_by):
        lines += [wrap(check.message, 2) for check in result.checks]
    elif result.replaced:
        replaced = _listed(result.replaced)
        lines.append(wrap(f"Graded with the solution in place of your {replaced}.", 2))
        lines += [wrap(f"Fails: {_name(check)}", 2) for check in result.failures]
        lines += _priced(result.mistakes, wrap)
    elif result.blocked_by:
        them = "them" if result.blocked_by[1:] else "it"
        advice = f"Fix {_listed(result.blocked_by)} first: this answer builds on {them}."
        lines.append(wrap(advice, 2))
        if not result.is_withheld:
            lines.append(wrap("Until then, this mark says little, and may rise or fall.", 2))
    else:
        lines += _explained(result, wrap)
    return "\n".join(lines)


def format_report(report: Report, book: Book) -> str:
    """Every exercise's verdict, with those that need no explanation kept short, and the total."""
    missing = [result for result in report.exercises if is_missing(result)]
    summed_up = missing if len(missing) > 1 else []
    blocks, waiting = [], []
    for result in report.exercises:
        if result.status == "not_started" and not has_advice(result):
            waiting.append(result.id)
        elif result.status == "passed":
            blocks.append(format_verdict(result))
        elif result not in summed_up:
            blocks.append(format_exercise(result))
    if summed_up:
        ids = ", ".join(result.id for result in summed_up)
        blocks.append(_hanging(f"✗ missing: {ids}. Get one back with: {command()} reset ID"))
    for chapter, its_ids in groupby(waiting, key=lambda id: book[id].chapter):
        blocks.append(_hanging(f"· {chapter}, not started: {', '.join(its_ids)}"))
    for reason, number in _reasons_to_skip(report).items():
        blocks.append(_hanging(f"· {counted(number, 'check')} skipped: {reason}"))
    return "\n".join(
        [*blocks, *map(format_question, report.questions), "", format_progress(report)]
    )


def format_question(result: QuestionResult) -> str:
    state = "answered" if result.answered else f"not answered: see questions/{result.id}.md"
    worth = f"{points(result.max_score)}{' (bonus)' * result.bonus}"
    return f"· {result.id}  written, worth {worth}, {state}"


def has_advice(result: ExerciseResult) -> bool:
    """It fails, or it was edited and still raises NotImplementedError."""
    return result.status == "failed" or any(check.clause == "started" for check in result.checks)


def format_verdict(result: ExerciseResult) -> str:
    verdict = f"{points(result.score)}/{points(result.max_score)}"
    if result.is_withheld:
        verdict = f"fails, worth {points(result.max_score)}"
    elif result.status == "not_started":
        verdict = "not started"
    return f"{_MARKS[result.status]} {result.id}  {verdict}{' (bonus)' * result.bonus}"


def format_progress(report: Report) -> str:
    done, total = sum(each.status == "passed" for each in report.exercises), len(report.exercises)
    bar = ("█" * (20 * done // total)).ljust(20, "░")
    score = "at least " * any(each.is_withheld for each in report.exercises) + points(report.score)
    line = f"Score {score}/{points(report.max_score)}   {bar}   {done} of {total} passed"
    if worth := sum(each.max_score for each in report.questions):
        line += f"\nA person marks the written questions, which can add {points(worth)} to that."
    return line


def format_blocked(report: Report, assignment: Assignment) -> list[str]:
    """A line, if class grading may give more than this report shows."""
    blocked = [each for each in report.exercises if each.blocked_by]
    if not (blocked and assignment.is_released):
        return []
    earlier = _listed(dict.fromkeys(id for each in blocked for id in each.blocked_by))
    later = _listed(each.id for each in blocked)
    return [
        wrap(f"In class, {later} may earn more: there the solution stands in for your {earlier}.")
    ]


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number} {noun}s"


def _headline(result: ExerciseResult) -> str:
    line = format_verdict(result)
    if result.status == "passed" or not result.path:
        return line
    path = _printable(result.path)
    return f"{line}   {path}" if len(line) + 3 + len(path) <= WIDTH else f"{line}\n  {path}"


def _explained(result: ExerciseResult, wrap: Wrap) -> list[str]:
    """The known mistakes under one input that shows them, and then each other cause once."""
    by_cause: dict[str, list[CheckResult]] = {}
    for check in result.failures:
        by_cause.setdefault(check.cause or check.name, []).append(check)
    lines = []
    for cause in [c for c in by_cause if any(each.message in c for each in result.mistakes)]:
        first, *_ = by_cause.pop(cause)
        lines += [wrap(_name(first), 2), wrap(first.message.replace(cause, "").strip(), 4)]
    lines = [line for line in lines if line.strip()] + _priced(result.mistakes, wrap)
    if result.mistakes and by_cause:
        lines.append(f"  What else fails costs {points(result.other_cost)}:")
    for number, (first, *alike) in enumerate(by_cause.values()):
        if number >= _CAUSES_IN_FULL:
            lines += [wrap(f"Also fails: {_name(check)}", 2) for check in (first, *alike)]
            continue
        lines.append(wrap(_name(first), 2))
        if first.message:
            lines.append(wrap(first.message.rstrip(), 4))
        if alike:
            fail = "check fails" if len(alike) == 1 else "checks fail"
            lines.append(f"  {len(alike)} more {fail} for the same reason.")
    return lines


def _priced(mistakes: list[Mistake], wrap: Wrap) -> list[str]:
    lines = [f"  {counted(len(mistakes), 'mistake').capitalize()}:"] if mistakes else []
    for each in mistakes:
        cost = f"    −{points(each.cost)}".ljust(10)
        lines.append(cost + wrap(each.message, len(cost)).lstrip())
    return lines


def _reasons_to_skip(report: Report) -> Counter[str]:
    return Counter(
        check.message
        for result in report.exercises
        for check in result.checks
        if check.status == "skipped" and check.clause != "started"
    )


def is_missing(result: ExerciseResult) -> bool:
    return any(check.message.startswith(f"{result.id}.py is missing") for check in result.failures)


def _name(check: CheckResult) -> str:
    return f"{check.name} (the instructor's check)" if check.hidden else check.name


def _listed(ids: Iterable[str]) -> str:
    *others, last = ids
    return f"{', '.join(others)} and {last}" if others else last


def points(score: float) -> str:
    return f"{round(score, 2):g}"


def _hanging(line: str) -> str:
    return textwrap.fill(_printable(line), WIDTH, subsequent_indent="    ", break_on_hyphens=False)


def _printable(text: str) -> str:
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text.expandtabs(4))


def _spelled(character: str, encoding: str) -> str:
    if character.isascii() or character.encode(encoding, errors="ignore"):
        return character
    plain = unicodedata.normalize("NFKD", character).encode("ascii", errors="ignore").decode()
    return _ASCII.get(character) or plain or "?"
