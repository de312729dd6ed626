"""A take: the measurements of one clip, which is all that drift needs of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated

from msgspec import Meta

from pytest_prosody.extraction.measures.measure import Reading
from pytest_prosody.extraction.measures.pitch import MIN_VOICED_SECONDS, WORTH_OF_UNRELIABLE_PITCH
from pytest_prosody.extraction.measures.rhythm import MIN_SPEECH_SECONDS, bridged
from pytest_prosody.extraction.pitch import pitch_track, unreliability
from pytest_prosody.extraction.turn import Turn
from pytest_prosody.extraction.words import transcript
from pytest_prosody.metrics import GROUPS

_TEXT_KEPT = 2000
_Number = Annotated[float, Meta(ge=-1e12, le=1e12)]
_Amount = Annotated[float, Meta(ge=0, le=1e12)]


@dataclass(frozen=True, kw_only=True)
class Take:
    name: str
    values: dict[str, _Number | None]
    """None where the clip is too short to measure alone."""
    voiced_seconds: _Amount
    speech_seconds: _Amount
    pauses: Annotated[int, Meta(ge=0)]
    pitch_unreliable: bool
    text: str | None
    heard: str | None
    evidence: dict[str, _Amount] = field(default_factory=dict)
    """What each value rests on. Noise falls with its square root."""

    def __post_init__(self) -> None:
        if not self.evidence:  # Version 1 of the format did not hold it.
            worth = WORTH_OF_UNRELIABLE_PITCH if self.pitch_unreliable else 1
            self.evidence.update(
                dict.fromkeys(GROUPS["pitch"], self.voiced_seconds * worth)
                | dict.fromkeys(GROUPS["rhythm"], self.speech_seconds)
                | {"mean_pause_duration": self.pauses}
            )

    @property
    def is_measured(self) -> bool:
        return None not in self.values.values()

    @property
    def is_ample(self) -> bool:
        """Whether another take of the same words would surely be long enough to measure."""
        if self.speech_seconds:
            return self.speech_seconds > 2 * MIN_SPEECH_SECONDS
        return self.voiced_seconds > 3 * MIN_VOICED_SECONDS


def take_of(turn: Turn, readings: Mapping[str, Reading]) -> Take:
    track = pitch_track(turn) if turn.knows(pitch_track) else None
    words = transcript(turn).words if turn.knows(transcript) else ()
    stretches = bridged(turn) if words else []
    return Take(
        name=turn.name,
        values={name: each.value and float(f"{each.value:.6g}") for name, each in readings.items()},
        evidence={name: round(each.evidence, 3) for name, each in readings.items()},
        voiced_seconds=round(track.voiced_seconds, 2) if track else 0.0,
        speech_seconds=round(sum(stretch.seconds for stretch in stretches), 2),
        pauses=sum(len(stretch.pauses) for stretch in stretches),
        pitch_unreliable=bool(track and unreliability(track.voiced)),
        text=turn.audio.text and turn.audio.text[:_TEXT_KEPT],
        heard=" ".join(word.text for word in words)[:_TEXT_KEPT] or None,
    )
