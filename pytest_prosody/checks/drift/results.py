"""The drift check's verdict on one measure, and its wording."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from pytest_prosody.checks.placement import PlacedResult, percentile_text, value_text
from pytest_prosody.checks.report import NO_VALUE, Brief
from pytest_prosody.extraction.measures import MEASURES

_UNIT_OF_A_CHANGE = {"LUFS": "dB", "dB under the speech": "dB"}


@dataclass(frozen=True, kw_only=True)
class DriftResult(PlacedResult):
    golden: float | None = None
    golden_percentile: float | None = None
    change: float | None = None
    """value - golden, in the metric's unit, as are `interval` and `tolerance`."""
    interval: tuple[float, float] | None = None
    tolerance: float | None = None

    @classmethod
    def header(cls, results: Sequence[Self]) -> list[str]:
        return ["value", "golden", "change", "give or take", "allowed", "human percentile"]

    def figures(self, name: str) -> list[str]:
        if MEASURES[name].is_distance:
            return [NO_VALUE, NO_VALUE, *self._change_figures(name), NO_VALUE]
        placed = (
            f"{percentile_text(self.percentile)} (was {percentile_text(self.golden_percentile)})"
        )
        return [
            value_text(name, self.value),
            value_text(name, self.golden),
            *self._change_figures(name),
            NO_VALUE if self.percentile is None else placed,
        ]

    def brief(self, name: str) -> Brief | None:
        if not self.is_flagged:
            return None
        change, subject = self._change_text(name, self.change), MEASURES[name].words[0]
        if MEASURES[name].is_distance:
            return Brief(change, f"{subject} is not the golden audio's")
        return Brief(change, f"{self.comparison(name)} than in the golden audio")

    def properties(self) -> dict[str, str | float | None]:
        own = {"golden": self.golden, "golden_percentile": self.golden_percentile}
        return {**super().properties(), **own, "change": self.change}

    def _change_figures(self, name: str) -> list[str]:
        if self.change is None:
            return [NO_VALUE] * 3
        margin = max((abs(end - self.change) for end in self.interval or ()), default=None)
        return [
            self._change_text(name, self.change),
            NO_VALUE if margin is None else self._amount(name, margin),
            self.band_text(name),
        ]

    def _change_text(self, name: str, change: float | None) -> str:
        if change is None:
            return NO_VALUE
        amount = self._amount(name, abs(change))
        return (
            f"{amount} away"
            if MEASURES[name].is_distance
            else ("-" if change < 0 else "+") + amount
        )

    def _amount(self, name: str, amount: float) -> str:
        if self.golden and MEASURES[name].matters.relative:
            return f"{amount / abs(self.golden):.1%}"
        unit = MEASURES[name].unit
        return f"{MEASURES[name].number(amount)} {_UNIT_OF_A_CHANGE.get(unit, unit)}".rstrip()
