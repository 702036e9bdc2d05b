"""Notices when an answer uses something that is off limits."""

import builtins
import inspect
import pkgutil
import re
import sys
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache, partial
from importlib.abc import MetaPathFinder
from typing import Any

from autograder.submission import Submission
from autograder.worker.modes import Mode


@dataclass(frozen=True)
class OffLimits:
    """The built-ins that would do an exercise for the student."""

    why: str = ""
    # A pattern for the names of torch functions. Aliases, modules and `torch.ops` all end in one.
    operations: str = ""
    # Paths of functions written in Python, of which torch would show only the parts.
    functions: tuple[str, ...] = ()


class Watch(Mode, MetaPathFinder):
    """Records the first use, and lets it go on: an exception could be caught."""

    def __init__(self, off_limits: OffLimits, submission: Submission, id: str) -> None:
        super().__init__()
        self.seen: dict[str, Any] | None = None
        self._active = False
        self._operations = off_limits.operations
        self._is_banned = cache(partial(re.search, off_limits.operations))
        self._earlier = {
            submission.answers[each].path: submission.book[each].defines
            for each in submission.book.before(id)
            if each in submission.answers
        }
        self._paths = set(submission.sources)
        for path in off_limits.functions:
            self._wrap(path)
        sys.meta_path.insert(0, self)
        self._guard_imports()

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        self._active = True
        try:
            with self if self._operations else nullcontext():
                return function(*arguments)
        finally:
            self._active = False

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if self._is_banned(name := getattr(func, "__name__", "")):
            self._record(name.partition(".")[0])
        return self.proceed(func, types, args, kwargs)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        if name.partition(".")[0] == "solutions" or name.startswith("autograder.check"):
            self._record(name.partition(".")[0])
            raise ImportError(f"{name} is off limits")

    def _guard_imports(self) -> None:
        """The grader is already imported, so no finder would be asked for it."""

        def guarded(name: str, *args: Any, **kwargs: Any) -> Any:
            ours = name.partition(".")[0] == "autograder"
            if ours and sys._getframe(1).f_code.co_filename in self._paths:
                self._record("autograder")
            return original(name, *args, **kwargs)

        original, builtins.__import__ = builtins.__import__, guarded

    def _wrap(self, path: str) -> None:
        def watched(*args: Any, **kwargs: Any) -> Any:
            if self._active:
                is_class = name in ("forward", "__init__")
                self._record(owner_path.rpartition(".")[2] if is_class else name)
            return original(*args, **kwargs)

        owner_path, _, name = path.rpartition(".")
        original = getattr(owner := pkgutil.resolve_name(owner_path), name)
        setattr(owner, name, watched)

    def _record(self, name: str) -> None:
        frames, frame = [], inspect.currentframe()
        while frame:
            if frame.f_code.co_filename in self._paths:
                frames.append((frame.f_code, frame.f_lineno))
            frame = frame.f_back
        for code, _ in frames:
            owner = self._earlier.get(code.co_filename)
            if owner and code.co_qualname.partition(".")[0] in (*owner, "<module>"):
                return  # an earlier exercise made the call, and its own grading weighs it
        path, line = (frames[0][0].co_filename, frames[0][1]) if frames else ("", 0)
        self.seen = self.seen or {"name": name.strip("_"), "path": path, "line": line}
