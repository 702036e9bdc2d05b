"""The server: a process that has imported torch, and forks a worker on request.

It never holds a check, a secret or a solution, which a fork would inherit. The standard library's
fork server cannot share the judge's import of torch, and a second import takes seconds.
"""

import multiprocessing
import os
import signal
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle, send_handle
from typing import Any, BinaryIO

_UNKNOWN_STATUS = 255


def work(connection: Connection, *arguments: Any) -> None:
    """Where a worker starts, however its process was made."""
    connection.send_bytes(b"")  # from here on, its death closes the pipe, on Windows too
    from autograder.worker.serving import serve

    serve(connection, *arguments)


class Server:
    def __init__(self, start_method: str, *not_for_it: BinaryIO) -> None:
        context: Any = multiprocessing.get_context(start_method)
        self._line, theirs = context.Pipe()
        self._turn = threading.Lock()
        with theirs:
            arguments = (theirs, self._line, *not_for_it)
            self._process = context.Process(target=_serve, args=arguments, daemon=True)
            self._process.start()

    def fork(self, connection: Connection, *arguments: Any) -> "Fork":
        with self._turn:
            self._line.send(arguments)
            send_handle(self._line, connection.fileno(), self._process.pid)
            return Fork(self._line.recv(), self)

    def status_of(self, pid: int) -> int | None:
        with self._turn, suppress(EOFError, OSError):
            self._line.send(pid)
            return self._line.recv()
        return _UNKNOWN_STATUS


@dataclass
class Fork:
    """A child of the server, with as much of `multiprocessing.Process` as a worker needs."""

    pid: int
    server: Server

    @property
    def exitcode(self) -> int | None:
        return self.server.status_of(self.pid)

    def join(self, timeout: float) -> None:
        deadline = time.monotonic() + timeout
        while self.exitcode is None and time.monotonic() < deadline:
            time.sleep(0.005)

    def kill(self) -> None:
        with suppress(OSError):
            os.kill(self.pid, signal.SIGKILL)


def _serve(line: Connection, *inherited: Connection | BinaryIO) -> None:
    for end in inherited:
        end.close()  # or the judge's pipes would outlast it
    import autograder.worker.preload  # noqa: F401

    statuses: dict[int, int] = {}
    with suppress(EOFError, OSError, KeyboardInterrupt):
        while True:
            request = line.recv()
            with suppress(ChildProcessError):
                while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                    statuses[ended[0]] = os.waitstatus_to_exitcode(ended[1])
            if isinstance(request, int):
                line.send(statuses.get(request))
            else:
                line.send(pid := _fork(line, request))
                statuses.pop(pid, None)  # of an earlier worker with this id


def _fork(line: Connection, arguments: tuple[Any, ...]) -> int:
    with Connection(recv_handle(line)) as connection:
        if pid := os.fork():
            return pid
        try:
            line.close()
            work(connection, *arguments)
        finally:
            os._exit(1)
