"""Part of a call as an `Audio`, which reads from the call's one decoding."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pytest_prosody.audio.clip import BLOCK_FRAMES, MODEL_RATE, Block, Samples
from pytest_prosody.audio.source import Audio
from pytest_prosody.audio.timings import Span
from pytest_prosody.extraction.calls.recording import Party, Recording

_FADE_SECONDS = 0.03


@dataclass(frozen=True)
class Cut:
    recording: Recording
    parties: tuple[Party, ...]
    """With both it is a mix, to listen to. With none it is silence."""
    span: Span
    only: tuple[Span, ...] = ()
    """If given, all else is silenced."""

    def blocks(self) -> Iterator[Block]:
        tracks = self.recording.tracks()
        chosen = [tracks[party] for party in self.parties]
        if len(chosen) == 1:
            (track,) = chosen
            first, last = map(track.frame_at, self.span)
            for start in range(first, last, BLOCK_FRAMES):
                samples = track.clip.read(start, min(last, start + BLOCK_FRAMES))
                if self.only:
                    times = track.start + (start + np.arange(len(samples))) / track.clip.rate
                    samples = samples * self._gain(times)
                yield samples[:, None], track.clip.rate
            return
        for time in range(int(self.span.start), int(self.span.end) + 1, 10):
            window = time, min(self.span.end, time + 10)
            silence = 0 * tracks["agent"].read(*window)
            yield sum((each.read(*window) for each in chosen), silence)[:, None], MODEL_RATE

    def _gain(self, times: NDArray[np.float64]) -> Samples:
        """With fades, since a hard edge would be a fault of our own making."""
        gain = np.zeros(len(times), np.float32)
        for start, end in self.only:
            corners = start - _FADE_SECONDS, start, end, end + _FADE_SECONDS
            near = slice(*np.searchsorted(times, (corners[0], corners[-1])))
            gain[near] = np.maximum(gain[near], np.interp(times[near], corners, (0, 1, 1, 0)))
        return gain


class CallTurn(Audio):
    """`offset` is where it starts in the call, and `wait` how long the user waited for it."""

    def __init__(
        self, cut: Cut, name: str, wait: float | None = None, excused: Sequence[Span] = ()
    ) -> None:
        super().__init__(b"", name=name, language=cut.recording.language)
        self.cut, self.offset, self.wait = cut, cut.span.start, wait
        self.excused = tuple(Span(start - self.offset, end - self.offset) for start, end in excused)
        self.other_party: tuple[Span, ...] = ()
        """When the user speaks, in a turn that reaches into their time."""

    def fingerprint(self) -> str:
        cut = self.cut
        return f"{cut.recording.fingerprint} {cut.parties} {cut.span} {cut.only}"

    def _blocks(self) -> Iterator[Block]:
        return self.cut.blocks()
