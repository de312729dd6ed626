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
    ("with", "without"), ("plus", "minus"),
    *((verb, f"{verb}n't") for verb in _AUXILIARIES.split()),
]  # fmt: skip
MONEY = frozenset({"dollars", "cents", "euros", "pounds", "yen", "rupees", "percent"})
_FAMILIES: list[Sequence[str]] = [
    tuple(_CARDINALS), tuple(_ORDINALS), MONTHS, _WEEKDAYS, ("today", "tomorrow", "yesterday"),
    sorted(MONEY), tuple(ascii_lowercase), *_OPPOSITES,
]  # fmt: skip
# Any of these may be swallowed, unlike those above, but one in place of another turns the sense.
_CONTRASTS = [
    "on off", "in out", "up down", "to from", "and or", "is was", "before after", "more less",
    "earlier later", "open close", "open closed", "left right", "mister missus doctor",
    "start stop", "fahrenheit celsius", "com net org gov edu",
    "seconds minutes hours days weeks months years", "hour day week month year",
    "teaspoon tablespoon", "teaspoons tablespoons",
    "micrograms milligrams grams kilograms milliliters liters ounces pounds",
    "millimeters centimeters meters kilometers inches feet miles",
    "kilobytes megabytes gigabytes terabytes",
]  # fmt: skip
_NEGATIONS = frozenset({"not", "no", "never", "non"})
_NEGATING = ("un", "in", "im", "il", "ir", "dis", "non", "de", "mis")
_OPPOSED_PREFIXES = [*(("", no) for no in _NEGATING), ("en", "dis"), ("in", "de"), ("in", "ex")]
_SHORTEST_STEM = 4
_POINTS = frozenset({"point", "dot"})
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
WEAK = frozenset({"you", "your", "you're", "have", "will", "that", "been", "with"})
FILLERS = frozenset({"ah", "ahem", "eh", "er", "ha", "hm", "hmm", "huh", "hum", "oh", "uh", "um"})


def rivals(word: str) -> list[str]:
    """What `word` could be wrongly replaced by and still sound like sense."""
    word = "zero" if word == "oh" else word
    return [other for family in _FAMILIES if word in family for other in family if other != word]


def opposites(word: str) -> list[str]:
    """Such as "on" and "off", "valid" and "invalid", or "enabled" and "disabled"."""
    if is_numeric(word):
        return []
    contrasts = (words for words in map(str.split, _CONTRASTS) if word in words)
    return [other for words in contrasts for other in words if other != word] + [
        theirs + stem
        for pair in _OPPOSED_PREFIXES
        for ours, theirs in (pair, pair[::-1])
        if word.startswith(ours) and len(stem := word.removeprefix(ours)) >= _SHORTEST_STEM
        # No dictionary lists all that "un" and "non" can be put before.
        if lexicon.is_word(stem if theirs in ("un", "non") else theirs + stem)
    ]


def is_teen_and_ty(word: str, rival: str) -> bool:
    low, high = sorted(_CARDINALS.get(each, 0) for each in (word, rival))
    return 13 <= low <= 19 and high == 10 * (low - 10)


def is_teen_or_ty_by_ear(ours: Sequence[str], theirs: Sequence[str], after: Sequence[str]) -> bool:
    """The "n" of "fifteen minutes" runs into the next word, which leaves little but the stress."""
    is_before_a_nasal = "".join(after[:1]).startswith(("m", "n"))
    return is_before_a_nasal and is_teen_and_ty(" ".join(ours), " ".join(theirs))


def is_an_address(words: Sequence[str]) -> bool:
    """Whether a URL or an e-mail address seems to be read out."""
    return bool(_ADDRESS.search(" ".join(words)))


def may_be_in_a_code(word: str) -> bool:
    """Whether a reader may say it for a sign, or for a part of an abbreviation."""
    return (word in _JOINERS and word not in ("and", "the")) or word in _UNITS or is_numeric(word)


def is_drawn_out(
    before: Sequence[str], ours: Sequence[str], theirs: Sequence[str], after: Sequence[str]
) -> bool:
    """A slow "forty nine" is heard as "forty eight nine" or "fourteen nine", which nobody says."""
    tens, heard, units = (
        _CARDINALS.get(" ".join(words), 0) for words in (ours or before[-1:], theirs, after[:1])
    )
    return 20 <= tens <= 90 and 0 < units < 10 and heard == (10 + tens // 10 if ours else 8)


def is_at_stake(word: str) -> bool:
    return word in _NEGATIONS or word in _VALUES or (word not in ("a", "i") and bool(rivals(word)))


def is_never_swallowed(word: str) -> bool:
    """Whether the model can be trusted neither to lose nor to invent it."""
    is_strong = word == "not" or is_numeric(word) or (len(word) > 3 and word not in WEAK)
    return is_strong and lexicon.length([word]) > 2


def are_rivals(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Whether two phrases are numbers, or a word and its rival however that is spelt."""
    if all(map(is_numeric, [*ours, *theirs])) or {*ours, *theirs} == {"on", "off"}:
        return True
    return any(
        len(one) == 1
        and len(one[0]) > 1
        and lexicon.distance([rival], other) < 0.7
        and lexicon.distance(one, other) > 1.5
        for one, other in ((ours, theirs), (theirs, ours))
        for rival in rivals(one[0]) + opposites(one[0])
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
    if not all(is_numeric(word) or word in joiners for word in [*ours, *theirs]):
        return False
    if _minuses(before, ours, after) != _minuses(before, theirs, after):
        return False
    if not any(map(is_numeric, [*ours, *theirs])):
        return in_a_code
    one, other = (_whole_number(before, side, after, joiners) for side in (ours, theirs))
    return digits(one) == digits(other)


def same_amount(
    before: Sequence[str], ours: Sequence[str], theirs: Sequence[str], after: Sequence[str]
) -> bool:
    """The same for a number with decimals, whose point must stay where it is."""
    one, other = (_whole_number(before, side, after, _POINTS | {"and"}) for side in (ours, theirs))
    if not _POINTS.isdisjoint([*one, *other]) and all(map(is_in_an_amount, [*ours, *theirs])):
        return _between_points(one) == _between_points(other)
    # "One fifty" may be 1.50, but "one hundred fifty" may not.
    is_merged = len(_groups(one)) > len(_groups(other)) == 1
    joiners = _JOINERS - _POINTS - {"minus"}
    return not is_merged and same_number(before, ours, theirs, after, True, joiners)


def is_in_an_amount(word: str) -> bool:
    return is_numeric(word) or word in _POINTS


def _between_points(words: Sequence[str]) -> list[str]:
    """The digits, and then a scale that follows the decimals, as in "two point five million"."""
    whole, *decimals = (part.split() for part in re.split("point|dot", " ".join(words)))
    scales = [word for part in decimals for word in part if SCALES.get(word, 0) > 100]
    return [digits(whole), *(digits(part).rstrip("0") for part in decimals), *scales]


def _whole_number(
    before: Sequence[str], part: Sequence[str], after: Sequence[str], joiners: frozenset[str]
) -> list[str]:
    def belongs(word: str) -> bool:
        return is_numeric(word) or word in joiners

    return [*list(takewhile(belongs, before[::-1]))[::-1], *part, *takewhile(belongs, after)]


def _minuses(before: Sequence[str], part: Sequence[str], after: Sequence[str]) -> int:
    """Those that open a number. Between two numbers, or in an address, it is a dash read out."""
    words = [before[-1] if before else "", *part, after[0] if after else ""]
    return sum(
        word == "minus" and not is_numeric(last) and (is_numeric(following) or following in _UNITS)
        for last, word, following in zip(words, words[1:], words[2:], strict=False)
    )


def may_be_one_reading(
    before: Sequence[str], ours: Sequence[str], theirs: Sequence[str], after: Sequence[str]
) -> bool:
    """The same, where the written form is not known."""
    around = [*before[-3:], *ours, *theirs, *after[:3]]
    if is_an_address(around) or is_teen_or_ty_by_ear(ours, theirs, after):
        return True
    in_a_number = any(map(is_numeric, [*before[-1:], *after[:1]]))
    return same_number(before, ours, theirs, after, in_a_number, _JOINERS | _UNITS)


def is_numeric(word: str) -> bool:
    return word in _VALUES or word in _REPEATS


def digits(words: Sequence[str]) -> str:
    """The same for "twelve fifty", "one two five oh" and "a thousand two hundred and fifty"."""
    return "".join(map(str, _groups(words)))


def _groups(words: Sequence[str]) -> list[int]:
    numbers: list[int] = []
    room, times = 0, 1
    for word in words:
        if not is_numeric(word):
            # "Thirty to five" is not 35, but "a hundred and five" is 105.
            room *= word == "and"
            continue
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
    return numbers
