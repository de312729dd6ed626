"""Placing a value among the humans that it is matched to."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from pytest_prosody.extraction.traits import SHORTEST_SECONDS, as_stratum_values, predict_traits
from pytest_prosody.extraction.turn import Turn
from pytest_prosody.metrics import METRICS
from pytest_prosody.reference.distribution import Distribution
from pytest_prosody.reference.strata import StratumSpec, predicted_variables
from pytest_prosody.reference.table import GIVEN_CTC_TIMES, Reference
from pytest_prosody.settings import Instrument, Settings

_DRAWN_PERCENTILES = (0.5, 2, 5, 10, 20, 35, 50, 65, 80, 90, 95, 98, 99.5)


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
        if self.predicted is None:
            return (
                f"'auto' needs {SHORTEST_SECONDS} s of speech to choose a stratum. "
                "Declare the stratum, or give more speech."
            )
        if metric not in table.metrics:
            return f"The reference {table.name!r} has no {metric}. Leave it out of `metrics`."
        same_timer = table.instrument.word_timer in (self.instrument.word_timer, GIVEN_CTC_TIMES)
        if table.instrument.protocol != self.instrument.protocol:
            return (
                f"The reference was made by {table.instrument}. Build it again with this release."
            )
        if METRICS[metric].counts_pauses and not same_timer:
            return (
                f"The reference's pauses are from {table.instrument.word_timer}, and these are "
                f"from {self.instrument.word_timer}, so they do not compare. Check only pitch and "
                "speech_rate, or build the reference from audio with this model."
            )
        return None

    def distribution(self, metric: str, seconds: float | None = None) -> Distribution:
        """`seconds` are voiced seconds for pitch, and seconds of speech for rhythm."""
        if seconds and METRICS[metric].group == "pitch":
            seconds /= self.reference.short_speech.voiced_share
        length = seconds if seconds and self.matches_length else None
        return self.reference.lookup(metric, self.stratum, length)

    def details(self) -> dict[str, Any]:
        predicted = {"model_predicted": self.predicted} if self.predicted else {}
        return {"reference": self.reference.name, **predicted}


def match_humans(
    reference: Reference,
    stratum: StratumSpec,
    turns: Sequence[Turn],
    instrument: Instrument,
    settings: Settings,
) -> Humans:
    variables = reference.variables
    given = variables.parse(stratum)
    wanted = predicted_variables(variables.resolve(given))
    notes = []
    predicted: dict[str, float] | None = {}
    if wanted:
        predicted = predict_traits([turn.audio for turn in turns if turn.audio], wanted, settings)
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
    matches_length = settings.protocol != "paper"
    return Humans(reference, resolved, instrument, matches_length, tuple(notes), predicted)


def _describe(variable: str, value: object, score: float) -> str:
    if variable == "sex":
        return f"sex {value} (probability {max(score, 1 - score):.2f})"
    return f"age {score:.0f}" if variable == "age" else f"{variable} {score:.2f}"


def described(distribution: Distribution) -> dict[str, Any]:
    """The fields of a PlacedResult that say what a value was compared with."""
    return {
        "stratum": distribution.stratum,
        "provenance": asdict(distribution.provenance),
        "quantiles": tuple(
            (each, round(distribution.value_at(each), 4)) for each in _DRAWN_PERCENTILES
        ),
    }
