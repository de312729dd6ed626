"""One difference between the text and what was heard, with the words around it."""

from collections.abc import Sequence

from pytest_prosody.extraction.ctc import lexicon, meaning
from pytest_prosody.extraction.ctc.alignment import Written
from pytest_prosody.extraction.ctc.clarity import Heard, mean_doubt
from pytest_prosody.extraction.ctc.differences import Difference

NUMBERS = ("number", "amount")
MISHEARD_SHARE = 0.35
"""Of a phrase's sounds."""
_SENTENCE_WORDS = 6


class Passage:
    def __init__(
        self, difference: Difference, text: Sequence[Written], speech: Sequence[Heard]
    ) -> None:
        self.difference, self.speech = difference, speech
        self.written, self.spoken = text[difference.expected], speech[difference.heard]
        self.expected = [word.text for word in self.written]
        self.heard = [word.text for word in self.spoken]
        self.apart = lexicon.distance(self.expected, self.heard)
        self.before, self.after = difference.around(text)
        self._around = [*self.before[-1:], *self.written, *self.after[:1]]
        self.in_a_code = any(map(_is_in_a_code, self._around))
        sure = [word.text for word in self.spoken if word.is_sure]
        self.other_words = set(sure).difference(*(word.ways for word in self.written))
        """Those that were surely heard, and are in no reading of the text."""
        # No run of hard names comes out as a sentence of plain English.
        is_a_sentence = len(sure) >= max(_SENTENCE_WORDS, 0.8 * len(self.heard))
        self.loose = [
            word
            for word in self.written
            if word.kind == "free" or (is_loose(word) and not is_a_sentence)
        ]
        self.is_slurred_number = len(sure) < len(self.heard) and any(
            word.kind in NUMBERS for word in self.written or self._around
        )

    @property
    def unexplained(self) -> float:
        """How many sounds differ by more than mishearing accounts for."""
        firm = lexicon.length(self.expected) - lexicon.length([word.text for word in self.loose])
        misheard = MISHEARD_SHARE * min(firm, lexicon.length(self.heard))
        return self.apart - sum(map(_leeway, self.loose)) - misheard

    def doubt(self, reach: int) -> float:
        """Over what was heard, and over `reach` words on each side of it."""
        start, stop = self.difference.heard.start, self.difference.heard.stop
        return mean_doubt(self.speech[max(0, start - reach) : stop + reach])

    def is_the_same_number(self) -> bool:
        before, after = ([word.text for word in side] for side in (self.before, self.after))
        if meaning.is_drawn_out(before, self.expected, self.heard, after):
            return True
        # This joins the parts of a number. At its edge it is a word like any other.
        is_inside = all(map(_is_in_a_code, self._around))
        if (self.expected, self.heard) == ([], ["and"]) and not is_inside:
            return False
        if any(word.kind == "amount" for word in self.written or self._around):
            return meaning.same_amount(before, self.expected, self.heard, after)
        return meaning.same_number(before, self.expected, self.heard, after, self.in_a_code)

    def may_be_a_scale(self, added: Heard) -> bool:
        """In "five his fifty five" it is a slurred "hundred", and the number is still the same."""
        before, after = self.before[-1:], self.after[:1]
        in_one_number = before and after and before[0].ways == after[0].ways
        has_a_scale = in_one_number and not before[0].ways.isdisjoint(meaning.SCALES)
        return bool(has_a_scale) and not meaning.is_at_stake(added.text)


def is_plain(word: Heard) -> bool:
    return word.is_sure and len(word.text) > 2 and not meaning.may_be_in_a_code(word.text)


def is_loose(word: Written) -> bool:
    """Whether there is no telling just how the word will be said, or spelt by the model."""
    return word.kind in ("name", "free") or not lexicon.is_word(word.text)


def _is_in_a_code(word: Written) -> bool:
    return word.kind in (*NUMBERS, "free")


def _leeway(word: Written) -> float:
    """By how many sounds a loose word may differ."""
    sounds = lexicon.length([word.text])
    if word.kind == "free":
        return sounds + 4
    return sounds / 2 if lexicon.is_word(word.text) else sounds + 1
