"""The two parties' samples on one clock, decoded once for all their turns."""

import weakref
from collections import deque
from contextlib import ExitStack
from dataclasses import dataclass
from threading import Lock
from typing import Literal

import numpy as np
import soxr

from pytest_prosody.audio.clip import MODEL_RATE, Clip, Samples
from pytest_prosody.audio.source import Audio
from pytest_prosody.audio.timings import Span
from pytest_prosody.errors import AudioError

Party = Literal["user", "agent"]
KEEP_THEM_APART = (
    "Record the user and the agent on a channel each, or give two recordings to "
    "Call.from_parties(user, agent)."
)
# So that a long list of calls does not hold the samples of them all.
_MOST_DECODED = 4
_decoded_lately: deque[weakref.ref[Recording]] = deque()
_decoding = Lock()


@dataclass(frozen=True)
class Track:
    clip: Clip
    start: float

    @property
    def span(self) -> Span:
        return Span(self.start, self.start + self.clip.duration)

    def frame_at(self, time: float) -> int:
        return min(max(round((time - self.start) * self.clip.rate), 0), self.clip.frames)

    def read(self, start: float, end: float) -> Samples:
        """At MODEL_RATE, and silent outside the recording."""
        samples = np.zeros(round((end - start) * MODEL_RATE), np.float32)
        part = self.clip.read(self.frame_at(start), self.frame_at(end))
        if len(part):
            place = samples[max(0, round((self.start - start) * MODEL_RATE)) :]
            part = soxr.resample(part, self.clip.rate, MODEL_RATE)[: len(place)]
            place[: len(part)] = part
        return samples


class Tracks(dict[Party, Track]):
    """Their files stay open for as long as this is held."""


class Recording:
    """One source with `agent` as the agent's channel, or two with `agent` as its start."""

    def __init__(
        self, sources: tuple[Audio, ...], agent: float, name: str | None, language: str | None
    ) -> None:
        self._sources, self._agent, self.name, self.language = sources, agent, name, language
        self._tracks: Tracks | None = None
        self.fingerprint = ""

    def as_it_is_now(self) -> Recording:
        """Itself, unless a file has been written again."""
        now = f"{[source.fingerprint() for source in self._sources]} {self._agent}"
        if now == self.fingerprint:
            return self
        fresh = Recording(self._sources, self._agent, self.name, self.language)
        fresh.fingerprint = now
        return fresh

    def tracks(self) -> Tracks:
        with _decoding:
            if self._tracks is None:
                if len(_decoded_lately) == _MOST_DECODED and (old := _decoded_lately.popleft()()):
                    old._tracks = None
                self._tracks = self._decode()
                _decoded_lately.append(weakref.ref(self))
            return self._tracks

    def refusal(self, reason: str) -> AudioError:
        return AudioError(f"{self.name or 'The call'}: {reason}")

    def _decode(self) -> Tracks:
        with ExitStack() as opened:
            clips = [opened.enter_context(each.open(self.name)) for each in self._sources]
            if len(clips) == 2:
                user, agent = (
                    Track(clips[0], max(0, -self._agent)),
                    Track(clips[1], max(0, self._agent)),
                )
            else:
                self.refuse_unless_two(clips[0].channels)
                side = int(self._agent)
                user, agent = (Track(clips[0].channel(index), 0.0) for index in (1 - side, side))
            tracks = Tracks(user=user, agent=agent)
            weakref.finalize(tracks, opened.pop_all().close)
            return tracks

    def refuse_unless_two(self, channels: int) -> None:
        if channels == 1:
            raise self.refusal(
                f"it is mono, and the parties cannot be told apart in a mix. {KEEP_THEM_APART} "
                "For interleaved samples with no header, give num_channels=2."
            )
        if channels > 2:
            raise self.refusal(
                f"it has {channels} channels, and a call has two. Choose them with "
                "Call.from_parties(Audio(source, channel=0), Audio(source, channel=1))."
            )
