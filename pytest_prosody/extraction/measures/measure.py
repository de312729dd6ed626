"""What a measure says of itself, and what it gives."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pytest_prosody.extraction.turn import Features, Turn

MORE_SPEECH = "Give a longer turn, or several turns as a list."
NO_SPEECH = "There is no speech. Check that the system spoke, and the channel."


@dataclass(frozen=True, kw_only=True)
class Reading:
    value: float | None = None
    vector: tuple[float, ...] = ()
    """In place of a value, where the measure is a distance."""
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
    """Of one take, in the unit that the measure's `Spread` counts."""


class Scale(NamedTuple):
    """A transform after which noise does not depend on the value."""

    logarithmic: bool
    low: float = -math.inf
    high: float = math.inf

    def within(self, low: float | None = None, high: float | None = None) -> Scale:
        """The same scale, on which all values beyond an end are alike to a listener."""
        return Scale(
            self.logarithmic, self.low if low is None else low, self.high if high is None else high
        )

    def clamp(self, value: float) -> float:
        return min(max(value, self.low), self.high)

    def of(self, value: float) -> float:
        return math.log(self.clamp(value)) if self.logarithmic else self.clamp(value)

    def moved(self, value: float, by: float) -> float:
        """A value in the measure's unit, after a change on the scale."""
        return value * math.exp(min(by, 20)) if self.logarithmic else value + by


LINEAR = Scale(logarithmic=False)
LOGARITHMIC = Scale(logarithmic=True, low=0.01)


class Spread(NamedTuple):
    """The SD of one take on the measure's scale. For a vector, its RMS distance."""

    sd: float
    """With one unit of evidence."""
    floor: float = 0.0
    """What no length averages away."""
    power: float = 0.5
    """Over a half where short takes have heavy tails."""
    most: float = math.inf

    def at(self, evidence: float) -> float:
        return min(self.most, math.hypot(self.sd / max(evidence, 0.01) ** self.power, self.floor))


class Noise(NamedTuple):
    """How takes of the noisiest good voice differ. Golden takes then sharpen or widen it."""

    same_text: Spread
    other_text: Spread | None
    """None if only takes of the same words compare."""
    steadiest: float = 0.3
    """The share of it that is left however alike the golden takes are."""
    jitter: float = 0.0
    """The SD, times the evidence, with which the same samples measure after padding or a codec."""
    has_strays: bool = False
    """Whether it allows for rare large slips, such as a pause, which several lines average away."""
    dimensions: int = 1
    """How many independent numbers a vector behaves like."""
    unsure_directions: tuple[int, ...] = ()
    """The ways in which a take strays for want of evidence, which is then its own to show."""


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
    bad_directions: tuple[int, ...] = (1, -1)
    """The ways in which a freely worded take can be bad, and not just say something unusual."""
    alarm_share: float = 1.0
    """Its part of a drift check's false alarms, in thirtieths."""
    ample: float = math.inf
    """The evidence in a golden take from which every take of its line must have a value."""
    is_distance: bool = False
    """Whether a take gives a vector, and the result is how far that has moved."""
    ignores_words: bool = False
    """Whether takes of one line are no more alike in it than any two takes."""
    per_word: bool = False
    """Whether the value is in proportion to the number of words that were counted."""
    explains: tuple[str, ...] = ()
    """Measures that move when this one does, and are then not named beside it."""
    explains_all_under: float = -math.inf
    """The value under which no other measure can be trusted."""
    counts_pauses: bool = False
    """Whether the value depends on how words were timed, and not only on how many there are."""

    def number(self, value: float) -> str:
        return f"{value:.{self.decimals}f}"

    def format(self, value: float) -> str:
        return f"{self.number(value)} {self.unit}".rstrip()
