"""What maintainers run in a checkout. None of it is handed to students."""

from pathlib import Path

ROOT = Path(__file__).parent.parent
