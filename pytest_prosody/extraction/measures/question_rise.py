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
_ENDING, _WELL_VOICED, _TURNING, _TAIL = 70, 40, 10, 6
_SHORTEST_RUN, _SHORTEST_LEAP = 5, 15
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
    contours = [each for each in contours if len(each) >= _TURNING + _SHORTEST_RUN]
    if not contours:
        return Reading(
            reason="Too little of the question is voiced to follow its pitch. Give a longer one.",
            applies=False,
        )
    rises = [np.median(each[-_TAIL:]) - np.median(each[:-_TURNING]) for each in contours]
    # An ending that is mostly creak or whisper counts as part of a question.
    worths = [min(1, len(each) / _WELL_VOICED) ** 2 for each in contours]
    return Reading(
        value=float(np.average(rises, weights=worths)),
        seconds=sum(map(len, contours)) * FRAME_SECONDS,
        evidence=sum(worths),
    )


def _contour(f0: NDArray[np.float64]) -> _Semitones:
    """The ending's voiced frames, less creak and octave errors, which are common there."""
    frames = np.flatnonzero(f0)
    if not len(frames):
        return np.zeros(0)
    pitch = 12 * np.log2(f0[frames] / np.median(f0[frames]))
    breaks = np.flatnonzero((np.diff(frames) > 1) | (np.abs(np.diff(pitch)) > _BREAK)) + 1
    kept: list[int] = []
    for run in np.split(np.arange(len(frames)), breaks):
        if len(run) < _SHORTEST_RUN or not _CREAK < np.median(pitch[run]) < _SQUEAK:
            continue
        leaps = kept and abs(np.median(pitch[run[:3]]) - np.median(pitch[kept[-3:]])) > _LEAP
        if not leaps or len(run) >= _SHORTEST_LEAP:
            kept.extend(run)
    return pitch[[index for index in kept if frames[kept[-1]] - frames[index] < _ENDING]]


QUESTION_RISE = Measure(
    name="question_rise",
    group="voice",
    unit="semitones",
    decimals=1,
    words=("the end of questions", "lower", "higher"),
    features=(deep_pitch_track, question_ends),
    pooled=partial(mean_of_takes, _of_take),
    of_take=_of_take,
    # A good voice may end one question high in this take and low in the next.
    scale=LINEAR.within(-6, 6),
    noise=Noise(Spread(2.3), Spread(4.0), steadiest=0.9, unsure_directions=(1, -1)),
    matters=Tolerance(3.0, relative=False),
    bad_take=6.0,
    alarm_share=3,
)
