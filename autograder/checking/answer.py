"""The judge's handle on one answer: it sends probes to a worker, and trusts nothing it hears."""

import math
import os
from collections.abc import Callable
from typing import Any, NamedTuple

import pytest

from autograder.checking.explanation import Died, explain_death, explain_error, place
from autograder.checking.failure import Failure, clip
from autograder.checking.worker import Worker
from autograder.errors import WorkbookError
from autograder.worker.wire import BadReply, Batch, Request, Setup, encode_request

TIME_LIMIT = float(os.environ.get("AUTOGRADER_TIME_LIMIT") or 10)  # seconds for one call
PATIENCE = 6  # times as long, for a large input or many calls: plain loops must finish
MAX_DEATHS = 3
USED_TIME_LIMIT = TIME_LIMIT / 5  # in a used worker, before it gets its full time in a new one


class NeedsNewWorker(BaseException):
    """There is no used worker, or it has died, declined or failed. Not a check's to catch."""


class Reply(NamedTuple):
    result: Any  # the probe's value, or a Failure
    printed: str = ""


class Answer:
    def __init__(self, setup: Setup, meanings: dict[str, str]) -> None:
        self.setup = setup
        self.latest: Request | None = None
        self.banned: dict[str, Any] | None = None
        self._meanings = meanings
        self._worker: Worker | None = None
        self._worker_is_used = False
        self._has_returned = False
        self._deaths: list[Died] = []

    def inherit_worker(self, earlier: "Answer") -> None:
        """Take over the worker of another answer of the same submission."""
        self._worker, earlier._worker = earlier._worker, None
        self._worker_is_used = True
        if not self._worker or self._set_up(self._worker, USED_TIME_LIMIT) != "ready":
            raise NeedsNewWorker

    def require_new_worker(self) -> None:
        if self._worker_is_used:
            raise NeedsNewWorker

    def run(self, probe: Callable[..., Any], *arguments: Any, patience: int = 1) -> Any:
        """What `probe(the student's function or class, *arguments)` returns in the worker."""
        [(result, _)] = self.run_each(Batch(Request(probe, arguments)), patience)
        if isinstance(result, Failure):
            raise result
        return result

    def run_each(self, batch: Batch, patience: int = 1) -> list[Reply]:
        """A reply for each request, up to the first that the worker does not survive."""
        if len(self._deaths) >= (MAX_DEATHS if self._has_returned else 1):
            return [Reply(self._deaths[0])]
        worker = self._worker = self._worker or self._new_worker()
        limit = (USED_TIME_LIMIT if self._worker_is_used else TIME_LIMIT) * patience
        replies, unsent = [], batch.message
        for request in batch.requests:
            try:
                replies.append(self._read(worker.hear(limit, unsent)))
            except (EOFError, OSError, BadReply, LookupError, TypeError, AttributeError):
                self.require_new_worker()
                self._deaths.append(explain_death(worker, self.setup, limit))
                replies.append(Reply(self._deaths[-1]))
                self.close()
            self.latest, unsent = request, b""
            if isinstance(result := replies[-1].result, Failure):
                result.request = request
            if isinstance(result, Died):
                break
        return replies

    def close(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker = None

    def _new_worker(self) -> Worker:
        worker = Worker()
        if (state := self._set_up(worker, math.inf)) == "ready":
            return worker
        worker.close()
        if self.setup.cuda:
            pytest.skip(f"CUDA could not start ({state}).")
        raise WorkbookError(f"No process could be set up to run the answers in ({state}).")

    def _set_up(self, worker: Worker, limit: float) -> str:
        """Returns "ready", or what went wrong."""
        try:
            return str(worker.hear(limit, encode_request(self.setup)))
        except (EOFError, OSError, BadReply) as error:
            return repr(error)

    def _read(self, reply: dict[str, Any]) -> Reply:
        printed = str(reply["printed"])
        if (seen := reply["banned"]) and not self.banned:
            self.banned = {"name": clip(str(seen["name"]), 60), "rows": place(seen, self.setup)}
        if "error" in reply:
            failure = explain_error(reply["error"], self.setup, self._meanings)
            failure.printed = printed
            return Reply(failure, printed)
        self._has_returned = True
        return Reply(reply["value"], printed)
