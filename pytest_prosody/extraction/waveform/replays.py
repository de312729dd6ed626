"""Pieces of the waveform that were played before.

Snippets around the waveform's peaks are compared with a bounded number of earlier ones, so time
is linear. Each match is then followed sample by sample to its ends.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pytest_prosody.audio.clip import MODEL_RATE, Samples
from pytest_prosody.extraction.waveform.pieces import decibels, framed

# In samples at MODEL_RATE. Lags under the shortest are periods of a voice.
_SNIPPET, _SHORTEST_LAG, _FRAME, _REACH = 320, 288, 80, 8000
_PEAK_SPACING, _CHUNK = 160, 160 * 4096
_BATCH, _NEAR_PEAKS, _FAR_PEAKS, _THINNING = 128, 160, 4096, 12
_LONGEST_PAUSE = 1.0
_EMPHASIS = 0.9
_QUIETEST_PEAK, _SILENT_POWER = 0.03, 1e-4
# The power of the difference, in dB against that of the signal.
ALIKE, EXACT = -9.0, -20.0
_BEYOND_A_VOWEL, _PURE_TONE = 3.0, -22.0
# Against the loud level. Mains hum repeats too, in every pause.
_QUIETEST_REPLAY = 0.08

Indices = NDArray[np.intp]


class Replay(NamedTuple):
    start: float
    end: float
    lag: float
    """How long ago it was first played."""
    mismatch: float
    """The typical difference between the two, in dB."""
    sounding: float
    """The seconds of it that are not silent."""


def find_replays(samples: Samples, loud: float) -> list[Replay]:
    """`samples` are at MODEL_RATE, and `loud` is the RMS of their loud speech."""
    peaks, heights = _peaks(samples, loud)
    groups = framed(heights, _THINNING)
    highest = peaks[_THINNING * np.arange(len(groups)) + groups.argmax(axis=1)]
    far = (match for match in _matches(samples, highest, _FAR_PEAKS) if match[1] > MODEL_RATE)
    replays: list[Replay] = []
    for at, lag in sorted([*_matches(samples, peaks, _NEAR_PEAKS), *far]):
        if replays and at / MODEL_RATE <= replays[-1].end:
            continue
        if replay := _follow(samples, at, lag, loud):
            goes_on = replays and _goes_on(replays[-1], replay)
            replays.append(_joined(replays.pop(), replay) if goes_on else replay)
    return replays


def _goes_on(first: Replay, second: Replay) -> bool:
    """At the same lag across a pause or, as in a stuck buffer, straight on at a multiple of it."""
    shorter, longer = sorted([first.lag, second.lag])
    times = round(longer / shorter)
    pause = _LONGEST_PAUSE if times == 1 and shorter > _LONGEST_PAUSE else 0.02
    return abs(longer / times - shorter) < 2 / MODEL_RATE and second.start < first.end + pause


def _joined(first: Replay, second: Replay) -> Replay:
    sounding = first.sounding + second.sounding
    return Replay(
        min(first.start, second.start),
        second.end,
        min(first.lag, second.lag),
        (first.mismatch * first.sounding + second.mismatch * second.sounding) / sounding,
        min(sounding, second.end - first.start),
    )


def _emphasised(samples: Samples) -> Samples:
    """The upper harmonics and the breath, which differ from one period of a vowel to the next."""
    return samples[..., 1:] - np.float32(_EMPHASIS) * samples[..., :-1]


def _peaks(samples: Samples, loud: float) -> tuple[Indices, Samples]:
    inner = samples[_SNIPPET:-_SNIPPET]
    places, heights = [np.zeros(0, np.intp)], [np.zeros(0, np.float32)]
    for start in range(0, len(inner), _CHUNK):
        frames = framed(abs(_emphasised(inner[start : start + _CHUNK + 1])), _PEAK_SPACING)
        firsts = _SNIPPET + start + 1 + _PEAK_SPACING * np.arange(len(frames))
        places.append(firsts + frames.argmax(axis=1))
        heights.append(frames.max(axis=1))
    heard = np.concatenate(heights) > _QUIETEST_PEAK * loud
    return np.concatenate(places)[heard], np.concatenate(heights)[heard]


def _snippets(samples: Samples, peaks: Indices) -> Samples:
    """Unit vectors, each centred on its peak to a fraction of a sample."""
    half = _SNIPPET // 2
    waves = _emphasised(sliding_window_view(samples, _SNIPPET + 3)[peaks - half - 2])
    shift = _vertex(*waves[:, half : half + 3].T)[:, None]
    snippets = waves[:, 1:-1:2] + shift * (waves[:, 2::2] - waves[:, :-2:2]) / 2
    return np.asarray(snippets / (np.linalg.norm(snippets, axis=1, keepdims=True) + 1e-30))


def _vertex(left: Samples, middle: Samples, right: Samples) -> Samples:
    bend = 2 * (left - 2 * middle + right)
    return np.asarray(((left - right) / np.where(bend, bend, 1)).clip(-0.5, 0.5), np.float32)


def _matches(samples: Samples, peaks: Indices, memory: int) -> Iterator[tuple[int, int]]:
    """Peaks that are more like an earlier one than like their neighbours, and the lag."""
    known = np.zeros((0, _SNIPPET // 2), np.float32)
    for first in range(0, len(peaks), _BATCH):
        batch = peaks[first : first + _BATCH]
        known = np.concatenate([known[-memory:], _snippets(samples, batch)])
        lags = batch[:, None] - peaks[: first + _BATCH][-len(known) :]
        likeness = known[-len(batch) :] @ known.T
        periods = (abs(lags) < _SHORTEST_LAG) & (abs(lags) > _SNIPPET // 16)
        periodic = decibels(2 - 2 * (likeness * periods).max(axis=1), -60)
        likeness *= lags >= _SHORTEST_LAG
        # Of equal matches, as in a stuck buffer, the latest.
        good = likeness >= likeness.max(axis=1, keepdims=True) * 1.3 - 0.301
        best = len(known) - 1 - good[:, ::-1].argmax(axis=1)
        rows = np.arange(len(batch))
        lag, mismatch = lags[rows, best], decibels(2 - 2 * likeness[rows, best], -60)
        alike = mismatch < np.minimum(ALIKE, periodic - 3)
        agrees = (abs(lag[:, None] - lag) <= 1) & (abs(rows[:, None] - rows) <= 4)
        sure = (mismatch < np.minimum(EXACT, periodic - 10)) | (alike & (agrees.sum(axis=1) > 1))
        yield from zip(batch[sure].tolist(), lag[sure].tolist(), strict=True)


def _follow(samples: Samples, at: int, lag: int, loud: float) -> Replay | None:
    """The run around `at` in which the waveform is what it was `lag` samples before."""
    first, last = max(lag + 3, at - _REACH), min(len(samples), at + _REACH)
    if at - first < _FRAME:
        return None
    now = _emphasised(samples[first:last] / np.float32(loud))
    earlier = _emphasised(samples[first - lag - 3 : last - lag + 3] / np.float32(loud))
    then = _aligned(now, earlier, at - first)
    power, error = (framed(wave, _FRAME).var(axis=1) for wave in (now, now - then))
    mismatch = decibels(_in_threes(error).sum(axis=1) / (_in_threes(power).sum(axis=1) + 1e-12))
    silent = np.maximum(power, error) < _SILENT_POWER
    differs = np.flatnonzero((mismatch > ALIKE / 2) & (error > power / 4) & ~silent)
    centre = (at - first) // _FRAME
    start = differs[differs <= centre].max(initial=-1) + 1
    end = differs[differs >= centre].min(initial=len(power))
    # Equal clicks are not a replay, so a frame counts only among others that sound.
    sounding = _in_threes(power).min(axis=1) > np.maximum(_SILENT_POWER, power / 100)
    heard = mismatch[start:end][sounding[start:end]]
    span = first + start * _FRAME, first + end * _FRAME
    if len(heard) < 3 or samples[slice(*span)].std() < _QUIETEST_REPLAY * loud:
        return None
    vowel = _periodicity(now[max(start, centre - 15) * _FRAME : min(end, centre + 15) * _FRAME])
    if vowel < _PURE_TONE or np.median(heard) > vowel - _BEYOND_A_VOWEL:
        return None
    begins, ends, ago = (float(count / MODEL_RATE) for count in (*span, lag))
    return Replay(begins, ends, ago, float(np.median(heard)), len(heard) * _FRAME / MODEL_RATE)


def _in_threes(values: Samples) -> Samples:
    return sliding_window_view(np.pad(values, 1), 3)


def _periodicity(wave: Samples) -> float:
    """Its mismatch with itself one period of a voice later. A steady vowel matches at any lag."""
    size = len(wave) - min(_SHORTEST_LAG, len(wave) // 2)
    wave64 = wave.astype(np.float64)
    energy = np.append(0, np.square(wave64).cumsum())
    both = energy[size] + energy[size:] - energy[:-size]
    likeness = 2 * np.correlate(wave64, wave64[:size]) / (both + 1e-30)
    return float(decibels(2 - 2 * likeness[_SNIPPET // 16 :].max(initial=0.0)))


def _aligned(now: Samples, earlier: Samples, centre: int) -> Samples:
    """`earlier` has three more samples at each end. Resampling leaves a lag of no whole number."""
    shifted = sliding_window_view(earlier, len(now))
    around = slice(max(0, centre - _SNIPPET // 2), centre + _SNIPPET // 2)
    fit = shifted[:, around] @ now[around]
    best = 1 + int(fit[1:-1].argmax())
    shift = _vertex(*fit[best - 1 : best + 2, None])
    left, middle, right = shifted[best - 1 : best + 2]
    return np.asarray(
        middle + shift * (right - left) / 2 + shift**2 * (left + right - 2 * middle) / 2
    )
