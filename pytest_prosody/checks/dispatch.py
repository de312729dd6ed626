"""Running a check by its kind, with options from a call, a marker, a suite or a command line."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from pytest_prosody.checks.report import Kind, Report, Result
from pytest_prosody.settings import Settings

if TYPE_CHECKING:
    from pytest_prosody.checks.drift.baselines import Baseline

OPTIONS: dict[Kind, tuple[str, ...]] = {
    "regime": ("metrics", "stratum", "band", "bounds", "reference"),
    "drift": ("metrics", "stratum", "tolerance", "reference"),
    "faults": ("kinds", "limits"),
}
ALL_OPTIONS = tuple(dict.fromkeys(name for names in OPTIONS.values() for name in names))


def layered(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Each option from the first layer in which it is not None."""
    return {
        key: value for layer in layers[::-1] for key, value in layer.items() if value is not None
    }


def run_check(
    kind: Kind,
    audio: Any,
    options: Mapping[str, Any],
    settings: Settings,
    baseline: Baseline | None = None,
) -> Report[Result]:
    """Drift is from `baseline` if there is one, and from the option `golden` if not."""
    arguments: dict[str, Any] = {name: options.get(name) for name in OPTIONS[kind]}
    if kind == "regime":
        from pytest_prosody.checks.regime import evaluate

        return evaluate(audio, settings=settings, **arguments)
    if kind == "faults":
        from pytest_prosody.checks.faults.check import find_faults

        return find_faults(audio, settings=settings, **arguments)
    from pytest_prosody.checks.drift.check import DriftCheck

    check = DriftCheck(audio, settings=settings, **arguments)
    return baseline.compare(check) if baseline else check.against(check.measure(options["golden"]))
