"""The verdict on one kind of fault, and its wording."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from pytest_prosody.checks.report import NO_VALUE, Result


@dataclass(frozen=True, kw_only=True)
class FaultResult(Result):
    """`value` is the worst that was seen of this kind."""

    limit: float | None = None
    unit: str = ""

    @classmethod
    def header(cls, results: Sequence[Self]) -> list[str]:
        return ["fault", "worst", "limit", "status"]

    def row(self, name: str) -> list[str]:
        amounts = [
            NO_VALUE if each is None else f"{each:.1f} {self.unit}"
            for each in (self.value, self.limit)
        ]
        return [name, *amounts, "FOUND" if self.status in ("low", "high") else self.status_text]

    def properties(self) -> dict[str, str | float | None]:
        return {**super().properties(), "limit": self.limit}
