"""A course site's download, zipped or not, as files on disk. The original is only ever read."""

import os
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from autograder.errors import WorkbookError
from autograder.submission.files import LIMITS, MB, Files, list_files, list_zip, member_name

DOWNLOAD_LIMITS = replace(LIMITS, files=500_000, index_bytes=80 * MB)


class Download:
    def __init__(self, files: Files, folder: Path, names: list[str] | None) -> None:
        """`folder` is the download itself, or where to unpack a zip that has these `names`."""
        self.files, self._folder, self._zipped = files, folder, names is not None
        self._unpacked: dict[str, Path] = {}
        self._kept = {step for path in files for step in _steps(path)}
        # What the reader passes over, such as links and `.git/`, and whether it holds anything.
        self.left_out: dict[str, bool] = {}
        for name in self._walk() if names is None else names:
            if top := next((step for step in _steps(name) if step not in self._kept), None):
                self.left_out[top] = self.left_out.get(top, False) or not name.endswith("/")

    def place(self, path: str) -> Path:
        """Where a file lies once it is fetched. A zip's own names never reach the disk."""
        if not self._zipped:
            return self._folder / path
        return self._unpacked.setdefault(path, self._folder / str(len(self._unpacked)))

    def fetch(self, path: str) -> int:
        """Put a file in its place, and say how many bytes that took."""
        return self.place(path).write_bytes(self.files[path]) if self._zipped else 0

    def _walk(self) -> Iterator[str]:
        for folder, subfolders, names in os.walk(self._folder):
            below = f"{Path(folder).relative_to(self._folder).as_posix()}/".removeprefix("./")
            yield below
            yield from (below + name for name in names)
            for name in subfolders:
                if os.path.islink(Path(folder, name)):
                    yield f"{below}{name}/link"
            if below and names and below not in self._kept:
                subfolders.clear()


@contextmanager
def open_download(source: Path, scratch: Path) -> Iterator[Download]:
    if source.is_dir():
        yield Download(list_files(source, DOWNLOAD_LIMITS), source, None)
        return
    with ExitStack() as stack:
        try:
            file = stack.enter_context(source.open("rb"))
        except OSError as error:
            raise WorkbookError(
                f"{source} cannot be read: {error.strerror}. Name the download, or its folder."
            ) from error
        files = list_zip(source.name, file, DOWNLOAD_LIMITS)
        names = [_inside(member_name(info)) for info in zipfile.ZipFile(file).infolist()]
        scratch.mkdir(parents=True, exist_ok=True)
        yield Download(files, Path(tempfile.mkdtemp(dir=scratch)), names)


def _inside(name: str) -> str:
    """The name as the reader lists it."""
    parts = [part for part in name.split("/") if part not in ("", ".", "..")]
    return "/".join([*parts, ""] if name.endswith("/") else parts)


def _steps(path: str) -> Iterator[str]:
    """For `a/b/c`: `a/`, `a/b/` and `a/b/c`."""
    yield from (path[: end + 1] for end, character in enumerate(path[:4096]) if character == "/")
    yield path
