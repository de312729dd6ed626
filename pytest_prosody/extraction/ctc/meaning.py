"""Words on which a meaning turns, and the words that would change it."""

import re
from collections.abc import Sequence
from itertools import takewhile
from string import ascii_lowercase

from pytest_prosody.audio.numerals import MONTHS, cardinal, ordinal
from pytest_prosody.extraction.ctc import lexicon

_COUNTED = [*range(20), *range(20, 100, 10)]
SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_CARDINALS = {cardinal(value): value for value in _COUNTED} | SCALES
_ORDINALS = {ordinal(str(value))[0]: value for value in _COUNTED[1:]}
_VALUES = _CARDINALS | _ORDINALS | {"oh": 0, "nought": 0}
_REPEATS = {"double": 2, "triple": 3}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_AUXILIARIES = "is are was were do does did has have had could should would must need"
_OPPOSITES = [
    ("yes", "no"), ("can", "can't"), ("can", "cannot"), ("will", "won't"), ("always", "never"),
    ("with", "without"), *((verb, f"{verb}n't") for verb in _AUXILIARIES.split()),
]  # fmt: skip
_FAMILIES: list[Sequence[str]] = [
    tuple(_CARDINALS), tuple(_ORDINALS), MONTHS, _WEEKDAYS, ("today", "tomorrow", "yesterday"),
    ("dollars", "cents", "euros", "pounds", "percent"), tuple(ascii_lowercase), *_OPPOSITES,
]  # fmt: skip
_NEGATIONS = frozenset({"not", "no", "never"})
_JOINERS = frozenset(
    {"and", "the", "of", "to", "dash", "hyphen", "minus", "slash", "forward", "back", "backslash"}
    | {"colon", "dot", "underscore", "question", "mark", "capital", "sign", "number", "comma"}
)
"""What a reader may put between the parts of a number, a code or an address."""
_UNITS = frozenset(
    {"dollar", "dollars", "cent", "cents", "pound", "pounds", "pence", "euro", "euros", "point"}
    | {"o'clock", "a", "past", "half", "quarter"}
)
_ADDRESS = re.compile(r"\bs?lash|\bdot|\bcolon\b|\b(?:[htdp] ){3}|\bw w\b")
_WEAK = frozenset({"your", "you're", "have", "will", "that", "been", "with"})
FILLERS = frozenset({"ah", "ahem", "eh", "er", "ha", "hm", "hmm", "huh", "hum", "oh", "uh", "um"})


def rivals(word: str) -> list[str]:
    """What `word` could be wrongly replaced by and still sound like sense."""
    word = "zero" if word == "oh" else word
    return [other for family in _FAMILIES if word in family for other in family if other != word]


def is_an_address(words: Sequence[str]) -> bool:
    """Whether a URL or an e-mail address seems to be read out."""
    return bool(_ADDRESS.search(" ".join(words)))


def is_at_stake(word: str) -> bool:
    return word in _NEGATIONS or word in _VALUES or (word not in ("a", "i") and bool(rivals(word)))


def is_never_swallowed(word: str) -> bool:
    """Whether the model can be trusted neither to lose nor to invent it."""
    if word == "not" or is_numeric(word):
        return lexicon.length([word]) > 2
    return len(word) > 3 and word not in _WEAK


def are_rivals(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Whether two phrases are numbers, or a word and its rival however that is spelt."""
    if all(map(is_numeric, [*ours, *theirs])):
        return True
    return any(
        len(one) == 1
        and len(one[0]) > 1
        and lexicon.distance([rival], other) < 0.7
        and lexicon.distance(one, other) > 1.5
        for one, other in ((ours, theirs), (theirs, ours))
        for rival in rivals(one[0])
        if one[0] != "oh"
    )


def same_number(
    before: Sequence[str],
    ours: Sequence[str],
    theirs: Sequence[str],
    after: Sequence[str],
    in_a_code: bool,
    joiners: frozenset[str] = _JOINERS,
) -> bool:
    """Whether two phrases only group or punctuate a number or an address in different ways."""

    def belongs(word: str) -> bool:
        return is_numeric(word) or word in joiners

    if not all(map(belongs, [*ours, *theirs])):
        return False
    if not any(map(is_numeric, [*ours, *theirs])):
        return in_a_code
    head, tail = list(takewhile(belongs, before[::-1]))[::-1], list(takewhile(belongs, after))
    return digits([*head, *ours, *tail]) == digits([*head, *theirs, *tail])


def may_be_one_reading(
    before: Sequence[str], ours: Sequence[str], theirs: Sequence[str], after: Sequence[str]
) -> bool:
    """The same, where the written form is not known."""
    around = [*before[-3:], *ours, *theirs, *after[:3]]
    if is_an_address(around):
        return True
    in_a_number = any(map(is_numeric, [*before[-1:], *after[:1]]))
    return same_number(before, ours, theirs, after, in_a_number, _JOINERS | _UNITS)


def is_numeric(word: str) -> bool:
    return word in _VALUES or word in _REPEATS


def digits(words: Sequence[str]) -> str:
    """The same for "twelve fifty", "one two five oh" and "a thousand two hundred and fifty"."""
    numbers: list[int] = []
    room, times = 0, 1
    for word in filter(is_numeric, words):
        value = _VALUES.get(word, 0)
        if word in SCALES:
            whole = numbers.pop() if numbers else 0
            part = whole % (100 if value == 100 else 1000)
            numbers.append(whole - part + (part or 1) * value)
        elif 0 < value < room:
            numbers[-1] += value
        elif word not in _REPEATS:
            numbers += [value] * times
        # How large a number may still be added to the last, as "one" is to "twenty".
        room = value if word in SCALES else 10 * (value >= 20)
        times = _REPEATS.get(word, 1)
    return "".join(map(str, numbers))
