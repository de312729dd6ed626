"""Measuring many channels: in local processes or on Dask, with a journal to resume from."""

import json
import multiprocessing
import os
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    wait,
)
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from threading import Thread
from typing import Any

import pandas as pd

from pytest_prosody.corpus.channels import Job, measure_channel
from pytest_prosody.corpus.rows import as_frame
from pytest_prosody.errors import ProsodyError, SettingsError, StoredDataError, require_extra

Measured = dict[str, Any]
_SUBMITTED_AT_ONCE = 2000


@dataclass(frozen=True)
class Outcome:
    rows: pd.DataFrame
    skipped: list[tuple[str, str]]
    """Each channel that gave no row, with the reason."""
    resumed: int


def measure_corpus(
    jobs: Sequence[Job],
    journal: Path,
    workers: int,
    scheduler: str | None,
    advance: Callable[[int], None],
) -> Outcome:
    """Each row is in `journal` as soon as it is measured, and is never measured again."""
    keys = [job.key for job in jobs]
    measured = _read_journal(journal)
    pending = {key: job for key, job in zip(keys, jobs, strict=True) if key not in measured}
    resumed = sum(key in measured for key in keys)
    advance(len(jobs) - len(pending))
    try:
        journal.parent.mkdir(parents=True, exist_ok=True)
        file = journal.open("a", encoding="utf-8", buffering=1)
    except OSError as error:
        raise StoredDataError(f"{journal} cannot be written ({error.strerror}).") from None
    with file, closing(_run(pending, workers, scheduler)) as results:
        file.write("\n")  # Ends a line that a killed run left open.
        for key, row in results:
            measured[key] = row
            # A file that could not be read may be readable next time.
            if "error" not in row or row.get("final"):
                file.write(json.dumps([key, row]) + "\n")
            advance(1)
    pairs = [(job, measured[key]) for key, job in zip(keys, jobs, strict=True)]
    rows = [_row(job, row) for job, row in pairs if "error" not in row]
    skipped = [(job.channel.name, row["error"]) for job, row in pairs if "error" in row]
    return Outcome(as_frame(rows), skipped, resumed)


def _read_journal(journal: Path) -> dict[str, Measured]:
    measured = {}
    for line in journal.read_bytes().splitlines() if journal.is_file() else ():
        with suppress(ValueError, TypeError):
            key, row = json.loads(line)
            measured[key] = row
    return measured


def _row(job: Job, measured: Measured) -> Measured:
    channel, traits = job.channel, measured["traits"]
    known = {name: value for name, value in measured.items() if name != "traits" and value != ""}
    predicted = {"model_predicted": " ".join(traits) or None}
    return {
        "recording": channel.name,
        "speaker": channel.speaker,
        **channel.labels,
        **traits,
        **known,
        **predicted,
    }


def _run(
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
