"""The verdict on a whole set's shift in each measure."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from statistics import fmean

from pytest_prosody.checks.drift.results import DriftResult
from pytest_prosody.checks.drift.statistics import Shift
from pytest_prosody.checks.report import Limits, Status, status_in
from pytest_prosody.extraction.measures import MEASURES
from pytest_prosody.extraction.measures.measure import Measure, Tolerance

PACE_SIGNS = {"speech_rate": 1, "duration": -1}
"""Which way each measure moves when the speech is faster."""
_LEAST_JOINT = 0.04
# The joint test has the false alarms of both measures to spend.
_JOINT_MARGIN = 0.95


def with_pitch_and_pace_joined(shifts: Mapping[str, Shift]) -> dict[str, Shift]:
    """A wrong sample rate moves both one way, so each is evidence for the other."""
    pace = "speech_rate" if "speech_rate" in shifts else "duration"
    both = {name: shifts[name] for name in ("f0_mean", pace) if name in shifts}
    if len(both) < 2 or any(_by_default(MEASURES[name], both[name])[0] != "ok" for name in both):
        return dict(shifts)
    changes = [both["f0_mean"].change, PACE_SIGNS[pace] * both[pace].change]
    weights = [each.margin**-2 for each in both.values()]
    together = abs(fmean(changes, weights)) * math.sqrt(sum(weights)) / _JOINT_MARGIN
    if together <= 1 or not (min(changes) > _LEAST_JOINT or max(changes) < -_LEAST_JOINT):
        return dict(shifts)
    return dict(shifts) | {
        name: replace(each, margin=min(each.margin, abs(each.change) / together))
        for name, each in both.items()
    }


def judged(measure: Measure, shift: Shift, given: Tolerance | None) -> DriftResult:
    """A change fails if it is beyond noise and matters, or else if it is beyond `given`."""
    tolerance = (given or measure.matters).at(shift.golden)
    if given:
        band: Limits = (shift.golden - tolerance, shift.golden + tolerance)
        status = status_in(shift.value, band)
    else:
        status, band = _by_default(measure, shift)
    low, high = (measure.scale.moved(shift.value, by) for by in (-shift.margin, shift.margin))
    if measure.is_distance:
        band, low = (None, band[1]), max(0.0, low)
    return DriftResult(
        status=status,
        fails=status != "ok",
        value=shift.value,
        golden=shift.golden,
        change=shift.value - shift.golden,
        interval=(low - shift.golden, high - shift.golden),
        tolerance=tolerance,
        # A quantity that is positive cannot fall under 0.
        band=(max(0.0, band[0]), band[1]) if band[0] and shift.golden >= 0 else band,
    )


def _by_default(measure: Measure, shift: Shift) -> tuple[Status, Limits]:
    scale, golden = measure.scale, measure.scale.clamp(shift.golden)
    matters = measure.matters.at(golden)
    if measure.is_distance:
        # Noise adds to a distance, whichever way it goes.
        matters = math.hypot(matters, shift.error)
    low = min(golden - matters, scale.moved(golden, -shift.margin))
    high = max(golden + matters, scale.moved(golden, shift.margin))
    status = status_in(scale.moved(golden, shift.change), (low, high))
    return status, (low if low > scale.low else None, high if high < scale.high else None)


def symptoms_of(name: str, value: float | None) -> Collection[str]:
    is_drowning = value is not None and value < MEASURES[name].explains_all_under
    return MEASURES.keys() - {name} if is_drowning else MEASURES[name].explains


def without_symptoms(
    results: Mapping[str, DriftResult], in_bad_takes: Collection[str]
) -> dict[str, DriftResult]:
    """One cause has one name: a measure that only follows another is not failed beside it."""
    kept = dict(results)
    for name, cause in results.items():
        has_moved = cause.is_flagged or name in in_bad_takes
        for symptom in symptoms_of(name, cause.value) if has_moved else ():
            if symptom in kept and kept[symptom].is_flagged:
                reason = f"It follows from the change in {name}."
                kept[symptom] = replace(
                    kept[symptom], status="not_applicable", fails=False, reason=reason
                )
    return kept
