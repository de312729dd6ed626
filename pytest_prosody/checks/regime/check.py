"""`evaluate`: is each metric where human conversation has it?"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pytest_prosody.checks.arguments import DEFAULT_BAND, parse_band, parse_bounds
from pytest_prosody.checks.placement import Humans, described, match_humans
from pytest_prosody.checks.regime.results import RegimeResult
from pytest_prosody.checks.report import Check, Limits, Options, Report, status_in, subject_of
from pytest_prosody.checks.turn_problems import speechless_turns, wrong_voices
from pytest_prosody.extraction.measurement import measure
from pytest_prosody.extraction.measures import select_metrics
from pytest_prosody.extraction.measures.measure import Reading
from pytest_prosody.metrics import METRICS, MetricNames
from pytest_prosody.reference.distribution import Distribution
from pytest_prosody.reference.strata import StratumSpec
from pytest_prosody.reference.table import ReferenceSpec, load_reference
from pytest_prosody.settings import Settings


def evaluate(
    audio: Any,
    metrics: MetricNames = None,
    stratum: StratumSpec = None,
    *,
    band: Sequence[float] | None = None,
    bounds: Mapping[str, Sequence[float | None]] | None = None,
    reference: ReferenceSpec = None,
    settings: Settings | None = None,
) -> Report[RegimeResult]:
    """Place each metric in matched human conversation. A bad result does not raise.

    `band` is a pair of percentiles. `bounds` replaces a metric's band with plain values. With
    `metrics` or `band`, any flag fails. With neither, only one beyond the joint band does.
    """
    settings, table = settings or Settings(), load_reference(reference)
    percentiles, limits = parse_band(band), parse_bounds(bounds)
    names = list(dict.fromkeys([*select_metrics(metrics, table.metrics), *limits]))
    table.variables.resolve(stratum)
    measurement = measure(audio, names, settings=settings)
    turns = measurement.turns
    humans = match_humans(table, stratum, turns, settings)
    results = {
        name: _judge(name, reading, humans, percentiles, limits.get(name))
        if reading.applies or metrics is not None or name in limits
        else RegimeResult.unjudged(reading.reason, fails=False)
        for name, reading in measurement.readings.items()
    }
    notes = [*humans.notes, *measurement.remarks]
    notes += _length_notes(results)
    details = humans.details
    if metrics is None and band is None and settings.protocol != "paper":
        results = _excuse_lesser_flags(results, table.joint_tail)
        details = replace(details, joint_tail=table.joint_tail)
        if any(result.status in ("low", "high") for result in results.values()):
            notes.append(
                f"With no metrics or band named, only a value among the lowest or highest "
                f"{table.joint_tail:g}% of humans fails. About 10% of humans have one."
            )
    if len(table.metrics) < len(METRICS) and metrics is None:
        notes.append(f"The reference has only {', '.join(table.metrics)}.")
    problems = []
    if len(turns) > 1:
        problems = speechless_turns(turns)
        if "f0_mean" in results and (pitch_band := results["f0_mean"].band):
            problems += wrong_voices(turns, pitch_band)
    return Report(
        kind=REGIME.name,
        subject=subject_of(turns),
        instrument=humans.instrument,
        results=results,
        problems=tuple(problems),
        notes=tuple(notes),
        details=details,
        turns=turns,
    )


def _judge(
    name: str,
    reading: Reading,
    humans: Humans,
    percentiles: tuple[float, float],
    bounds: Limits | None,
) -> RegimeResult:
    value, obstacle = reading.value, humans.obstacle(name)
    if value is None or (obstacle and not bounds):
        stratum = None if obstacle else humans.distribution(name).stratum
        return RegimeResult.unjudged(reading.reason or obstacle, True, value=value, stratum=stratum)
    result = RegimeResult(status="ok", fails=False, value=value, band=bounds)
    if not obstacle:
        distribution = humans.distribution(name, reading.seconds)
        result = replace(
            _placed(result, distribution.percentile_of(value)),
            **described(distribution),
            band=bounds or _band(distribution, percentiles),
            band_percentiles=None if bounds else percentiles,
            matched_seconds=distribution.seconds,
            unadjusted_percentile=humans.distribution(name).percentile_of(value),
        )
    if name == "mean_pause_duration" and not value and not obstacle and humans.matches_length:
        chance = humans.reference.percent_without_a_pause(reading.seconds)
        if chance >= min(percentiles[0], DEFAULT_BAND[0]):
            reason = f"{reading.seconds:.1f} s of speech is too short to expect a pause."
            return RegimeResult.unjudged(reason, False, value=value, stratum=result.stratum)
        result = _placed(result, chance)
    status = status_in(value, result.band or (None, None))
    return replace(result, status=status, fails=status != "ok", reason=reading.caveat)


def _placed(result: RegimeResult, percentile: float) -> RegimeResult:
    return replace(result, percentile=percentile, deviation=percentile - 50)


def _band(distribution: Distribution, percentiles: tuple[float, float]) -> Limits:
    low, high = (None if each in (0, 100) else distribution.value_at(each) for each in percentiles)
    return low, high


def _excuse_lesser_flags(results: dict[str, RegimeResult], tail: float) -> dict[str, RegimeResult]:
    return {
        name: replace(result, fails=False)
        if result.band_percentiles and result.percentile and tail <= result.percentile <= 100 - tail
        else result
        for name, result in results.items()
    }


def _length_notes(results: Mapping[str, RegimeResult]) -> list[str]:
    lengths = {
        METRICS[name]: result.matched_seconds
        for name, result in results.items()
        if result.matched_seconds
    }
    parts = " and ".join(f"{group} to {seconds:.1f} s" for group, seconds in lengths.items())
    return (
        [f"The speech is short, so the human ranges are widened to match it: {parts}."]
        if lengths
        else []
    )


def _asked_by(case: Options) -> Options | None:
    if case["regime"] and not (case["metrics"] and (case["golden"] or case["baseline"])):
        return {}
    # Measures with no human band are left to the case's drift check.
    named = [name for name in select_metrics(case["metrics"]) if case["regime"] and name in METRICS]
    names = [*named, *(case["bounds"] or ())]
    return {"metrics": names} if names else None


REGIME = Check(
    name="regime",
    options=("metrics", "stratum", "band", "bounds", "reference"),
    run=evaluate,
    result=RegimeResult,
    passed="is in regime",
    failed="is out of regime",
    asked_by=_asked_by,
    asked_with="regime, bounds",
)
