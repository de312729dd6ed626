"""What a detector is given, and what it gives back."""

from dataclasses import dataclass, field
from typing import NamedTuple


@dataclass(frozen=True)
class Amount:
    """All that one check covers. The more there is, the more chances for a false alarm."""

    turns: int
    voiced_seconds: float
    speech_seconds: float


class Hit(NamedTuple):
    start: float
    end: float
    message: str


@dataclass(frozen=True)
class Finding:
    """One kind of fault in one turn."""

    worst: float | None
    """None if the turn is too short to judge."""
    hits: list[Hit] = field(default_factory=list)
