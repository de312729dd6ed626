"""The drift check's verdict on one measure, and its wording."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from pytest_prosody.checks.placement import PlacedResult, percentile_text, value_text
from pytest_prosody.checks.report import NO_VALUE
from pytest_prosody.extraction.measures import MEASURES


@dataclass(frozen=True, kw_only=True)
class DriftResult(PlacedResult):
    golden: float | None = None
    golden_percentile: float | None = None
    change: float | None = None
    """value - golden, in the metric's unit, as are `interval` and `tolerance`."""
    interval: tuple[float, float] | None = None
    tolerance: float | None = None

    @property
    def has_moved(self) -> bool:
        return self.status in ("low", "high")

    @classmethod
    def header(cls, results: Sequence[Self]) -> list[str]:
        return ["metric", "value", "golden", "change", "interval", "human percentile", "status"]

    def row(self, name: str) -> list[str]:
        return [
            name,
            value_text(name, self.value),
            value_text(name, self.golden),
            self._change_text(name, self.change),
            " to ".join(self._change_text(name, end) for end in self.interval or ()) or NO_VALUE,
            f"{percentile_text(self.percentile)} (was {percentile_text(self.golden_percentile)})",
            self.status_text,
        ]

    def brief(self, name: str) -> str:
        return f"{name} {self.status} ({self._change_text(name, self.change)})"

    def properties(self) -> dict[str, str | float | None]:
        own = {"golden": self.golden, "golden_percentile": self.golden_percentile}
        return {**super().properties(), **own, "change": self.change}

    def _change_text(self, name: str, change: float | None) -> str:
        if change is None:
            return NO_VALUE
        if self.golden and MEASURES[name].matters.relative:
            return f"{change / self.golden:+.1%}"
        return f"{'+' * (change >= 0)}{MEASURES[name].format(change)}"
