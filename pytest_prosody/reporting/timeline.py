"""The geometry of a recording over time. It fits the screen, so nothing is out of sight."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pytest_prosody.audio.timings import Span
from pytest_prosody.checks.report import Fault
from pytest_prosody.reporting.evidence import Excerpt

# Paths are drawn in a box of this size, which is then stretched.
WIDTH, HEIGHT = 1000, 100
_VOICING_GAP = 0.03
_PITCH_TICKS = (50, 100, 150, 200, 300, 400, 600)
_SECOND_STEPS = (0.2, 0.5, 1, 2, 5, 10, 20, 60, 120, 300, 600, 1800, 3600)
_MOST_TICKS, _MOST_BEATS = 7, 100
# The share of a phone's width that one character of a label takes, in percent.
_LETTER, _DIGIT = 2.2, 1.5


class Label(NamedTuple):
    percent: float
    text: str


@dataclass(frozen=True)
class Scales:
    """Shared by a turn and its golden turn, so that a flatter or quieter voice looks it."""

    peak: float
    low: float
    high: float

    @classmethod
    def of(cls, excerpts: Sequence[Excerpt]) -> Scales:
        peak = max((peak for each in excerpts for peak in each.sound.peaks), default=0)
        pitches = sorted(hz for each in excerpts for _, hz in each.pitch) or [100, 300]
        # The tracker's few wild frames must not squeeze the rest.
        low, high = pitches[len(pitches) // 100], pitches[-1 - len(pitches) // 100]
        room = max(1.15, math.sqrt(2 * low / high))
        return cls(peak or 1.0, low / room, high * room)

    def y(self, hz: float) -> int:
        return round(HEIGHT * math.log(self.high / hz) / math.log(self.high / self.low))

    @property
    def pitch_ticks(self) -> list[int]:
        return [hz for hz in _PITCH_TICKS if 12 < self.y(hz) < HEIGHT - 2]


@dataclass(frozen=True)
class Timeline:
    start: float
    end: float

    def percent(self, seconds: float) -> float:
        share = (seconds - self.start) / (self.end - self.start)
        return round(100 * min(max(share, 0), 1), 2)

    def x(self, seconds: float) -> float:
        return round(self.percent(seconds) * WIDTH / 100, 1)

    def shows(self, part: Span | Fault) -> bool:
        return part.start <= self.end and part.end >= self.start

    @property
    def ticks(self) -> list[Label]:
        step = next(each for each in _SECOND_STEPS if self.end - self.start <= each * _MOST_TICKS)
        counts = range(math.ceil(self.start / step), math.floor(self.end / step) + 1)
        ticks = (Label(self.percent(count * step), f"{count * step:g} s") for count in counts)
        return [tick for tick in ticks if tick.percent < 100 - _LETTER * len(tick.text)]

    def boxes(self, parts: Iterable[Span | Fault], top: int = 0, height: int = HEIGHT) -> str:
        return "".join(
            f"M{self.x(part.start):g} {top}H{self.x(part.end):g}v{height}H{self.x(part.start):g}z"
            for part in parts
            if self.shows(part)
        )

    def beats(self, faults: Iterable[Fault]) -> str:
        """A tick for each period of the faults that recur."""
        times = [
            fault.start + beat * fault.period
            for fault in faults
            if fault.period and (beats := round((fault.end - fault.start) / fault.period))
            if self.end - self.start < _MOST_BEATS * fault.period
            for beat in range(beats + 1)
        ]
        return "".join(f"M{self.x(at):g} 0v10" for at in times if self.start <= at <= self.end)

    def fault_labels(self, faults: Iterable[Fault]) -> list[Label]:
        return self._labels(((fault, fault.kind) for fault in faults), _LETTER)

    def wait_labels(self, waits: Iterable[Span]) -> list[Label]:
        longest_first = sorted(waits, key=lambda wait: wait.start - wait.end)
        # Rounded twice, as the message of a slow reply is.
        named = ((wait, f"{round(wait.end - wait.start, 2):.1f} s") for wait in longest_first)
        return self._labels(named, _DIGIT)

    def _labels(self, named: Iterable[tuple[Span | Fault, str]], letter: float) -> list[Label]:
        """Each at the start of its part. Where two would collide, the earlier in `named` stays."""
        taken: dict[Label, float] = {}
        for part, text in named:
            width = letter * (len(text) + 1)
            left = min(self.percent(part.start), round(100 - width + letter, 2))
            free = all(
                right <= left or left + width <= each.percent for each, right in taken.items()
            )
            if self.shows(part) and free:
                taken[Label(left, text)] = left + width
        return list(taken)

    def pitch(self, excerpt: Excerpt, scales: Scales) -> str:
        steps, before = [], -1.0
        for seconds, hz in excerpt.pitch:
            joined = seconds - before < _VOICING_GAP
            steps.append(f"{'L' if joined else 'M'}{self.x(seconds):g} {scales.y(hz)}")
            before = seconds
        return "".join(steps)


def waveform(excerpt: Excerpt, scales: Scales) -> str:
    peaks, middle = excerpt.sound.peaks, HEIGHT // 2
    step = WIDTH / len(peaks)
    heights = [round(0.9 * middle * peak / scales.peak) for peak in peaks]
    top, bottom = (
        "".join(f"V{middle + side * height}h{-side * step:g}" for height in heights[::-side])
        for side in (-1, 1)
    )
    return f"M0 {middle}{top}{bottom}z"
