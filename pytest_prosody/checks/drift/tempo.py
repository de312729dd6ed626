"""Changes of tempo that hide in a line's length, and show in its timing.

By chance a few words or pauses come out longer. A change of tempo moves them all.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import stdev

import numpy as np

from pytest_prosody.checks.drift.lines import Line
from pytest_prosody.checks.drift.statistics import Shift
from pytest_prosody.checks.drift.takes import Take
from pytest_prosody.extraction.ctc.pieces import FRAME_RATE
from pytest_prosody.reference.distribution import Floats

# Which way each measure moves when the speech is stretched.
_PACE = {"duration": 1, "speech_rate": -1}
_LEAST_MARGIN = 0.07
# In a shorter line, a phrase that is hurried by chance is too much of the whole.
_LEAST_TAKES, _LEAST_STEPS, _CRITICAL = 5, 18, 3.3
# A voice that picks a pitch for each take also picks a pace, which its words cannot show.
_STEADY_PITCH = 0.03
_FRAME = 1 / FRAME_RATE
_PRIOR_DEGREES, _TYPICAL_SHARE, _ODD_STEP = 10, 0.7, 0.25


def with_timing_weighed(shifts: Mapping[str, Shift], lines: Sequence[Line]) -> dict[str, Shift]:
    """The shifts, with the margins of pace narrowed by what the timing shows."""
    blunt = [name for name in _PACE if name in shifts and shifts[name].margin > _LEAST_MARGIN]
    if not blunt:
        return dict(shifts)
    by_chance = math.sqrt(1 - _share_of_copies(lines))
    by_words = [each for each in map(_stretch_of_words, lines) if each]

    def narrowed(name: str) -> Shift:
        shift = shifts[name]
        margin = max(_LEAST_MARGIN, by_chance * shift.margin)
        if by_words:
            stretches, variances = np.transpose(by_words)
            stretch = _PACE[name] * float(np.average(stretches, weights=1 / variances))
            needed = max(_LEAST_MARGIN, _CRITICAL * float(np.sum(1 / variances)) ** -0.5)
            # The change passes this margin just when the words' stretch passes its own.
            spare = needed - stretch * math.copysign(1, shift.change)
            margin = min(margin, max(0.0, abs(shift.change) + spare))
        return replace(shift, margin=margin)

    return {**shifts, **{name: narrowed(name) for name in blunt}}


def _share_of_copies(lines: Sequence[Line]) -> float:
    """Of the speech. Chance has no part in the length of a golden take that is played again."""
    copied = sum(
        line.seconds
        for line in lines
        if all(take.is_the_rendering_of(old) for take in line.takes for old in line.golden)
    )
    return copied and min(1.0, copied / sum(line.seconds for line in lines))


def _stretch_of_words(line: Line) -> tuple[float, float] | None:
    """The logarithm of the stretch, and its variance by chance, which the golden takes show."""
    golden = [take for take in line.golden if take.word_times]
    pitches = [math.log(hz) for take in golden if (hz := take.number("f0_mean"))]
    if len(pitches) < _LEAST_TAKES or stdev(pitches) > _STEADY_PITCH:
        return None
    steps = _steps([*golden, *(take for take in line.takes if take.word_times)])
    old, new = steps[: len(golden)], steps[len(golden) :]
    if not len(new) or steps.shape[1] < _LEAST_STEPS:
        return None
    left_out = [_stretch(take, np.delete(old, at, axis=0)) for at, take in enumerate(old)]
    between_takes, between_words = np.square(left_out).mean(axis=0)
    stretch = np.mean([_stretch(take, old)[0] for take in new])
    return float(stretch), max(between_takes, between_words, 1e-6)


def _steps(takes: Sequence[Take]) -> Floats:
    """(takes, steps): the seconds from each word that all the takes say to the next such word."""
    from rapidfuzz.distance import Levenshtein

    words = [[*(take.heard or "").split(), "the end"] for take in takes]
    times = np.full((len(takes), len(words[0])), np.nan)
    for row, own, take in zip(times, words, takes, strict=True):
        for same in Levenshtein.editops(words[0], own).as_matching_blocks():
            row[same.a : same.a + same.size] = take.word_times[same.b : same.b + same.size]
    return np.diff(times[:, ~np.isnan(times).any(axis=0)]).clip(min=_FRAME)


def _stretch(steps: Floats, golden: Floats) -> tuple[float, float]:
    """Huber's mean of the log ratios, in which steady steps count most, and its standard error."""
    usual, degrees = golden.mean(axis=0), len(golden) - 1
    seen = golden.var(axis=0, ddof=1) + _FRAME**2 / 3
    typical = _TYPICAL_SHARE * usual * seen.sum() / usual.sum()
    weights = usual**2 / (degrees * seen + _PRIOR_DEGREES * typical)
    weights /= weights.sum()
    ratios = np.log(steps) - np.log(golden).mean(axis=0)
    centre = float(np.median(ratios))
    for _ in range(4):
        apart = (ratios - centre).clip(-_ODD_STEP, _ODD_STEP)
        centre += float(weights @ apart)
    ordinary = max(0.5, weights @ (abs(apart) < _ODD_STEP))
    return centre, float(
        np.linalg.norm(weights * apart) / ordinary / np.sqrt(1 - weights @ weights)
    )
