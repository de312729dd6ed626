"""Running jobs in this process, in local processes, or on Dask."""

import multiprocessing
import os
from collections.abc import Generator, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    wait,
)
from contextlib import contextmanager
from itertools import islice
from threading import Thread
from typing import Any

from pytest_prosody.corpus.channels import Job, measure_channel
from pytest_prosody.errors import ProsodyError, SettingsError, require_extra

Measured = dict[str, Any]
_SUBMITTED_AT_ONCE = 2000


def run_jobs(
    jobs: dict[str, Job], workers: int, scheduler: str | None
) -> Generator[tuple[str, Measured], None, None]:
    if not jobs or (min(workers, len(jobs)) == 1 and not scheduler):
        yield from ((key, measure_channel(job)) for key, job in jobs.items())
        return
    waiting = iter(jobs.items())
    running: dict[Future[Measured], str] = {}
    with _cluster(scheduler) if scheduler else _processes(min(workers, len(jobs))) as executor:
        while True:
            for key, job in islice(waiting, _SUBMITTED_AT_ONCE - len(running)):
                running[executor.submit(measure_channel, job)] = key
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), _result(future)


def _result(future: Future[Measured]) -> Measured:
    try:
        return future.result()
    except BrokenExecutor:
        raise ProsodyError(
            "A worker process died, perhaps for lack of memory. Run the same command to resume, "
            "with fewer --workers."
        ) from None
    except ProsodyError:
        raise
    except Exception as error:  # Such as Dask giving up on a file that kills each worker.
        return {"error": repr(error)}


@contextmanager
def _processes(workers: int) -> Iterator[Executor]:
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(workers, context, initializer=_end_with_parent)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _end_with_parent() -> None:
    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    require_extra("distributed", "dask")
    from distributed import Client

    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise SettingsError(
            f"There is no Dask scheduler at {address} ({error}). Check the address."
        ) from None
    with client:
        yield client.get_executor(pure=False)
