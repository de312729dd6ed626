"""Fail a test when a speech system stops sounding right.

Names are imported on first use, so that a pytest run with no check never loads NumPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pytest_prosody.audio.source import Audio as Audio
    from pytest_prosody.checks.drift.check import compare as compare
    from pytest_prosody.checks.faults.check import find_faults as find_faults
    from pytest_prosody.checks.regime.check import evaluate as evaluate
    from pytest_prosody.checks.report import Report as Report
    from pytest_prosody.checks.turns.check import time_turns as time_turns
    from pytest_prosody.errors import ProsodyError as ProsodyError
    from pytest_prosody.extraction.calls.call import Call as Call
    from pytest_prosody.extraction.measurement import Measurement as Measurement
    from pytest_prosody.extraction.measurement import measure as measure
    from pytest_prosody.plugin.assertions import assert_in_regime as assert_in_regime
    from pytest_prosody.plugin.assertions import assert_no_drift as assert_no_drift
    from pytest_prosody.plugin.assertions import assert_no_faults as assert_no_faults
    from pytest_prosody.plugin.assertions import assert_turn_taking as assert_turn_taking
    from pytest_prosody.reference.distribution import Distribution as Distribution
    from pytest_prosody.reference.table import Reference as Reference
    from pytest_prosody.reference.table import load_reference as load_reference
    from pytest_prosody.settings import Settings as Settings

_HOMES = {
    "Audio": "audio.source",
    "Call": "extraction.calls.call",
    "Distribution": "reference.distribution",
    "Measurement": "extraction.measurement",
    "ProsodyError": "errors",
    "Reference": "reference.table",
    "Report": "checks.report",
    "Settings": "settings",
    "assert_in_regime": "plugin.assertions",
    "assert_no_drift": "plugin.assertions",
    "assert_no_faults": "plugin.assertions",
    "assert_turn_taking": "plugin.assertions",
    "compare": "checks.drift.check",
    "evaluate": "checks.regime.check",
    "find_faults": "checks.faults.check",
    "load_reference": "reference.table",
    "measure": "extraction.measurement",
    "time_turns": "checks.turns.check",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
