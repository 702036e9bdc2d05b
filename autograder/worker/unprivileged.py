"""Has root's workers run as `nobody`, in a container whose kernel may lack Landlock."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

NOBODY = 65534
_SWITCH = "AUTOGRADER_AS_NOBODY"  # a judge's server hears of it through its environment


def switch_on(needed: Iterable[Path], private: Iterable[Path]) -> str | None:
    """Close the private folders to other users. Returns why `nobody` will not do, if so."""
    if os.geteuid() != 0:
        return "the grader is not root, so it cannot run them as another user."
    for folder in private:
        folder.mkdir(exist_ok=True)
        os.chown(folder, 0, 0)
        folder.chmod(0o700)
    for path in needed:
        try:
            subprocess.run(
                ["test", "-r", path], user=NOBODY, group=NOBODY, extra_groups=[], check=True
            )
        except (OSError, subprocess.CalledProcessError):
            return f"the user nobody cannot read {path}."
    os.environ[_SWITCH] = "1"
    return None


def is_on() -> bool:
    return _SWITCH in os.environ


def become_nobody(scratch: Path) -> None:
    os.chown(scratch, NOBODY, NOBODY)
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)
