"""What a measure says of itself, and what it gives."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pytest_prosody.extraction.turn import Features, Turn

MORE_SPEECH = "Give a longer turn, or several turns as a list."


@dataclass(frozen=True, kw_only=True)
class Reading:
    value: float | None = None
    reason: str | None = None
    """Why there is no value, and the way out."""
    applies: bool = True
    """False if this audio could never have one. That fails only where the measure is named."""
    caveat: str | None = None
    """Why the value should not be trusted."""
    note: str | None = None
    seconds: float = 0.0
    """The speech that it rests on."""
    words: int = 0
    evidence: float = 0.0
    """Of one take. Noise falls with its square root."""


class Scale(NamedTuple):
    """A transform after which noise does not depend on the value, and its inverse."""

    of: Callable[[float], float]
    back: Callable[[float], float]


LINEAR = Scale(float, float)
LOGARITHMIC = Scale(lambda value: math.log(max(value, 0.01)), lambda log: math.exp(min(log, 20)))


class Noise(NamedTuple):
    """The SD of a take with one unit of evidence, on the measure's scale."""

    same_text: float
    other_text: float


@dataclass(frozen=True)
class Tolerance:
    amount: float
    relative: bool

    def at(self, golden: float) -> float:
        return self.amount * abs(golden) if self.relative else self.amount


@dataclass(frozen=True, kw_only=True)
class Measure:
    name: str
    group: str
    unit: str
    decimals: int
    words: tuple[str, str, str]
    """What it is to a listener, then too little and too much: the pitch, lower, higher."""
    features: Features
    pooled: Callable[[Sequence[Turn]], Reading]
    """The turns as one channel, for `measure`, human bands and `bounds`."""
    of_take: Callable[[Turn], Reading]
    """One turn, for drift. It must not jump when a length crosses a threshold."""
    scale: Scale
    noise: Noise
    matters: Tolerance
    """The least change in a set that a listener would care about."""
    bad_take: float | None = None
    """The least change, on the scale, at which a single take is named."""
    alarm_share: float = 1.0
    """Its weight in dividing a drift check's false alarms."""
    explains: tuple[str, ...] = ()
    """Measures that move when this one does, and are then not named beside it."""
    counts_pauses: bool = False
    """Whether the value depends on how words were timed, and not only on how many there are."""

    def number(self, value: float) -> str:
        return f"{value:.{self.decimals}f}"

    def format(self, value: float) -> str:
        return f"{self.number(value)} {self.unit}".rstrip()
