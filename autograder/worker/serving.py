"""A worker's life: shut itself in, then run probes on one submission until it is killed."""

import builtins
import faulthandler
import io
import multiprocessing
import os
import pickle
import sys
import tempfile
import threading
import warnings
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import psutil
import torch

from autograder.worker import confinement, device, wire
from autograder.worker.probing import Prober
from autograder.worker.processes import CRASH_LOG
from autograder.worker.wire import Setup

EXTRA_MEMORY = 2 * 2**30


def serve(connection: Connection, scratch: Path) -> None:
    messages = _messages(connection)
    if not (setup := next(messages, None)):
        return  # it was the spare, and is not needed
    try:
        _shut_in(connection, scratch, setup)
        _set_up_torch(setup.cuda)
        pristine, prober = _shared_state(), Prober(setup)
    except Exception as error:
        connection.send_bytes(wire.encode_reply(f"{type(error).__name__}: {error}"))
        return
    connection.send_bytes(wire.encode_reply("ready"))
    for message in messages:
        if isinstance(message, Setup):  # the same submission's next exercise
            prober.close()
            if _shared_state() != pristine:
                return
            prober = Prober(message)
            connection.send_bytes(wire.encode_reply("ready"))
        else:
            for request in message:
                connection.send_bytes(prober.reply_to(request))


def _messages(connection: Connection) -> Iterator[Any]:
    with suppress(EOFError):
        while True:
            yield pickle.loads(connection.recv_bytes())


def _set_up_torch(cuda: bool) -> None:
    warnings.simplefilter("ignore")
    if cuda:
        torch.ones(1, device="cuda").sum().item()
    else:
        device.register()
        # Fills `torch.empty` with NaN, so that memory never set cannot be right by luck. The
        # public switch would import the compiler.
        torch._C._set_deterministic_algorithms(True, warn_only=True)


def _shared_state() -> list[Any]:
    """What one answer could leave behind, by which a faulty later one might pass."""
    namespaces = (builtins, torch, torch.Tensor, torch.nn.Module, torch.nn.functional)
    return [
        [dict(vars(namespace)) for namespace in namespaces],
        (len(sys.modules), len(sys.path), sys.getrecursionlimit(), threading.active_count()),
        (torch.get_default_dtype(), torch.are_deterministic_algorithms_enabled()),
        (os.getcwd(), os.listdir()),
    ]


def _shut_in(connection: Connection, scratch: Path, setup: Setup) -> None:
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
    faulthandler.enable(os.open(CRASH_LOG, os.O_WRONLY), all_threads=False)
    if sys.platform == "linux":
        _limit_resources(setup.cuda)
    if setup.confined:
        confinement.confine(scratch, cuda=setup.cuda)

    def leave_with_judge() -> None:
        judge.join()
        os._exit(0)

    threading.Thread(target=leave_with_judge, daemon=True).start()  # last: it is confined too


def _limit_resources(cuda: bool) -> None:
    import resource

    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: 2**26, resource.RLIMIT_CPU: 900}
    if not cuda:  # which reserves far more addresses than it uses
        limits[resource.RLIMIT_AS] = psutil.Process().memory_info().vms + EXTRA_MEMORY
    for kind, limit in limits.items():
        with suppress(ValueError):  # the system's own limit is lower
            resource.setrlimit(kind, (limit, limit))
