"""The verdict on one kind of turn-taking fault or on the latency, and its wording."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from pytest_prosody.checks.report import NO_VALUE, Result


@dataclass(frozen=True, kw_only=True)
class TurnResult(Result):
    """In seconds. For a kind of fault, `value` is the worst that was seen."""

    limit: float | None = None
    unit: str = "s"
    count: int = 0
    """The replies, interruptions or other moments that it rests on."""
    pooled: bool = False
    """A figure of all the replies, and not a kind of fault."""

    @classmethod
    def header(cls, results: Sequence[Self]) -> list[str]:
        return ["turn-taking", "value", "limit", "judged", "status"]

    def row(self, name: str) -> list[str]:
        amounts = [
            NO_VALUE if each is None else f"{each:.2f} s" for each in (self.value, self.limit)
        ]
        found = self.status == "high" and not self.pooled
        return [name, *amounts, str(self.count), "FOUND" if found else self.status_text]

    def brief(self, name: str) -> str | None:
        if self.pooled and self.status == "high":
            return f"{name} is {self.value:.2f} s, over {self.limit:g} s"
        return None

    def properties(self) -> dict[str, str | float | None]:
        return {**super().properties(), "limit": self.limit}
