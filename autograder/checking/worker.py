"""The judge's end of a worker process, with a watchdog that ends it once it is over its time."""

import os
import signal
import threading
import time
from contextlib import suppress
from typing import Any

import psutil

from autograder.worker import processes, wire

_TICK = 0.1


class Worker:
    def __init__(self) -> None:
        self.overdue = False
        self._process = processes.take()
        self._closed = threading.Event()
        self._asked: tuple[object, float] | None = None  # a mark for the wait, and its limit
        threading.Thread(target=self._watch, daemon=True).start()

    def hear(self, limit: float, message: bytes = b"") -> Any:
        """Send the message, if there is one, and wait for the next reply."""
        self._asked = (object(), limit)
        try:
            if message:
                self._process.connection.send_bytes(message)
            return wire.decode_reply(self._process.connection.recv_bytes(wire.MAX_BYTES))
        finally:
            self._asked = None

    def last_words(self) -> tuple[int | None, str]:
        """Its exit status, if it has ended, and the traceback that a crash leaves."""
        self._process.handle.join(1)
        return self._process.handle.exitcode, self._process.crash_log.read(2**16).decode("latin-1")

    def close(self) -> None:
        self._closed.set()
        self._process.close()

    def _watch(self) -> None:
        """Count the time spent computing or asleep. Waiting for a busy machine is free."""
        watched, start, asleep, ticks = None, 0.0, 0.0, 0
        with suppress(psutil.Error):
            process = psutil.Process(self._process.handle.pid)
            while not self.overdue and not self._closed.wait(_TICK):
                computed = sum(process.cpu_times()[:2])
                if not (asked := self._asked) or asked is not watched:
                    watched, start, asleep, ticks = asked, computed, 0.0, 0
                    continue
                ticks += 1
                if process.status() not in ("running", "disk-sleep"):
                    asleep += _TICK
                # The clock is a last resort, for a system that does not tell who is asleep.
                self.overdue = max(computed - start + asleep, ticks * _TICK / 30) > asked[1]
            if self.overdue and os.name == "posix":
                process.send_signal(signal.SIGABRT)  # makes it log the line that it is on
                time.sleep(2 * _TICK)
        if not self._closed.is_set():
            self._process.kill()
