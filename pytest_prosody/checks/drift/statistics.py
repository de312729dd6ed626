"""How far takes have moved, and how far noise alone would move them.

A take's value is its line's level, plus the shift, plus noise.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import NormalDist, fmean

import numpy as np
from numpy.typing import NDArray

from pytest_prosody.checks.drift.pairing import Pairing
from pytest_prosody.checks.drift.samples import Sample
from pytest_prosody.checks.drift.takes import Take
from pytest_prosody.extraction.measures.measure import Measure, Noise
from pytest_prosody.reference.distribution import Floats

# False alarms are allowed by the second of speech: short lines are many, and have heavy tails.
_ALPHA_PER_SECOND, _ALPHA_PER_TAKE, _ALARM_SHARES = 1e-4, 2e-4, 30
_MOST_FOR_A_SCRIPT, _MOST_FOR_FREE_WORDING = 0.01, 0.004
# Golden takes are blended with two made-up ones of a steady voice.
_STEADY_VOICE, _PRIOR_DEGREES = 0.25, 2
# Doubt about a voice that is noisier than the default is not let run as far as Student's t would.
_WIDENING_DEGREES, _MOST_DOUBT = 5, 1.6
# In a short line one odd word or pause outweighs the rest, and a few takes may not have shown one.
# So this many seconds, over its length, is the share of the default that it keeps.
_SLIP_SECONDS, _MOST_SLIP = 1.6, 0.75
_ODD_REPLY_SECONDS = 3.0
_MOST_TOGETHER = 2
_FEWEST_FOR_SIGNS, _JUST_UNDER = 9, 0.99
_MANY_LINES, _MORE_FOR_MANY_LINES = 3, 4
# A pause can slow a line by any amount, but no good take hurries a whole sentence by this much.
_SURELY_RUSHED, _A_SENTENCE_SECONDS = math.log(1.31), 3.0


def allowed_alarms(measure: Measure, pairing: Pairing, samples: Sequence[Sample]) -> float:
    """The chance of a false alarm that the measure may have."""
    if measure.ignores_words:
        return min(_MOST_FOR_FREE_WORDING, _ALPHA_PER_TAKE * len(samples[0].new.takes))
    seconds = sum(line.seconds for line in pairing.lines)
    # A suite holds hundreds of single lines, but few whole scripts.
    alpha = _ALPHA_PER_SECOND * max(seconds, 0.5) * math.sqrt(len(pairing.lines))
    most = _MOST_FOR_A_SCRIPT if pairing.same_text else _MOST_FOR_FREE_WORDING
    return min(most, alpha) * measure.alarm_share / _ALARM_SHARES


@lru_cache(maxsize=4096)
def _critical_with_known_noise(alpha: float, dimensions: int) -> float:
    """For a vector this is Wilson and Hilferty's chi-square, about 1% wide."""
    if dimensions == 1:
        return NormalDist().inv_cdf(1 - alpha / 2)
    spread = 2 / (9 * dimensions)
    return math.sqrt((1 - spread + NormalDist().inv_cdf(1 - alpha) * math.sqrt(spread)) ** 3)


@lru_cache(maxsize=4096)
def _critical(alpha: float, dimensions: int, degrees: float) -> float:
    from scipy.special import fdtri  # Slow to import, and one golden take does not need it.

    return math.sqrt(fdtri(dimensions, degrees, 1 - alpha))


def reach(noise: Noise, samples: Sequence[Sample], alpha: float) -> float:
    """How many default SDs noise exceeds with probability alpha.

    The default stands until the golden takes show that the voice is steadier, or noisier.
    """
    default = _critical_with_known_noise(alpha, noise.dimensions)
    if not (degrees := sum(each.degrees for each in samples)):
        return default

    def seen(squares: float) -> float:
        return math.sqrt((squares + _PRIOR_DEGREES * _STEADY_VOICE**2) / (degrees + _PRIOR_DEGREES))

    cautious = _critical(alpha, noise.dimensions, degrees + _PRIOR_DEGREES)
    bold = _critical(alpha, noise.dimensions, (degrees + _WIDENING_DEGREES) * noise.dimensions)
    bold = min(bold, _MOST_DOUBT * default)
    most = cautious * seen(sum(each.squares for each in samples))
    least = bold * seen(sum(each.squares_less_trend for each in samples))
    slip = min(_MOST_SLIP, _SLIP_SECONDS / max(0.1, sum(each.seconds for each in samples)))
    return max(min(default, most), least, max(noise.steadiest, slip) * default)


def _least_reach_of_a_reply(noise: Noise, seconds: float, alpha: float) -> float:
    """A short free reply may be a high question or a spelled code, however steady others are."""
    share = min(1.0, _ODD_REPLY_SECONDS / max(0.1, seconds))
    return share * _critical_with_known_noise(alpha, noise.dimensions)


@dataclass(frozen=True)
class Shift:
    """Of a set or of one take. `value` and `golden` are in the measure's unit."""

    value: float
    golden: float
    change: float
    """On the scale, as are the rest."""
    margin: float
    """Noise alone gives a larger change with probability alpha."""
    error: float
    """The change that the default noise gives on average."""


def shift_of_set(measure: Measure, samples: Sequence[Sample], alpha: float) -> Shift:
    precisions = np.array([1 / (1 / each.new.weight + 1 / each.golden.weight) for each in samples])
    shares, error = precisions / precisions.sum(), float(precisions.sum()) ** -0.5
    moves = np.array([each.new.mean - each.golden.mean for each in samples])
    change = _size(measure, shares @ moves)
    value, golden = (
        _level(
            measure,
            np.concatenate([each.raw for each in side]),
            np.concatenate(
                [
                    share * each.weights / each.weight
                    for share, each in zip(shares, side, strict=True)
                ]
            ),
        )
        for side in ([each.new for each in samples], [each.golden for each in samples])
    )
    # Many steady lines get one more way to fail: a larger alpha, or else the sign test.
    are_many = len(samples) >= _MANY_LINES and not measure.is_distance and _is_steady(samples)
    has_strays = measure.noise.has_strays
    if are_many and has_strays:
        alpha *= _MORE_FOR_MANY_LINES
    margin = error * reach(measure.noise, samples, alpha)
    if samples[0].is_free:
        usual = fmean(take.seconds for take in samples[0].golden.takes)
        margin = max(margin, error * _least_reach_of_a_reply(measure.noise, usual, alpha))
    if are_many and not has_strays and _chance_of_as_many(moves[:, 0] * change > 0) < alpha:
        margin = min(margin, _JUST_UNDER * abs(change))
    return Shift(change if measure.is_distance else value, golden, change, margin, error)


def _chance_of_as_many(agreeing: NDArray[np.bool_]) -> float:
    """The sign test. However noisy a voice is, its lines go up and down as coins fall."""
    if len(agreeing) < _FEWEST_FOR_SIGNS:
        return 1.0
    from scipy.special import bdtr  # Slow to import.

    return 2 * float(bdtr(np.count_nonzero(~agreeing), len(agreeing), 0.5))


def _is_steady(samples: Sequence[Sample]) -> bool:
    """Whether the golden takes show no more noise than the default."""
    return sum(each.squares - each.degrees for each in samples) <= 0


def _size(measure: Measure, difference: Floats) -> float:
    return float(np.linalg.norm(difference) if measure.is_distance else difference[0])


def _level(measure: Measure, raw: Floats, shares: Floats) -> float:
    """The mean in the measure's unit. A distance is counted from 0."""
    if measure.is_distance:
        return 0.0
    if len(raw) > 1 and measure.scale.logarithmic and raw.min() > 0:
        return math.exp(shares @ np.log(raw[:, 0]))
    return float(shares @ raw[:, 0])


@dataclass(frozen=True)
class TakeShift(Shift):
    take: Take
    margins: tuple[float, ...]
    """The margin if it moves alone, and as one of two that move the same way."""


def shifts_of_takes(
    measure: Measure, samples: Sequence[Sample], alpha: float
) -> Iterator[TakeShift]:
    """Noise alone carries one take, or two together, past their margins with about that chance."""
    count = sum(len(each.new.takes) for each in samples)
    sizes = range(1, min(count, _MOST_TOGETHER) + 1)
    alphas = [(alpha / size**2 / math.comb(count, size)) ** (1 / size) for size in sizes]
    pooled = [reach(measure.noise, samples, each) for each in alphas]
    is_steady = _is_steady(samples)
    for sample in samples:
        yield from _shifts_in_line(measure, sample, alphas, pooled, is_steady)


def _shifts_in_line(
    measure: Measure,
    sample: Sample,
    alphas: Sequence[float],
    pooled: Sequence[float],
    is_steady: bool,
) -> Iterator[TakeShift]:
    # A steady script can hold a line that is not, so its own takes must agree to a sharp limit.
    alone = replace(sample, seconds=sample.seconds / len(sample.new.takes))
    own = [reach(measure.noise, [alone], each) for each in alphas]
    reaches = list(map(max, own, pooled, strict=True))
    golden = _level(measure, sample.golden.raw, sample.golden.weights / sample.golden.weight)
    golden_sd = sample.golden.weight**-0.5
    # An error in a golden level that several takes share moves them together.
    shared = [reaches[0]] * len(reaches) if len(sample.new.takes) > 1 else reaches
    is_steady = is_steady and _is_steady([sample])
    may_be_rushed = measure.per_word and is_steady and alone.seconds >= _A_SENTENCE_SECONDS
    for index, take in enumerate(sample.new.takes):
        sd = sample.new.weights[index] ** -0.5
        change = _size(measure, sample.new.scaled[index] - sample.golden.mean)
        singles = reaches
        if sample.is_free:
            least = (_least_reach_of_a_reply(measure.noise, take.seconds, each) for each in alphas)
            singles = list(map(max, reaches, least, strict=True))
        margins = tuple(
            math.hypot(single * sd, common * golden_sd)
            for single, common in zip(singles, shared, strict=True)
        )
        if may_be_rushed and change > 0:
            margins = tuple(min(each, _SURELY_RUSHED) for each in margins)
        value = change if measure.is_distance else float(sample.new.raw[index, 0])
        error = math.hypot(sd, golden_sd)
        yield TakeShift(value, golden, change, margins[0], error, take, margins)
