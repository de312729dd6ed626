"""All that the reports of one run are made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pytest_prosody.checks.records import AnyRecord


@dataclass(frozen=True)
class RunResults:
    records: Sequence[AnyRecord]
    other_failures: Mapping[str, str]
    """Why each test failed that no check explains, by its node id."""
    report_only: bool
    root: Path
