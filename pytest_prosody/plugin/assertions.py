"""The checks as assertions, which record to the running test."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from pytest_prosody.errors import ProsodyError, SettingsError
from pytest_prosody.metrics import MetricNames
from pytest_prosody.plugin.running_test import RUNNING_TESTS

if TYPE_CHECKING:
    from pytest_prosody.checks.drift.results import DriftResult
    from pytest_prosody.checks.faults.results import FaultResult
    from pytest_prosody.checks.regime.results import RegimeResult
    from pytest_prosody.checks.report import Report
    from pytest_prosody.checks.turns.results import TurnResult
    from pytest_prosody.reference.strata import StratumSpec
    from pytest_prosody.reference.table import ReferenceSpec

__tracebackhide__ = True


def assert_in_regime(
    audio: Any,
    metrics: MetricNames = None,
    stratum: StratumSpec = None,
    *,
    band: Sequence[float] | None = None,
    bounds: Mapping[str, Sequence[float | None]] | None = None,
    reference: ReferenceSpec = None,
    name: str | None = None,
) -> Report[RegimeResult]:
    """Fail unless the audio is in the range of matched human conversation. See `evaluate`."""
    options = {"metrics": metrics, "stratum": stratum, "band": band, "bounds": bounds}
    return _assert("regime", audio, name, reference=reference, **options)


def assert_no_drift(
    audio: Any,
    golden: Any = None,
    metrics: MetricNames = None,
    stratum: StratumSpec = None,
    *,
    tolerance: Mapping[str, float | str] | None = None,
    reference: ReferenceSpec = None,
    name: str | None = None,
) -> Report[DriftResult]:
    """Fail if the audio has drifted from `golden` or, with none, from the test's baseline."""
    options = {"golden": golden, "metrics": metrics, "stratum": stratum, "tolerance": tolerance}
    return _assert("drift", audio, name, reference=reference, **options)


def assert_no_faults(
    audio: Any,
    kinds: str | Collection[str] | None = None,
    *,
    limits: Mapping[str, float] | None = None,
    name: str | None = None,
) -> Report[FaultResult]:
    """Fail if any turn has a fault inside it. See `find_faults`."""
    return _assert("faults", audio, name, kinds=kinds, limits=limits)


def assert_turn_taking(
    calls: Any,
    kinds: str | Collection[str] | None = None,
    *,
    limits: Mapping[str, float] | None = None,
    name: str | None = None,
) -> Report[TurnResult]:
    """Fail if the agent answers late or never, or speaks over the user. See `time_turns`."""
    return _assert("turns", calls, name, kinds=kinds, limits=limits)


class Prosody:
    """The `prosody` fixture."""

    assert_in_regime = staticmethod(assert_in_regime)
    assert_no_drift = staticmethod(assert_no_drift)
    assert_no_faults = staticmethod(assert_no_faults)
    assert_turn_taking = staticmethod(assert_turn_taking)


def _assert(kind: str, audio: Any, name: str | None, **options: Any) -> Report[Any]:
    from pytest_prosody.checks.listing import CHECKS
    from pytest_prosody.reporting.text import report_text
    from pytest_prosody.settings import Settings

    if name is not None and not (isinstance(name, str) and name.strip() and name.isprintable()):
        raise SettingsError(f"name is {name!r}. Give a short line of text.")
    check, test = CHECKS[kind], RUNNING_TESTS[-1] if RUNNING_TESTS else None
    if check.takes_golden and options["golden"] is None and (not test or test.in_shared_fixture):
        where = "this fixture is shared" if test else "no test is running"
        raise SettingsError(
            f"A baseline belongs to one test, and {where}. Move the assertion into a test, or "
            "pass `golden`."
        )
    try:
        if test:
            with test.checking() as runner:
                report = runner.run(check, lambda: (audio, options), name)
        else:
            report = check.run(audio, settings=Settings(), **options)
    except ProsodyError as error:
        # The message says it all, and the frames below would bury it.
        raise error.with_traceback(None) from None
    if not report.passed and not (test and test.run.report_only):
        raise AssertionError(report_text(report))
    return report
