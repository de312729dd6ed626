"""The usual English readings of numbers, money, times and dates, the most likely first."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise, product

from num2words import num2words

MONTHS = (
    "january", "february", "march", "april", "may", "june", "july", "august", "september",
    "october", "november", "december",
)  # fmt: skip
CURRENCIES = {
    "$": ("dollar", "cent", "cents"),
    "€": ("euro", "cent", "cents"),
    "£": ("pound", "penny", "pence"),
    "¥": ("yen", "sen", "sen"),
    "₹": ("rupee", "paisa", "paise"),
}
CURRENCY_CODES = {"usd": "$", "eur": "€", "gbp": "£", "jpy": "¥", "inr": "₹"}
_RANGE = ("to", "", "dash", "through", "and")
_SCALES = {"k": "thousand", "m": "million", "b": "billion", "bn": "billion"}
_LATER_IN_THE_DAY = ("in the afternoon", "in the evening", "at night")
_LONGEST_QUANTITY = 15


@lru_cache(maxsize=4096)
def cardinal(number: int, english: str = "en") -> str:
    return re.sub(r"\W+", " ", num2words(number, lang=english))


def _either(*parts: Iterable[str]) -> list[str]:
    """Every way of saying the parts one after another."""
    return [" ".join(filter(None, choice)) for choice in product(*parts)]


def _digit_by_digit(digits: str) -> list[str]:
    said = " ".join(cardinal(int(digit)) for digit in digits)
    return [said, said.replace("zero", "oh")]


def _integer(written: str) -> list[str]:
    digits = written.replace(",", "")
    if len(digits) > _LONGEST_QUANTITY:
        return _digit_by_digit(digits)
    full = cardinal(int(digits))
    quantity = [full.replace(" and ", " "), full, re.sub("^one ", "a ", full)]
    if re.search(r",\d\d,", written):
        indian = cardinal(int(digits), "en_IN")
        quantity += [indian, re.sub(" (?:lakh|crore)", "", indian)]
    in_pairs = []
    if len(digits) in (3, 4):
        head, tail = cardinal(int(digits[:-2])), int(digits[-2:])
        in_pairs = [f"{head} {'oh ' * (tail < 10)}{cardinal(tail)}" if tail else f"{head} hundred"]
        if len(digits) == 4 and tail and digits[1] != "0":
            in_pairs.append(f"{head} hundred {cardinal(tail)}")
    if len(digits) > 1 and digits[0] == "0":
        return _digit_by_digit(digits) + quantity + in_pairs
    if re.fullmatch(r"19\d\d|20[1-9]\d", written):
        return in_pairs + quantity + _digit_by_digit(digits)
    return quantity + in_pairs + _digit_by_digit(digits)


def number(whole: str, fraction: str | None = None) -> list[str]:
    """A bare one may be a day: "June 5" is said "June fifth"."""
    may_be_a_day = not fraction and re.fullmatch("[1-9]|[12][0-9]|3[01]", whole)
    return _quantity(whole, fraction) + (ordinal(whole) if may_be_a_day else [])


def _quantity(whole: str, fraction: str | None) -> list[str]:
    if not fraction:
        return _integer(whole)
    wholes = _integer(whole)[:3] if whole.strip("0") else ["zero", "", "oh", "nought"]
    said = _either(wholes, ["point"], _decimals(fraction))
    if not (significant := fraction.rstrip("0")):
        return said + _integer(whole or "0")[:3]
    if significant == "5":
        said += _either(wholes, ["and a half"]) if whole.strip("0") else ["half", "half a"]
    return said


def _decimals(fraction: str) -> list[str]:
    return _digit_by_digit(fraction) + _integer(fraction)[:1]


def label(whole: str, fraction: str) -> list[str]:
    """A version, a section or a part of an address, whose point need not be said."""
    return _either(_integer(whole or "0")[:2], ["point", "", "dot"], _decimals(fraction))


def price(whole: str, fraction: str) -> list[str]:
    """As in "four ninety nine". Only two decimals are understood without their point."""
    if len(fraction) != 2 or not whole.strip("0"):
        return []
    cents = _digit_by_digit(fraction) if fraction[0] == "0" else [cardinal(int(fraction))]
    return _either(_integer(whole), cents)


def ordinal(digits: str) -> list[str]:
    return [re.sub(r"\W+", " ", num2words(int(digits), to="ordinal"))]


def decade(digits: str) -> list[str]:
    return [re.sub("y$", "ie", said) + "s" for said in _integer(digits)] + _either(
        _integer(digits)[:1], ["seconds"]
    )


def span(low: str, high: str) -> list[str]:
    """A range, or a score."""
    return _either(number(low), [*_RANGE, "or"], number(high))


def money_range(
    sign: str, low: str, low_scale: str | None, high: str, scale: str | None
) -> list[str]:
    """Its unit and scale are said at the high end, or at both."""
    lows = money(sign, low, None, low_scale) + money(sign, low, None, low_scale or scale)[:2]
    if low_scale in (None, scale):
        lows = _integer(low) + lows
    return _either(*map(dict.fromkeys, (lows, _RANGE, money(sign, high, None, scale))))


def money(sign: str, whole: str, fraction: str | None, scale: str | None) -> list[str]:
    if code := CURRENCY_CODES.get(sign.lower()):
        spelled, amounts = [" ".join(sign.lower())], money(code, whole, fraction, scale)
        national = [said.replace("dollar", "u s dollar") for said in amounts[:2]]
        return amounts + national + _either(spelled, amounts)
    unit, cent, cents = CURRENCIES[sign]
    units = [unit if (whole == "1" and not scale) or unit == "yen" else f"{unit}s"]
    scale = (scale or "").lower()
    amounts = _either(_quantity(whole, fraction), dict.fromkeys([_SCALES.get(scale, scale), scale]))
    plain = _either(amounts, [*units, ""]) + _either([unit], amounts)
    wholes = _either(_integer(whole) + ["a"] * (whole == "1"), units)
    if scale or len(fraction or "00") != 2:
        return plain
    if not fraction or fraction == "00":
        return wholes + plain
    small = [f"{cardinal(int(fraction))} {cent if fraction == '01' else cents}"]
    if whole == "0":
        return small + plain
    with_cents = _either(["and", ""], small)
    return (
        _either(wholes, with_cents + _integer(fraction)[:1])
        + _either(_integer(whole), with_cents)
        + _either(["", unit], price(whole, fraction))
        + _either(price(whole, fraction), units)
        + plain
    )


def clock(hour: str, minute: str) -> list[str]:
    said = _on_the_dial(hour, minute)
    if hour[0] != "0" and int(hour) <= 12:
        return said
    # A time on the 24-hour clock may be put into the other.
    half = ["a m", "in the morning"] if int(hour) % 24 < 12 else ["p m", *_LATER_IN_THE_DAY]
    return said + _either(_on_the_dial(str(int(hour) % 12 or 12), minute), half)


def stopwatch(hours: str, minutes: str, seconds: str) -> list[str]:
    """A length of time, or a time of day with its seconds."""
    hour, minute, second = (
        [f"{cardinal(int(count))} {unit}{'s' * (int(count) != 1)}", *[""] * (not int(count))]
        for count, unit in ((hours, "hour"), (minutes, "minute"), (seconds, "second"))
    )
    times = [*clock(hours, minutes)[:4], f"{cardinal(int(hours))} {cardinal(int(minutes))}"]
    as_numbers = _either(times, [*_integer(seconds)[:3], *second])
    return as_numbers + list(filter(None, _either(hour, minute, ["and", ""], second)))


def height(feet: str, inches: str) -> list[str]:
    return _either(_integer(feet)[:1], ["foot", "feet", ""], _integer(inches)[:1], ["", "inches"])


def _on_the_dial(hour: str, minute: str) -> list[str]:
    hours = [cardinal(int(hour)), cardinal(int(hour) % 12 or 12)]
    hours += [f"{zero} {hours[0]}" for zero in ("oh", "zero") if hour[0] == "0"]
    if minute == "00":
        named = {0: ["midnight"], 12: ["noon", "midnight"]}.get(int(hour), [])
        return _either(hours, ["", "o'clock", "hundred", "zero zero"]) + named
    said = cardinal(int(minute))
    plain = _either(hours, [f"oh {said}", f"zero {said}"] if minute[0] == "0" else [said])
    distance = min(int(minute), abs(60 - int(minute)))
    amount = {15: ["quarter", "a quarter"], 30: ["half"]}.get(distance, [cardinal(distance)])
    if int(minute) <= 30:
        return plain + _either(amount, ["past"], hours[1:2])
    return plain + _either(amount, ["to"], [cardinal(int(hour) % 12 + 1)])


def _date(year: str, month: str, day: str) -> list[str]:
    years = _integer(year)[:3]
    as_numbers = _either(_integer(month)[:1], _integer(day)[:1], years)
    if not 1 <= int(month) <= 12:
        return as_numbers
    name = [MONTHS[int(month) - 1]]
    british = _either(["the", ""], ordinal(day), ["of"], name, years)
    return _either(name, ordinal(day), years) + british + as_numbers


def iso_date(year: str, month: str, day: str) -> list[str]:
    dashed = _either(
        _integer(year)[:2], ["dash", ""], _integer(month)[:1], ["dash", ""], _integer(day)[:1]
    )
    return _date(year, month, day) + dashed


def slashed_date(first: str, second: str, year: str) -> list[str]:
    slashed = _either(
        _integer(first)[:1], ["slash"], _integer(second)[:1], ["slash"], _integer(year)[:2]
    )
    return _date(year, first, second) + _date(year, second, first) + slashed


def dotted_date(day: str, month: str, year: str) -> list[str]:
    dot = ["dot", "point", "dash", ""]
    dotted = _either(_integer(day)[:1], dot, _integer(month)[:2], dot, _integer(year))
    return _date(year, month, day) + _date(year, day, month) + dotted


def month_of_year(month: str, year: str) -> list[str]:
    """As on a bank card. With two digits it may be a day of the month too."""
    years = _integer(year)[:3] + _integer(f"20{year[-2:]}")[:3]
    named = _either([MONTHS[int(month) - 1]], ["", "of"], years)
    slashed = _either(_integer(month)[:3], ["", "slash"], _integer(year)[:3])
    return slashed + named + fraction(month, year)


def fraction(above: str, below: str) -> list[str]:
    """A fraction, a score, or a day of the year."""
    top, bottom = cardinal(int(above)), cardinal(int(below))
    part = {"2": ["half"], "4": ["quarter", "fourth"]}.get(below, ordinal(below))
    parts = part if above == "1" else [f"{name}s" for name in part]
    days = [
        f"{MONTHS[int(month) - 1]} {ordinal(day)[0]}"
        for month, day in ((above, below), (below, above))
        if 1 <= int(month) <= 12
    ]
    return (
        _either([top], ["", "slash", "per", "or", "of", "over", "out of"], [bottom])
        + _either([top, "a", "and a", ""] if above == "1" else [top, f"and {top}"], parts)
        + days
    )


def roman(written: str) -> list[str]:
    """Of I, V and X. Some synthesisers say "roman" first."""
    values = [{"I": 1, "V": 5, "X": 10}[letter] for letter in written]
    value = sum(-one if one < after else one for one, after in pairwise([*values, 0]))
    return _either(["", "roman"], [cardinal(value)]) + _either(["the"], ordinal(str(value)))


def in_language(written: str, language: str) -> list[str]:
    """Each run of digits as a quantity, in a language other than English."""
    runs = re.findall(rf"\d{{1,{_LONGEST_QUANTITY}}}", written)
    try:
        said = " ".join(num2words(int(digits), lang=language) for digits in runs)
    except NotImplementedError, OverflowError:
        said = " ".join(runs)
    return [said.lower().replace("-", " ")]
