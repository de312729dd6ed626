"""Written English as the words that may be spoken for it.

"1250" can be read in several ways, so each piece of text gets all its usual readings, the most
likely first, and the aligner takes the one that was heard.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable
from itertools import product

from num2words import num2words

Readings = tuple[str, ...]
"""Each is lower-case words with spaces between. An empty one means that nothing is said."""

_MONTHS = (
    "january", "february", "march", "april", "may", "june", "july", "august", "september",
    "october", "november", "december",
)  # fmt: skip
_CURRENCIES = {
    "$": ("dollar", "cent", "cents"),
    "€": ("euro", "cent", "cents"),
    "£": ("pound", "penny", "pence"),
    "¥": ("yen", "sen", "sen"),
    "₹": ("rupee", "paisa", "paise"),
}
_SCALES = {"k": "thousand", "m": "million", "b": "billion", "bn": "billion"}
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
    "mm": "millimeters", "kg": "kilograms", "mg": "milligrams", "ml": "milliliters",
    "lb": "pounds", "lbs": "pounds", "oz": "ounces", "ft": "feet", "hr": "hour", "hrs": "hours",
    "min": "minutes", "mins": "minutes", "sec": "seconds", "mph": "miles per hour|miles an hour",
    "kb": "kilobytes", "mb": "megabytes", "gb": "gigabytes", "tb": "terabytes", "hz": "hertz",
    "usd": "dollars|u s dollars", "eur": "euros", "gbp": "pounds", "f": "f|fahrenheit",
    "c": "c|celsius", "mon": "monday", "tue": "tuesday", "thu": "thursday", "fri": "friday",
    "sept": "september", "e.g": "for example", "i.e": "that is",
    **{month[:3]: month for month in _MONTHS},
}  # fmt: skip
_LONGEST_QUANTITY = 15
_NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)"


def _say(number: int, form: str = "cardinal") -> str:
    return re.sub(r"\W+", " ", num2words(number, to=form))


def _either(*parts: Iterable[str]) -> list[str]:
    """Every way of saying the parts one after another."""
    return [" ".join(filter(None, choice)) for choice in product(*parts)]


def _digit_by_digit(digits: str) -> list[str]:
    said = " ".join(_say(int(digit)) for digit in digits)
    return [said, said.replace("zero", "oh")]


def _integer(written: str) -> list[str]:
    digits = written.replace(",", "")
    if len(digits) > _LONGEST_QUANTITY:
        return _digit_by_digit(digits)
    full = _say(int(digits))
    quantity = [full.replace(" and ", " "), full, re.sub("^one ", "a ", full)]
    in_pairs = []
    if len(digits) in (3, 4):
        head, tail = _say(int(digits[:-2])), int(digits[-2:])
        in_pairs = [f"{head} {'oh ' * (tail < 10)}{_say(tail)}" if tail else f"{head} hundred"]
    if len(digits) > 1 and digits[0] == "0":
        return _digit_by_digit(digits) + quantity + in_pairs
    if re.fullmatch(r"19\d\d|20[1-9]\d", written):
        return in_pairs + quantity + _digit_by_digit(digits)
    # "June 5" is said "June fifth".
    day = _ordinal(digits) if 0 < int(digits) <= 31 else []
    return quantity + in_pairs + _digit_by_digit(digits) + day


def _number(whole: str, fraction: str | None = None) -> list[str]:
    if not fraction:
        return _integer(whole)
    decimals = _digit_by_digit(fraction) + _integer(fraction)[:1]
    return _either(_integer(whole)[:2] if whole else ["", "zero"], ["point", "", "dot"], decimals)


def _ordinal(digits: str) -> list[str]:
    return [_say(int(digits), "ordinal")]


def _decade(digits: str) -> list[str]:
    return [re.sub("y$", "ie", said) + "s" for said in _integer(digits)] + _either(
        _integer(digits)[:1], ["seconds"]
    )


def _money(sign: str, whole: str, fraction: str | None, scale: str | None) -> list[str]:
    unit, cent, cents = _CURRENCIES[sign]
    units = [unit if whole == "1" and not scale else f"{unit}s"]
    amounts = _either(_number(whole, fraction), [_SCALES.get((scale or "").lower(), scale or "")])
    plain = _either(amounts, [*units, ""]) + _either([unit], amounts)
    if scale or not fraction or len(fraction) != 2:
        return plain
    if fraction == "00":
        return _either(_integer(whole), units) + plain
    small = [f"{_say(int(fraction))} {cent if fraction == '01' else cents}"]
    if whole == "0":
        return small + plain
    with_cents = _either(["and", ""], small) + _integer(fraction)[:1]
    return _either(_integer(whole), [*units, ""], with_cents) + plain


def _clock(hour: str, minute: str) -> list[str]:
    hours = [_say(int(hour)), _say(int(hour) % 12 or 12)]
    if minute == "00":
        return _either(hours, ["", "o'clock", "hundred", "zero zero"])
    said = _say(int(minute))
    return _either(hours, [f"oh {said}", f"zero {said}"] if minute[0] == "0" else [said])


def _date(year: str, month: str, day: str) -> list[str]:
    years = _integer(year)[:3]
    as_numbers = _either(_integer(month)[:1], _integer(day)[:1], years)
    if not 1 <= int(month) <= 12:
        return as_numbers
    name = [_MONTHS[int(month) - 1]]
    british = _either(["the", ""], _ordinal(day), ["of"], name, years)
    return _either(name, _ordinal(day), years) + british + as_numbers


def _iso_date(year: str, month: str, day: str) -> list[str]:
    dashed = _either(
        _integer(year)[:2], ["dash", ""], _integer(month)[:1], ["dash", ""], _integer(day)[:1]
    )
    return _date(year, month, day) + dashed


def _slashed_date(first: str, second: str, year: str) -> list[str]:
    slashed = _either(
        _integer(first)[:1], ["slash"], _integer(second)[:1], ["slash"], _integer(year)[:2]
    )
    return _date(year, first, second) + _date(year, second, first) + slashed


def _word(written: str) -> list[str]:
    word = written.lower()
    letters = word.replace(".", "")
    spelled = [" ".join(letters)] if "'" not in word else []
    if word in _ABBREVIATIONS:
        return [*_ABBREVIATIONS[word].split("|"), letters, *spelled]
    if "." in word or not re.search("[^b-df-hj-np-tv-xz]", word):
        return [*spelled, letters]
    return [letters, *spelled] if written.isupper() and len(word) <= 6 else [letters]


def _tag(inside: str) -> list[str]:
    """Markup such as [laughs] or <break/> is silent, but a transcript's [um] is not."""
    return ["", " ".join(re.findall(r"[^\W\d_]+", inside.lower()))]


def _emoji(symbol: str) -> list[str]:
    return ["", unicodedata.name(symbol, "").lower().replace("-", " ")]


_RULES: list[tuple[str, Callable[..., list[str]]]] = [
    (r"\[([^\[\]]{1,40})\]", _tag),
    (r"</?[a-z][^<>]{0,200}>", lambda: [""]),
    (
        rf"([{''.join(_CURRENCIES)}]) ?({_NUMBER})(?:\.(\d+))?"
        r"(?: ?(thousand|million|billion|trillion|bn|[kmb])\b)?",
        _money,
    ),
    (r"(\d{4})-(\d\d)-(\d\d)(?!\d)", _iso_date),
    (r"(\d\d?)/(\d\d?)/(\d{4}|\d\d)(?!\d)", _slashed_date),
    (r"(\d\d?):(\d\d)(?!\d)", _clock),
    (r"(\d{1,9})(?:st|nd|rd|th)\b", _ordinal),
    (r"(\d{1,3}0)'?s\b", _decade),
    (rf"({_NUMBER}|(?<!\w)(?=\.\d))(?:\.(\d+))?", _number),
    (r"((?:[a-z]\.)+[a-z](?![a-z])|[^\W\d_½¼¾]+(?:'[^\W\d_]+)*)", _word),
    (r"(?<=\w)\.(?=\w)", lambda: ["", "dot"]),
    (r"(?:-|\N{EN DASH}|\N{MINUS SIGN})(?= ?\d)", lambda: ["", "to", "dash", "minus"]),
    (f"([{re.escape(''.join(_SYMBOLS))}])", lambda sign: _SYMBOLS[sign].split("|")),
    (r"([\u2600-\u27bf\U0001f300-\U0001faff])", _emoji),
]
_PATTERNS = [(re.compile(pattern, re.IGNORECASE), read) for pattern, read in _RULES]
_TYPOGRAPHY = str.maketrans(
    "\N{RIGHT SINGLE QUOTATION MARK}\N{MODIFIER LETTER APOSTROPHE}\N{NO-BREAK SPACE}",
    "'' ",
    "\N{SOFT HYPHEN}\N{ZERO WIDTH JOINER}",
)


def readings(text: str) -> list[Readings]:
    """The readings of each piece of `text`, in order."""
    text = unicodedata.normalize("NFC", text).translate(_TYPOGRAPHY)
    pieces: list[Readings] = []
    position = 0
    while position < len(text):
        for pattern, read in _PATTERNS:
            if match := pattern.match(text, position):
                pieces.append(tuple(dict.fromkeys(read(*match.groups()))))
                position = match.end()
                break
        else:
            position += 1
    return [piece for piece in pieces if any(piece)]
