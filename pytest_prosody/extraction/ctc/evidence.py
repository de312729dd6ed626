"""Whether a difference between the text and what was heard is the speaker's or the model's.

The evidence is a log likelihood ratio, in nats: how much better the audio fits other words than
the text's. What is enough depends on what is at stake, and on how sure the model is just there.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Indel
from rapidfuzz.fuzz import partial_ratio

from pytest_prosody.extraction.ctc import lexicon, meaning, paths
from pytest_prosody.extraction.ctc.alignment import Written
from pytest_prosody.extraction.ctc.clarity import Heard, mean_doubt
from pytest_prosody.extraction.ctc.differences import Difference
from pytest_prosody.extraction.ctc.emissions import Emissions

# The evidence that is needed where the model is sure.
_PLAINLY_ADDED, _ADDED, _AT_STAKE, _MISSING = 11.0, 14.0, 17.0, 20.0
_MISSING_WEAK, _CHANGED, _MISSING_FIRST, _AMONG_NAMES = 28.0, 36.0, 42.0, 50.0
_RIVAL, _RIVAL_PER_LETTER, _ONE_LETTER = 3.0, 4.5, 9.0
_OPPOSITE_LINE, _OTHER_LINE, _TEEN_AND_TY = 8.0, 30.0, 11.0
# The model has read of so few billions that it does not imagine one.
_BILLION_FOR_MILLION = 1.0
# Factors on that: for each nat of doubt, and where the model makes its worst guesses.
_PER_DOUBT = 2.5
_NOT_A_WORD, _FIRST_WORD, _BESIDE_A_MISHEARING, _SLURRED_NUMBER = 1.25, 1.25, 1.6, 2.0
_PLAIN_BESIDE_A_MISHEARING = 1.25
_CLOSER, _PLAIN_CLOSER = 0.7, 0.4
"""The share of an added word's sounds that the text must be too short by."""
_WORD_SOUNDS, _NEARBY_WORDS, _SENTENCE_WORDS = 3, 4, 6
_NUMBERS = ("number", "amount")
_MISHEARD_SHARE, _OTHER_SOUNDS, _NOTHING_ALIKE = 0.35, 0.67, 0.75
"""Of a phrase's sounds."""
_TRACE = 60
"""The percentage of a word's letters that shows it was said, if badly."""


class Account(NamedTuple):
    """What may have been said in place of the text, and the evidence that it needs."""

    words: list[str]
    needed: float
    closer_by: float = 0.0
    """How many sounds nearer than the text it must be to what was heard."""


class Suspicion:
    """One difference. It `holds` if any account of it has the evidence that it needs."""

    def __init__(
        self,
        difference: Difference,
        text: Sequence[Written],
        speech: Sequence[Heard],
        emissions: Emissions,
    ) -> None:
        self.difference, self._speech, self._emissions = difference, speech, emissions
        self._written = text[difference.expected]
        self._expected = [word.text for word in self._written]
        self._heard = [word.text for word in speech[difference.heard]]
        self._before, self._after = difference.around(text)
        around = [*self._before[-1:], *self._written, *self._after[:1]]
        self._in_a_code = any(word.kind in (*_NUMBERS, "free") for word in around)
        self._is_inside_a_code = all(word.kind in (*_NUMBERS, "free") for word in around)
        self._in_an_amount = any(word.kind == "amount" for word in self._written or around)
        # No run of hard names comes out as a sentence of plain English.
        sure = [word.text for word in speech[difference.heard] if word.is_sure]
        self._other_words = set(sure).difference(*(word.ways for word in self._written))
        plain = len(sure)
        is_a_sentence = plain >= max(_SENTENCE_WORDS, 0.8 * len(self._heard))
        self._loose = [
            word
            for word in self._written
            if word.kind == "free" or (_is_loose(word) and not is_a_sentence)
        ]
        self._is_slurred_number = plain < len(self._heard) and any(
            word.kind in _NUMBERS for word in self._written or around
        )
        self._apart = lexicon.distance(self._expected, self._heard)

    @property
    def unexplained(self) -> float:
        """How many sounds differ by more than mishearing accounts for."""
        firm = lexicon.length(self._expected) - lexicon.length([w.text for w in self._loose])
        misheard = _MISHEARD_SHARE * min(firm, lexicon.length(self._heard))
        return self._apart - sum(map(_leeway, self._loose)) - misheard

    def holds(self) -> bool:
        if self.difference.is_long:
            return not self._heard or self.unexplained > 0
        if self._is_the_same_number():
            return False
        return any(
            self._cost_of_text - self._cost(words) > needed for words, needed, _ in self._accounts()
        )

    def _is_the_same_number(self) -> bool:
        before, after = ([word.text for word in side] for side in (self._before, self._after))
        if meaning.is_drawn_out(before, self._expected, self._heard, after):
            return True
        # This joins the parts of a number. At its edge it is a word like any other.
        if (self._expected, self._heard) == ([], ["and"]) and not self._is_inside_a_code:
            return False
        if self._in_an_amount:
            return meaning.same_amount(before, self._expected, self._heard, after)
        return meaning.same_number(before, self._expected, self._heard, after, self._in_a_code)

    def _accounts(self) -> Iterator[Account]:
        """Most change one word, so that a misheard neighbour counts for nothing."""
        nearby = self._caution(_NEARBY_WORDS)
        if self._expected == ["not"]:
            # Hard names further off say nothing of a word that is missing between two plain ones.
            nearby = min(nearby, self._caution(1))
        if in_all := self._needed_for_all_that_was_heard():
            # Doubt over which letters were added is no doubt that some were.
            own = self._caution(0) if self._expected else 1
            yield Account(self._heard, in_all * max(nearby, own))
        if not (self._before or self._after or self._loose):
            yield from self._as_another_line()
        if self._lacks_a_sign_or_point() or self._has_another_plain_word():
            yield Account(self._heard, _CHANGED * nearby)
        kinds = (
            self._with_a_rival,
            self._with_a_unit,
            self._with_a_word_less,
            self._with_a_word_more,
        )
        for accounts in kinds:
            closer = [
                (apart, words, needed)
                for words, needed, closer_by in accounts()
                if (apart := lexicon.distance(words, self._heard)) < self._apart - closer_by
            ]
            for apart, words, needed in sorted(closer)[:2]:
                # The model may spell "four" as "for", and then doubts every other spelling.
                yield Account(words if apart else self._heard, needed * nearby)

    def _as_another_line(self) -> Iterator[Account]:
        """A word or two have few letters to give evidence, and the model always doubts them."""
        if meaning.FILLERS.issuperset(self._expected):
            return
        if len(opposite := meaning.rivals(" ".join(self._expected))) == 1:
            yield Account(opposite, _OPPOSITE_LINE)
        if self._apart > _OTHER_SOUNDS * max(map(lexicon.length, (self._expected, self._heard))):
            yield Account(self._heard, _OTHER_LINE)

    def _with_a_rival(self) -> Iterator[Account]:
        """Another number, day or letter, or the opposite sense."""
        for index, word in enumerate(self._expected):
            is_plain_word = word in ("a", "i", "oh") and not self._in_a_code
            if is_plain_word or self._is_lost_among_others(word):
                continue
            rivals, in_full = meaning.rivals(word), _opposites_in_full(self._written[index])
            for rival in dict.fromkeys(rivals + (in_full or meaning.opposites(word))):
                words = _replaced(self._expected, index, rival)
                # A slurred number or a spelled abbreviation fits anything badly.
                is_vague = self._is_slurred_number or (rival in in_full and rival not in rivals)
                closer_by = 0 if self._is_plainly_heard(rival) else is_vague * self._likeness(words)
                yield Account(words, _needed_for(word, rival, self._heard), closer_by)
        for index, pair in enumerate(pairwise(self._expected)):
            if all(map(meaning.is_numeric, pair)):
                swapped = [*self._expected[:index], *pair[::-1], *self._expected[index + 2 :]]
                yield Account(swapped, _CHANGED)
        if all(map(meaning.is_in_an_amount, [*self._expected, *self._heard])):
            yield Account(self._heard, _AT_STAKE)

    def _with_a_unit(self) -> Iterator[Account]:
        """A price may be read without its currency, but not with another."""
        ways = self._before[-1].ways if self._before and not self._expected else frozenset()
        for other in meaning.MONEY - ways if meaning.MONEY & ways else ():
            yield Account([other], _AT_STAKE, self._likeness([other]))

    def _likeness(self, words: list[str]) -> float:
        """The `closer_by` at which `words` are much like what was heard."""
        return max(0, self._apart - _MISHEARD_SHARE * lexicon.length(words))

    def _is_plainly_heard(self, rival: str) -> bool:
        """On its own, or run together with the word before it, as in "dollareighty"."""
        is_its_own = any(rival in word.ways for word in self._written)
        ends_a_word = any(word.endswith(rival) and word != rival for word in self._heard)
        return rival in self._other_words or (ends_a_word and not is_its_own)

    def _with_a_word_less(self) -> Iterator[Account]:
        shortfall = lexicon.length(self._expected) - lexicon.length(self._heard)
        for index, word in enumerate(self._written):
            at_stake = meaning.is_at_stake(word.text) and not self._is_lost_among_others(word.text)
            is_part = self._is_slurred_number and word.kind in _NUMBERS
            if is_part and (shortfall < _WORD_SOUNDS or word.text in meaning.SCALES):
                continue
            if at_stake or not (_is_loose(word) or word.text in meaning.FILLERS):
                half = lexicon.length([word.text]) / 2
                needed = _AT_STAKE if at_stake else self._needed_if_missing
                yield Account(_replaced(self._expected, index), needed, half)

    def _with_a_word_more(self) -> Iterator[Account]:
        for index, word in enumerate(self._speech[self.difference.heard]):
            counts = word.is_sure if self._is_slurred_number else lexicon.is_word(word.text)
            if not counts or word.text in meaning.FILLERS or self._may_be_a_scale(word):
                continue
            needed, beside, closer = _ADDED, _BESIDE_A_MISHEARING, _CLOSER
            if len(word.text) <= 2:
                needed = _AT_STAKE
            elif _is_plain(word):
                needed, beside, closer = _PLAINLY_ADDED, _PLAIN_BESIDE_A_MISHEARING, _PLAIN_CLOSER
            needed *= beside if self._expected else 1
            for at in self._places_for(index, word):
                words = [*self._expected[:at], word.text, *self._expected[at:]]
                yield Account(words, needed, closer * lexicon.length([word.text]))

    def _may_be_a_scale(self, added: Heard) -> bool:
        """In "five his fifty five" it is a slurred "hundred", and the number is still the same."""
        before, after = self._before[-1:], self._after[:1]
        in_one_number = before and after and before[0].ways == after[0].ways
        has_a_scale = in_one_number and not before[0].ways.isdisjoint(meaning.SCALES)
        return bool(has_a_scale) and not meaning.is_at_stake(added.text)

    def _places_for(self, index: int, added: Heard) -> Sequence[int]:
        """Anything may be heard in an address or an abbreviation, but not beside one."""
        if not any(word.kind == "free" for word in self._written):
            return range(len(self._expected) + 1)
        if added.is_sure and meaning.is_numeric(added.text) and added.text in self._other_words:
            return self._places_beside_a_number()
        rest, letters = _replaced(self._heard, index), "".join(self._expected)
        if not (rest and _is_plain(added) and index in (0, len(rest))):
            return []
        # An abbreviation may be said in full, as "NY" is.
        is_its_own = added.text[0] == letters[-1 if index else 0]
        is_heard = lexicon.distance(self._expected, rest) <= lexicon.length(self._expected) / 2
        return [len(self._expected) if index else 0] if is_heard and not is_its_own else []

    def _places_beside_a_number(self) -> list[int]:
        """Where another number word would change it, whatever its other neighbour is."""
        neighbours = [self._before[-1:], *([word] for word in self._written), self._after[:1]]
        is_number = [any(word.kind in _NUMBERS for word in each) for each in neighbours]
        return [at for at, pair in enumerate(pairwise(is_number)) if any(pair)]

    def _needed_for_all_that_was_heard(self) -> float | None:
        if meaning.FILLERS.issuperset([*self._expected, *self._heard]):
            return None
        if not self._heard:
            is_free = all(word.kind == "free" for word in self._written)
            return _AMONG_NAMES if is_free else self._needed_if_missing
        caution = 1 if all(map(lexicon.is_word, self._heard)) else _NOT_A_WORD
        caution *= _SLURRED_NUMBER if self._is_slurred_number else 1
        if not self._expected:
            is_a_scale = all(map(self._may_be_a_scale, self._speech[self.difference.heard]))
            return _CHANGED * _SLURRED_NUMBER if is_a_scale else _AT_STAKE * caution
        caution *= 1 if self.difference.heard.start else _FIRST_WORD
        needed = _AMONG_NAMES if self._loose else _CHANGED
        return needed * caution if self.unexplained > 0.5 else None

    def _lacks_a_sign_or_point(self) -> bool:
        """However the words beside it are slurred, the amount is then another."""
        return any(
            (word.text, word.kind) in (("minus", "number"), ("point", "amount"))
            and partial_ratio(word.text, "".join(self._heard)) < _TRACE
            for word in self._written
        )

    def _has_another_plain_word(self) -> bool:
        """One in an address or in capitals may be spelled or said in full, but stays that word."""
        if self.difference.sizes != (1, 1):
            return False
        (written,), (heard,) = self._written, self._speech[self.difference.heard]
        has_no_other = written.ways <= {written.text, *written.text}
        is_a_word = len(written.text) > 3 and has_no_other and lexicon.is_word(written.text)
        sounds = max(map(lexicon.length, (self._expected, self._heard)))
        is_another = _is_plain(heard) and heard.text[0] != written.text[0]
        return written.kind == "free" and is_a_word and is_another and self._apart > sounds / 2

    def _is_lost_among_others(self, word: str) -> bool:
        """A letter tells nothing where a whole URL or abbreviation is read in its own way."""
        return len(word) == 1 and len(self._expected) > 2

    @property
    def _needed_if_missing(self) -> float:
        """The model can lose a weak "with" or "your", and any word with which the audio opens."""
        if not self.difference.expected.start:
            return _MISSING_FIRST
        return _MISSING_WEAK if meaning.WEAK.issuperset(self._expected) else _MISSING

    def _caution(self, reach: int) -> float:
        """For the doubt over what was heard, and over `reach` words on each side of it."""
        start, stop = self.difference.heard.start, self.difference.heard.stop
        return 1 + _PER_DOUBT * mean_doubt(self._speech[max(0, start - reach) : stop + reach])

    @cached_property
    def _cost_of_text(self) -> float:
        return self._cost(self._expected)

    def _cost(self, words: list[str]) -> float:
        """With the word heard on each side, since where a word ends is not known."""
        start, stop = self.difference.heard.start, self.difference.heard.stop
        before, after = self._speech[max(0, start - 1) : start], self._speech[stop : stop + 1]
        frames = slice(
            before[0].frames.start if before else 0, after[0].frames.stop if after else None
        )
        spelled = [*(word.text for word in before), *words, *(word.text for word in after)]
        return paths.cost(spelled, self._emissions, frames)


def _opposites_in_full(word: Written) -> list[str]:
    """Of all that an abbreviation, or a word in capitals, may stand for."""
    ways = word.ways if word.kind == "free" and len(word.ways) > 1 else frozenset()
    others = (meaning.opposites(way) + meaning.rivals(way) for way in ways if len(way) > 1)
    return sorted({each for own in others for each in own} - ways)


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
    most = _CHANGED if "'" in word + rival else _AT_STAKE
    return min(_RIVAL + _RIVAL_PER_LETTER * letters, most)


def _replaced(words: list[str], index: int, *others: str) -> list[str]:
    return [*words[:index], *others, *words[index + 1 :]]


def _is_plain(word: Heard) -> bool:
    return word.is_sure and len(word.text) > 2 and not meaning.may_be_in_a_code(word.text)


def _is_loose(word: Written) -> bool:
    """Whether there is no telling just how the word will be said, or spelt by the model."""
    return word.kind in ("name", "free") or not lexicon.is_word(word.text)


def _leeway(word: Written) -> float:
    """By how many sounds a loose word may differ."""
    sounds = lexicon.length([word.text])
    if word.kind == "free":
        return sounds + 4
    return sounds / 2 if lexicon.is_word(word.text) else sounds + 1
