"""Dividing speech into bounded pieces for the model, without cutting words."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pytest_prosody.audio.clip import MODEL_RATE, Samples
from pytest_prosody.audio.timings import Span
from pytest_prosody.extraction.rhythm import merge_segments

FRAME_STEP, FRAME_WIDTH = 320, 400
"""In samples."""
FRAME_RATE = MODEL_RATE // FRAME_STEP
LONGEST_PIECE = 10 * FRAME_RATE
_SHORTEST_PIECE = 2 * FRAME_RATE
_MARGIN = round(0.3 * FRAME_RATE)
_CONTEXT = FRAME_RATE


class Piece(NamedTuple):
    """Frames `start` to `stop` of the clip, heard with context where it is cut in speech."""

    start: int
    stop: int
    context_before: int = 0
    context_after: int = 0

    def of(self, samples: Samples) -> Samples:
        first, last = self.start - self.context_before, self.stop + self.context_after - 1
        heard = samples[first * FRAME_STEP : last * FRAME_STEP + FRAME_WIDTH]
        missing = (last - first) * FRAME_STEP + FRAME_WIDTH - len(heard)
        return np.pad(heard, (0, missing), "mean") if missing else heard


def plan_pieces(segments: Sequence[Span], seconds: float) -> list[Piece]:
    """Pieces that cover every stretch. The silence between stretches is never decoded."""
    spans = [_frames(segment) for segment in segments]
    gaps = [(before[1], after[0]) for before, after in pairwise(spans)]
    # Speech that runs to the end gets a moment of silence, in which the model ends the word.
    end = round(seconds * FRAME_RATE) + _MARGIN // 3
    pieces: list[Piece] = []
    for start, stop in map(_frames, merge_segments(segments)):
        pieces += _divide(Piece(max(0, start - _MARGIN), min(end, stop + _MARGIN)), gaps)
    return pieces


def _frames(span: Span) -> tuple[int, int]:
    return round(span.start * FRAME_RATE), round(span.end * FRAME_RATE)


def _divide(piece: Piece, gaps: list[tuple[int, int]]) -> Iterator[Piece]:
    length = piece.stop - piece.start
    if length <= LONGEST_PIECE:
        yield piece
        return
    first = bisect_left(gaps, (piece.start + _SHORTEST_PIECE,))
    last = bisect_left(gaps, (piece.stop - _SHORTEST_PIECE - _MARGIN,))
    middle = (piece.start + piece.stop) // 2
    if first < last:
        # A long gap is surely between words, and one near the middle balances the threads.
        start, stop = max(
            gaps[first:last],
            key=lambda gap: (gap[1] - gap[0]) * (1 - 2 * abs(gap[0] - middle) / length),
        )
        cut, context = (start + stop) // 2, 0
    else:
        cut, context = middle, _CONTEXT
    yield from _divide(piece._replace(stop=cut, context_after=context), gaps)
    yield from _divide(piece._replace(start=cut, context_before=context), gaps)


def standardise(piece: Samples) -> Samples:
    """Zero mean and unit variance, as the model was trained."""
    standard: Samples = piece - np.float32(piece.mean(dtype=np.float64))
    standard /= standard.std(dtype=np.float64) or 1.0
    return standard
