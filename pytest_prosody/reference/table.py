"""A reference table: its look-ups and its file format."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta

from pytest_prosody.errors import SettingsError, unknown_name
from pytest_prosody.files import read_versioned, versioned_text
from pytest_prosody.metrics import METRICS
from pytest_prosody.reference.distribution import Distribution, Floats, Provenance, Scatter
from pytest_prosody.reference.strata import (
    Stratum,
    StratumSpec,
    Variables,
    closest,
    predicted_variables,
    stratum_name,
)
from pytest_prosody.settings import Instrument

FORMAT, VERSION = "pytest-prosody reference", 1
_EMBEDDED = "conversation.json"
_PAUSE_METRICS = ("pause_ratio", "mean_pause_duration")


@dataclass(frozen=True)
class ShortSpeech:
    scatter: Mapping[str, Scatter]
    voiced_share: float
    """Of speech in general. It turns voiced seconds into seconds of speech."""
    source: str

    def __post_init__(self) -> None:
        if missing := METRICS.keys() - self.scatter.keys():
            raise ValueError(f"there is no scatter for {min(missing)}")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Reference:
    name: str
    description: str
    instrument: Instrument
    variables: Variables
    joint_tail: float
    """Percent. About 10% of humans have some metric this far into a tail."""
    channel_seconds: Mapping[str, float]
    """For `pitch` and `rhythm`, the seconds of speech in a typical channel."""
    short_speech: ShortSpeech
    entries: Sequence[tuple[Stratum, Distribution]]

    def __repr__(self) -> str:
        return f"<Reference {self.name}>"

    _found: dict[tuple[str, str], Distribution] = field(default_factory=dict, init=False)

    @cached_property
    def metrics(self) -> list[str]:
        held = {distribution.metric for _, distribution in self.entries}
        return [name for name in METRICS if name in held]

    def lookup(
        self, metric: str, stratum: StratumSpec = None, seconds: float | None = None
    ) -> Distribution:
        """The closest stratum's distribution, widened if `seconds` of speech is under 30."""
        if seconds is not None and not seconds > 0:
            raise SettingsError(f"seconds is {seconds}. Give the length of the speech, above 0.")
        name = str(metric).strip().lower()
        if (asked := (name, repr(stratum))) not in self._found:
            self._found[asked] = self._closest(name, stratum)
        distribution = self._found[asked]
        if seconds is None:
            return distribution
        own_seconds = self.channel_seconds[METRICS[name]]
        widened = distribution.widened(self.short_speech.scatter[name], seconds, own_seconds)
        if name == "pause_ratio" and widened.seconds:
            return widened.with_zeros(min(50.0, self.percent_without_a_pause(seconds)))
        return widened

    def _closest(self, metric: str, stratum: StratumSpec) -> Distribution:
        if metric not in METRICS:
            raise SettingsError(unknown_name("metric with a human band", metric, METRICS))
        if predicted_variables(wanted := self.variables.resolve(stratum)):
            raise SettingsError("'auto' needs audio, so it works only in a check. Name a stratum.")
        held = [entry for entry in self.entries if entry[1].metric == metric]
        chosen = closest(metric, wanted, (each for each, _ in held))
        if chosen is None:
            raise SettingsError(
                f"The reference {self.name!r} has no {metric}. It has {', '.join(self.metrics)}."
            )
        return next(distribution for each, distribution in held if each is chosen)

    def percent_without_a_pause(self, seconds: float) -> float:
        """Of human speech this long, if pauses fall at random at the table's median rate."""
        ratio, length = (self.lookup(name).value_at(50) for name in _PAUSE_METRICS)
        return 100 * math.exp(-seconds * ratio / length) if length else 100.0

    def to_text(self) -> str:
        distributions = [
            {
                "metric": distribution.metric,
                "stratum": stratum,
                **asdict(distribution.provenance),
                "quantiles": [float(f"{value:.5g}") for value in distribution.quantiles],
            }
            for stratum, distribution in self.entries
        ]
        content = {
            "name": self.name,
            "description": self.description,
            "instrument": asdict(self.instrument),
            "variables": asdict(self.variables),
            "joint_tail": self.joint_tail,
            "channel_seconds": self.channel_seconds,
            "short_speech": asdict(self.short_speech),
            "percentiles": self.entries[0][1].percentiles.tolist(),
            "distributions": distributions,
        }
        return versioned_text(FORMAT, VERSION, content)


ReferenceSpec = Reference | str | os.PathLike[str] | None


def load_reference(path: ReferenceSpec = None) -> Reference:
    """The table in a file or, by default, the embedded one of English conversation."""
    if isinstance(path, Reference):
        return path
    if not isinstance(path, str | os.PathLike | None):
        raise SettingsError(f"`reference` is {path!r}. Give the path of a table.")
    file = _embedded_path() if path is None else Path(path).absolute()
    return _load(file, file.stat().st_mtime_ns if file.is_file() else None)


@cache
def _embedded_path() -> Path:
    installed = Path(__file__).with_name(_EMBEDDED)
    return (
        installed if installed.exists() else installed.parents[2] / "reference_tables" / _EMBEDDED
    )


@dataclass(frozen=True)
class _StoredDistribution(Provenance):
    metric: str
    stratum: dict[str, str]
    quantiles: list[Annotated[float, Meta(ge=-1e300, le=1e300)]]


@dataclass(frozen=True)
class _StoredTable:
    name: str
    description: str
    instrument: Instrument
    variables: Variables
    joint_tail: Annotated[float, Meta(gt=0, lt=50)]
    channel_seconds: dict[str, Annotated[float, Meta(gt=0)]]
    short_speech: ShortSpeech
    percentiles: Annotated[list[Annotated[float, Meta(gt=0, lt=100)]], Meta(min_length=3)]
    distributions: list[_StoredDistribution]

    def __post_init__(self) -> None:
        for each in self.distributions:
            rising = each.quantiles == sorted(each.quantiles)
            one_each = len(each.quantiles) == len(self.percentiles)
            if not (rising and one_each and self.percentiles == sorted(set(self.percentiles))):
                raise ValueError(f"{each.metric} is not one rising value per percentile")
            if METRICS.get(each.metric) not in self.channel_seconds:
                raise ValueError(f"{each.metric} is not a metric with its channel_seconds")


@lru_cache(maxsize=16)
def _load(path: Path, modified: int | None) -> Reference:
    fields = dict(vars(read_versioned(path, FORMAT, VERSION, _StoredTable)))
    percentiles = np.array(fields.pop("percentiles"))
    entries = [_entry(each, percentiles) for each in fields.pop("distributions")]
    return Reference(**fields, entries=entries)


def _entry(stored: _StoredDistribution, percentiles: Floats) -> tuple[Stratum, Distribution]:
    provenance = Provenance(stored.method, stored.source, stored.channels)
    name, quantiles = stratum_name(stored.stratum), np.array(stored.quantiles)
    return stored.stratum, Distribution(stored.metric, name, provenance, percentiles, quantiles)
