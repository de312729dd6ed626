"""The geometry of the HTML report's two drawings."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from pytest_prosody.checks.placement import PlacedResult

PIXELS_PER_SECOND = 110
_AXIS_WIDTH = 40
_PITCH_TOP, _PITCH_BOTTOM = 22, 120
_VOICING_GAP = 0.03
_PITCH_TICKS = (75, 100, 125, 150, 200, 250, 300, 400, 500)


@dataclass(frozen=True)
class DistributionFigure:
    """In a box 300 wide and 40 high."""

    outline: str
    band: tuple[float, float]
    value: float
    golden: float | None


def distribution_figure(result: PlacedResult) -> DistributionFigure | None:
    if not result.quantiles or result.value is None:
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


class Timeline:
    """An excerpt's pitch over time. A golden excerpt is drawn on the same pitch scale."""

    def __init__(self, excerpt: dict[str, Any], beside: dict[str, Any] | None) -> None:
        self._excerpt = excerpt
        pitches = [hz for each in (excerpt, beside) if each for _, hz in each["pitch"]] or [
            100,
            300,
        ]
        # At least an octave, so that a flat voice looks flat.
        room = max(1.1, math.sqrt(2 * min(pitches) / max(pitches)))
        self._low, self._high = min(pitches) / room, max(pitches) * room
        self.width = self.x(excerpt["end"]) + 20
        self.seconds = range(math.ceil(excerpt["start"]), math.floor(excerpt["end"]) + 1)
        self.pitch_ticks = [hz for hz in _PITCH_TICKS if self._low <= hz <= self._high]

    def x(self, seconds: float) -> int:
        start, end = self._excerpt["start"], self._excerpt["end"]
        return int(_AXIS_WIDTH + (min(max(seconds, start), end) - start) * PIXELS_PER_SECOND)

    def y(self, hz: float) -> int:
        share = math.log(hz / self._low) / math.log(self._high / self._low)
        return round(_PITCH_BOTTOM - share * (_PITCH_BOTTOM - _PITCH_TOP))

    @property
    def pitch_path(self) -> str:
        steps, before = [], -1.0
        for seconds, hz in self._excerpt["pitch"]:
            steps.append(
                f"{'L' if seconds - before < _VOICING_GAP else 'M'}{self.x(seconds)} {self.y(hz)}"
            )
            before = seconds
        return "".join(steps)
