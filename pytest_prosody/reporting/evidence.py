"""What a person needs in order to see and hear a check. Times are those that the report states."""

from dataclasses import dataclass

from pytest_prosody.audio.timings import Span, Word
from pytest_prosody.checks.report import TurnFigures

MOST_PROBLEMS = 50


@dataclass(frozen=True)
class Sound:
    mp3: str
    """In base64."""
    peaks: tuple[float, ...]
    """The largest sample of each equal slice."""


@dataclass(frozen=True, kw_only=True)
class Excerpt:
    start: float
    end: float
    sound: Sound
    pitch: tuple[tuple[float, float], ...] = ()
    """Voiced frames, as seconds and hertz."""
    words: tuple[Word, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Playable:
    """A turn or a call: all of it if it is short, and else the parts around its faults."""

    name: str
    span: Span
    excerpts: tuple[Excerpt, ...]
    golden: Playable | None = None

    @property
    def is_whole(self) -> bool:
        return (self.excerpts[0].start, self.excerpts[0].end) == self.span


@dataclass(frozen=True, kw_only=True)
class TurnRow(TurnFigures):
    length: float
    wait: float | None = None
    """Of a call: the median before a reply."""


@dataclass(frozen=True)
class Sentence:
    """The words on each side of wrong ones."""

    before: str
    after: str


@dataclass(frozen=True, kw_only=True)
class Evidence:
    playables: tuple[Playable, ...] = ()
    """The worst first."""
    by_turn: tuple[TurnRow, ...] = ()
    """Every turn or call, the worst first."""
    sentences: tuple[Sentence | None, ...] = ()
    """One for each of the first MOST_PROBLEMS problems."""
