"""The record of where the student is in the course."""

import json
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field

from autograder.assignment import in_workbook
from autograder.errors import WorkbookError

FILE, FORMAT = ".workbook/progress.json", 1


@dataclass
class Progress:
    """What `hint` needs to remember. Losing it costs nothing, so a fault here stops no command."""

    current: str = ""  # the exercise that the last grading pointed to
    graded_at: float = 0.0
    hints_seen: dict[str, int] = field(default_factory=dict)

    @classmethod
    def load(cls) -> "Progress":
        file = in_workbook(FILE)
        with suppress(OSError, ValueError, TypeError, AttributeError):
            match json.loads(file.read_bytes()):
                case {"format": int(version)} if version > FORMAT:
                    raise WorkbookError(f"A newer transformer-workbook wrote {file}. Delete it.")
                case {"current": str(current), "graded_at": float(at), "hints_seen": seen}:
                    return cls(current, at, {id: int(number) for id, number in seen.items()})
        return cls()

    def save(self) -> None:
        file = in_workbook(FILE)
        with suppress(OSError):
            file.parent.mkdir(exist_ok=True)
            file.with_name(".gitignore").write_text("*\n")
            file.write_text(json.dumps({"format": FORMAT, **asdict(self)}))


def remember(id: str | None) -> None:
    """Note the exercise that a grading has just pointed to."""
    progress = Progress.load()
    progress.current, progress.graded_at = id or "", time.time()
    progress.save()
