"""Whether a difference between the text and what was heard is the speaker's or the model's.

The evidence is a log likelihood ratio, in nats: how much better the audio fits other words than
the text's. What is enough depends on what is at stake, and on how sure the model is just there.
"""

from collections.abc import Iterator

from rapidfuzz.fuzz import partial_ratio

from pytest_prosody.extraction.ctc import lexicon, meaning, paths
from pytest_prosody.extraction.ctc.alignment import Written
from pytest_prosody.extraction.ctc.emissions import Emissions
from pytest_prosody.extraction.ctc.passage import NUMBERS, Passage, is_plain
from pytest_prosody.extraction.ctc.slips import (
    AT_STAKE,
    CHANGED,
    KINDS_OF_SLIP,
    Slip,
    needed_if_missing,
)

# The evidence that is needed where the model is sure.
_AMONG_NAMES, _OTHER_NAME, _OPPOSITE_LINE, _OTHER_LINE = 50.0, 38.0, 8.0, 30.0
_BEFORE_A_NASAL = 26.0
# Factors on that: for each nat of doubt, and where the model makes its worst guesses.
_PER_DOUBT = 2.5
_NOT_A_WORD, _FIRST_WORD, _SLURRED_NUMBER = 1.25, 1.25, 2.0
_NEARBY_WORDS = 4
_OTHER_SOUNDS = 0.67
"""Of a phrase's sounds."""
_NAME_SOUNDS = 3.5
_TRACE = 60
"""The percentage of a word's letters that shows it was said, if badly."""


def is_misspoken(passage: Passage, emissions: Emissions) -> bool:
    """Whether any slip that would account for the difference has the evidence that it needs."""
    if passage.difference.is_long:
        return not passage.heard or passage.unexplained > 0
    if passage.is_the_same_number() or not (slips := list(_likely_slips(passage))):
        return False
    of_text = _cost(passage.expected, passage, emissions)
    after = [word.text for word in passage.after]
    least = _BEFORE_A_NASAL * meaning.is_teen_or_ty_by_ear(passage.expected, passage.heard, after)
    return any(
        of_text - _cost(words, passage, emissions) > max(least, needed)
        for words, needed, _ in slips
    )


def _likely_slips(passage: Passage) -> Iterator[Slip]:
    def caution(reach: int) -> float:
        return 1 + _PER_DOUBT * passage.doubt(reach)

    nearby = caution(_NEARBY_WORDS)
    if passage.expected == ["not"]:
        # Hard names further off say nothing of a word that is missing between two plain ones.
        nearby = min(nearby, caution(1))
    if in_all := _needed_for_all_that_was_heard(passage):
        # Doubt over which letters were added is no doubt that some were.
        yield Slip(passage.heard, in_all * max(nearby, caution(0) if passage.expected else 1))
    if not (passage.before or passage.after or passage.loose):
        yield from _as_another_line(passage)
    if _lacks_a_sign_or_point(passage) or _has_another_plain_word(passage):
        yield Slip(passage.heard, CHANGED * nearby)
    if _is_another_name(passage):
        # The model doubts how to spell any name, which says little when nothing is alike.
        yield Slip(passage.heard, _OTHER_NAME * (1 + passage.doubt(_NEARBY_WORDS)))
    for slips in KINDS_OF_SLIP:
        closer = [
            (apart, words, needed)
            for words, needed, closer_by in slips(passage)
            if (apart := lexicon.distance(words, passage.heard)) < passage.apart - closer_by
        ]
        for apart, words, needed in sorted(closer)[:2]:
            # The model may spell "four" as "for", and then doubts every other spelling.
            yield Slip(words if apart else passage.heard, needed * nearby)


def _needed_for_all_that_was_heard(passage: Passage) -> float | None:
    if meaning.FILLERS.issuperset([*passage.expected, *passage.heard]):
        return None
    if not passage.heard:
        is_free = all(word.kind == "free" for word in passage.written)
        return _AMONG_NAMES if is_free else needed_if_missing(passage)
    caution = 1 if all(map(lexicon.is_word, passage.heard)) else _NOT_A_WORD
    caution *= _SLURRED_NUMBER if passage.is_slurred_number else 1
    if not passage.expected:
        is_a_scale = all(map(passage.may_be_a_scale, passage.spoken))
        return CHANGED * _SLURRED_NUMBER if is_a_scale else AT_STAKE * caution
    caution *= 1 if passage.difference.heard.start else _FIRST_WORD
    needed = _AMONG_NAMES if passage.loose else CHANGED
    # The model rewrites a slurred phrase as other English, and each word of it adds to the slack.
    has_a_number = any(word.kind in NUMBERS for word in passage.written)
    slack = 0.5 if has_a_number else len(passage.expected) - 0.5
    return needed * caution if passage.unexplained > slack else None


def _as_another_line(passage: Passage) -> Iterator[Slip]:
    """A word or two have few letters to give evidence, and the model always doubts them."""
    if meaning.FILLERS.issuperset(passage.expected):
        return
    if len(opposite := meaning.rivals(" ".join(passage.expected))) == 1:
        yield Slip(opposite, _OPPOSITE_LINE)
    if passage.apart > _OTHER_SOUNDS * _sounds(passage):
        yield Slip(passage.heard, _OTHER_LINE)


def _lacks_a_sign_or_point(passage: Passage) -> bool:
    """However the words beside it are slurred, the amount is then another."""
    return any(
        (word.text, word.kind) in (("minus", "number"), ("point", "amount"))
        and partial_ratio(word.text, "".join(passage.heard)) < _TRACE
        for word in passage.written
    )


def _has_another_plain_word(passage: Passage) -> bool:
    """One in an address or in capitals may be spelled or said in full, but stays that word."""
    if passage.difference.sizes != (1, 1):
        return False
    (written,), (heard,) = passage.written, passage.spoken
    is_a_word = len(written.text) > 3 and _is_listed(written)
    is_another = is_plain(heard) and heard.text[0] != written.text[0]
    is_far = passage.apart > _sounds(passage) / 2
    return written.kind == "free" and is_a_word and is_another and is_far


def _is_another_name(passage: Passage) -> bool:
    """An abbreviation that is said in full starts as it is written."""
    if not (passage.loose and passage.heard and all(map(_is_listed, passage.written))):
        return False
    is_far = passage.apart > max(_NAME_SOUNDS, _OTHER_SOUNDS * _sounds(passage))
    return is_far and passage.heard[0][0] != passage.expected[0][0]


def _is_listed(word: Written) -> bool:
    """Whether the dictionary has it, and it stands for no other word."""
    has_no_other = word.ways <= {word.text, *word.text}
    return len(word.text) > 2 and has_no_other and lexicon.is_word(word.text)


def _sounds(passage: Passage) -> float:
    return max(map(lexicon.length, (passage.expected, passage.heard)))


def _cost(words: list[str], passage: Passage, emissions: Emissions) -> float:
    """With the word heard on each side, since where a word ends is not known."""
    start, stop = passage.difference.heard.start, passage.difference.heard.stop
    before, after = passage.speech[max(0, start - 1) : start], passage.speech[stop : stop + 1]
    frames = slice(before[0].frames.start if before else 0, after[0].frames.stop if after else None)
    spelled = [*(word.text for word in before), *words, *(word.text for word in after)]
    return paths.cost(spelled, emissions, frames)
