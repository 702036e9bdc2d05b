"""A worker's life: shut itself in, then run probes on one answer until it is killed."""

import faulthandler
import io
import multiprocessing
import os
import pickle
import signal
import sys
import tempfile
import threading
import warnings
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

import psutil
import torch

from autograder.worker import confinement, device, wire
from autograder.worker.environment import CRASH_LOG, OVERDUE
from autograder.worker.probing import Prober

EXTRA_MEMORY = 2 * 2**30


def serve(connection: Connection, scratch: Path, confined: bool, cuda: bool) -> None:
    try:
        _shut_in(connection, scratch, confined, cuda)
        _set_up_torch(cuda)
        prober = Prober(pickle.loads(connection.recv_bytes()))
    except Exception as error:
        connection.send_bytes(wire.encode_reply(f"{type(error).__name__}: {error}"))
        threading.Event().wait()  # for the judge to read it
    connection.send_bytes(wire.encode_reply(wire.READY))
    while True:
        for request in pickle.loads(connection.recv_bytes()):
            connection.send_bytes(prober.reply_to(request))


def _set_up_torch(cuda: bool) -> None:
    warnings.simplefilter("ignore")
    if cuda:  # what a first product and a first backward pass load is no answer's time
        x = torch.ones(2, 2, device="cuda", requires_grad=True)
        torch.addmm(x[0], x, x @ x).softmax(0).sum().backward()
    else:
        os.environ["CUDA_VISIBLE_DEVICES"] = ""  # so that the marks are those of any machine
        device.register()


def _shut_in(connection: Connection, scratch: Path, confined: bool, cuda: bool) -> None:
    judge = multiprocessing.parent_process()
    assert judge
    if os.name == "posix":
        os.setsid()  # so that one signal ends the worker and all that it starts
        low, high = sorted((connection.fileno(), judge.sentinel))
        for first, last in ((3, low), (low + 1, high), (high + 1, 1024)):
            os.closerange(first, last)
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(null, descriptor)
    sys.stdin = io.StringIO()
    os.chdir(scratch)
    tempfile.tempdir = str(scratch)
    faulthandler.enable(log := os.open(CRASH_LOG, os.O_WRONLY), all_threads=False)
    if sys.platform != "win32":  # not SIGABRT, for which macOS shows a crash dialog
        faulthandler.register(signal.SIGUSR1, log, all_threads=False)
    if sys.platform == "linux":
        _limit_resources(cuda)
    if confined:
        confinement.confine(scratch, cuda=cuda)

    def follow_judge() -> None:
        while judge.is_alive():
            judge.join(0.1 if sys.platform == "win32" else None)
            if (scratch / OVERDUE).exists():
                faulthandler.dump_traceback(log)
        os._exit(0)

    threading.Thread(target=follow_judge, daemon=True).start()  # last: it is confined too


def _limit_resources(cuda: bool) -> None:
    import resource

    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: 2**26}
    if not cuda:  # which reserves far more addresses than it uses
        limits[resource.RLIMIT_AS] = psutil.Process().memory_info().vms + EXTRA_MEMORY
    for kind, limit in limits.items():
        with suppress(ValueError):  # the system's own limit is lower
            resource.setrlimit(kind, (limit, limit))
