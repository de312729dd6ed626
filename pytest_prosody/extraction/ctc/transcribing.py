"""From what the model heard, and the text if there is one, to a transcript."""

from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz.distance import Levenshtein

from pytest_prosody.audio import spoken
from pytest_prosody.audio.spoken import Piece
from pytest_prosody.audio.timings import Span
from pytest_prosody.extraction.ctc import clarity, lexicon
from pytest_prosody.extraction.ctc.alignment import align, timed
from pytest_prosody.extraction.ctc.clarity import Heard
from pytest_prosody.extraction.ctc.emissions import Emissions
from pytest_prosody.extraction.ctc.proofreading import Proof, proofread
from pytest_prosody.extraction.ctc.transcript import Transcript, WrongWords, quote

OTHER_LANGUAGE = (
    "If it is not English, declare its `language`, and for whatever needs words name a `model` "
    "that knows it."
)
# How much of the speech, or the text, is in English words.
_FOLLOWED, _FOLLOWED_DESPITE_THE_TEXT, _ENGLISH_TEXT = 0.2, 0.45, 0.7
_ENGLISH_GRAMMAR, _SIGNS_OF_ANOTHER, _MOST_APART = 0.1, 3, 0.5
_ONLY_ENGLISH = frozenset(
    {"the", "and", "you", "your", "with", "this", "that", "not", "please", "from", "are", "what"}
    | {"or", "then", "have", "can", "how", "it", "take", "use"}
)
# In letters.
_NO_ACRONYM, _JARGON = 5, 10
_SHORT_PHRASE, _PHRASE, _LONG_PHRASE = 12, 24, 70
_PHRASE_WORDS, _PHRASES_SHARE = 3, 0.05


def transcribe(
    emissions: Emissions,
    text: str | None,
    language: str | None = None,
    *,
    english_only: bool = True,
) -> Transcript:
    """`language` is the declared one. `english_only` says that the model follows no other."""
    speech = clarity.heard_words(emissions)
    followed = clarity.share_followed(speech) if english_only else 1.0
    as_heard = Transcript(
        tuple(word.timed for word in speech),
        garbled=tuple(_span(speech[run]) for run, lost in clarity.unclear_runs(speech) if lost > 1),
        said=" ".join(word.marked for word in speech),
    )
    if text is not None:
        pieces = list(map(_unshouted, spoken.pieces(text, language or "en")))
        if not language and followed < _FOLLOWED_DESPITE_THE_TEXT and not _is_english(pieces):
            why = f"The word timer cannot follow this speech or its text. {OTHER_LANGUAGE}"
            return replace(as_heard, garbled=(), unfollowed=why, other_language=True)
        as_heard = _against(pieces, speech, emissions, as_heard)
    # A text that fits shows that odd words are names or codes.
    if followed >= _FOLLOWED or (text is not None and _fits(as_heard, speech)):
        return as_heard
    why = f"The word timer cannot follow this speech. {OTHER_LANGUAGE}"
    return replace(as_heard, garbled=(_span(speech),), missing_ending=None, unfollowed=why)


def _fits(found: Transcript, speech: Sequence[Heard]) -> bool:
    """Any one hard word may sound like anything, but not all of them."""
    if found.wrong:
        return False
    sides = found.said.split(), [word.text for word in speech]
    return lexicon.distance(*sides) <= _MOST_APART * max(map(lexicon.length, sides))


def _unshouted(piece: Piece) -> Piece:
    """Capitals may be letters to spell out, unless they make a long word such as "DENIED"."""
    word, *others = piece.readings
    is_shouted = others == [" ".join(word)] and len(word) >= _NO_ACRONYM and lexicon.is_word(word)
    return piece._replace(kind="name") if is_shouted else piece


def _is_english(pieces: Sequence[Piece]) -> bool:
    """In doubt it is, since the words of another language go unchecked."""
    words = [readings[0] for readings, kind in pieces if kind == "word"]
    if sum(word in _ONLY_ENGLISH for word in words) >= _ENGLISH_GRAMMAR * len(words):
        return True
    unknown = [word for word in words if not lexicon.is_word(word)]
    # A long word may be a drug or a tool.
    signs = sum(len(word) < _JARGON for word in unknown)
    signs += sum(not letter.isascii() for letter in "".join(unknown))
    return signs < _SIGNS_OF_ANOTHER or len(unknown) <= (1 - _ENGLISH_TEXT) * len(words)


def _span(words: Sequence[Heard]) -> Span:
    return Span(words[0].start, words[-1].end)


def _against(
    pieces: Sequence[Piece], speech: Sequence[Heard], emissions: Emissions, as_heard: Transcript
) -> Transcript:
    parts = align(pieces, speech, emissions)
    proof = proofread([word for part in parts for word in part.written], speech, emissions)
    found = Transcript(
        as_heard.words,
        mismatch=_mismatch(proof),
        missing_ending=quote(proof.wrong[-1].expected.split()) if proof.stops_early else None,
        wrong=proof.wrong,
        garbled=tuple(_span(speech[run]) for run in proof.garbled),
        said=proof.said,
    )
    if found.mismatch:
        return found
    if proof.wrong:
        parts = align([Piece((word,), "word") for word in proof.words], speech, emissions)
    return replace(found, words=timed(parts, emissions))


def _mismatch(proof: Proof) -> str | None:
    """A wrong word or two leave the rest to be measured. Whole phrases show another text."""
    phrases = [_letters_apart(each) for each in proof.wrong if _is_a_phrase(each)]
    if max(phrases, default=0) < _LONG_PHRASE and sum(phrases) <= _PHRASES_SHARE * len(proof.said):
        return None
    worst = max(proof.wrong, key=_letters_apart)
    return (
        f"at {worst.start:.1f} s the text has {quote(worst.expected.split())} "
        f"where the audio has {quote(worst.heard.split())}"
    )


def _letters_apart(wrong: WrongWords) -> int:
    return Levenshtein.distance(wrong.expected, wrong.heard)


def _is_a_phrase(wrong: WrongWords) -> bool:
    surplus = abs(len(wrong.expected.split()) - len(wrong.heard.split()))
    return _letters_apart(wrong) >= (_SHORT_PHRASE if surplus >= _PHRASE_WORDS else _PHRASE)
