"""The JSON results. Fields may be added within a version."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pytest_prosody.checks.drift.baseline_files import Baseline, BaselineUse
from pytest_prosody.checks.drift.takes import Take
from pytest_prosody.checks.records import AnyRecord, Outcome, Record, as_plain
from pytest_prosody.files import read_versioned, versioned_text
from pytest_prosody.settings import Instrument

FORMAT, VERSION = "pytest-prosody results", 1
_ONLY_IF_SET = ("error", "kept_audio", "by_turn", "events", "conversations")


def results_text(records: Sequence[AnyRecord], other_failures: Mapping[str, str]) -> str:
    failures = [{"test": test, "message": message} for test, message in other_failures.items()]
    content = {"checks": list(map(_check, records)), "other_failures": failures}
    return versioned_text(FORMAT, VERSION, content)


def _check(record: AnyRecord) -> dict[str, Any]:
    content = as_plain(replace(record, evidence=None))
    details = {key: value for key, value in content["details"].items() if value is not None}
    if takes := content.pop("takes"):
        details["takes"] = takes
    if baseline := content.pop("baseline"):
        details["baseline"] = baseline
    del content["evidence"]
    content = {key: value for key, value in content.items() if value or key not in _ONLY_IF_SET}
    first = {"test": content["test"], "name": record.name, "passed": record.passed}
    return {**first, **content, "details": details}


@dataclass(frozen=True)
class _StoredDetails:
    takes: list[Take] | None = None
    baseline: BaselineUse | None = None


@dataclass(frozen=True)
class _StoredCheck:
    test: str
    name: str
    kind: str
    passed: bool
    instrument: Instrument
    details: _StoredDetails
    outcome: Outcome | None = None


@dataclass(frozen=True)
class _StoredFailure:
    test: str


@dataclass(frozen=True)
class _StoredResults:
    checks: list[_StoredCheck]
    other_failures: tuple[_StoredFailure, ...] = ()


def read_results(path: Path) -> list[AnyRecord]:
    """As much as adopting baselines needs, which is nothing of a test that broke elsewhere."""
    stored = read_versioned(path, FORMAT, VERSION, _StoredResults)
    broken = {failure.test for failure in stored.other_failures}
    return [_record(check) for check in stored.checks if check.test not in broken]


def _record(check: _StoredCheck) -> AnyRecord:
    use, takes = check.details.baseline, check.details.takes
    if use and takes and use.state != "kept" and not use.proposal:
        # The first release had no proposal but the check's own takes.
        use = replace(use, proposal=Baseline(check.instrument, takes))
    return Record(
        test=check.test,
        name=check.name,
        kind=check.kind,
        subject="",
        instrument=check.instrument,
        results={},
        outcome=check.outcome,
        error=None if check.passed else "failed",
        baseline=use,
    )
