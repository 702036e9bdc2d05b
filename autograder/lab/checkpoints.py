"""What training leaves behind: safetensors files that Ctrl-C cannot damage."""

import json
import os
import signal
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from autograder.errors import WorkbookError, writing

FORMAT = 1


def write(file: Path, kind: str, tensors: Mapping[str, Tensor], fields: dict[str, Any]) -> None:
    """`kind` is the lab command that it is from. The old file stays until the new one is whole."""
    copies = {name: each.detach().cpu().contiguous().clone() for name, each in tensors.items()}
    data = save(copies, {"format": str(FORMAT), "kind": kind, "fields": json.dumps(fields)})
    unfinished = file.with_name(f"{file.name}.{os.getpid()}.part")
    with writing(file):
        try:
            unfinished.write_bytes(data)
            unfinished.replace(file)
        finally:
            unfinished.unlink(missing_ok=True)


@contextmanager
def reading(file: Path, kind: str, remedy: str) -> Iterator[tuple[dict[str, Tensor], Any]]:
    """Its tensors and fields. An error in the block is put down to the file."""
    if not file.is_file():
        raise WorkbookError(f"There is no checkpoint at {file}. {remedy}")
    try:
        with safe_open(file, "pt") as stored:
            about = stored.metadata() or {}
            if about.get("kind") != kind:
                raise WorkbookError(f"{file} is not a checkpoint of `lab {kind}`. {remedy}")
            if int(about["format"]) > FORMAT:
                raise WorkbookError(
                    f"{file} is for a newer transformer-workbook. Upgrade this one."
                )
            names = stored.keys()
            tensors = {name: stored.get_tensor(name).clone() for name in names}
        yield tensors, json.loads(about["fields"])
    except (OSError, SafetensorError, LookupError, TypeError, ValueError) as error:
        raise WorkbookError(f"{file} is damaged ({error}). {remedy}") from error


def shapes(tensors: Mapping[str, Tensor]) -> dict[str, tuple[int, ...]]:
    return {name: tuple(tensor.shape) for name, tensor in tensors.items()}


def check_writable(file: Path) -> None:
    """Fail before the training, and not after it."""
    with writing(file.with_name(f"{file.name}.{os.getpid()}.part")) as trial:
        trial.touch()
        trial.unlink()


@contextmanager
def patient() -> Iterator[threading.Event]:
    """The first Ctrl-C only sets the event, so that a step can end and be saved."""
    interrupted = threading.Event()

    def note(*_: object) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, usual)

    usual = signal.signal(signal.SIGINT, note)
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, usual)
