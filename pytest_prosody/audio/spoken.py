"""Written English as the words that may be spoken for it.

"1250" can be read in several ways, so each piece of text gets all its usual readings, the most
likely first, and the aligner takes the one that was heard.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from pytest_prosody.audio import context, numerals
from pytest_prosody.audio.markup import OPTIONAL, without_markup

Readings = tuple[str, ...]
"""Each is lower-case words with spaces between. An empty one means that nothing is said."""
Kind = Literal["word", "name", "number", "amount", "free"]
"""A `free` piece, such as an abbreviation or a part of a URL, has more readings than are listed.
An `amount` has decimals or is a range, so its digits cannot be grouped in just any way."""


class Piece(NamedTuple):
    readings: Readings
    kind: Kind


_SYMBOLS = {
    "%": "percent", "&": "and", "+": "plus|", "@": "at", "=": "equals|", "°": "degrees",
    "#": "|number|hashtag|pound", "/": "|slash|per|or", "\N{MULTIPLICATION SIGN}": "times|by",
    "_": "|underscore", "*": "|star|times", "~": "|about", "½": "and a half|half|one half",
    "¼": "and a quarter|a quarter|one quarter", "¾": "and three quarters|three quarters",
}  # fmt: skip
_ABBREVIATIONS = {
    "mr": "mister", "mrs": "missus", "ms": "miz|milliseconds", "dr": "doctor|drive",
    "st": "street|saint", "ave": "avenue", "blvd": "boulevard", "rd": "road", "apt": "apartment",
    "jr": "junior", "sr": "senior", "prof": "professor", "vs": "versus", "etc": "et cetera",
    "approx": "approximately", "dept": "department", "inc": "incorporated", "ltd": "limited",
    "ext": "extension", "ok": "okay", "km": "kilometers", "cm": "centimeters",
    "tsp": "teaspoon|teaspoons", "tbsp": "tablespoon|tablespoons", "mcg": "micrograms",
    "mm": "millimeters", "kg": "kilograms|kilos", "mg": "milligrams", "ml": "milliliters",
    "lb": "pounds", "lbs": "pounds", "oz": "ounces", "ft": "feet", "hr": "hour", "hrs": "hours",
    "min": "minutes", "mins": "minutes", "sec": "seconds", "mph": "miles per hour|miles an hour",
    "kb": "kilobytes", "mb": "megabytes", "gb": "gigabytes", "tb": "terabytes", "hz": "hertz",
    "usd": "dollars|u s dollars", "eur": "euros", "gbp": "pounds", "f": "f|fahrenheit",
    "c": "c|celsius", "mon": "monday", "tue": "tuesday", "thu": "thursday", "fri": "friday",
    "mi": "miles", "mo": "month", "tues": "tuesday", "thurs": "thursday", "sept": "september",
    "e.g": "for example", "i.e": "that is",
    "http": "h t t p|", "https": "h t t p s|", "www": "w w w|",
    **{month[:3]: month for month in numerals.MONTHS},
}  # fmt: skip
# These are words too.
_DAYS = {"Wed": "wednesday", "Sat": "saturday", "Sun": "sunday"}
_CURRENCIES = "".join(numerals.CURRENCIES)
_CURRENCY = rf"[{_CURRENCIES}]|\b(?a:{'|'.join(numerals.CURRENCY_CODES)})"
_SCALE = r"(?: ?(thousand|million|billion|trillion|bn|[kmb])\b)?"
_DASH = r"[-\N{EN DASH}]"
_NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d\d?(?:,\d\d){1,3},\d{3}(?!\d)|\d+)"
# Vowel signs and accents are part of a word, though `\w` leaves them out.
_MARKS = "".join(
    mark for mark in map(chr, range(0x300, 0x12000)) if unicodedata.category(mark)[0] == "M"
)
_LETTERS = rf"[^\W\d_½¼¾](?:[^\W\d_½¼¾]|[{_MARKS}])*"
_ORDINARY_WORDS = ("a", "i", "may")
_END_OF_SENTENCE = re.compile(r"(?:^|[!?:\n]|(?<!\b[DMS]r)(?<!\bMs)(?<!\bMrs)\.)\W*$")
_ADDRESS = re.compile(r"://|\w@\w|\w\.[a-z]{2}|\w/[a-z]|\\\w|\w_\w")


def _word(written: str) -> list[str]:
    word = written.lower()
    letters = word.replace(".", "")
    spelled = [" ".join(letters)] if "'" not in word else []
    if word in _ABBREVIATIONS:
        return [*_ABBREVIATIONS[word].split("|"), letters, *spelled]
    if "." in word or not re.search("[^b-df-hj-np-tv-xz]", word):
        return [*spelled, letters]
    return [letters, *spelled] if written.isupper() and len(word) <= 6 else [letters]


def _roman(written: str) -> list[str]:
    return _word(written) + numerals.roman(written)


def _tag(inside: str) -> list[str]:
    """A direction such as [laughs] is silent, but a transcript's [um] is not."""
    return ["", " ".join(max(piece.readings[:2], key=bool) for piece in pieces(inside))]


def _sign(symbol: str) -> list[str]:
    return ["", unicodedata.name(symbol, "").lower().replace("-", " ")]


def _dash() -> list[str]:
    return ["", "to", "through", "dash", "minus", "negative"]


_RULES: list[tuple[str, Callable[..., list[str]]]] = [
    (OPTIONAL.pattern, _tag),
    (r"\N{LEFT BLACK LENTICULAR BRACKET}(.{1,40}?)\N{RIGHT BLACK LENTICULAR BRACKET}", _tag),
    (
        rf"({_CURRENCY}) ?({_NUMBER}){_SCALE}{_DASH}\1?({_NUMBER})(?![.,]?\d){_SCALE}",
        numerals.money_range,
    ),
    (rf"({_CURRENCY}) ?({_NUMBER})(?:\.(\d+))?{_SCALE}", numerals.money),
    (
        rf"(?<![\d,])({_NUMBER})(?:[.,](\d+))? ?([{_CURRENCIES}])(?! ?\d)",
        lambda whole, fraction, sign: numerals.money(sign, whole, fraction, None),
    ),
    (r"(\d{4})-(\d\d)-(\d\d)(?!\d)", numerals.iso_date),
    (r"(\d\d?)/(\d\d?)/(\d{4}|\d\d)(?!\d)", numerals.slashed_date),
    (r"(\d\d?)[.-](\d\d?)[.-]((?:19|20)\d\d)(?![.-]?\d)", numerals.dotted_date),
    (r"(?<![\w/])(0[1-9]|1[0-2])/(20\d\d|\d\d)(?![\w/]|[.,]\d)", numerals.month_of_year),
    (rf"(?<![\w.-])([1-9]\d?){_DASH}([1-9]\d?)(?= ?[a-z°]{{2}}| ?%|[.?!](?!\S))", numerals.span),
    (r"(\d\d?):([0-5]\d):([0-5]\d)(?!\d)", numerals.stopwatch),
    (r"([3-7])' ?(1[01]|\d)(?:\"|''|\N{RIGHT DOUBLE QUOTATION MARK})", numerals.height),
    (r"(?<=\d) ?x(?![a-z])", lambda: ["x", "times", "by"]),
    (r"(?<!/)([1-9]\d?)/([1-9]\d?|0[1-9])(?![\w/]|[.,]\d)", numerals.fraction),
    (r"(\d\d?):(\d\d)(?!\d)", numerals.clock),
    (r"(\d{1,9})(?:st|nd|rd|th)\b", numerals.ordinal),
    (r"(\d{1,3}0)'?s\b", numerals.decade),
    (rf"({_NUMBER}|(?<!\w)(?=\.\d))(?:\.(\d+))?", numerals.number),
    (r"(?-i:\b(?=[IVX]{2})(X{0,3}(?:IX|IV|V?I{0,3}))\b(?!'))", _roman),
    (r"(?-i:(Wed|Sat|Sun)\b(?=[.,-]| \d))", lambda day: [day.lower(), _DAYS[day]]),
    (r"\((?=\d{3}\) ?\d{3}[-. ]\d{4})", lambda: ["", "area code"]),
    (r"(?<!\w)<3(?! ?[\w%]|[.,:/]\d)", lambda: ["", "heart", "love", "less than three"]),
    (r"no\.(?= ?\d)", lambda: ["no", "number"]),
    (rf"((?:[a-z]\.)+[a-z](?![a-z])|{_LETTERS}(?:'{_LETTERS})*)", _word),
    (rf"(?-i:(?<=[a-z]) ?{_DASH} ?(?=[A-Z]))", lambda: ["", "to", "through"]),
    (r":(?=//)", lambda: ["", "colon"]),
    (r"(?<=\w)\.(?=\w)", lambda: ["", "dot"]),
    (rf"[-\N{{EN DASH}}\N{{MINUS SIGN}}](?= ?[{_CURRENCIES}]?\.?\d)", _dash),
    (f"([{re.escape(''.join(_SYMBOLS))}])", lambda sign: _SYMBOLS[sign].split("|")),
    (r"([¢§©®±²³÷<>^\u2100-\u2bff\u3380-\u33ff\U0001f300-\U0001faff])", _sign),
]
_PATTERNS = [(re.compile(pattern, re.IGNORECASE), read) for pattern, read in _RULES]
_TYPOGRAPHY = str.maketrans(
    "\N{RIGHT SINGLE QUOTATION MARK}\N{MODIFIER LETTER APOSTROPHE}\N{NO-BREAK SPACE}",
    "'' ",
    "\N{SOFT HYPHEN}\N{ZERO WIDTH JOINER}\N{ZERO WIDTH NON-JOINER}",
)


def pieces(text: str, language: str = "en") -> list[Piece]:
    """Each piece of `text` that may be spoken, in order."""
    text = unicodedata.normalize("NFC", without_markup(text)).translate(_TYPOGRAPHY)
    in_address = bytearray(len(text))
    for token in re.finditer(r"\S+", text):
        if _ADDRESS.search(token[0]):
            in_address[token.start() : token.end()] = b"\1" * len(token[0])
    found = []
    for match, read in _matches(text):
        if language != "en":
            found.append(_in_another_language(match[0], read in (_word, _roman), language))
        elif read is _dash and context.is_a_minus(match):
            found.append(Piece(("minus", "negative"), "number"))
        elif read is numerals.number and match[2]:
            found.append(_decimal(match))
        else:
            said = tuple(dict.fromkeys(read(*match.groups())))
            found.append(Piece(said, _kind(match, read, said, bool(in_address[match.start()]))))
    return [piece for piece in found if any(piece.readings)]


def _decimal(match: re.Match[str]) -> Piece:
    whole, fraction = match.groups()
    said, use = numerals.number(whole, fraction), context.use_of_decimal(match)
    others = {"time": numerals.clock, "label": numerals.label, "amount": numerals.price}
    if use in others:
        said += others[use](whole, fraction)
    return Piece(tuple(dict.fromkeys(said)), "number" if use in ("time", "label") else "amount")


def _matches(text: str) -> Iterator[tuple[re.Match[str], Callable[..., list[str]]]]:
    position = 0
    while position < len(text):
        for pattern, read in _PATTERNS:
            if (match := pattern.match(text, position)) and match[0]:
                yield match, read
                position = match.end()
                break
        else:
            position += 1


def _kind(match: re.Match[str], read: object, said: Readings, in_address: bool) -> Kind:
    if read is numerals.height or (read is numerals.span and int(match[1]) < int(match[2])):
        return "amount"
    written = match[0]
    if written[0] not in "[\N{LEFT BLACK LENTICULAR BRACKET}" and re.search(r"[\d½¼¾]", written):
        return "amount" if "." in written else "number"
    if written.lower() in _ORDINARY_WORDS and not in_address:
        return "word"
    if in_address or len(said) > 1 or len(written) == 1:
        return "free"
    before = match.string[max(0, match.start() - 10) : match.start()]
    if not written[0].isupper() or _END_OF_SENTENCE.search(before):
        return "word"
    # As in "Ste. 300".
    return "free" if len(written) <= 4 and match.string.startswith(".", match.end()) else "name"


def _in_another_language(written: str, is_word: bool, language: str) -> Piece:
    if is_word:
        return Piece((written.lower(),), "word")
    return Piece((*numerals.in_language(written, language), ""), "free")
