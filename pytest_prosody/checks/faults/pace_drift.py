"""Pace that climbs or sags through a long turn."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pytest_prosody.audio.timings import Word
from pytest_prosody.checks.faults.kind import Amount, FaultKind, Finding, Hit
from pytest_prosody.extraction.rhythm import SHORTEST_PAUSE
from pytest_prosody.extraction.turn import Turn, feature
from pytest_prosody.extraction.words import transcript
from pytest_prosody.reference.distribution import Floats

SHORTEST_SECONDS = 40.0
_WINDOW_SECONDS = 60.0
# Neighbouring words share their pace, so they are not separate evidence.
_WORDS_PER_SAMPLE = 4
_FEWEST_SAMPLES = 10
# Where a change begins and where it is complete, as shares of the window: ramps, then steps.
_SHAPES = (
    (0, 1),
    (0.25, 1),
    (0.5, 1),
    (0.65, 1),
    (0.25, 0.3),
    (0.37, 0.42),
    (0.48, 0.53),
    (0.62, 0.67),
)
_STEP_DISCOUNT = 0.9
_ALPHA = 0.005
_VOWELS = re.compile("[aeiouy]+", re.IGNORECASE)


class _Trend(NamedTuple):
    score: float
    change: float
    """Logarithm of the last pace over the first."""
    start: float
    end: float
    degrees: int


@feature(version=None, uses=(transcript,))
def _words_of_a_long_turn(turn: Turn) -> Sequence[Word]:
    return transcript(turn).words if turn.duration >= SHORTEST_SECONDS else ()


def _detect(turn: Turn, limit: float, amount: Amount) -> Finding:
    words = _words_of_a_long_turn(turn)
    if turn.duration >= SHORTEST_SECONDS and transcript(turn).unfollowed:
        return Finding(None, reason=transcript(turn).unfollowed)
    if len(words) < 2 or words[-1].end - words[0].start < SHORTEST_SECONDS:
        return Finding(None)
    trends = sorted(_trends(*_paces(words)), reverse=True)
    if not trends:
        return Finding(None)
    from scipy.special import stdtrit  # Slow to import, and most turns are too short to need it.

    alpha = _ALPHA / max(1.0, amount.speech_seconds / _WINDOW_SECONDS) ** 1.5
    hits: list[Hit] = []
    for trend in trends:
        percent = 100 * math.expm1(trend.change)
        real = abs(percent) > limit and trend.score > stdtrit(trend.degrees, 1 - alpha / 2)
        if real and not any(hit.start < trend.end and trend.start < hit.end for hit in hits):
            verb = "speeds up" if percent > 0 else "slows"
            hits.append(Hit(trend.start, trend.end, f"{verb} by {abs(percent):.0f}%", abs(percent)))
    return Finding(abs(100 * math.expm1(trends[0].change)), sorted(hits))


def _paces(words: Sequence[Word]) -> tuple[Floats, Floats]:
    """Times, and how much faster than its spelling predicts each few words are said, in logs."""
    starts, ends = np.array([(word.start, word.end) for word in words]).T
    gaps = np.append(starts[1:] - ends[:-1], np.inf)
    lengths = np.log(ends - starts + np.clip(gaps, 0.02, SHORTEST_PAUSE / 2))
    spelling = np.log1p([(len(word.text), len(_VOWELS.findall(word.text))) for word in words])
    # A word before a pause is drawn out, which says more of the text than of the pace.
    predictors = np.column_stack([np.ones(len(words)), spelling, gaps >= SHORTEST_PAUSE])
    paces = predictors @ np.linalg.lstsq(predictors, lengths)[0] - lengths
    count = len(words) - len(words) % _WORDS_PER_SAMPLE
    times, paces = (
        each[:count].reshape(-1, _WORDS_PER_SAMPLE).mean(axis=1) for each in (starts, paces)
    )
    return times, paces


def _trends(times: Floats, paces: Floats) -> Iterator[_Trend]:
    """Each shape, fitted over windows from a minute to the whole turn."""
    if len(times) < _FEWEST_SAMPLES:
        return
    whole = times[-1] - times[0]
    lengths = [_WINDOW_SECONDS * 2**power for power in range(10)]
    for length in [*(each for each in lengths if 1.25 * each < whole), whole]:
        for first in np.linspace(
            times[0], times[-1] - length, math.ceil(4 * (whole / length - 1)) + 1
        ):
            inside = slice(*np.searchsorted(times, [first - 1e-6, first + length + 1e-6]))
            if len(times[inside]) >= _FEWEST_SAMPLES:
                yield from (_ramp(times[inside], paces[inside], shape) for shape in _SHAPES)


def _ramp(times: Floats, paces: Floats, shape: tuple[float, float]) -> _Trend:
    start, complete = np.interp(shape, [0, 1], times[[0, -1]])
    ramp, end = np.interp(times, [start, complete], [0, 1]), times[-1]
    ramp -= ramp.mean()
    change = (ramp * paces).sum() / (ramp**2).sum()
    degrees = len(times) - 2
    variance = ((paces - paces.mean() - change * ramp) ** 2).sum() / degrees
    error = math.sqrt(max(variance, 1e-12) / (ramp**2).sum())
    # Noise often makes a slow climb look like a step, so a step must fit clearly better.
    score = abs(change) / error * (1 if shape[1] == 1 else _STEP_DISCOUNT)
    return _Trend(float(score), float(change), float(start), float(end), degrees)


PACE_DRIFT = FaultKind(
    name="pace_drift",
    unit="%",
    words="a pace that climbs or sags",
    features=(_words_of_a_long_turn,),
    detect=_detect,
    limit=15.0,
    needs=f"{SHORTEST_SECONDS:.0f} s of speech",
)
