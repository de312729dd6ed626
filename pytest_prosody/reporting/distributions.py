"""Where a value lies among humans, as a drawing."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pytest_prosody.checks.placement import PlacedResult
from pytest_prosody.checks.report import Result


@dataclass(frozen=True)
class DistributionFigure:
    """In a box 300 wide and 40 high."""

    outline: str
    band: tuple[float, float]
    value: float
    golden: float | None


def distribution_figure(result: Result) -> DistributionFigure | None:
    if not isinstance(result, PlacedResult) or not result.quantiles or result.value is None:
        return None
    percentiles, quantiles = np.array(result.quantiles).T
    golden = getattr(result, "golden", None)
    marks = [result.value, golden, *(result.band or ())]
    extent = [*quantiles, *(mark for mark in marks if mark is not None)]

    def x(value: float) -> float:
        return round(float(np.interp(value, [min(extent), max(extent)], [8, 292])), 1)

    density = np.diff(percentiles) / np.maximum(np.diff(quantiles), np.ptp(quantiles) / 40 + 1e-12)
    points = [
        f"{x((low + high) / 2)},{36 - 26 * height:.1f}"
        for (low, high), height in zip(pairwise(quantiles), density / density.max(), strict=True)
    ]
    low, high = result.band or (result.value,) * 2
    return DistributionFigure(
        outline=f"{x(quantiles[0])},36 {' '.join(points)} {x(quantiles[-1])},36",
        band=(0 if low is None else x(low), 300 if high is None else x(high)),
        value=x(result.value),
        golden=None if golden is None else x(golden),
    )
