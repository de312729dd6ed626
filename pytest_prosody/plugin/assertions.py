"""The three checks as assertions, which record to the running test."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any, cast

from pytest_prosody.checks.dispatch import layered, run_check
from pytest_prosody.checks.drift.baseline_files import BaselineFile
from pytest_prosody.checks.report import (
    DriftResult,
    FaultResult,
    Kind,
    RegimeResult,
    Report,
    Result,
)
from pytest_prosody.errors import ProsodyError, SettingsError
from pytest_prosody.extraction.hub import announcing_through
from pytest_prosody.metrics import MetricNames
from pytest_prosody.plugin.run import RUNNING_TESTS, RunningTest
from pytest_prosody.reporting.text import report_text
from pytest_prosody.settings import Settings

if TYPE_CHECKING:
    from pytest_prosody.checks.drift.baselines import Baseline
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
    options = {
        "metrics": metrics,
        "stratum": stratum,
        "band": band,
        "bounds": bounds,
        "reference": reference,
    }
    return cast(Report[RegimeResult], assert_check("regime", audio, options, name))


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
    options = {
        "golden": golden,
        "metrics": metrics,
        "stratum": stratum,
        "tolerance": tolerance,
        "reference": reference,
    }
    return cast(Report[DriftResult], assert_check("drift", audio, options, name))


def assert_no_faults(
    audio: Any,
    kinds: str | Collection[str] | None = None,
    *,
    limits: Mapping[str, float] | None = None,
    name: str | None = None,
) -> Report[FaultResult]:
    """Fail if any turn has a fault inside it. See `find_faults`."""
    options = {"kinds": kinds, "limits": limits}
    return cast(Report[FaultResult], assert_check("faults", audio, options, name))


class Prosody:
    """The `prosody` fixture."""

    assert_in_regime = staticmethod(assert_in_regime)
    assert_no_drift = staticmethod(assert_no_drift)
    assert_no_faults = staticmethod(assert_no_faults)


def assert_check(
    kind: Kind, audio: Any, options: Mapping[str, Any], name: str | None
) -> Report[Result]:
    if name is not None and not (isinstance(name, str) and name.strip() and name.isprintable()):
        raise SettingsError(f"name is {name!r}. Give a short line of text.")
    test = RUNNING_TESTS[-1] if RUNNING_TESTS else None
    try:
        if test:
            report = _recorded(test, kind, audio, options, name or kind)
        elif kind == "drift" and options.get("golden") is None:
            raise SettingsError("A baseline belongs to a running test. Elsewhere, pass `golden`.")
        else:
            report = run_check(kind, audio, options, Settings())
    except ProsodyError as error:
        # The message says it all, and the frames below would bury it.
        raise error.with_traceback(None) from None
    if not report.passed and not (test and test.run.options.get("report_only")):
        raise AssertionError(report_text(report.record()))
    return report


def _recorded(
    test: RunningTest, kind: Kind, audio: Any, options: Mapping[str, Any], name: str
) -> Report[Result]:
    uses_baseline = kind == "drift" and options.get("golden") is None
    name, settings = test.claim(name, repeatable=not uses_baseline), test.run.settings
    capture = test.item.config.pluginmanager.getplugin("capturemanager")
    try:
        baseline = _baseline(test, name) if uses_baseline else None
        with announcing_through(capture.global_and_fixture_disabled if capture else nullcontext):
            report = run_check(kind, audio, layered(options, test.options()), settings, baseline)
    except ProsodyError as error:
        test.add(test.run.outputs.error_record(error, kind, test.item.nodeid, name))
        raise
    test.add(test.run.outputs.record(report, test.item.nodeid, name, settings))
    return report


def _baseline(test: RunningTest, name: str) -> Baseline:
    from pytest_prosody.checks.drift.baselines import Baseline

    if test.in_shared_fixture:
        raise SettingsError(
            "A baseline belongs to one test, and this fixture is shared. Move assert_no_drift into "
            "a test, or pass `golden`."
        )
    file = BaselineFile(test.item.path, test.name_in_file, name)
    update, xfail = "update" in test.run.options, test.item.get_closest_marker("xfail")
    return Baseline(file, test.item.config.rootpath, update, "pytest --prosody-update", bool(xfail))
