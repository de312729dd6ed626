"""The measures, each of which describes itself in its own file."""

from collections.abc import Iterable

from pytest_prosody.errors import SettingsError, unknown_name
from pytest_prosody.extraction.measures import (
    bandwidth,
    duration,
    leading_silence,
    loudness,
    noise_floor,
    pitch,
    question_rise,
    reply_latency,
    rhythm,
    timbre,
)
from pytest_prosody.extraction.measures.measure import Measure
from pytest_prosody.extraction.turn import Features
from pytest_prosody.metrics import METRICS, MetricNames
from pytest_prosody.options import split_names

_ALL = (
    pitch.F0_MEAN,
    pitch.F0_SD,
    pitch.F0_RANGE,
    rhythm.SPEECH_RATE,
    rhythm.ARTICULATION_RATE,
    rhythm.PAUSE_RATIO,
    rhythm.MEAN_PAUSE_DURATION,
    duration.DURATION,
    leading_silence.LEADING_SILENCE,
    loudness.LOUDNESS,
    bandwidth.BANDWIDTH,
    noise_floor.NOISE_FLOOR,
    timbre.TIMBRE,
    question_rise.QUESTION_RISE,
    reply_latency.REPLY_LATENCY,
)
MEASURES = {measure.name: measure for measure in _ALL}


def features_for(names: Iterable[str]) -> Features:
    return tuple(feature for name in names for feature in MEASURES[name].features)


def measure_named(name: object) -> Measure:
    """One measure, in any letter case."""
    try:
        return MEASURES[str(name).strip().lower()]
    except KeyError:
        raise SettingsError(unknown_name("metric", name, MEASURES)) from None


def select_metrics(metrics: MetricNames, default: Iterable[str] = METRICS) -> tuple[str, ...]:
    """Names and groups, listed or joined by commas, as the names of measures."""
    if metrics is None:
        return tuple(default)
    selected: list[str] = []
    for given in split_names(metrics) if isinstance(metrics, Iterable) else [metrics]:
        name = str(given).strip().lower()
        known = MEASURES.values()
        if not (found := [each.name for each in known if name in (each.name, each.group)]):
            groups = dict.fromkeys(each.group for each in known)
            raise SettingsError(unknown_name("metric", given, [*MEASURES, *groups]))
        selected += found
    if not selected:
        raise SettingsError("`metrics` is empty. Name a metric, or leave it out for the defaults.")
    return tuple(dict.fromkeys(selected))
