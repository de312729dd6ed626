"""What a kind of fault says of itself, and what its detector is given and gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from pytest_prosody.extraction.turn import Features, Turn


@dataclass(frozen=True)
class Amount:
    """All that one check covers. The more there is, the more chances for a false alarm."""

    turns: int
    voiced_seconds: float
    speech_seconds: float
    given_limits: frozenset[str] = frozenset()
    """The kinds whose limit is the user's own."""


class Hit(NamedTuple):
    """One fault, in the turn's own time. `message` reads on from the turn's name."""

    start: float
    end: float
    message: str
    value: float | None = None
    expected: str | None = None
    heard: str | None = None
    times: int = 1
    period: float | None = None
    cause: str | None = None
    gives_way_to: tuple[str, ...] = ()
    """Kinds that name this hit better, where they overlap it."""


@dataclass(frozen=True)
class Finding:
    """One kind of fault in one turn."""

    worst: float | None
    """None if the turn cannot be judged."""
    hits: list[Hit] = field(default_factory=list)
    reason: str | None = None
    """Why it cannot, and the way out, where the kind's `needs` does not say it."""


@dataclass(frozen=True, kw_only=True)
class FaultKind:
    name: str
    unit: str
    words: str
    """What it is to a listener, such as "a long silence"."""
    features: Features
    """All that the detector calls, so that the audio is decoded once for them."""
    detect: Callable[[Turn, float, Amount], Finding]
    limit: float | Callable[[Amount], float]
    negative_limit: bool = False
    needs: str = "speech"
    too_little_is_the_fault: bool = False
    between_turns: bool = False
    """Whether a call can also have it where the agent is not speaking."""
    explains: tuple[str, ...] = ()
    """Kinds that are only symptoms of this one where they overlap it, and are then not named."""
