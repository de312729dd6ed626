"""The four rhythm metrics, from speech segments and word times."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

from pytest_prosody.audio.timings import Span, Word

LONGEST_GAP_IN_STRETCH = 1.0
LONG_STRETCH = 12.1
SHORTEST_PAUSE = 0.2
# Times are decimal, and 1.2 - 1.0 is a hair under 0.2 in binary.
_SLACK = 1e-6


@dataclass(frozen=True)
class Stretch:
    """Continuous speech, with the words that lie inside it."""

    start: float
    end: float
    words: tuple[Word, ...]

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def is_long(self) -> bool:
        return self.seconds >= LONG_STRETCH - _SLACK

    @cached_property
    def pauses(self) -> list[Span]:
        gaps = (Span(before.end, after.start) for before, after in pairwise(self.words))
        return [gap for gap in gaps if gap.end - gap.start >= SHORTEST_PAUSE - _SLACK]


def merge_segments(segments: Iterable[Span]) -> list[Span]:
    """Join the segments of each stretch."""
    merged: list[Span] = []
    for start, end in sorted(segments):
        if merged and start - merged[-1].end <= LONGEST_GAP_IN_STRETCH + _SLACK:
            merged[-1] = Span(merged[-1].start, max(end, merged[-1].end))
        else:
            merged.append(Span(start, end))
    return merged


def spans_of(words: Iterable[Word]) -> tuple[Span, ...]:
    """The words standing in for speech segments."""
    return tuple(Span(word.start, word.end) for word in words)


def find_stretches(segments: Iterable[Span], words: Sequence[Word]) -> list[Stretch]:
    """Stretches of every length."""
    spans = merge_segments(segments)
    starts = [span.start - _SLACK for span in spans]
    inside: list[list[Word]] = [[] for _ in spans]
    for word in words:
        index = bisect_right(starts, word.start) - 1
        if index >= 0 and word.start < word.end <= spans[index].end + _SLACK:
            inside[index].append(word)
    return [Stretch(*span, tuple(held)) for span, held in zip(spans, inside, strict=True)]


def bridge_stretches(segments: Iterable[Span], words: Sequence[Word]) -> list[Stretch]:
    """A whole turn as one stretch, in which a longer silence counts as the longest allowed.

    The protocol's stretches jump when a length crosses 12.1 s, a silence 1.0 s, or a breath or a
    short word 250 ms. This does not, and it agrees with them on a turn of plain running speech.
    """
    starts, ends = [word.start for word in words], sorted(word.end for word in words)
    spoken = [
        each for each in segments if bisect_right(ends, each.start) < bisect_right(starts, each.end)
    ]
    spans = merge_segments([*spoken, *spans_of(words)])
    if not spans:
        return []
    gaps = [(before.end, after.start) for before, after in pairwise(spans)]
    middles = [(start + end) / 2 for start, end in gaps]
    removed = [0.0, *accumulate(end - start - LONGEST_GAP_IN_STRETCH for start, end in gaps)]
    shifts = (removed[bisect_right(middles, word.start)] for word in words)
    moved = tuple(
        Word(word.text, word.start - shift, word.end - shift)
        for word, shift in zip(words, shifts, strict=True)
    )
    return [Stretch(spans[0].start, spans[-1].end - removed[-1], moved)]


def rhythm_metrics(stretches: Sequence[Stretch]) -> dict[str, float]:
    """Rates in words per minute, and the mean pause in seconds (0 with no pause)."""
    seconds = sum(stretch.seconds for stretch in stretches)
    words = sum(len(stretch.words) for stretch in stretches)
    pauses = [end - start for stretch in stretches for start, end in stretch.pauses]
    paused = sum(pauses)
    return {
        "speech_rate": 60 * words / seconds,
        "articulation_rate": 60 * words / (seconds - paused),
        "pause_ratio": paused / seconds,
        "mean_pause_duration": paused / len(pauses) if pauses else 0.0,
    }
