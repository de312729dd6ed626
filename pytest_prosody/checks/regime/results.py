"""The regime check's verdict on one measure, and its wording."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from pytest_prosody.checks.placement import PlacedResult, percentile_text, value_text
from pytest_prosody.checks.report import NO_VALUE, Brief


@dataclass(frozen=True, kw_only=True)
class RegimeResult(PlacedResult):
    deviation: float | None = None
    """percentile - 50."""
    band_percentiles: tuple[float, float] | None = None
    """None where `bounds` replaced the band."""
    matched_seconds: float | None = None
    """The length that the band was widened for, if it was."""
    unadjusted_percentile: float | None = None

    @classmethod
    def header(cls, results: Sequence[Self]) -> list[str]:
        bands = [result.band_percentiles for result in results if result.band_percentiles]
        band = "band ({:g}-{:g}%)".format(*bands[0]) if bands else "band"
        return ["value", band, "percentile", "among"]

    def figures(self, name: str) -> list[str]:
        return [
            value_text(name, self.value),
            self.band_text(name) + " (bounds)" * (bool(self.band) and not self.band_percentiles),
            percentile_text(self.percentile),
            f"{self.people} ({self.stratum})" if self.stratum else NO_VALUE,
        ]

    def brief(self, name: str) -> Brief | None:
        if not self.is_flagged:
            return None
        value, comparison = value_text(name, self.value), self.comparison(name)
        if not self.band_percentiles or self.percentile is None:
            return Brief(value, f"{comparison} than the bounds allow, {self.band_text(name)}")
        share = 100 - self.percentile if self.status == "low" else self.percentile
        # The tables end at half a percent, so no more than this is known.
        return Brief(value, f"{comparison} than {min(99, int(share))}% of {self.population}")

    def properties(self) -> dict[str, str | float | None]:
        unadjusted = self.unadjusted_percentile if self.matched_seconds else None
        own = {"deviation": self.deviation, "unadjusted_percentile": unadjusted}
        return {**super().properties(), **own}
