"""Stored files: versioned, and never half written by a run that is killed."""

import json
import uuid
from pathlib import Path
from typing import Any

from autograder.errors import WorkbookError

FORMAT = 1


def write_file(path: Path, content: str | bytes) -> None:
    """Replace the file in one step, unless it already holds this content."""
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    if path.is_file() and path.read_bytes() == data:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise WorkbookError(
            f"Cannot write {path}: {error.strerror}. If a program has it open, close that; "
            "then run the command again."
        ) from error


def write_json(path: Path, data: dict[str, Any], format: int = FORMAT) -> None:
    """A dataclass inside is written as its fields, without the deep copy that `asdict` makes."""
    write_file(path, json.dumps({"format": format, **data}, default=vars))


def read_json(path: Path, format: int = FORMAT) -> dict[str, Any]:
    try:
        data = json.loads(path.read_bytes())
        newer = data.pop("format") > format
    except OSError as error:
        raise WorkbookError(f"{path} cannot be read: {error.strerror}. Restore it.") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise WorkbookError(f"{path} is damaged. Restore it, or move it away.") from error
    if newer:
        raise WorkbookError(f"A newer version of the workbook wrote {path}. Update this one.")
    return data
