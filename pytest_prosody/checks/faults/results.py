"""The verdict on one kind of fault, and its wording."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from pytest_prosody.checks.faults.kinds import KINDS
from pytest_prosody.checks.report import NO_VALUE, Result

FOUND = {"ok": "not found", "low": "FOUND", "high": "FOUND"}
"""The statuses of a kind of fault, in words."""


@dataclass(frozen=True, kw_only=True)
class FaultResult(Result):
    """`value` is the worst that was seen of this kind."""

    limit: float | None = None
    unit: str = ""

    @classmethod
    def header(cls, results: Sequence[Self]) -> list[str]:
        return ["worst", "limit"]

    def figures(self, name: str) -> list[str]:
        # With a limit of nothing, a fault is there or it is not, and no figure says how near it is.
        if self.value is None or not self.limit:
            return [NO_VALUE, NO_VALUE]
        side = "more than" if KINDS[name].too_little_is_the_fault else "up to"
        return [self._amount(self.value), f"{side} {self._amount(self.limit)}"]

    def meaning(self, name: str) -> str:
        return KINDS[name].words

    @property
    def status_text(self) -> str:
        return FOUND.get(self.status, super().status_text)

    def properties(self) -> dict[str, str | float | None]:
        return {**super().properties(), "limit": self.limit}

    def _amount(self, value: float) -> str:
        return f"{round(value, 1 if abs(value) >= 1 else 2):zg} {self.unit}".replace(" %", "%")
