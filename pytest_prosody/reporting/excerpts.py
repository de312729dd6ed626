"""Cutting out and encoding the parts of a recording that the page plays."""

import base64
import io
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import soundfile
import soxr

from pytest_prosody.audio.clip import Samples
from pytest_prosody.audio.timings import Span, Word
from pytest_prosody.extraction.cache import cached
from pytest_prosody.extraction.pitch import pitch_track
from pytest_prosody.extraction.turn import Turn
from pytest_prosody.extraction.words import transcript
from pytest_prosody.reporting.evidence import Excerpt, Playable, Sound
from pytest_prosody.settings import Settings

# Enough for a lost band or a click to be heard.
_RATE = 24_000
_WHOLE_SECONDS, _OPENING_SECONDS = 60.0, 30.0
_AROUND_SECONDS, _MOST_OF_A_FAULT = 4.0, 15.0
_PEAKS = 400
_PITCH_FRAME_STEP = 2


def windows(whole: Span, places: Sequence[Span]) -> list[Span]:
    """Parts that hold the start of every place."""
    if whole.end - whole.start <= _WHOLE_SECONDS:
        return [whole]
    found: list[Span] = []
    for place in sorted(places):
        start = max(whole.start, place.start - _AROUND_SECONDS)
        end = min(whole.end, min(place.end, place.start + _MOST_OF_A_FAULT) + _AROUND_SECONDS)
        if found and start <= found[-1].end and end - found[-1].start <= _WHOLE_SECONDS:
            found[-1] = Span(found[-1].start, max(end, found[-1].end))
        else:
            found.append(Span(start, end))
    return found or [Span(whole.start, whole.start + _OPENING_SECONDS)]


def playable_turn(turn: Turn, places: Sequence[Span], golden: Turn | None = None) -> Playable:
    whole = Span(turn.audio.offset, turn.audio.offset + turn.duration)
    with turn:
        excerpts = tuple(_excerpt(turn, window) for window in windows(whole, places))
    return Playable(
        name=turn.name,
        span=whole,
        excerpts=excerpts,
        golden=playable_turn(golden, ()) if golden else None,
    )


def _excerpt(turn: Turn, window: Span) -> Excerpt:
    offset = turn.audio.offset
    own = Span(window.start - offset, window.end - offset)
    words = transcript(turn).words if turn.knows(transcript) else ()
    return Excerpt(
        start=window.start,
        end=window.end,
        sound=_sound(turn.settings, [turn.fingerprint, own], partial(_read, turn, own)),
        pitch=_pitch(turn, own) if turn.knows(pitch_track) else (),
        words=tuple(
            Word(text, round(start + offset, 2), round(end + offset, 2))
            for text, start, end in words
            if own.start <= start < own.end
        ),
    )


def _pitch(turn: Turn, own: Span) -> tuple[tuple[float, float], ...]:
    track = pitch_track(turn)
    times, hertz = track.times[::_PITCH_FRAME_STEP], track.f0[::_PITCH_FRAME_STEP]
    shown = (hertz > 0) & (times >= own.start) & (times <= own.end)
    frames = np.column_stack([times + turn.audio.offset, hertz])[shown].round(2)
    return tuple(map(tuple, frames.tolist()))


def _read(turn: Turn, own: Span) -> tuple[Samples, int]:
    clip = turn.clip
    return clip.read(round(own.start * clip.rate), round(own.end * clip.rate)), clip.rate


def _sound(settings: Settings, key: list[object], read: Callable[[], tuple[Samples, int]]) -> Sound:
    return cached(settings, ["sound", _RATE, _PEAKS, *key], lambda: _encoded(*read()), Sound)


def _encoded(samples: Samples, rate: int) -> Sound:
    # The level is kept, since it may be what changed.
    samples = samples / np.abs(samples).max(initial=1.0)
    file = io.BytesIO()
    played = soxr.resample(samples, rate, _RATE)
    soundfile.write(
        file, played, _RATE, format="MP3", compression_level=0.8, bitrate_mode="CONSTANT"
    )
    slices = np.array_split(np.abs(samples), _PEAKS)
    peaks = tuple(float(f"{each.max(initial=0):.2g}") for each in slices)
    return Sound(base64.b64encode(file.getvalue()).decode(), peaks)
