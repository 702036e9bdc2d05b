"""A worker's process, seen from the judge: made ahead of its use, and timed."""

import atexit
import multiprocessing
import os
import shutil
import signal
import socket
import sys
import tempfile
import threading
import time
from collections import defaultdict, deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import psutil

from autograder.worker.environment import CRASH_LOG, ENVIRONMENT, OVERDUE
from autograder.worker.server import Server, work

# On macOS, the fork of a process that has loaded torch often dies in its first backward pass.
CAN_FORK = sys.platform == "linux" and not os.environ.get("AUTOGRADER_NO_FORK")
MAX_REPLY_BYTES = 64 * 2**20
_TICK = 0.1
# Where each worker imports torch, several do so at once.
_MADE_AHEAD = 1 if CAN_FORK else max(1, min(4, (os.cpu_count() or 1) // 2))

_server: Server | None = None
_running: set["Process"] = set()
_starter = ThreadPoolExecutor(1)
_spares: defaultdict[tuple[bool, bool], deque["Future[Process]"]] = defaultdict(deque)


class Process:
    def __init__(self, confined: bool, cuda: bool) -> None:
        self.spent = 0.0  # seconds of computing or sleeping; waiting for a busy machine is free
        self.overdue = False
        self._deadline: float | None = None
        self._closed = threading.Event()
        self._scratch = Path(tempfile.mkdtemp(prefix="autograder-"))
        # Opened before the worker runs, which could put anything in the file's place.
        self._crash_log = (self._scratch / CRASH_LOG).open("w+b")
        self._connection, theirs = multiprocessing.Pipe()
        with theirs:
            self._handle = _launch(theirs, self._scratch, confined, cuda)
        _running.add(self)

    def greet(self, message: bytes) -> bytes:
        """Send the first message, and start the clock once it is answered."""
        while (status := self._handle.exitcode) is None and not self._connection.poll(_TICK):
            pass
        if status is not None:  # or its server has ended, and could not tell how it ends
            raise EOFError(f"it ended at its start, with status {status}")
        self._connection.recv_bytes()
        self._connection.send_bytes(message)
        reply = self._connection.recv_bytes(MAX_REPLY_BYTES)
        threading.Thread(target=self._keep_time, daemon=True).start()
        return reply

    def ask(self, message: bytes, limit: float) -> bytes:
        """Send the message, unless it is empty, and wait for the next reply."""
        self._deadline = self.spent + limit
        try:
            if message:
                self._connection.send_bytes(message)
            return self._connection.recv_bytes(MAX_REPLY_BYTES)
        finally:
            self._deadline = None

    def last_words(self) -> tuple[int | None, str]:
        """Its exit status, if it has ended, and the traceback that a crash leaves."""
        self._handle.join(1)
        return self._handle.exitcode, self._crash_log.read(2**16).decode("latin-1")

    def close(self) -> None:
        self._closed.set()
        self._kill()
        self._connection.close()
        self._crash_log.close()
        with suppress(RecursionError):  # folders nested without end are left to the system
            shutil.rmtree(self._scratch, ignore_errors=True)
        _running.discard(self)

    def _kill(self) -> None:
        """End the worker, and whatever it has started."""
        if hasattr(os, "killpg"):
            with suppress(OSError):
                os.killpg(self._handle.pid, signal.SIGKILL)
            # Ends a wait for a reply, even if a process that got away holds the other end.
            with suppress(OSError), socket.socket(fileno=os.dup(self._connection.fileno())) as ours:
                ours.shutdown(socket.SHUT_RDWR)
        self._handle.kill()

    def _keep_time(self) -> None:
        with suppress(psutil.Error, OSError):
            process = psutil.Process(self._handle.pid)
            computed = sum(process.cpu_times()[:2])
            while not self.overdue and not self._closed.wait(_TICK):
                before, computed = computed, sum(process.cpu_times()[:2])
                if (deadline := self._deadline) is not None:
                    # Other systems call a sleeping process running, and so may a sandbox.
                    is_ready = psutil.LINUX and process.status() in ("running", "disk-sleep")
                    self.spent += max(computed - before, _TICK / 30 if is_ready else _TICK)
                    self.overdue = self.spent > deadline
            if self.overdue:  # have it log the line that it is on
                if sys.platform == "win32":
                    (self._scratch / OVERDUE).touch()
                else:
                    process.send_signal(signal.SIGUSR1)
                time.sleep(3 * _TICK)
        if not self._closed.is_set():
            self._kill()


def fork_server(*not_for_it: BinaryIO) -> None:
    """Make the server a copy of this process, which must hold nothing private yet."""
    global _server
    if CAN_FORK:
        import autograder.worker.preload  # noqa: F401

        _server = Server("fork", *not_for_it)


def make_ahead(confined: bool = False, cuda: bool = False) -> None:
    while len(spares := _spares[confined, cuda]) < _MADE_AHEAD:
        spares.append(_starter.submit(Process, confined, cuda))


def new_process(confined: bool, cuda: bool) -> Process:
    """One that nobody has used. The next of its kind gets ready while this one works."""
    make_ahead(confined, cuda)
    spare = _spares[confined, cuda].popleft()
    make_ahead(confined, cuda)
    return spare.result()


def _launch(*arguments: Any) -> Any:
    global _server
    os.environ.update(ENVIRONMENT)
    if not CAN_FORK:
        handle = multiprocessing.get_context("spawn").Process(target=work, args=arguments)
        handle.daemon = True
        handle.start()
        return handle
    if _server:
        with suppress(EOFError, OSError):  # it has been killed
            return _server.fork(*arguments)
    _server = Server("spawn")  # by now, this process may hold what no worker must
    return _server.fork(*arguments)


@atexit.register
def _close_all() -> None:
    _starter.shutdown()
    for process in list(_running):
        process.close()
