"""Serves a submission to `import`: answers as `exercises.<chapter>.<id>`, and helper files."""

import importlib
import linecache
import sys
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pathlib import Path, PurePosixPath
from types import CodeType, ModuleType
from typing import Any

from autograder.book import Exercise
from autograder.submission.imports import forgiving
from autograder.submission.model import Source, Submission


class Importer(MetaPathFinder, Loader):
    def __init__(self, submission: Submission) -> None:
        self._submission = submission
        self._sources = _module_names(submission)
        self._packages = {
            name.rsplit(".", depth)[0]
            for name in self._sources
            for depth in range(1, name.count(".") + 1)
        }
        self._compiled: dict[Source, CodeType] = {}
        self._served: list[str] = []
        self._target: Exercise | None = None

    def install(self) -> None:
        """Take the place of any earlier submission."""
        for finder in [finder for finder in sys.meta_path if isinstance(finder, Importer)]:
            finder.forget()
            sys.meta_path.remove(finder)
        if "exercises" in sys.modules:  # from the folder on disk
            for name in [name for name in sys.modules if name.partition(".")[0] == "exercises"]:
                del sys.modules[name]
        sys.meta_path.insert(0, self)

    def forget(self) -> None:
        """Make the next import run the student's files afresh."""
        while self._served:
            sys.modules.pop(self._served.pop(), None)

    def load(self, exercise: Exercise) -> ModuleType:
        if exercise is not self._target:
            self._target = exercise
            self._sources = _module_names(self._submission, exercise.chapter)
        return importlib.import_module(exercise.module)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in self._sources and name not in self._packages:
            return None
        # A helper called `math.py` or `numpy.py` never hides the library.
        if name.partition(".")[0] != "exercises" and any(
            "." not in name and _is_library(finder.find_spec(name, path))
            for finder in sys.meta_path
            if finder is not self
        ):
            return None
        return ModuleSpec(name, self, is_package=name in self._packages)

    def exec_module(self, module: ModuleType) -> None:
        self._served.append(module.__name__)
        if not (source := self._sources.get(module.__name__)):
            return
        try:
            self._run(source, module)
        except BaseException:
            # A stub imports its prerequisites, used or not: a broken one counts only when called.
            target, id = self._target, module.__name__.rpartition(".")[2]
            if not target or id == target.id or id not in self._submission.book:
                raise
            self._run(Source(self._submission.book[id].stub, source.path), module)

    def _run(self, source: Source, module: ModuleType) -> None:
        if source not in self._compiled:
            lines = source.text.splitlines(keepends=True)
            linecache.cache[source.path] = (len(source.text), None, lines, source.path)
            code = forgiving(self._submission, source)
            self._compiled[source] = compile(code, source.path, "exec", dont_inherit=True)
        module.__file__ = source.path
        exec(self._compiled[source], module.__dict__)


def _is_library(spec: ModuleSpec | None) -> bool:
    """Not what merely lies on the path, as the `tools/` of an instructor's repository does."""
    if not (spec and spec.origin):
        return False
    is_installed = {"site-packages", "dist-packages"}.intersection(Path(spec.origin).parts)
    return bool(is_installed) or spec.name in ("autograder", *sys.stdlib_module_names)


def _module_names(submission: Submission, chapter: str = "") -> dict[str, Source]:
    """Every name by which a student might import each file. Of namesakes, the nearest wins."""
    chapters = submission.book.chapters
    names: dict[str, Source] = {}
    for path in sorted(submission.helpers, key=lambda path: f"/{chapter}/" not in f"/{path}"):
        source = submission.helpers[path]
        parts = PurePosixPath(path).with_suffix("").parts
        parts = parts[:-1] if parts[-1] == "__init__" else parts
        for start in range(len(parts)):
            name = ".".join(parts[start:])
            if name not in ("exercises", *chapters):
                for prefix in ("", "exercises.", *(f"exercises.{each}." for each in chapters)):
                    names.setdefault(prefix + name, source)
                if parts[start] in chapters:
                    names[f"exercises.{name}"] = source
    for id, exercise in submission.book.items():
        source = submission.answers.get(id) or Source(exercise.stub, f"exercises/{exercise.path}")
        names[exercise.module] = names[id] = source
    return names
