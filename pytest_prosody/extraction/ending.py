"""How the speech stops: where, how loud it still is, and whether it had come to rest."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pytest_prosody.audio.clip import MODEL_RATE
from pytest_prosody.extraction.power import decibels
from pytest_prosody.extraction.speech import levels, loud_level, sounds
from pytest_prosody.extraction.turn import Turn, feature

Floats = NDArray[np.float64]
SILENT = -75.0
_decibels = partial(decibels, floor=SILENT)
_MS = MODEL_RATE // 1000
_SECONDS_BEFORE, _SECONDS_AFTER, _STILL_SPEAKING_SECONDS = 1.5, 0.5, 0.15
# A voice does not fall this far in 10 ms, and a lossy codec's echo of a cut does.
_STEP_DB, _STEP_MS = 26.0, 10
_SAME_SOUND_DB = 12.0
_BLUR_MS, _ABRUPT_DB, _DEAD_DB = 2, 17.0, 40.0
_ABOVE_BACKGROUND_DB, _SURELY_NOT_BACKGROUND = 8.0, -10.0
_FRAME_MS, _HOP_MS = 25, 10
_SYLLABLE_HOPS, _LAST_HOPS, _GESTURE_HOPS = 20, 12, 3
# Within the telephone band, so that every sample rate gives the same.
_BAND_EDGES_HZ = (40, 400, 800, 1400, 2200, 3400)
_INAUDIBLE = -50.0
_PAUSE, _VOWEL_TILT_DB = -20.0, 4.0


@dataclass(frozen=True)
class Ending:
    """Levels are in dB against the turn's loud speech."""

    time: float
    last_10_ms: float = SILENT
    last_30_ms: float = SILENT
    recent_peak: float = SILENT
    """The loudest moment of the last 120 ms or so."""
    movement: float = 0.0
    """How much the spectrum changes in 30 ms, over the last 200 ms."""


@feature(version=6, uses=(levels, sounds))
def ending(turn: Turn) -> Ending:
    """Its levels are SILENT if the speech dies away, and only other sound has a hard end."""
    if not sounds(turn):
        return Ending(0.0)
    spoken_until, loud = sounds(turn)[-1].end, loud_level(levels(turn))
    start = max(0, round((spoken_until - _SECONDS_BEFORE) * MODEL_RATE))
    heard = turn.clip.samples[start : round((spoken_until + _SECONDS_AFTER) * MODEL_RATE)]
    tail = (heard - heard.mean(dtype=np.float64)).astype(np.float64) / 10 ** (loud / 20)
    edge = _edge(tail)
    found = _ending_of(tail[:edge], (start + edge) / MODEL_RATE)
    before = levels(turn)[: round(100 * found.time) or 1]
    background = float(np.percentile(before, 2)) - loud
    stands_out = found.last_30_ms > min(background + _ABOVE_BACKGROUND_DB, _SURELY_NOT_BACKGROUND)
    in_speech = found.time - spoken_until <= _STILL_SPEAKING_SECONDS
    return found if stands_out and in_speech and _is_abrupt(tail, edge) else Ending(spoken_until)


def _is_abrupt(tail: Floats, edge: int) -> bool:
    """A voice can also stop quickly, but it starts to fall before the edge and goes on after it."""
    size = _STEP_MS * _MS
    if not 2 * size <= edge <= len(tail) - 2 * size:
        return True
    parts = tail[edge - 2 * size : edge + 2 * size].reshape(4, size)
    earlier, last, _, later = _decibels(parts.var(axis=1)).tolist()
    after = float(_decibels(parts[2, _BLUR_MS * _MS :].var()))
    head_start = max(0, earlier - last)
    return bool(last - after - head_start > _ABRUPT_DB or last + head_start - later > _DEAD_DB)


def _edge(tail: Floats) -> int:
    """The end of the loudest moment after which all is much quieter. The last sample is one."""
    spare = len(tail) % _MS
    padded = np.pad(tail[spare:], (0, 3 * _STEP_MS * _MS), "mean", stat_length=_STEP_MS * _MS)
    by_ms = padded.reshape(-1, _MS)
    # Variances, since padding need not have the speech's DC offset.
    windows = sliding_window_view(by_ms, _STEP_MS, axis=0)
    level = _decibels(windows.var(axis=(1, 2)))
    loudest_from = np.maximum.accumulate(level[::-1])[::-1]
    before, after = level[: -2 * _STEP_MS], loudest_from[2 * _STEP_MS :]
    steps = np.flatnonzero((before - after > _STEP_DB) | (after <= SILENT))
    first = steps[before[steps].argmax()]
    last = by_ms[first : first + 2 * _STEP_MS] - windows[first + 2 * _STEP_MS].mean()
    goes_on = _decibels(np.square(last).mean(axis=1)) >= before[first] - _SAME_SOUND_DB
    return min(len(tail), int(spare + (first + np.flatnonzero(goes_on)[-1] + 1) * _MS))


def _ending_of(speech: Floats, time: float) -> Ending:
    length = ((_SYLLABLE_HOPS + _GESTURE_HOPS - 1) * _HOP_MS + _FRAME_MS) * _MS
    speech = np.pad(speech, (length, 0))[-length:]
    frames = sliding_window_view(speech, _FRAME_MS * _MS)[:: _HOP_MS * _MS]
    window = np.hanning(frames.shape[1])
    spectra = (
        np.abs(np.fft.rfft((frames - frames.mean(axis=1, keepdims=True)) * window)) ** 2
        * 2
        / (len(window) * (window @ window))
    )
    edges = np.array(_BAND_EDGES_HZ) * _FRAME_MS // 1000
    recent = _decibels(frames[-_LAST_HOPS:].var(axis=1))
    bands = _decibels(np.add.reduceat(spectra, edges, axis=1)[:, :-1]).clip(min=_INAUDIBLE)
    if _is_a_burst(recent, bands[-1]):
        return Ending(time)
    return Ending(
        time,
        last_10_ms=float(_decibels(speech[-10 * _MS :].var())),
        last_30_ms=float(_decibels(speech[-30 * _MS :].var())),
        recent_peak=float(recent.max()),
        movement=float(np.abs(bands[_GESTURE_HOPS:] - bands[:-_GESTURE_HOPS]).mean()),
    )


def _is_a_burst(recent: Floats, bands: Floats) -> bool:
    """A moment of bright noise after a pause is a click, or the release of a final t or k."""
    bright = bands[-2:].max() > bands[:-2].max() - _VOWEL_TILT_DB
    return bool(bright and recent[: _LAST_HOPS // 2].max() < _PAUSE)
