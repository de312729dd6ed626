"""Drift from stored measurements, and when to store them."""

import math
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pytest_prosody.checks.drift.baseline_files import BaselineFile
from pytest_prosody.checks.drift.check import DriftCheck, Side
from pytest_prosody.checks.drift.takes import Take
from pytest_prosody.checks.report import DriftResult, Report
from pytest_prosody.checks.turn_problems import silent_turns
from pytest_prosody.errors import StoredDataError
from pytest_prosody.settings import Instrument


@dataclass(frozen=True)
class Baseline:
    file: BaselineFile
    root: Path
    """What paths in results are relative to."""
    update: bool
    update_command: str

    def compare(self, check: DriftCheck) -> Report[DriftResult]:
        report = self._against_stored(check)
        state = "kept" if report.passed or not check.is_whole else "outdated"
        if state == "outdated" and self.update:
            self.file.write(report.record())
            was = "had drifted, and was rewritten" if _was_compared(report) else "was written"
            report = replace(
                check.against(Side(check.new.takes)), problems=(), notes=(f"The baseline {was}.",)
            )
            state = "written"
        elif state == "outdated" and _was_compared(report):
            accept = f"If the change is intended, run {self.update_command}."
            report = replace(report, notes=(*report.notes, accept))
        baseline = {
            "test_file": Path(os.path.relpath(self.file.test_file, self.root)).as_posix(),
            "test": self.file.test,
            "state": state,
        }
        return replace(report, details={**report.details, "baseline": baseline})

    def _against_stored(self, check: DriftCheck) -> Report[DriftResult]:
        content = self.file.read()
        if content is None:
            reason = f"There is no baseline yet. Run {self.update_command}, and commit the file."
        else:
            made_by, takes = self._parse(content)
            timers = {made_by.word_timer, check.instrument.word_timer}
            if made_by.protocol == check.instrument.protocol and len(timers - {None}) < 2:
                return check.against(Side(takes))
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
        return check.report(results, problems=tuple(silent_turns(check.new.turns)))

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


def _was_compared(report: Report[DriftResult]) -> bool:
    return any(result.golden is not None for result in report.results.values())
