"""The regime check's verdict on one measure, and its wording."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from pytest_prosody.checks.placement import PlacedResult, percentile_text, value_text
from pytest_prosody.checks.report import NO_VALUE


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
        return ["metric", "value", band, "percentile", "", "stratum"]

    def row(self, name: str) -> list[str]:
        return [
            name,
            value_text(name, self.value),
            self.band_text(name) + " (bounds)" * (bool(self.band) and not self.band_percentiles),
            percentile_text(self.percentile),
            "" if self.status == "ok" else self.status_text,
            self.stratum or NO_VALUE,
        ]

    def brief(self, name: str) -> str:
        if self.band_percentiles:
            return f"{name} {self.status} (p{percentile_text(self.percentile)})"
        return (
            f"{name} {self.status} ({value_text(name, self.value)}, bounds {self.band_text(name)})"
        )

    def properties(self) -> dict[str, str | float | None]:
        unadjusted = self.unadjusted_percentile if self.matched_seconds else None
        own = {"deviation": self.deviation, "unadjusted_percentile": unadjusted}
        return {**super().properties(), **own}
