"""Starts and ends worker processes.

The server is multiprocessing's fork server: a fresh process that imports torch once and forks a
worker on request. It never holds a check, a secret or a solution, which a fork would inherit.
"""

import atexit
import multiprocessing
import os
import shutil
import signal
import socket
import tempfile
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

CAN_FORK = "forkserver" in multiprocessing.get_all_start_methods() and not os.environ.get(
    "AUTOGRADER_NO_FORK"
)
ENVIRONMENT = {
    # One thread is fastest on small tensors, and a fork after threaded work can hang.
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # Scripted and compiled code runs as plain Python, where its calls can be seen.
    "PYTORCH_JIT": "0",
    "TORCH_COMPILE_DISABLE": "1",
    # Huge pages for the heap, which make a fork and its exit quicker.
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
    "PYTHONHASHSEED": "0",
    "PYTHONBREAKPOINT": "0",
    "MPLBACKEND": "Agg",
}
CRASH_LOG = "crash.log"

_context: Any = multiprocessing.get_context("forkserver" if CAN_FORK else "spawn")
_running: set["Process"] = set()
_starter = ThreadPoolExecutor(1)
_spare: "Future[Process] | None" = None


class Process:
    """A worker process, with its connection and its scratch folder."""

    def __init__(self) -> None:
        start()
        self._scratch = Path(tempfile.mkdtemp(prefix="autograder-"))
        # Opened before the worker runs, which could put anything in the file's place.
        self.crash_log = (self._scratch / CRASH_LOG).open("w+b")
        self.connection, theirs = _context.Pipe()
        self.handle = _context.Process(target=_work, args=(theirs, self._scratch), daemon=True)
        self.handle.start()
        theirs.close()
        _running.add(self)

    def kill(self) -> None:
        """End the worker, and whatever it has started."""
        if hasattr(os, "killpg"):
            with suppress(OSError):
                os.killpg(self.handle.pid, signal.SIGKILL)
            # Ends a wait for a reply, even if a process that got away holds the other end.
            with suppress(OSError), socket.socket(fileno=os.dup(self.connection.fileno())) as ours:
                ours.shutdown(socket.SHUT_RDWR)
        self.handle.kill()

    def close(self) -> None:
        self.kill()
        self.connection.close()
        self.crash_log.close()
        with suppress(RecursionError):  # folders nested without end are left to the system
            shutil.rmtree(self._scratch, ignore_errors=True)
        _running.discard(self)


def start() -> None:
    """Have the server warm up in the background, unless it is already there."""
    os.environ.update(ENVIRONMENT)
    if CAN_FORK:
        from multiprocessing import forkserver

        forkserver.set_forkserver_preload(["autograder.worker.preload"])
        forkserver.ensure_running()


def take() -> Process:
    """A worker that nobody has used. The next one gets ready while this one works."""
    global _spare
    process = _spare.result() if _spare else Process()
    if not process.handle.is_alive():
        process.close()
        process = Process()
    _spare = _starter.submit(Process)
    return process


@atexit.register
def stop() -> None:
    """End the workers. The server leaves by itself once its parent has gone."""
    _starter.shutdown()
    for process in list(_running):
        process.close()


def _work(connection: Connection, scratch: Path) -> None:
    from autograder.worker.serving import serve

    serve(connection, scratch)
