"""Runs one function over a class: here, in parallel processes, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import psutil
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from autograder import judge
from autograder.errors import WorkbookError
from autograder.worker.confinement import why_unavailable

Item = TypeVar("Item")
MEMORY_PER_JOB = 2**30  # a judge, its server and a worker


@dataclass(frozen=True)
class Jobs:
    submit: Callable[..., Future[Any]]
    width: int  # how many run at once
    why_unconfined: Callable[..., str | None]  # `why_unavailable`, asked where they run

    def map(
        self, function: Callable[[Item], Any], items: Iterable[Item]
    ) -> Iterator[tuple[Item, Future[Any]]]:
        """Yield each item as its call ends. Only a few are in hand at a time."""
        waiting, failed = iter(items), []
        running: dict[Future[Any], Item] = {}
        while True:
            for item in islice(waiting, 2 * self.width - len(running)):
                running[self.submit(function, item)] = item
            if not running:
                break
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                if future.exception():
                    failed.append(running.pop(future))
                else:
                    yield running.pop(future), future
        # A process that dies takes the calls in hand with it, so each gets a second go, alone.
        for item in failed:
            yield item, self.submit(function, item)

    def shown(
        self, label: str, function: Callable[[Item], Any], items: Collection[Item]
    ) -> Iterator[tuple[Item, Future[Any]]]:
        """As `map`, with a progress bar in a terminal."""
        console = Console(stderr=True)
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        is_off = not (console.is_terminal and items)
        with Progress(*columns, console=console, refresh_per_second=2, disable=is_off) as progress:
            yield from progress.track(self.map(function, items), len(items), description=label)

    def require_confinement(self, private: list[Path], remedy: str) -> None:
        if reason := self.why_unconfined(*private):
            raise WorkbookError(
                f"Nothing was graded, because students' code cannot be confined: {reason}\n"
                f"Unconfined, it can read and change whatever you can. To accept that, {remedy}"
            )


def here() -> Jobs:
    def submit(function: Callable[..., Any], item: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(function(item))
        except Exception as error:
            future.set_exception(error)
        return future

    return Jobs(submit, 1, why_unavailable)


@contextmanager
def processes(count: int | None) -> Iterator[Jobs]:
    """That many job processes; by default, as many as the cores and the memory allow."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    count = count or min(cores or 1, psutil.virtual_memory().available // MEMORY_PER_JOB)
    if count <= 1:
        yield here()
        return

    def new_pool() -> ProcessPoolExecutor:
        return ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _follow_parent)

    pool = new_pool()

    def submit(function: Callable[..., Any], item: Any) -> Future[Any]:
        nonlocal pool
        try:
            return pool.submit(function, item)
        except BrokenExecutor:
            pool = new_pool()
            return pool.submit(function, item)

    try:
        pool.submit(_warm_up)  # on a core that would stand idle until the caller has work for it
        yield Jobs(submit, count, why_unavailable)
    finally:
        pool.shutdown(cancel_futures=True)


def _warm_up() -> None:
    judge.start(assisted=False)


def _follow_parent() -> None:
    """End this job process at once on Ctrl-C, or if the run is killed."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)

    def leave_with_it() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=leave_with_it, daemon=True).start()


@contextmanager
def cluster(address: str) -> Iterator[Jobs]:
    try:
        from distributed import Client
    except ImportError as error:
        raise WorkbookError('--scheduler needs Dask: pip install -e ".[cluster]"') from error
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WorkbookError(
            f"No Dask scheduler answers at {address}. Give the address that `dask scheduler` "
            "prints, such as tcp://host:8786."
        ) from error
    with client:
        if not (width := sum(client.nthreads().values())):
            raise WorkbookError(f"The cluster has no workers. Start some: dask worker {address}")

        def why_unconfined(*private: Path) -> str | None:
            return next(filter(None, client.run(why_unavailable, *private).values()), None)

        yield Jobs(client.get_executor(pure=False).submit, width, why_unconfined)
