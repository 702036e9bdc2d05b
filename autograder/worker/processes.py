"""Starts and ends worker processes."""

import atexit
import multiprocessing
import os
import shutil
import signal
import socket
import tempfile
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from autograder.worker.environment import ENVIRONMENT
from autograder.worker.server import Server, work

CAN_FORK = hasattr(os, "fork") and not os.environ.get("AUTOGRADER_NO_FORK")
CRASH_LOG = "crash.log"

_server: Server | None = None
_running: set["Process"] = set()
_starter = ThreadPoolExecutor(1)
_spare: "Future[Process] | None" = None


class Process:
    """A worker process, with its connection and its scratch folder."""

    def __init__(self) -> None:
        self._scratch = Path(tempfile.mkdtemp(prefix="autograder-"))
        # Opened before the worker runs, which could put anything in the file's place.
        self.crash_log = (self._scratch / CRASH_LOG).open("w+b")
        self.connection, theirs = multiprocessing.Pipe()
        with theirs:
            self.handle = _launch(theirs, self._scratch)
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


def fork_server(*not_for_it: BinaryIO) -> None:
    """Make the server a copy of this process, which must not yet hold anything private."""
    global _server
    if CAN_FORK:
        import autograder.worker.preload  # noqa: F401

        _server = Server("fork", *not_for_it)


def take() -> Process:
    """A worker that nobody has used. The next one gets ready while this one works."""
    global _spare
    spare, _spare = _spare, None
    process = spare.result() if spare else Process()
    if process.handle.exitcode is not None:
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


def _launch(connection: Any, scratch: Path) -> Any:
    global _server
    os.environ.update(ENVIRONMENT)
    if CAN_FORK:
        if _server:
            with suppress(EOFError, OSError):  # it has been killed
                return _server.fork(connection, scratch)
        _server = Server("spawn")
        return _server.fork(connection, scratch)
    context = multiprocessing.get_context("spawn")
    handle = context.Process(target=work, args=(connection, scratch), daemon=True)
    handle.start()
    return handle
