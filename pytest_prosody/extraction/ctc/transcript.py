"""A turn's timed words, and how far they can be trusted."""

from dataclasses import dataclass

from pytest_prosody.audio.timings import Word


@dataclass(frozen=True)
class Transcript:
    """Timed words: heard by the CTC model, aligned from text, or given."""

    words: tuple[Word, ...]
    mismatch: str | None = None
    """How the given text differs from the audio. `words` are then those that were heard."""
    missing_ending: str | None = None
    """The last words of the given text, if the audio stops before them."""
    unfollowed: str | None = None
    """Why the word timer cannot count this speech's words, and the way out."""
    other_language: bool = False
    """Whether that is because a language was declared that it does not know."""
