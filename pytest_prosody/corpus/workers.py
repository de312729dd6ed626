"""Running jobs in this process, in local processes, or on Dask."""

import multiprocessing
import os
import sys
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
_MOST_ON_WINDOWS = 61
_RESUME = "Run the same command to resume"


def run_jobs(
    jobs: dict[str, Job], workers: int, scheduler: str | None
) -> Generator[tuple[str, Measured]]:
    """Only a bad file gives a row with an error. Anything else stops the run, wherever it runs."""
    workers = min(workers, len(jobs), _MOST_ON_WINDOWS if sys.platform == "win32" else workers)
    if not jobs or (workers == 1 and not scheduler):
        yield from ((key, _measure(job)) for key, job in jobs.items())
        return
    with _cluster(scheduler) if scheduler else _processes(workers) as executor:
        yield from _as_finished(jobs, executor)


def _as_finished(jobs: dict[str, Job], executor: Executor) -> Iterator[tuple[str, Measured]]:
    waiting = iter(jobs.items())
    running: dict[Future[Measured], str] = {}
    while True:
        for key, job in islice(waiting, _SUBMITTED_AT_ONCE - len(running)):
            running[executor.submit(_measure, job)] = key
        if not running:
            return
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            yield running.pop(future), future.result()


def _measure(job: Job) -> Measured:
    try:
        return measure_channel(job)
    except ProsodyError:
        raise
    except Exception as error:
        raise ProsodyError(
            f"Measuring {job.channel.name} raised {error!r}. {_RESUME}. If it happens again, "
            "leave that channel out, and report it as a bug."
        ) from error


@contextmanager
def _processes(workers: int) -> Iterator[Executor]:
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(workers, context, initializer=_end_with_parent)
    try:
        yield pool
    except BrokenExecutor:
        raise ProsodyError(
            f"A worker process died, perhaps for lack of memory. {_RESUME}, with fewer --workers."
        ) from None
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
        try:
            yield client.get_executor(pure=False)
        except ProsodyError:
            raise
        except Exception as error:  # Dask has many, for a lost scheduler and for lost workers.
            raise ProsodyError(
                f"The Dask cluster at {address} did not finish the work ({error!r}). Check its "
                f"scheduler and workers. {_RESUME}."
            ) from error
