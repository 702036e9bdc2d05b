"""The judge's own process: takes jobs from its caller, and answers each with results."""

import gc
import os
import pickle
import queue
import signal
import threading
import warnings
from contextlib import suppress
from typing import BinaryIO

from autograder.errors import WorkbookError
from autograder.judge import Job
from autograder.worker import processes

_leaving = threading.Lock()


def main() -> None:
    # Move the caller's pipes aside before any child can inherit them.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    processes.fork_server(requests, replies)  # before any check is imported, or any job is read
    # In a thread, since this one may be interrupted while it holds a lock.
    signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=_leave).start())
    jobs: queue.Queue[Job] = queue.Queue()
    threading.Thread(target=_listen, args=(requests, jobs), daemon=True).start()

    gc.disable()  # importing makes many objects and no garbage
    from autograder.checking.runner import run_checks

    warnings.simplefilter("ignore")  # a known mistake may warn, and that is no news to anyone
    gc.freeze()
    gc.enable()
    while True:
        job = jobs.get()
        reply: object
        try:
            reply = run_checks(job.submission, job.ids, job.secret, job.hidden, job.confined)
        except WorkbookError as error:
            reply = error
        pickle.dump(reply, replies)
        replies.flush()


def _listen(requests: BinaryIO, jobs: queue.Queue[Job]) -> None:
    """Pass jobs on until the caller is gone, however it went."""
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            jobs.put(pickle.load(requests))
    _leave()


def _leave() -> None:
    """End this process, with nothing left running."""
    _leaving.acquire()
    try:
        processes.stop()
    finally:
        os._exit(0)
