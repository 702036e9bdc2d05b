"""`autograder watch`"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from autograder import judge, terminal
from autograder.assignment import find_assignment, find_book
from autograder.book import Exercise
from autograder.errors import WorkbookError
from autograder.grading import grade_at_home
from autograder.report import ExerciseResult, Report
from autograder.student import advice, progress, workbook
from autograder.submission import Submission, list_files, warnings_about
from autograder.submission.names import split_name
from autograder.submission.syntax import imported_by

_SETTLE_MS = 5  # an editor may empty or remove a file on its way to saving it
_LOOK_ANYWAY_MS = 100  # network and container folders send no events


def watch(selection: workbook.SelectionArgument = None) -> None:
    """Grade each answer as you save it."""
    book = find_book()
    exercises, folder = workbook.selected(book, selection), workbook.answers_folder()
    judge.start()
    results: dict[str, ExerciseResult] = {}
    graded = Submission(book, {})
    with suppress(KeyboardInterrupt):
        for _ in _saves(folder):
            try:
                work = workbook.read_work(book)
                if exercises != (exercises := workbook.covered(work, selection)):
                    results.clear()  # a part has come or gone
                saved, affected = _changes(exercises, graded, work) if results else (exercises, [])
                focus = saved[0].id if len(saved) == 1 else ""
                stale = {each.id for each in (*saved, *affected)}
                for batch in filter(None, (saved, affected)):  # the saved answer's verdict first
                    terminal.show(f"Grading {batch[0].id if len(batch) == 1 else 'your answers'}…")
                    settled = [each for id, each in results.items() if id not in stale]
                    report = grade_at_home(work, batch, settled)
                    results |= {each.id: each for each in report.exercises}
                    stale -= {each.id for each in batch}
                    _draw(Report(list(results.values())), work, focus, selection)
                if not (saved or affected) and work.doubts != graded.doubts:
                    _draw(Report(list(results.values())), work, focus, selection)
                graded = work
            except WorkbookError as error:
                results.clear()
                terminal.show_error(f"{error}\nStill watching: save a file to try again.")


def _saves(folder: Path) -> Iterator[None]:
    """Yield at the start, and after each change. Contents decide, since times can be blurred."""
    seen = _contents(folder)
    yield
    for _ in _events(folder):
        if (now := _contents(folder)) != seen:
            seen = now
            yield


def _events(folder: Path) -> Iterator[object]:
    import watchfiles  # no other command needs it

    watching = partial(
        watchfiles.watch,
        watch_filter=None,
        step=_SETTLE_MS,
        debounce=_LOOK_ANYWAY_MS,
        rust_timeout=_LOOK_ANYWAY_MS,
        yield_on_timeout=True,
    )
    with suppress(OSError, RuntimeError):  # the folder is missing, or the system is out of watches
        yield from watching(folder)
    yield from watching(force_polling=True)


def _contents(folder: Path) -> dict[str, bytes | str]:
    """Each file of code, or why it cannot be read."""
    try:
        files = list_files(folder)
    except WorkbookError as error:
        return {".": str(error)}
    contents: dict[str, bytes | str] = {}
    for path in files:
        if split_name(path)[1] in ("py", "ipynb"):
            try:
                contents[path] = files[path]
            except WorkbookError as error:
                contents[path] = str(error)
    return contents


def _changes(
    exercises: list[Exercise], old: Submission, new: Submission
) -> tuple[list[Exercise], list[Exercise]]:
    """The exercises whose answers changed, and the others that the change may affect."""
    ids = {*old.answers, *old.problems, *new.answers, *new.problems}
    changed = {
        id
        for id in ids
        if (old.answers.get(id), old.problems.get(id))
        != (new.answers.get(id), new.problems.get(id))
    }
    modules = dict.fromkeys(ids, "") | {id: source.text for id, source in new.answers.items()}
    helpers = [source.text for source in new.helpers.values()]

    def is_affected(id: str) -> bool:
        if id in changed or not new.is_started(id):
            return False
        imported = imported_by([modules[id], *helpers], modules.items())
        return old.helpers != new.helpers or bool(changed & imported)

    saved = [exercise for exercise in exercises if exercise.id in changed]
    return saved, [exercise for exercise in exercises if is_affected(exercise.id)]


def _draw(report: Report, work: Submission, focus: str, selection: list[str] | None) -> None:
    assignment = find_assignment()
    report = assignment.with_questions(report, work)
    upcoming = advice.next_exercise(report, work, focus)
    lines, also_failing = [], []
    for result in report.exercises:
        if result.id == focus or (result.id == upcoming and terminal.has_advice(result)):
            lines.append(terminal.format_exercise(result))
        elif result.failures:
            also_failing.append(result.id)
    if also_failing:
        lines.append(terminal.wrap(f"Also failing: {', '.join(also_failing)}"))
    lines += ["", terminal.format_progress(report), *terminal.format_blocked(report, assignment)]
    terminal.clear()
    terminal.show("\n".join(lines).lstrip())
    ids = [each.id for each in report.exercises]
    terminal.show_warnings(warnings_about(work, ids, assignment.packages))
    workbook.show_new_chapters(work, selection)
    terminal.show(advice.next_step(report, work, upcoming))
    terminal.show("Save a file to grade it. Ctrl-C quits.")
    progress.remember(upcoming)  # last, since the verdict need not wait for a write
