"""A take: the measurements of one clip, which is all that drift needs of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from pytest_prosody.extraction.measurement import MIN_SPEECH_SECONDS, MIN_VOICED_SECONDS, summarise
from pytest_prosody.extraction.turn import Turn
from pytest_prosody.metrics import GROUPS, METRICS

_TEXT_KEPT = 2000
_WORTH_OF_UNRELIABLE_PITCH = 0.1


@dataclass(frozen=True, kw_only=True)
class Take:
    name: str
    values: dict[str, float | None]
    """None where the clip is too short to measure alone."""
    voiced_seconds: float
    speech_seconds: float
    pauses: int
    pitch_unreliable: bool
    text: str | None
    heard: str | None

    @property
    def is_measured(self) -> bool:
        return None not in self.values.values()

    @property
    def is_ample(self) -> bool:
        """Whether another take of the same words would surely be long enough to measure."""
        if self.speech_seconds:
            return self.speech_seconds > 2 * MIN_SPEECH_SECONDS
        return self.voiced_seconds > 3 * MIN_VOICED_SECONDS

    def amount(self, metric: str) -> float:
        """How much evidence the metric rests on. Noise falls with its square root."""
        if self.pitch_unreliable and METRICS[metric].group == "pitch":
            return self.voiced_seconds * _WORTH_OF_UNRELIABLE_PITCH
        return self.pauses if metric == "mean_pause_duration" else self.seconds(metric)

    def seconds(self, metric: str) -> float:
        return self.voiced_seconds if METRICS[metric].group == "pitch" else self.speech_seconds


def take_of(turn: Turn, metrics: Sequence[str]) -> Take:
    measured = summarise([turn], metrics, "bridged")
    heard = turn.transcript and " ".join(word.text for word in turn.transcript.words)
    text = turn.audio.text if turn.audio else None
    return Take(
        name=turn.name,
        values={name: value and float(f"{value:.6g}") for name, value in measured.items()},
        voiced_seconds=round(measured.voiced_seconds, 2),
        speech_seconds=round(measured.speech_seconds, 2),
        pauses=measured.pause_count,
        pitch_unreliable=any(name in GROUPS["pitch"] for name in measured.caveats),
        text=text and text[:_TEXT_KEPT],
        heard=heard[:_TEXT_KEPT] if heard else None,
    )
