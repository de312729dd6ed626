"""Measuring many channels, with a journal to resume from."""

import json
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from pytest_prosody.corpus.channels import Job
from pytest_prosody.corpus.rows import as_frame
from pytest_prosody.corpus.workers import Measured, run_jobs
from pytest_prosody.errors import StoredDataError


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
    with file, closing(run_jobs(pending, workers, scheduler)) as results:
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
    known = {name: value for name, value in measured.items() if name != "traits"}
    predicted = {"model_predicted": " ".join(traits) or None}
    return {
        "recording": channel.name,
        "speaker": channel.speaker,
        **channel.labels,
        **traits,
        **known,
        **predicted,
    }
