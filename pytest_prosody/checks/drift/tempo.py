"""Changes of tempo that hide in a line's length, and show in its timing.

By chance a few words or pauses come out longer. A change of tempo moves them all.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean, stdev

import numpy as np

from pytest_prosody.checks.drift.lines import Line
from pytest_prosody.checks.drift.shifts import PACE_SIGNS
from pytest_prosody.checks.drift.statistics import Shift
from pytest_prosody.checks.drift.takes import Take
from pytest_prosody.extraction.ctc.cadence import letters_and_onsets
from pytest_prosody.reference.distribution import Floats

_LEAST_MARGIN = 0.07
_LEAST_TAKES, _LEAST_STEPS, _CRITICAL = 5, 20, 2.75
# A phrase may be hurried by chance. The more of the line that is, the more room it gets.
_PHRASE_STEPS = 30
# A voice that picks a pitch for each take also picks a pace, which its letters cannot show.
_STEADY_PITCH = 0.03
# Takes that vary this many times more than their letters explain hint at a pace that varies more.
_ITS_OWN_PACE = 1.5
# A step's variance, in frames squared, is blended with what is typical for its length.
_ROUNDING, _PRIOR_DEGREES, _MEAN_OVER_MEDIAN = 0.05, 3, 1.3
_ROUNDS, _LEAST_VARIANCE = 6, 1e-6


def with_timing_weighed(shifts: Mapping[str, Shift], lines: Sequence[Line]) -> dict[str, Shift]:
    """The shifts, with the margins of pace narrowed by what the timing shows."""
    blunt = [name for name in PACE_SIGNS if name in shifts and shifts[name].margin > _LEAST_MARGIN]
    if not blunt:
        return dict(shifts)
    by_chance = math.sqrt(1 - _share_of_copies(lines))
    stretch, reach = _pooled([each for each in map(_stretch_of_letters, lines) if each])

    def narrowed(name: str) -> Shift:
        shift = shifts[name]
        faster = math.copysign(1, PACE_SIGNS[name] * shift.change)
        # The change passes this margin just when the letters' stretch passes its own.
        by_letters = max(0.0, abs(shift.change) + max(_LEAST_MARGIN, reach) + faster * stretch)
        return replace(shift, margin=min(by_letters, max(_LEAST_MARGIN, by_chance * shift.margin)))

    return {**shifts, **{name: narrowed(name) for name in blunt}}


def _pooled(stretches: Sequence[tuple[float, float]]) -> tuple[float, float]:
    if not stretches:
        return 0.0, math.inf
    weights = [reach**-2 for _, reach in stretches]
    return fmean([each for each, _ in stretches], weights), sum(weights) ** -0.5


def _share_of_copies(lines: Sequence[Line]) -> float:
    """Of the speech. Chance has no part in the length of a golden take that is played again."""
    copied = sum(
        line.seconds
        for line in lines
        if all(take.is_the_rendering_of(old) for take in line.takes for old in line.golden)
    )
    return copied and min(1.0, copied / sum(line.seconds for line in lines))


def _stretch_of_letters(line: Line) -> tuple[float, float] | None:
    """The logarithm of the stretch, and how far chance reaches, which the golden takes show."""
    golden, new = ([take for take in side if take.cadence] for side in (line.golden, line.takes))
    pitches = [math.log(hz) for take in golden if (hz := take.number("f0_mean"))]
    if not new or len(pitches) < _LEAST_TAKES or stdev(pitches) > _STEADY_PITCH:
        return None
    steps = _steps([*golden, *new])
    if (count := steps.shape[1]) < _LEAST_STEPS:
        return None
    old = steps[: len(golden)]
    left_out = [_stretch(take, np.delete(old, at, axis=0)) for at, take in enumerate(old)]
    between_takes, between_letters = np.square(left_out).mean(axis=0)
    stretch = fmean(_stretch(take, old)[0] for take in steps[len(golden) :])
    between_letters = max(between_letters, _LEAST_VARIANCE)
    unseen = max(1, between_takes / between_letters / _ITS_OWN_PACE)
    error = math.sqrt(max(unseen * between_takes, between_letters))
    return stretch, error * _CRITICAL * (1 + _PHRASE_STEPS / count)


def _steps(takes: Sequence[Take]) -> Floats:
    """(takes, steps): the frames from each letter that all the takes have to the next such."""
    from rapidfuzz.distance import Levenshtein

    heard = [letters_and_onsets(take.cadence) for take in takes]
    first = heard[0][0]
    times = np.full((len(takes), len(first)), np.nan)
    for row, (letters, onsets) in zip(times, heard, strict=True):
        for same in Levenshtein.editops(first, letters).as_matching_blocks():
            row[same.a : same.a + same.size] = onsets[same.b : same.b + same.size]
    return np.diff(times[:, ~np.isnan(times).any(axis=0)]).clip(min=1)


def _stretch(steps: Floats, golden: Floats) -> tuple[float, float]:
    """Its logarithm and standard error, by Huber's regression, in which steady steps count most."""
    usual, degrees = golden.mean(axis=0), len(golden) - 1
    seen = golden.var(axis=0, ddof=1) + _ROUNDING
    typical = _MEAN_OVER_MEDIAN * np.median(seen / usual) * usual
    sd = np.sqrt((degrees * seen + _PRIOR_DEGREES * typical) / (degrees + _PRIOR_DEGREES))
    steps, usual = steps / sd, usual / sd
    factor = steps.sum() / usual.sum()
    for _ in range(_ROUNDS):
        apart = steps - factor * usual
        weights = usual / abs(apart).clip(min=1)
        factor = weights @ steps / (weights @ usual)
    ordinary = max(usual @ usual / 2, usual**2 @ (abs(apart) < 1))
    return math.log(factor), float(np.linalg.norm(usual * apart.clip(-1, 1)) / ordinary)
