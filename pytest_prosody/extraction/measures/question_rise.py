"""How the pitch moves at the end of a question."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from pytest_prosody.extraction.deep_pitch import deep_pitch_track
from pytest_prosody.extraction.measures.averaging import mean_of_takes
from pytest_prosody.extraction.measures.measure import (
    LINEAR,
    Measure,
    Noise,
    Reading,
    Spread,
    Tolerance,
)
from pytest_prosody.extraction.questions import question_ends
from pytest_prosody.extraction.turn import FRAME_SECONDS, Turn

_Semitones = NDArray[np.float64]
_LOOK_BACK_SECONDS = 1.5
# All in frames.
_TAIL, _APPROACH, _TURNING = 6, 60, 10
_SHORTEST_RUN, _SHORTEST_LEAP, _PAUSE = 5, 15, 35
# All in semitones.
_BREAK, _LEAP, _CREAK, _SQUEAK = 3, 9, -11, 14


def _of_take(turn: Turn) -> Reading:
    if not (ends := question_ends(turn)):
        return Reading(
            reason='No spoken sentence is known to end in "?". Give the `text` of a question.',
            applies=False,
        )
    track = deep_pitch_track(turn)
    windows = np.searchsorted(track.times, [(end - _LOOK_BACK_SECONDS, end) for end in ends])
    contours = [_contour(track.f0[first:last]) for first, last in windows]
    rises = [_rise(each) for each in contours if len(each) > _TURNING + _SHORTEST_RUN]
    if not rises:
        return Reading(
            reason="Too little of the question is voiced to follow its pitch. Give a longer one.",
            applies=False,
        )
    seconds = sum(map(len, contours)) * FRAME_SECONDS
    return Reading(value=float(np.mean(rises)), seconds=seconds, evidence=len(rises))


def _rise(contour: _Semitones) -> float:
    return float(np.median(contour[-_TAIL:]) - np.median(contour[-_APPROACH:-_TURNING]))


def _contour(f0: NDArray[np.float64]) -> _Semitones:
    """The voiced frames since the last pause, less creak and octave errors, which love endings."""
    frames = np.flatnonzero(f0)
    if not len(frames):
        return np.zeros(0)
    pitch = 12 * np.log2(f0[frames] / np.median(f0[frames]))
    breaks = np.flatnonzero((np.diff(frames) > 1) | (np.abs(np.diff(pitch)) > _BREAK)) + 1
    kept, last_frame = np.zeros(0), 0
    for run, its_frames in zip(np.split(pitch, breaks), np.split(frames, breaks), strict=True):
        if len(run) < _SHORTEST_RUN or not _CREAK < np.median(run) < _SQUEAK:
            continue
        if its_frames[0] - last_frame > _PAUSE and len(run) >= _SHORTEST_LEAP:
            kept = kept[:0]
        leaps = len(kept) and abs(np.median(run[:3]) - np.median(kept[-3:])) > _LEAP
        if not leaps or len(run) >= _SHORTEST_LEAP:
            kept, last_frame = np.concatenate([kept, run]), its_frames[-1]
    return kept


QUESTION_RISE = Measure(
    name="question_rise",
    group="voice",
    unit="semitones",
    decimals=1,
    words=("the end of questions", "lower", "higher"),
    features=(deep_pitch_track, question_ends),
    pooled=partial(mean_of_takes, _of_take),
    of_take=_of_take,
    scale=LINEAR.within(-8, 8),
    noise=Noise(Spread(2.4), Spread(4.0)),
    matters=Tolerance(3.0, relative=False),
    bad_take=6.0,
)
