"""The verdict on one kind of turn-taking fault or on the latency, and its wording."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from pytest_prosody.checks.report import NO_VALUE, Brief, Result
from pytest_prosody.checks.turns.kinds import LATENCIES, TURN_KINDS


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
        return ["value", "limit", "times measured"]

    def figures(self, name: str) -> list[str]:
        return [
            NO_VALUE if self.value is None else f"{self.value:.2f} s",
            NO_VALUE if self.limit is None else f"up to {self.limit:g} s",
            str(self.count or NO_VALUE),
        ]

    def meaning(self, name: str) -> str:
        if not self.pooled:
            return TURN_KINDS[name].words
        exceed = 100 - LATENCIES[name]
        return "the typical wait" if exceed == 50 else f"the wait that {exceed}% of replies exceed"

    def brief(self, name: str) -> Brief | None:
        if not (self.pooled and self.is_flagged):
            return None
        words = f"{self.meaning(name)} is over the limit of {self.limit:g} s"
        return Brief(f"{self.value:.2f} s", words)

    @property
    def status_text(self) -> str:
        return "FOUND" if self.is_flagged and not self.pooled else super().status_text

    def properties(self) -> dict[str, str | float | None]:
        return {**super().properties(), "limit": self.limit}
