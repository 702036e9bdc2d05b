"""Times a command, and follows the memory of all the processes under it."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[1]
REPEATS = 5


def start(module: str, *arguments: object, cwd: Path = ROOT) -> subprocess.Popen[str]:
    command = [sys.executable, "-m", module, *map(str, arguments)]
    return subprocess.Popen(
        command, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


def seconds(module: str, *arguments: object, cwd: Path = ROOT) -> float:
    started = time.perf_counter()
    process = start(module, *arguments, cwd=cwd)
    _require_success(process, process.communicate()[0])
    return time.perf_counter() - started


def import_torch_seconds() -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, "-c", "import torch"], check=True)
    return time.perf_counter() - started


def seconds_and_peak_bytes(module: str, *arguments: object) -> tuple[float, int]:
    """Memory is the summed PSS, which counts a page that processes share once. Linux only."""
    started, peak = time.perf_counter(), 0
    process = start(module, *arguments)
    top = psutil.Process(process.pid)
    while True:
        with suppress(subprocess.TimeoutExpired):
            _require_success(process, process.communicate(timeout=5)[0])
            return time.perf_counter() - started, peak
        total = 0
        for member in (top, *top.children(recursive=True)):
            with suppress(psutil.Error):
                total += member.memory_full_info().pss
        peak = max(peak, total)


def _require_success(process: subprocess.Popen[str], output: str) -> None:
    if process.returncode:
        raise SystemExit(f"{process.args!r} failed:\n{output}")


def row(work: str, figure: str, ratio: float, target: str = "") -> None:
    print(f"{work:<50}{figure:>10}{ratio:>8.2f}×   {target}".rstrip(), flush=True)
