"""Makes .venv for `make`. It runs on the bare system Python, however old, so it imports no more."""

from __future__ import annotations

import os
import platform
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

VENV = Path(".venv")
PYTHON = VENV / ("Scripts" if os.name == "nt" else "bin") / "python"
LOG = VENV / "install.log"
CPU_INDEX = "https://download.pytorch.org/whl/cpu"


def set_up(extra: str = "student") -> None:
    _require_a_torch_to_exist()
    has_torch = _runs("-m", "pip", "show", "torch")
    # An interrupted run may have left no pip yet, or half of torch.
    if not (_runs("-c", "import torch") if has_torch else _has_pip()):
        has_torch = False
        _make_environment()
    index = os.environ.get("TORCH_INDEX")
    if sys.platform == "linux" and not (has_torch or index or shutil.which("nvidia-smi")):
        print(
            "This machine has no NVIDIA GPU, and pip's torch for Linux brings gigabytes of CUDA.\n"
            f"For the small CPU build, press Ctrl-C and run:\n  make grade TORCH_INDEX={CPU_INDEX}"
        )
    print(f"Installing the {extra} libraries into .venv. This can take a few minutes.", flush=True)
    if index and not has_torch:
        _install("torch", "--index-url", index)
    _install("-e", "." if extra == "student" else f".[{extra}]")


def _require_a_torch_to_exist() -> None:
    if (sys.platform, platform.machine()) == ("darwin", "x86_64"):
        machine, remedy = "an Intel Mac", "If this Mac has Apple silicon, use an arm64 Python."
    elif sysconfig.get_platform() == "win-arm64":
        machine, remedy = "Windows on ARM", "An x64 Python may do instead."
    else:
        return
    sys.exit(
        f"No torch that is new enough exists for {machine}. Work in a hosted notebook, such as "
        f"Colab:\nupload the assignment's zip and its notebook, and run the first cell.\n{remedy}"
    )


def _make_environment() -> None:
    if tuple(sys.version_info) < (3, 11):
        sys.exit("Python 3.11 or later is needed. Name one, as in: make PYTHON=python3.12")
    if VENV.is_symlink():  # to an environment that is not ours to empty
        sys.exit(f"{VENV} is a link to an environment that does not work. Remove the link.")
    if subprocess.run([sys.executable, "-m", "venv", "--clear", str(VENV)]).returncode:
        sys.exit(f"Python could not make {VENV}. Do as it says above, and then try again.")


def _has_pip() -> bool:
    return _runs("-m", "pip", "--version") or _runs("-m", "ensurepip")


def _runs(*arguments: str) -> bool:
    program = shutil.which(str(PYTHON))
    command = [program or "", *arguments]
    return bool(program) and not subprocess.run(command, capture_output=True).returncode


def _install(*arguments: str) -> None:
    command = [str(PYTHON), "-m", "pip", "install", "-c", "constraints.txt", *arguments]
    with LOG.open("wb") as log:
        failed = subprocess.run(command, stdout=log, stderr=log).returncode
    if failed:
        print(*LOG.read_text("utf-8", "replace").splitlines()[-20:], sep="\n")
        sys.exit(f"Setting up failed; all of it is in {LOG}. Mend the cause, and try again.")


if __name__ == "__main__":
    try:
        set_up(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit("Setting up was interrupted. The next try will finish it.")
