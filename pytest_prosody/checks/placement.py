"""Placing a value among the humans that it is matched to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pytest_prosody.checks.report import NO_VALUE, Details, Limits, Result
from pytest_prosody.extraction.measures import MEASURES
from pytest_prosody.extraction.traits import SHORTEST_SECONDS, as_stratum_values, predict_traits
from pytest_prosody.extraction.turn import Turn
from pytest_prosody.extraction.words import instrument_of
from pytest_prosody.metrics import METRICS
from pytest_prosody.reference.distribution import Distribution, normal_scores
from pytest_prosody.reference.strata import StratumSpec, predicted_variables
from pytest_prosody.reference.table import Reference
from pytest_prosody.settings import Instrument, Settings

_DRAWN_PERCENTILES = (0.5, 2, 5, 10, 20, 35, 50, 65, 80, 90, 95, 98, 99.5)
_DRAWN_SCORES = normal_scores(_DRAWN_PERCENTILES)
_PEOPLE = {"female": "women", "male": "men"}
_LEVELS = {
    "S1": "the lowest",
    "S2": "the second lowest",
    "S3": "just under median",
    "S4": "just over median",
    "S5": "the second highest",
    "S6": "the highest",
}
_METHODS = {
    "traced": "read from a published curve",
    "fitted": "fitted to published quartiles",
    "shifted": "everyone's curve moved to this group's published centre",
    "combined": "estimated from two published figures",
}


@dataclass(frozen=True, kw_only=True)
class PlacedResult(Result):
    """A value that may be placed in a human distribution."""

    percentile: float | None = None
    stratum: str | None = None
    provenance: dict[str, Any] | None = None
    """How the distribution is known: `method`, `source` and `channels`."""
    quantiles: tuple[tuple[float, float], ...] = ()
    """A few (percentile, value) pairs of that distribution, enough to draw it."""
    band: Limits | None = None
    """The values that count as `ok`, in the metric's unit. None is an open end."""

    def properties(self) -> dict[str, str | float | None]:
        own = {"percentile": self.percentile, "stratum": self.stratum}
        return {**super().properties(), **own, "provenance": (self.provenance or {}).get("method")}

    def meaning(self, name: str) -> str:
        subject, less, more = MEASURES[name].words
        return subject if less == more else f"{subject}, {less} or {more}"

    def band_text(self, name: str) -> str:
        low, high = (
            end if end is None else MEASURES[name].number(end) for end in self.band or (None, None)
        )
        if low and high:
            return f"{low} to {high}"
        return f"{low} or more" if low else f"up to {high}" if high else NO_VALUE

    def comparison(self, name: str) -> str:
        """Such as "the pitch is flatter"."""
        subject, less, more = MEASURES[name].words
        return f"{subject} is {less if self.status == 'low' else more}"

    @property
    def people(self) -> str:
        """The stratum in words, such as "women aged 18-29"."""
        pairs = (part.partition("=") for part in (self.stratum or "").split(",") if "=" in part)
        levels = {variable: level for variable, _, level in pairs}
        who = _PEOPLE.get(levels.pop("sex", ""), "people")
        aged = f" aged {levels.pop('age')}" if "age" in levels else ""
        others = " and ".join(f"{_LEVELS.get(level, level)} {of}" for of, level in levels.items())
        return f"{who}{aged}" + f" with {others}" * bool(others)

    @property
    def population(self) -> str:
        own_table = (self.provenance or {}).get("method") == "measured"
        return f"{self.people} in {'your reference' if own_table else 'English conversation'}"

    @property
    def origin(self) -> str | None:
        """How the human distribution is known."""
        if not (known := self.provenance):
            return None
        how = _METHODS.get(known["method"], known["method"])
        return f"{self.people}, {known['channels']:,} recordings, {how} ({known['source']})"


def value_text(name: str, value: float | None) -> str:
    return NO_VALUE if value is None else MEASURES[name].format(value)


def percentile_text(percentile: float | None) -> str:
    return NO_VALUE if percentile is None else f"{percentile:.1f}"


@dataclass(frozen=True)
class Humans:
    """A reference table, seen through one stratum and one instrument."""

    reference: Reference
    stratum: dict[str, str]
    instrument: Instrument
    matches_length: bool
    notes: tuple[str, ...]
    predicted: dict[str, float] | None
    """Vox-Profile's scores. None if `auto` was asked for and there is too little speech."""

    def obstacle(self, metric: str) -> str | None:
        """Why `metric` cannot be placed in this table."""
        table = self.reference
        if metric not in METRICS:
            return f"There is no human band for {metric}. Give it `bounds`, or check it for drift."
        if self.predicted is None:
            return (
                f"'auto' needs {SHORTEST_SECONDS} s of speech to choose a stratum. "
                "Declare the stratum, or give more speech."
            )
        if metric not in table.metrics:
            return f"The reference {table.name!r} has no {metric}. Leave it out of `metrics`."
        if table.instrument.protocol != self.instrument.protocol:
            return (
                f"The reference was made by {table.instrument}. Build it again with this release."
            )
        if MEASURES[metric].counts_pauses and not table.instrument.compares_with(self.instrument):
            return (
                f"The reference's pauses are from {table.instrument.word_timer}, and these are "
                f"from {self.instrument.word_timer}, so they do not compare. Check only pitch and "
                "speech_rate, or build the reference from audio with this model."
            )
        return None

    def distribution(self, metric: str, seconds: float | None = None) -> Distribution:
        """`seconds` are voiced seconds for pitch, and seconds of speech for rhythm."""
        if seconds and METRICS[metric] == "pitch":
            seconds /= self.reference.short_speech.voiced_share
        length = seconds if seconds and self.matches_length else None
        return self.reference.lookup(metric, self.stratum, length)

    @property
    def details(self) -> Details:
        return Details(reference=self.reference.name, model_predicted=self.predicted or None)


def match_humans(
    reference: Reference,
    stratum: StratumSpec,
    turns: Sequence[Turn],
    settings: Settings,
) -> Humans:
    variables = reference.variables
    given = variables.parse(stratum)
    wanted = predicted_variables(variables.resolve(given))
    notes = []
    predicted: dict[str, float] | None = {}
    if wanted:
        predicted = predict_traits(turns, wanted, settings)
        given = {name: value for name, value in given.items() if name not in wanted}
    if predicted:
        given |= as_stratum_values(predicted)
        scores = (_describe(name, given[name], score) for name, score in predicted.items())
        notes.append(f"The stratum is model-predicted, by Vox-Profile: {', '.join(scores)}.")
    resolved = variables.resolve(given)
    notes += [
        f"The reference has no stratum for {name}={value}, so that is not matched."
        for name, value in given.items()
        if name not in resolved
    ]
    instrument, matches_length = instrument_of(turns), settings.protocol != "paper"
    return Humans(reference, resolved, instrument, matches_length, tuple(notes), predicted)


def _describe(variable: str, value: object, score: float) -> str:
    if variable == "sex":
        return f"sex {value} (probability {max(score, 1 - score):.2f})"
    return f"age {score:.0f}" if variable == "age" else f"{variable} {score:.2f}"


def described(distribution: Distribution) -> dict[str, Any]:
    """The fields of a PlacedResult that say what a value was compared with."""
    drawn = distribution.values_at_scores(_DRAWN_SCORES)
    return {
        "stratum": distribution.stratum,
        "provenance": dict(vars(distribution.provenance)),
        "quantiles": tuple(zip(_DRAWN_PERCENTILES, drawn.round(4).tolist(), strict=True)),
    }
