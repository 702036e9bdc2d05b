"""A second judge, which takes every other exercise of a job so that a second core works too."""

import json
import os
from collections.abc import Callable
from typing import Any, BinaryIO, NoReturn

Job = dict[str, Any]
Reply = dict[str, Any]


class Assistant:
    def __init__(self, serve: Callable[[BinaryIO, BinaryIO], NoReturn], *not_for_it: BinaryIO):
        """Forks this process, which must have no thread and hold nothing private yet."""
        (its_requests, self._requests), (self._replies, its_replies) = _pipe(), _pipe()
        self.pipes = (self._requests, self._replies)
        self.pid = os.fork()
        for end in (its_requests, its_replies) if self.pid else (*self.pipes, *not_for_it):
            end.close()
        if not self.pid:
            serve(its_requests, its_replies)

    def share(self, job: Job, reply_to: Callable[[Job], Reply]) -> Reply:
        ours, theirs = job | {"ids": job["ids"][::2]}, job | {"ids": job["ids"][1::2]}
        self._requests.write(f"{json.dumps(theirs)}\n".encode())
        self._requests.flush()
        halves = reply_to(ours), json.loads(self._replies.readline())
        if failed := [half for half in halves if "error" in half]:
            return failed[0]
        results = [halves[n % 2]["exercises"][n // 2] for n in range(len(job["ids"]))]
        return {"exercises": results}


def _pipe() -> tuple[BinaryIO, BinaryIO]:
    reading, writing = os.pipe()
    return os.fdopen(reading, "rb"), os.fdopen(writing, "wb")
