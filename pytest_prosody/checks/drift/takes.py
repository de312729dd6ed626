"""A take: the measurements of one clip, which is all that drift needs of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from pytest_prosody.extraction.contour import POINTS, contour
from pytest_prosody.extraction.ctc.cadence import CADENCE_PATTERN
from pytest_prosody.extraction.deep_pitch import deep_pitch_track
from pytest_prosody.extraction.measures.measure import Reading
from pytest_prosody.extraction.measures.pitch import WORTH_OF_UNRELIABLE_PITCH
from pytest_prosody.extraction.measures.rhythm import bridged, rhythm_evidence
from pytest_prosody.extraction.pitch import pitch_metrics, pitch_track, unreliability
from pytest_prosody.extraction.turn import Turn
from pytest_prosody.extraction.words import transcript
from pytest_prosody.metrics import GROUPS

TEXT_KEPT = 2000
_USUAL_VOICED_SHARE = 0.55
# Fresh takes of a line rise and fall alike too, the more so the shorter it is.
_RENDERING_SECONDS = (1.7, 2.5, 4, 6, 10)
_RENDERING_CORRELATIONS = (0.993, 0.975, 0.96, 0.94, 0.9)
_Number = Annotated[float, Meta(ge=-1e12, le=1e12)]
_Amount = Annotated[float, Meta(ge=0, le=1e12)]
_Count = Annotated[int, Meta(ge=0, le=10**12)]
_Contour = Annotated[str, Meta(pattern=f"^[0-9a-f]{{{2 * POINTS}}}$", max_length=2 * POINTS)]
_Cadence = Annotated[str, Meta(pattern=CADENCE_PATTERN)]
Value = _Number | tuple[_Number, ...]


@dataclass(frozen=True, kw_only=True)
class Take:
    """The fields with defaults are those that version 1 of the format did not hold."""

    name: str
    text: str | None
    heard: str | None
    said: str | None = None
    """What was heard without the text's help, with the doubtful words marked."""
    as_written: bool = False
    """Whether it was heard to say its text."""
    learned: Literal["same words", "other words"] | None = None
    """How it stood to the baseline that it was added to. The same words have the same name."""
    interrupted: bool = False
    """Whether the user of a call broke in, so that it may say only a part of its line."""
    values: dict[str, Value | None]
    evidence: dict[str, _Amount] = field(default_factory=dict)
    words: _Count | None = None
    voiced_seconds: _Amount
    speech_seconds: _Amount
    pauses: _Count
    pitch_unreliable: bool
    above_floor: dict[str, _Number] | None = None
    """The protocol's own pitch values, where they differ. None if `values` holds those."""
    cadence: _Cadence = ""
    """Each letter that was heard, and the frames until the next."""
    contour: _Contour | None = None
    """Its level, two hex digits for each point."""

    def is_the_rendering_of(self, golden: Take) -> bool:
        """Whether it is the golden take again, at any tempo, and not the line said anew."""
        if not (self.contour and golden.contour) or golden.seconds < _RENDERING_SECONDS[0]:
            return False
        both = np.array([list(bytes.fromhex(each)) for each in (self.contour, golden.contour)])
        ours, theirs = both - both.mean(axis=1, keepdims=True)
        least = np.interp(golden.seconds, _RENDERING_SECONDS, _RENDERING_CORRELATIONS)
        return bool(ours @ theirs > least * np.linalg.norm(ours) * np.linalg.norm(theirs))

    def number(self, name: str) -> float | None:
        value = self.values.get(name)
        return None if isinstance(value, tuple) else value

    def amount(self, name: str) -> float:
        """The evidence that a measure's value rests on."""
        if name in self.evidence:
            return self.evidence[name]
        if name in GROUPS["pitch"]:
            return self.voiced_seconds * (WORTH_OF_UNRELIABLE_PITCH if self.pitch_unreliable else 1)
        return rhythm_evidence(name, self.speech_seconds, self.pauses)

    @property
    def word_count(self) -> int:
        if self.words is not None:
            return self.words
        counted = round((self.number("speech_rate") or 0) * self.speech_seconds / 60)
        return counted or len((self.heard or "").split())

    @property
    def seconds(self) -> float:
        """About how long it speaks, by whatever was measured."""
        return self.speech_seconds or self.voiced_seconds / _USUAL_VOICED_SHARE


def take_of(turn: Turn, readings: Mapping[str, Reading]) -> Take:
    track = deep_pitch_track(turn) if turn.knows(deep_pitch_track) else None
    spoken = transcript(turn) if turn.knows(transcript) else None
    words = spoken.words if spoken else ()
    stretches = bridged(turn) if words else []
    others = [each.seconds for name, each in readings.items() if name not in GROUPS["pitch"]]
    seconds = sum(stretch.seconds for stretch in stretches) or max(others, default=0.0)
    heard = " ".join(word.text for word in words)[:TEXT_KEPT]
    return Take(
        name=turn.name,
        text=turn.audio.text and turn.audio.text[:TEXT_KEPT],
        heard=heard or None,
        said=spoken.said[:TEXT_KEPT] if spoken else None,
        as_written=bool(
            words
            and spoken
            and turn.audio.text
            and not (spoken.wrong or spoken.mismatch or spoken.garbled)
        ),
        interrupted=turn.audio.interrupted,
        values={name: _value(each) for name, each in readings.items()},
        evidence={name: round(each.evidence, 2) for name, each in readings.items()},
        words=len(words),
        voiced_seconds=round(track.voiced_seconds, 2) if track else 0.0,
        speech_seconds=round(seconds, 2),
        pauses=sum(len(stretch.pauses) for stretch in stretches),
        pitch_unreliable=bool(track and unreliability(track.voiced)),
        above_floor=_above_floor(turn) if track else {},
        cadence=spoken.cadence if spoken else "",
        contour=contour(turn).hex() or None if turn.knows(contour) else None,
    )


def _value(reading: Reading) -> Value | None:
    if reading.vector:
        return tuple(round(float(each), 3) for each in reading.vector)
    return None if reading.value is None else _rounded(reading.value)


def _rounded(value: float) -> float:
    return float(f"{value:.6g}")


def _above_floor(turn: Turn) -> dict[str, float]:
    track = pitch_track(turn)
    if track is deep_pitch_track(turn) or len(track.voiced) < 3:
        return {}
    return {name: _rounded(value) for name, value in pitch_metrics(track.voiced).items()}
