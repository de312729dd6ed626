"""The verdict on one kind of fault, and its wording."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from pytest_prosody.checks.faults.kinds import KINDS
from pytest_prosody.checks.report import NO_VALUE, Result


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
        too_little = KINDS[name].too_little_is_the_fault
        beyond = self.value <= self.limit if too_little else self.value > self.limit
        # Another fault may explain it, or other signs decide, and the figure would then mislead.
        worst = self._amount(self.value) if beyond == self.is_flagged else NO_VALUE
        return [worst, f"{'more than' if too_little else 'up to'} {self._amount(self.limit)}"]

    def meaning(self, name: str) -> str:
        return KINDS[name].words

    @property
    def status_text(self) -> str:
        return "FOUND" if self.is_flagged else super().status_text

    def properties(self) -> dict[str, str | float | None]:
        return {**super().properties(), "limit": self.limit}

    def _amount(self, value: float) -> str:
        return f"{round(value, 1 if abs(value) >= 1 else 2):zg} {self.unit}".replace(" %", "%")
