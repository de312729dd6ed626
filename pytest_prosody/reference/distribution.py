"""One metric's distribution in one stratum, and how short speech widens it."""

import math
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pytest_prosody.errors import SettingsError

Floats = NDArray[np.float64]
PERCENTILES = (0.5, 1, 2, 3, 4, 5, 7.5, *range(10, 91, 5), 92.5, 95, 96, 97, 98, 99, 99.5)
FULL_LENGTH_SECONDS = 30.0
_NORMAL = NormalDist()
_FURTHEST_SCORE, _LEAST_SHARE = 8.0, 1e-15
_NOISE_SCORES = np.linspace(-4.5, 4.5, 91)
_NOISE_WEIGHTS = np.exp(-(_NOISE_SCORES**2) / 2) / np.exp(-(_NOISE_SCORES**2) / 2).sum()


def _score(percentile: float) -> float:
    return _NORMAL.inv_cdf(min(max(percentile / 100, _LEAST_SHARE), 1 - _LEAST_SHARE))


def _percentile(score: float) -> float:
    return 50 * math.erfc(-score / math.sqrt(2))


def normal_scores(percentiles: ArrayLike) -> Floats:
    shares = (np.asarray(percentiles, float) / 100).clip(_LEAST_SHARE, 1 - _LEAST_SHARE)
    return np.array(list(map(_NORMAL.inv_cdf, shares.ravel().tolist()))).reshape(shares.shape)


_FINE_SCORES = np.linspace(-_FURTHEST_SCORE, _FURTHEST_SCORE, 3201)
_FINE_PERCENTILES = np.array(list(map(_percentile, _FINE_SCORES.tolist())))


@dataclass(frozen=True)
class Provenance:
    method: str
    """`traced`, `fitted`, `shifted` or `combined` from published statistics, or `measured`."""
    source: str
    channels: int


@dataclass(frozen=True)
class Scatter:
    """How a metric on T seconds differs from the same speaker's on a long recording.

    Both figures are multiplied by 1/T - 1/30, and apply to the metric's logarithm if `log`.
    """

    log: bool
    variance: float
    bias: float


@dataclass(frozen=True, eq=False)
class Distribution:
    """Quantiles, joined and extended by straight lines in normal scores."""

    metric: str
    stratum: str
    provenance: Provenance
    percentiles: Floats
    quantiles: Floats
    seconds: float | None = None
    """The length of speech that it was widened for, if it was."""

    def percentile_of(self, value: float) -> float:
        """0 to 100, and never less for a larger value."""
        if math.isnan(value):
            raise SettingsError("NaN has no percentile.")
        return round(_percentile(self.score_of(value)), 10)

    def value_at(self, percentile: float) -> float:
        if not 0 <= percentile <= 100:
            raise SettingsError(f"A percentile runs from 0 to 100, and {percentile} was given.")
        return max(0.0, float(np.interp(_score(percentile), *self._curve)))

    def score_of(self, value: float) -> float:
        scores, quantiles = self._curve
        first, after = bisect_left(quantiles, value), bisect_right(quantiles, value)
        if first < after:  # A value that many share takes the middle of their ranks.
            return float(scores[first] + scores[after - 1]) / 2
        return float(np.interp(value, quantiles, scores))

    def values_at_scores(self, scores: ArrayLike) -> Floats:
        return np.asarray(np.maximum(0.0, np.interp(np.asarray(scores, float), *self._curve)))

    @cached_property
    def _curve(self) -> tuple[Floats, Floats]:
        scores, values = normal_scores(self.percentiles).tolist(), self.quantiles.tolist()

        def extended(end: int, inner: int, to: float) -> float:
            slope = (values[end] - values[inner]) / (scores[end] - scores[inner])
            return float(values[end] + slope * (to - scores[end]))

        low, high = extended(0, 2, -_FURTHEST_SCORE), extended(-1, -3, _FURTHEST_SCORE)
        return np.array([-_FURTHEST_SCORE, *scores, _FURTHEST_SCORE]), np.array(
            [low, *values, high]
        )

    @cached_property
    def _at_fine_scores(self) -> Floats:
        return np.asarray(np.interp(_FINE_SCORES, *self._curve))

    def widened(self, scatter: Scatter, seconds: float, own_seconds: float) -> Self:
        """The distribution of `seconds` of speech, when the quantiles are of `own_seconds`."""
        shortness = 1 / seconds - 1 / min(own_seconds, FULL_LENGTH_SECONDS)
        if shortness <= 0:
            return self
        noise = scatter.bias * shortness + math.sqrt(scatter.variance * shortness) * _NOISE_SCORES
        # Points that span the wider distribution and come back to the quantiles as noise fades.
        reach = np.interp(self._curve[0][1:-1] * 0.8, _NOISE_SCORES, noise)
        if scatter.log:
            points = self.quantiles * np.exp(reach)
            before_noise = points[:, None] / np.exp(noise)
        else:
            points = self.quantiles + reach
            before_noise = points[:, None] - noise
        percentiles = (
            np.interp(before_noise, self._at_fine_scores, _FINE_PERCENTILES) @ _NOISE_WEIGHTS
        )
        # Strictly rising, even where many speakers share one value.
        percentiles += np.arange(len(points)) * 1e-9
        return replace(self, percentiles=percentiles, quantiles=points, seconds=seconds)

    def with_zeros(self, percent: float) -> Self:
        """The same, except that at least `percent` of speakers have the value 0."""
        if self.percentile_of(0.0) >= percent:
            return self
        above = (self.percentiles > percent) & (self.quantiles > 0)
        percentiles, quantiles = (
            np.r_[percent, self.percentiles[above]],
            np.r_[0, self.quantiles[above]],
        )
        return replace(self, percentiles=percentiles, quantiles=quantiles)


def joint_tail(correlations: Floats) -> float:
    """The percent to cut from each tail of correlated metrics so that 90% of humans keep all."""
    factor = np.linalg.cholesky(correlations + 1e-6 * np.eye(len(correlations)))
    # The legacy generator gives the same draws in every NumPy release.
    humans = np.random.RandomState(0).standard_normal((200_000, len(factor))) @ factor.T
    return round(_percentile(-float(np.percentile(np.abs(humans).max(axis=1), 90))), 1)
