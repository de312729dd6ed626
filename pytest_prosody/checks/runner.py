"""Running the checks of one test or case, for pytest and for the command alike."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields, replace
from itertools import count
from pathlib import Path
from typing import Any

from pytest_prosody.checks.drift.baseline_files import BaselineFile, BaselineUse
from pytest_prosody.checks.drift.storing import Policy, use_baseline
from pytest_prosody.checks.listing import own_part
from pytest_prosody.checks.records import AnyRecord, Record
from pytest_prosody.checks.report import Check, Findings, Options, Report
from pytest_prosody.errors import ProsodyError, SettingsError
from pytest_prosody.extraction.turn import sharing
from pytest_prosody.options import layered
from pytest_prosody.settings import PROTOCOL_VERSION, Instrument, Settings

Inputs = Callable[[], tuple[Any, Options]]
"""Gives a check's audio and options, or raises the error that stops it."""
Planned = tuple[Check[Any], Inputs]


@dataclass(kw_only=True)
class Runner:
    test: str
    """As reports name it."""
    file: Path
    name_in_file: str
    settings: Settings
    defaults: Callable[[], Options]
    """For what a call or a case leaves open."""
    policy: Policy
    attach: Callable[[AnyRecord, Report[Any]], AnyRecord]
    """Adds what the report files need of the audio, while it still exists."""
    records: list[AnyRecord] = field(default_factory=list)
    _memory: dict[str, Any] = field(default_factory=dict)

    def run(self, check: Check[Any], inputs: Inputs, name: str | None = None) -> Report[Any]:
        """Record the check, and give its report. An error is recorded, and then raised."""
        wanted = name or check.name
        taken = {record.name for record in self.records}
        numbered = (f"{wanted}-{number}" if number > 1 else wanted for number in count(1))
        name = next(each for each in numbered if each not in taken)
        try:
            with sharing(self._memory):
                report, baseline = self._report(check, inputs, wanted, is_repeat=name != wanted)
                found = {each.name: getattr(report, each.name) for each in fields(Findings)}
                record = Record(**found, test=self.test, name=name, baseline=baseline)
                self.records.append(self.attach(record, report))
        except ProsodyError as error:
            self.records.append(_error_record(error, check, self.test, name))
            raise
        return report

    def run_all(self, planned: Iterable[Planned]) -> list[ProsodyError]:
        """Every check, even after an error. Gives the errors."""
        errors = []
        for check, inputs in planned:
            try:
                self.run(check, inputs)
            except ProsodyError as error:
                errors.append(error)
        return errors

    def _report(
        self, check: Check[Any], inputs: Inputs, name: str, is_repeat: bool
    ) -> tuple[Report[Any], BaselineUse | None]:
        audio, given = inputs()
        options = layered(given, own_part(check, self.defaults()))
        arguments = {key: options.get(key) for key in check.options}
        settings = replace(self.settings, language=options.get("language", self.settings.language))
        if not check.takes_golden or arguments["golden"] is not None:
            return check.run(audio, settings=settings, **arguments), None
        if is_repeat:
            raise SettingsError(
                f"This test already has a check named {name!r}, and a baseline is found by its "
                "name. Give each its own name=."
            )
        del arguments["golden"]
        file = BaselineFile(self.file, self.name_in_file, name)
        return use_baseline(file, self.policy, audio, settings=settings, **arguments)


def _error_record(error: ProsodyError, check: Check[Any], test: str, name: str) -> AnyRecord:
    nothing = Instrument(PROTOCOL_VERSION, None)
    return Record(
        test=test,
        name=name,
        kind=check.name,
        subject="",
        instrument=nothing,
        results={},
        error=str(error),
    )
