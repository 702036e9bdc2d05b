"""What the students' zip holds of the frozen grader and lessons: no more than the terms allow."""

import re
from dataclasses import replace
from pathlib import Path

from autograder.book import MANIFEST, STUBS, Exercise
from autograder.book.writing import manifest_of, stubs_of
from autograder.errors import WorkbookError
from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.frozen import files_in
from autograder.instructor.zips.exam import without_mistakes
from autograder.notebook.lessons import is_shown, with_section
from autograder.text import read_text

_CHECKS, _FRONT_PAGE = "autograder/checks/", "exercises/README.md"


def grader_for_students(released: Released) -> dict[str, bytes]:
    """With only the exercises that are needed, and in an exam none of their mistakes."""
    terms, files = released.terms, files_in(released.home, "autograder")
    exercises = [replace(each, hints=each.hints[: terms.hints]) for each in released.needed]
    checks = _checks_for(exercises, released.home)
    kept = {
        name: file.read_bytes()
        for name, file in files.items()
        if name in checks or not name.startswith(_CHECKS)
    }
    kept[f"autograder/{MANIFEST}"] = manifest_of(exercises).encode()
    kept[f"autograder/{STUBS}"] = stubs_of(exercises).encode()
    return without_mistakes(kept, released.book) if terms.is_exam else kept


def require_no_public_mistakes(exercises: list[Exercise], root: Path) -> None:
    """An exam's zip can leave out a `.mistakes` file, but not a part of the checks."""
    for file in _checks_for(exercises, root).values():
        if file.suffix == ".py" and re.search(r"(?m)^ +mistakes\b.*=", read_text(file)):
            raise WorkbookError(
                f"Nothing was released: an exam ships no mistake, and {file} lists its `mistakes`. "
                "Write them as edits, in a .toml file beside the solution."
            )


def _checks_for(exercises: list[Exercise], root: Path) -> dict[str, Path]:
    """Their own files, all data, and each module that those name, and so may import."""
    files, tests = files_in(root, _CHECKS), {each.checks.stem for each in exercises}
    found = {
        name: file
        for name, file in files.items()
        if file.name.partition(".")[0] in (*tests, "conftest", "__init__")
        or not (file.suffix == ".py" or file.name.startswith("test_"))
    }
    modules = [file for file in found.values() if file.suffix == ".py"]
    for module in modules:
        words = set(re.findall(r"\w+", read_text(module)))
        for name, file in files.items():
            if file.suffix == ".py" and file.stem in words and name not in found:
                found[name] = file
                modules.append(file)
    return found


def lessons_for_students(released: Released) -> dict[str, bytes]:
    """The chapters of what is needed: whole, or after a release from a file, only its sections."""
    files, needed = files_in(released.home, "exercises"), released.needed
    folders = (_FRONT_PAGE, *(f"exercises/{each.chapter}/" for each in needed))
    files = {name: file for name, file in files.items() if name.startswith(folders)}
    if not released.terms.stated:
        return {name: file.read_bytes() for name, file in files.items()}
    texts = {
        _FRONT_PAGE: re.sub(r"(?s)## The chapters.*?(?=## )", "", read_text(files[_FRONT_PAGE]))
    }
    for each in needed:
        lesson = f"exercises/{each.chapter}/README.md"
        texts[lesson] = with_section(texts.get(lesson), each)
    text = "".join(texts.values())
    pictures = {n: file for n, file in files.items() if is_shown(n.split("/", 2)[-1], text)}
    return {name: file.read_bytes() for name, file in pictures.items()} | {
        name: text.encode() for name, text in texts.items()
    }
