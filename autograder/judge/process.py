"""The judge's own process: reads a job from each line of its input, and writes the results."""

import atexit
import gc
import json
import os
import queue
import signal
import sys
import threading
import warnings
from pathlib import Path
from typing import BinaryIO, NoReturn

import psutil

from autograder.book import load_book
from autograder.errors import WorkbookError
from autograder.judge.assistant import Assistant, Job, Reply
from autograder.submission import Submission
from autograder.worker.process import CAN_FORK, fork_server, make_ahead

_leaving = threading.Lock()


def main() -> None:
    # Move the caller's pipes aside before any child can inherit them.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    assistant = None
    if CAN_FORK and "--assisted" in sys.argv and len(psutil.Process().cpu_affinity()) > 1:
        import autograder.worker.preload  # noqa: F401

        assistant = Assistant(_serve, requests, replies)
    _serve(requests, replies, assistant)


def _serve(requests: BinaryIO, replies: BinaryIO, assistant: Assistant | None = None) -> NoReturn:
    # Before any check is imported, or any job is read.
    fork_server(requests, replies, *assistant.pipes if assistant else ())
    # In a thread, since this one may be interrupted while it holds a lock.
    signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=_leave).start())
    if not CAN_FORK:
        make_ahead()  # they import torch while this process does
    jobs: queue.Queue[bytes] = queue.Queue()
    threading.Thread(target=_listen, args=(requests, jobs), daemon=True).start()

    gc.disable()  # importing makes many objects and no garbage
    import autograder.marking.judging  # noqa: F401

    warnings.simplefilter("ignore")  # a known mistake may warn, and that is no news to anyone
    gc.freeze()
    gc.enable()
    while True:
        job = json.loads(jobs.get())
        reply = assistant.share(job, _reply_to) if assistant and job["ids"][1:] else _reply_to(job)
        replies.write(f"{json.dumps(reply, default=vars)}\n".encode())
        replies.flush()


def _reply_to(job: Job) -> Reply:
    from autograder.checking.collection import mount
    from autograder.marking.judging import judge_answer

    try:
        mount(book := load_book(*map(Path, job["books"])))
        work, hidden = (
            Submission.from_dict(book, job["work"]),
            job["hidden"] and Path(job["hidden"]),
        )
        how = (job["secret"], hidden, job["confined"], job.get("workings", False))
        return {"exercises": [judge_answer(work, id, *how) for id in job["ids"]]}
    except WorkbookError as error:
        return {"error": str(error)}


def _listen(requests: BinaryIO, jobs: queue.Queue[bytes]) -> None:
    """Pass jobs on until the caller is gone, however it went."""
    for line in requests:
        jobs.put(line)
    _leave()


def _leave() -> None:
    """End this process, with nothing left running."""
    _leaving.acquire()
    try:
        for child in (children := psutil.Process().children()):
            child.terminate()  # one that still imports torch hears no other cue
        atexit._run_exitfuncs()
        psutil.wait_procs(children if CAN_FORK else [], timeout=2)  # an assistant tidies up too
    finally:
        os._exit(0)
