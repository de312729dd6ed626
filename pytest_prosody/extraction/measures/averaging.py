"""Pooling for the measures that each turn has for itself."""

from collections.abc import Callable, Sequence

import numpy as np

from pytest_prosody.extraction.measures.measure import Reading
from pytest_prosody.extraction.turn import Turn


def mean_of_takes(
    of_take: Callable[[Turn], Reading], turns: Sequence[Turn], by_evidence: bool = True
) -> Reading:
    """If no turn has a value, the reason of one that should have."""
    readings = [of_take(turn) for turn in turns]
    measured = [each for each in readings if each.value is not None]
    if not measured:
        return max(readings, key=lambda each: each.applies)
    weights = [each.evidence if by_evidence else 1.0 for each in measured]
    value = np.average(np.array([each.value for each in measured]), weights=weights)
    seconds = sum(each.seconds for each in measured)
    return Reading(value=float(value), seconds=seconds, evidence=sum(weights))
