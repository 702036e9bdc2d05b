"""File names as browsers and course sites really save them."""

import posixpath
import re
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath

_ENDING = re.compile(r"(\.(py|ipynb|zip))+(\.txt|\.json)?$", re.IGNORECASE)
# `name (1)` from a browser, `name 2` from macOS, `name-1` and `name-<uuid>` from Canvas.
_NUMBER = re.compile(r"( ?\(\d+\)|[ -]\d+|-[0-9a-f-]{36}){1,3}$")
_BACKUP = re.compile(r"[ _.-]+(copy|old|backup|bak|orig|checkpoint)\d*$|^copy of ", re.IGNORECASE)
_COPY_MARK = re.compile(rf"( ?\(\d+\)|[ -]\d+|-[0-9a-f-]{{36}})$|{_BACKUP.pattern}", re.IGNORECASE)
_BACKUP_FOLDER = re.compile(r"(^|/)(old|bak|backups?)/", re.IGNORECASE)
# By a file that gives it away: the folders of a workbook or a checkout that hold no student's work.
_OUR_FOLDERS = {
    "autograder/course.toml": ["autograder", "tests", "build"],
    "tools/stubs.py": ["solutions", "tools", "benchmarks", "course", "demo", "dist"],
}


def split_name(path: str) -> tuple[str, str]:
    """The stem and the kind: `a/Softmax (1).py.txt` gives `("Softmax", "py")`."""
    name = posixpath.basename(path)[-255:]
    if not (ending := _ENDING.search(name)):
        return name, ""
    return _NUMBER.sub("", name[: ending.start()].strip()), ending[2].lower()


def may_hold_code(path: str) -> bool:
    return bool(split_name(path)[1])


def original_stem(path: str) -> str:
    """`a/softmax copy.py` and `softmax.docx` give `softmax`."""
    stem, kind = split_name(path)
    return _BACKUP.sub("", stem if kind else stem.partition(".")[0])


def document_stems(path: str) -> list[str]:
    """With less and less of what may have been added: `q 1 (2).md` gives `q 1 (2)`, `q 1`, `q`."""
    stems = [posixpath.basename(path)[-255:].partition(".")[0].strip()]
    while (shorter := _COPY_MARK.sub("", stems[-1], count=1)) != stems[-1]:
        stems.append(shorter)
    return stems


def students_own(paths: Collection[str]) -> Iterator[str]:
    """All but hidden files, and the grader's."""
    ours = tuple(
        f"{path.removesuffix(mark)}{folder}/"
        for path in paths
        for mark, folders in _OUR_FOLDERS.items()
        if f"/{path}".endswith(f"/{mark}")
        for folder in folders
    )
    return (path for path in sorted(paths) if "/." not in f"/{path}" and not path.startswith(ours))


def is_backup(path: str) -> bool:
    stem, kind = split_name(path)
    # "Copy of workbook.ipynb" is no backup: it is what Colab calls the one you work in.
    may_be_in_use = kind != "py" and "copy" in stem.lower()
    return bool(_BACKUP_FOLDER.search(path) or (_BACKUP.search(stem) and not may_be_in_use))


def helper_path(path: str) -> str:
    """`hw/exercises/tensors/utils (1).py` gives `tensors/utils.py`."""
    below_exercises = f"/{path}".rpartition("/exercises/")[2].lstrip("/")
    return str(PurePosixPath(below_exercises).parent / f"{split_name(path)[0]}.py")
