"""The folders that a release freezes. Grading depends on them, and on nothing that is installed.

autograder/  a copy of this package, with one book inside it. Students get the same copy
solutions/   stand-ins for prerequisites that failed
hidden/      the hidden checks
exercises/   the lessons
"""

import json
import shutil
import tomllib
from collections.abc import Mapping
from pathlib import Path

from autograder.book import MANIFEST, PACKAGE, STUBS, generated
from autograder.errors import WorkbookError, writing

GRADING = ("autograder", "solutions", "hidden")  # those that can change a mark
FOLDERS = (*GRADING, "exercises")
BOOK = (f"autograder/{MANIFEST}", f"autograder/{STUBS}", "autograder/checks/")


def files_in(root: Path, *folders: str) -> dict[str, Path]:
    """By name below `root`, less what Python and editors leave lying about."""
    found = (path for folder in folders or [""] for path in (root / folder).rglob("*"))
    named = {path.relative_to(root).as_posix(): path for path in found if path.is_file()}
    return {name: named[name] for name in sorted(named) if not _is_litter(name)}


def _is_litter(name: str) -> bool:
    is_hidden = any(part.startswith((".", "#", "__pycache__")) for part in name.split("/"))
    return is_hidden or name.endswith(("~", ".bak", ".orig"))


def as_judged(name: str, file: Path) -> bytes:
    """A frozen file less its costs and hints, on which no verdict hangs."""
    if (
        name.startswith("solutions/")
        and file.suffix == ".toml"
        and file.with_suffix(".py").exists()
    ):
        return b""  # the edits, which reach a grading only through their `.mistakes` file
    if file.suffix == ".mistakes":
        return generated.without_costs(file)
    if name != BOOK[0]:
        return file.read_bytes()
    try:
        manifest = tomllib.loads(file.read_text("utf-8"))
    except ValueError as error:
        raise WorkbookError(f"{file} is damaged. Restore it, or release again.") from error
    for chapter in (each for each in manifest.values() if isinstance(each, dict)):
        for entry in chapter.values():
            entry.pop("hints", None)
    return json.dumps(manifest).encode()


def installed_engine() -> dict[str, Path]:
    """This package, less its book and what a wheel carries for it."""
    return {
        name: path
        for name, path in files_in(PACKAGE.parent, PACKAGE.name).items()
        if path.suffix in (".py", ".toml", ".json", ".j2", ".ini")
        if not name.startswith((*BOOK, "autograder/project/"))
    }


def lay_out(root: Path, files: Mapping[str, Path | bytes]) -> None:
    """Write these files, or copies of them, in place of the top folders that they lie in."""
    for folder in {root / name.partition("/")[0] for name in files}:
        if folder.exists():
            with writing(folder):
                shutil.rmtree(folder)
    for name, content in files.items():
        with writing(root / name) as file:
            file.write_bytes(content.read_bytes() if isinstance(content, Path) else content)
