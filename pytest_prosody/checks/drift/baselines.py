"""Drift from stored measurements, and when to store them."""

import math
import os
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from pytest_prosody.checks.drift.baseline_files import BaselineFile
from pytest_prosody.checks.drift.check import DriftCheck, Side
from pytest_prosody.checks.drift.pairing import pair
from pytest_prosody.checks.drift.takes import Take
from pytest_prosody.checks.report import DriftResult, Problem, Report
from pytest_prosody.checks.turn_problems import speechless_turns
from pytest_prosody.errors import StoredDataError
from pytest_prosody.extraction.ctc.store import instrument
from pytest_prosody.metrics import METRICS
from pytest_prosody.settings import Instrument


@dataclass(frozen=True)
class Baseline:
    file: BaselineFile
    root: Path
    """What paths in results are relative to."""
    update: bool
    update_command: str
    expected_to_fail: bool
    """Audio that is known to be bad is never stored, now or from the run's results."""

    def compare(self, check: DriftCheck) -> Report[DriftResult]:
        content = self.file.read()
        made_by, takes = self._parse(content) if content else (None, [])
        report = self._against_stored(check, made_by, takes)
        keep = report.passed or self.expected_to_fail or not check.is_whole
        state = "kept" if keep else "outdated"
        if state == "outdated":
            report = _with_every_stored_metric(report, check, takes)
        if state == "outdated" and self.update:
            self.file.write(report.record())
            note = f"The baseline was {'rewritten' if takes else 'written'}."
            fresh = check.against(Side(check.new.takes))
            report = replace(
                fresh, notes=(note,), details=report.details, instrument=report.instrument
            )
            state = "written"
        elif state == "outdated" and any(each.golden for each in report.results.values()):
            accept = f"If the change is intended, run {self.update_command}."
            report = replace(report, notes=(*report.notes, accept))
        baseline = {
            "test_file": Path(os.path.relpath(self.file.test_file, self.root)).as_posix(),
            "test": self.file.test,
            "state": state,
        }
        return replace(report, details={**report.details, "baseline": baseline})

    def _against_stored(
        self, check: DriftCheck, made_by: Instrument | None, takes: list[Take]
    ) -> Report[DriftResult]:
        if made_by is None:
            reason = f"There is no baseline yet. Run {self.update_command}, and commit the file."
        else:
            timers = {made_by.word_timer, check.instrument.word_timer}
            if made_by.protocol == check.instrument.protocol and len(timers - {None}) < 2:
                report = check.against(Side(takes))
                return replace(report, problems=(*report.problems, *_lost(check.new.takes, takes)))
            reason = (
                f"The baseline was made by another instrument ({made_by}) than this "
                f"({check.instrument}). Use that one, or run {self.update_command}."
            )
        results = {
            name: DriftResult(
                status="unmeasured", fails=True, reason=check.new.reason(name) or reason
            )
            for name in check.names
        }
        return check.report(results, problems=tuple(speechless_turns(check.new.turns)))

    def _parse(self, content: dict[str, Any]) -> tuple[Instrument, list[Take]]:
        try:
            takes = [Take(**take) for take in content["takes"]]
            numbers = [
                number or 0
                for take in takes
                for number in (
                    *take.values.values(),
                    take.voiced_seconds,
                    take.speech_seconds,
                    take.pauses,
                )
            ]
            if not takes or not all(0 <= number < math.inf for number in numbers):
                raise ValueError("it has no takes, or an impossible number")
            return Instrument(**content["instrument"]), takes
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise StoredDataError(
                f"The baseline {self.file.path} is damaged ({error!r}). Restore it, or delete it "
                f"and run {self.update_command}."
            ) from None


def _lost(takes: list[Take], stored: list[Take]) -> list[Problem]:
    """Texts that the system no longer says, when it says nothing in their place."""
    pairing = pair(takes, stored)
    used = {take.name for _, old in pairing.groups for take in old}
    lost = [] if pairing.unpaired else [take for take in stored if take.name not in used]
    return [Problem(turn=f"the baseline's {take.name}", message="is missing") for take in lost]


def _with_every_stored_metric(
    report: Report[DriftResult], check: DriftCheck, stored: list[Take]
) -> Report[DriftResult]:
    """So that a run which checks fewer metrics does not drop the others from the baseline."""
    names = [
        name
        for name in METRICS
        if name in check.names or any(name in take.values for take in stored)
    ]
    if len(names) == len(check.names):
        return report
    takes = check.measure([turn.audio for turn in check.new.turns], names).takes
    details = {**report.details, "takes": [asdict(take) for take in takes]}
    return replace(report, details=details, instrument=instrument(check.settings, names))
