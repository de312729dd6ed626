"""Part of a call as an `Audio`, which reads from the call's one decoding."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pytest_prosody.audio.clip import BLOCK_FRAMES, MODEL_RATE, Block
from pytest_prosody.audio.source import Audio
from pytest_prosody.audio.timings import Span
from pytest_prosody.extraction.calls.recording import Party, Recording


@dataclass(frozen=True)
class Cut:
    recording: Recording
    parties: tuple[Party, ...]
    """With both it is a mix, to listen to. With none it is silence."""
    span: Span

    def blocks(self) -> Iterator[Block]:
        tracks = self.recording.tracks()
        chosen = [tracks[party] for party in self.parties]
        if len(chosen) == 1:
            (track,) = chosen
            first, last = map(track.frame_at, self.span)
            for start in range(first, last, BLOCK_FRAMES):
                samples = track.clip.read(start, min(last, start + BLOCK_FRAMES))
                yield samples[:, None], track.clip.rate
            return
        for time in range(int(self.span.start), int(self.span.end) + 1, 10):
            window = time, min(self.span.end, time + 10)
            silence = 0 * tracks["agent"].read(*window)
            yield sum((each.read(*window) for each in chosen), silence)[:, None], MODEL_RATE


class CallTurn(Audio):
    """`offset` is where it starts in the call, and `wait` how long the user waited for it."""

    def __init__(
        self, cut: Cut, name: str, wait: float | None = None, excused: Sequence[Span] = ()
    ) -> None:
        super().__init__(b"", name=name, language=cut.recording.language)
        self._cut, self.offset, self.wait = cut, cut.span.start, wait
        self.excused = tuple(Span(start - self.offset, end - self.offset) for start, end in excused)

    def fingerprint(self) -> str:
        return f"{self._cut.recording.fingerprint} {self._cut.parties} {self._cut.span}"

    def _blocks(self) -> Iterator[Block]:
        return self._cut.blocks()
