"""A turn's timed words, and how far they can be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pytest_prosody.audio.timings import Span, Word

UNSURE = "?"


class WrongWords(NamedTuple):
    """One place where the audio departs from its text. One of the two phrases may be empty."""

    start: float
    end: float
    expected: str
    heard: str

    @property
    def size(self) -> int:
        """In words."""
        return max(len(self.expected.split()), len(self.heard.split()))


@dataclass(frozen=True)
class Transcript:
    """Timed words: heard by the CTC model, aligned from text, or given."""

    words: tuple[Word, ...]
    mismatch: str | None = None
    """How the given text differs by whole phrases. `words` are then those that were heard."""
    missing_ending: str | None = None
    """The last words of the given text, if the audio stops before them. They also end `wrong`."""
    unfollowed: str | None = None
    """Why the word timer cannot count this speech's words, and the way out."""
    other_language: bool = False
    """Whether that is because the speech is declared, or written, in a language that it lacks."""
    wrong: tuple[WrongWords, ...] = ()
    garbled: tuple[Span, ...] = ()
    said: str = ""
    """The words, to compare with another take's. One that may be misheard ends in UNSURE."""
    cadence: str = ""
    """When each letter was heard, if the model ran."""


def quote(words: Sequence[str]) -> str:
    return f'"{" ".join(words[:8])[:80]}{" ..." * (len(words) > 8)}"' if words else "nothing"
