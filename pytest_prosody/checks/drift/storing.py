"""Deciding whether a check proposes a new baseline. It is written only if the test passes."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pytest_prosody.checks.drift.baseline_files import Baseline, BaselineFile, BaselineUse, State
from pytest_prosody.checks.drift.baselines import judge, learned, updated
from pytest_prosody.checks.drift.check import DriftCheck
from pytest_prosody.checks.drift.results import DriftResult
from pytest_prosody.checks.drift.sides import Side
from pytest_prosody.checks.report import Report

_CREPT = "This run is not learned: it would fail against the takes that an update stored."


@dataclass(frozen=True, kw_only=True)
class Policy:
    root: Path
    """What paths in results are relative to."""
    update_command: str
    update: bool = False
    learn: bool = False
    expected_to_fail: bool = False
    """Audio that is known to be bad is never stored, now or from the run's results."""


def use_baseline(
    file: BaselineFile, policy: Policy, audio: Any, **arguments: Any
) -> tuple[Report[DriftResult], BaselineUse]:
    stored = file.read()
    check = DriftCheck(audio, **arguments)
    report = judge(check, stored, policy.update_command)
    state: State = "kept"
    change = None if policy.expected_to_fail else updated(check, stored, report)
    if change and policy.update:
        state, report = "written", _accepted(report, check)
    elif policy.learn and stored and report.passed and not policy.expected_to_fail:
        has_crept = _has_crept(check, stored)
        report = replace(report, notes=(*report.notes, *[_CREPT] * has_crept))
        change = None if has_crept else learned(check, stored)
        state = "learned" if change else "kept"
    elif change:
        state = "outdated"
        if stored and not report.passed:
            accept = f"If the change is intended, run {policy.update_command}."
            report = replace(report, notes=(*report.notes, accept))
    proposal, changes = change or (None, [])
    return report, BaselineUse(
        test_file=Path(os.path.relpath(file.test_file, policy.root)).as_posix(),
        test=file.test,
        state=state,
        proposal=proposal,
        changes=tuple(changes),
        replaces=stored.digest() if stored and proposal else "",
    )


def _has_crept(check: DriftCheck, stored: Baseline) -> bool:
    """Each step of a slow decline passes, and learning it would widen the gate for the next."""
    accepted = [take for take in stored.takes if not take.learned]
    return 0 < len(accepted) < len(stored.takes) and not check.against(Side(accepted)).passed


def _accepted(report: Report[DriftResult], check: DriftCheck) -> Report[DriftResult]:
    """A report that passes, and still shows how far the audio moved."""
    if report.passed:
        return report
    itself = check.against(Side(check.new.takes))
    results = {
        name: replace(result, fails=False)
        if result.change is not None
        else replace(itself[name], fails=False, change=None, interval=None)
        for name, result in report.results.items()
    }
    return replace(report, results=results, problems=(), notes=())
