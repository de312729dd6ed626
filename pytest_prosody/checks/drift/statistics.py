"""How far a set of takes has moved, and how far noise alone would move it.

A take's value is its text's level, plus the shift, plus noise whose variance falls with the
take's length. Unpaired takes are the case of a single text.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pytest_prosody.checks.drift.pairing import Pairing
from pytest_prosody.checks.drift.takes import Take
from pytest_prosody.extraction.measures import MEASURES
from pytest_prosody.reference.distribution import Floats

# What the default noise counts for, in takes, beside the noise seen in the takes themselves.
_DEFAULT_DEGREES = 6
# With other words, even very long turns differ.
_LONGEST_EFFECTIVE = 30.0
_MAD_TO_SD = 1.4826


def weight(take: Take, metric: str, same_text: bool) -> float:
    amount = take.evidence[metric]
    return amount if same_text else 1 / (1 / amount + 1 / _LONGEST_EFFECTIVE)


@dataclass(frozen=True)
class _Side:
    takes: list[Take]
    values: Floats
    weights: Floats

    @property
    def mean(self) -> float:
        return float(np.average(self.values, weights=self.weights))

    @property
    def squares(self) -> float:
        return float((self.weights * (self.values - self.mean) ** 2).sum())


def measured(takes: Sequence[Take], metric: str) -> list[Take]:
    return [take for take in takes if take.values.get(metric) is not None and take.evidence[metric]]


def _sides(pairing: Pairing, metric: str) -> list[tuple[_Side, _Side]]:
    def side(takes: list[Take]) -> _Side:
        kept = measured(takes, metric)
        values = [MEASURES[metric].scale.of(take.values[metric] or 0.0) for take in kept]
        weights = [weight(take, metric, pairing.same_text) for take in kept]
        return _Side(kept, np.array(values), np.array(weights))

    both = [(side(takes), side(golden)) for takes, golden in pairing.groups]
    return [(new, golden) for new, golden in both if new.takes and golden.takes]


def _default_sd(pairing: Pairing, metric: str) -> float:
    noise = MEASURES[metric].noise
    return noise.same_text if pairing.same_text else noise.other_text


def _critical(degrees: float, alpha: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(degrees + _DEFAULT_DEGREES if degrees else 1e6, 1 - alpha / 2))


@dataclass(frozen=True)
class Shift:
    """All on the metric's scale."""

    value: float
    golden: float
    margin: float
    """Noise alone gives a larger difference with probability alpha."""


def estimate_shift(pairing: Pairing, metric: str, alpha: float) -> Shift | None:
    groups = _sides(pairing, metric)
    if not groups:
        return None
    precisions = np.array(
        [1 / (1 / new.weights.sum() + 1 / old.weights.sum()) for new, old in groups]
    )
    means = np.array([(new.mean, old.mean) for new, old in groups])
    value, golden = np.average(means, axis=0, weights=precisions)
    between = (precisions * (means[:, 0] - means[:, 1] - (value - golden)) ** 2).sum()
    squares = between + sum(side.squares for group in groups for side in group)
    degrees = sum(len(side.takes) for group in groups for side in group) - len(groups) - 1
    default = _default_sd(pairing, metric) ** 2
    # The default steadies an estimate from few takes, but never talks a noisy voice down.
    blended = (squares + _DEFAULT_DEGREES * default) / (degrees + _DEFAULT_DEGREES)
    variance = max(blended, squares / max(degrees, 1))
    margin = _critical(degrees, alpha) * math.sqrt(variance / precisions.sum())
    return Shift(float(value), float(golden), margin)


def outlying_takes(
    pairing: Pairing, metric: str, alpha: float, never_noise: float = math.inf
) -> list[tuple[Take, float, float]]:
    """Takes too far from their golden ones to be noise, each with its value and theirs.

    The chance that any is named when none has changed is at most alpha (Simes' test). A
    difference beyond `never_noise` needs no test, which several bad takes in a few could mask.
    """
    groups = _sides(pairing, metric)
    rows = [
        (take, value, float(np.median(old.values)), math.sqrt(1 / each + 1 / old.weights.sum()))
        for new, old in groups
        for take, value, each in zip(new.takes, new.values, new.weights, strict=True)
    ]
    # One take against one is the whole set, which the shift judges.
    if not rows or len(rows) + sum(len(old.takes) for _, old in groups) < 3:
        return []
    differences = np.array([value - golden for _, value, golden, _ in rows])
    spreads = np.array([spread for *_, spread in rows])
    golden_degrees = sum(len(old.takes) - 1 for _, old in groups)
    # The takes' own spread is by the median, so that bad ones cannot hide each other.
    own = np.median(np.abs(differences - np.median(differences)) / spreads) * _MAD_TO_SD
    sd = max(
        _default_sd(pairing, metric),
        math.sqrt(sum(old.squares for _, old in groups) / max(golden_degrees, 1)),
        float(own) if len(rows) > 2 and golden_degrees < len(rows) / 2 else 0.0,
    )
    scores = np.abs(differences) / spreads / sd
    order = np.argsort(-scores, kind="stable")
    degrees = max(golden_degrees, len(rows) - 1)
    beyond = [
        rank
        for rank, index in enumerate(order, 1)
        if scores[index] > _critical(degrees, alpha * rank / len(rows))
    ]
    named = {*order[: max(beyond, default=0)], *np.flatnonzero(np.abs(differences) > never_noise)}
    return [rows[index][:3] for index in sorted(named)]
