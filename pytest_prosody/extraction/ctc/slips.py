"""The ways in which a voice may have got one word of a passage wrong.

Each changes only that word, so that a misheard neighbour counts for nothing.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Indel

from pytest_prosody.extraction.ctc import lexicon, meaning
from pytest_prosody.extraction.ctc.alignment import Written
from pytest_prosody.extraction.ctc.clarity import Heard
from pytest_prosody.extraction.ctc.passage import (
    MISHEARD_SHARE,
    NUMBERS,
    Passage,
    is_loose,
    is_plain,
)

# The evidence that is needed where the model is sure.
AT_STAKE, CHANGED = 17.0, 36.0
_PLAINLY_ADDED, _ADDED = 11.0, 14.0
_MISSING, _MISSING_WEAK, _MISSING_FIRST = 20.0, 28.0, 42.0
_RIVAL, _RIVAL_PER_LETTER, _ONE_LETTER, _TEEN_AND_TY = 3.0, 4.5, 9.0, 11.0
# The model has read of so few billions that it does not imagine one.
_BILLION_FOR_MILLION = 1.0
# Factors on that.
_BESIDE_A_MISHEARING, _PLAIN_BESIDE_A_MISHEARING = 1.6, 1.25
_CLOSER, _PLAIN_CLOSER = 0.7, 0.4
"""The share of an added word's sounds that the text must be too short by."""
_NOTHING_ALIKE = 0.75
"""Of a word's sounds."""
_WORD_SOUNDS = 3


class Slip(NamedTuple):
    """What may have been said in place of the text, and the evidence that it needs."""

    words: list[str]
    needed: float
    closer_by: float = 0.0
    """How many sounds nearer than the text it must be to what was heard."""


def with_a_rival(passage: Passage) -> Iterator[Slip]:
    """Another number, day or letter, or the opposite sense."""
    expected, heard = passage.expected, passage.heard
    for index, word in enumerate(expected):
        is_plain_word = word in ("a", "i", "oh") and not passage.in_a_code
        if is_plain_word or _is_lost_among_others(word, passage):
            continue
        rivals, in_full = meaning.rivals(word), _opposites_in_full(passage.written[index])
        for rival in dict.fromkeys(rivals + (in_full or meaning.opposites(word))):
            words = _replaced(expected, index, rival)
            # A slurred number or a spelled abbreviation fits anything badly.
            is_vague = passage.is_slurred_number or (rival in in_full and rival not in rivals)
            must_be_like = is_vague and not _is_plainly_heard(rival, passage)
            closer_by = _likeness(words, passage) if must_be_like else 0
            yield Slip(words, _needed_for(word, rival, heard), closer_by)
    for index, pair in enumerate(pairwise(expected)):
        if all(map(meaning.is_numeric, pair)):
            yield Slip([*expected[:index], *pair[::-1], *expected[index + 2 :]], CHANGED)
    if all(map(meaning.is_in_an_amount, [*expected, *heard])):
        yield Slip(heard, AT_STAKE)


def with_a_unit(passage: Passage) -> Iterator[Slip]:
    """A price may be read without its currency, but not with another."""
    ways = passage.before[-1].ways if passage.before and not passage.expected else frozenset()
    for other in meaning.MONEY - ways if meaning.MONEY & ways else ():
        yield Slip([other], AT_STAKE, _likeness([other], passage))


def with_a_word_less(passage: Passage) -> Iterator[Slip]:
    shortfall = lexicon.length(passage.expected) - lexicon.length(passage.heard)
    for index, word in enumerate(passage.written):
        at_stake = meaning.is_at_stake(word.text) and not _is_lost_among_others(word.text, passage)
        is_part = passage.is_slurred_number and word.kind in NUMBERS
        if is_part and (shortfall < _WORD_SOUNDS or word.text in meaning.SCALES):
            continue
        if at_stake or not (is_loose(word) or word.text in meaning.FILLERS):
            half = lexicon.length([word.text]) / 2
            needed = AT_STAKE if at_stake else needed_if_missing(passage)
            yield Slip(_replaced(passage.expected, index), needed, half)


def with_a_word_more(passage: Passage) -> Iterator[Slip]:
    for index, word in enumerate(passage.spoken):
        counts = word.is_sure if passage.is_slurred_number else lexicon.is_word(word.text)
        if not counts or word.text in meaning.FILLERS or passage.may_be_a_scale(word):
            continue
        needed, beside, closer = _ADDED, _BESIDE_A_MISHEARING, _CLOSER
        if len(word.text) <= 2:
            needed = AT_STAKE
        elif is_plain(word):
            needed, beside, closer = _PLAINLY_ADDED, _PLAIN_BESIDE_A_MISHEARING, _PLAIN_CLOSER
        needed *= beside if passage.expected else 1
        for at in _places_for(index, word, passage):
            words = [*passage.expected[:at], word.text, *passage.expected[at:]]
            yield Slip(words, needed, closer * lexicon.length([word.text]))


KINDS_OF_SLIP = (with_a_rival, with_a_unit, with_a_word_less, with_a_word_more)


def needed_if_missing(passage: Passage) -> float:
    """The model can lose a weak "with" or "your", and any word with which the audio opens."""
    if not passage.difference.expected.start:
        return _MISSING_FIRST
    return _MISSING_WEAK if meaning.WEAK.issuperset(passage.expected) else _MISSING


def _needed_for(word: str, rival: str, heard: list[str]) -> float:
    if (word, rival) == ("million", "billion"):
        return _BILLION_FOR_MILLION
    if rival in heard and meaning.is_teen_and_ty(word, rival):
        return _TEEN_AND_TY
    sounds = max(lexicon.length([word]), lexicon.length([rival]))
    if rival in heard and lexicon.distance([word], [rival]) > _NOTHING_ALIKE * sounds:
        return _ADDED if len(word + rival) > 2 else _ONE_LETTER
    letters = Indel.distance(word.replace("'", ""), rival.replace("'", ""))
    # The model leans on its sense of grammar for contractions.
    most = CHANGED if "'" in word + rival else AT_STAKE
    return min(_RIVAL + _RIVAL_PER_LETTER * letters, most)


def _opposites_in_full(word: Written) -> list[str]:
    """Of all that an abbreviation, or a word in capitals, may stand for."""
    ways = word.ways if word.kind == "free" and len(word.ways) > 1 else frozenset()
    others = (meaning.opposites(way) + meaning.rivals(way) for way in ways if len(way) > 1)
    return sorted({each for own in others for each in own} - ways)


def _likeness(words: list[str], passage: Passage) -> float:
    """The `closer_by` at which `words` are much like what was heard."""
    return max(0, passage.apart - MISHEARD_SHARE * lexicon.length(words))


def _is_plainly_heard(rival: str, passage: Passage) -> bool:
    """On its own, or run together with the word before it, as in "dollareighty"."""
    is_its_own = any(rival in word.ways for word in passage.written)
    ends_a_word = any(word.endswith(rival) and word != rival for word in passage.heard)
    return rival in passage.other_words or (ends_a_word and not is_its_own)


def _is_lost_among_others(word: str, passage: Passage) -> bool:
    """A letter tells nothing where a whole URL or abbreviation is read in its own way."""
    return len(word) == 1 and len(passage.expected) > 2


def _places_for(index: int, added: Heard, passage: Passage) -> Sequence[int]:
    """Anything may be heard in an address or an abbreviation, but not beside one."""
    expected = passage.expected
    if not any(word.kind == "free" for word in passage.written):
        return range(len(expected) + 1)
    if added.is_sure and meaning.is_numeric(added.text) and added.text in passage.other_words:
        return _places_beside_a_number(passage)
    rest, letters = _replaced(passage.heard, index), "".join(expected)
    if not (rest and is_plain(added) and index in (0, len(rest))):
        return []
    # An abbreviation may be said in full, as "NY" is.
    is_its_own = added.text[0] == letters[-1 if index else 0]
    is_heard = lexicon.distance(expected, rest) <= lexicon.length(expected) / 2
    return [len(expected) if index else 0] if is_heard and not is_its_own else []


def _places_beside_a_number(passage: Passage) -> list[int]:
    """Where another number word would change it, whatever its other neighbour is."""
    neighbours = [passage.before[-1:], *([word] for word in passage.written), passage.after[:1]]
    is_number = [any(word.kind in NUMBERS for word in each) for each in neighbours]
    return [at for at, pair in enumerate(pairwise(is_number)) if any(pair)]


def _replaced(words: list[str], index: int, *others: str) -> list[str]:
    return [*words[:index], *others, *words[index + 1 :]]
