"""What a dash or a point in a number stands for, by the text around it."""

import re
from typing import Literal

_REACH = 24
_UNIT = re.compile(
    r" ?(?:[%°℃℉]|(?:per ?cent|[kmcµn]?[glm]|mcg|[kmgt]b|[kmg]?hz|kwh?|lbs?|oz|ft|mph|feet|times"
    r"|(?:kilo|milli|micro|centi|mega|giga|tera)\w+|thousand|[mb]illion|inch(?:es)?"
    r"|(?:gram|lit(?:er|re)|met(?:er|re)|mile|ounce|gallon|degree|second|minute|hour|day|week"
    r"|month|year|tablet|unit|point)s?)\b)",
    re.IGNORECASE,
)
_HALF_OF_DAY = r" ?[ap]\.?m\b"
_BEFORE_A_TIME = re.compile(r"\b(?:at|by|from|until|till|before|after) $", re.IGNORECASE)
_BEFORE_A_LABEL = re.compile(
    r"(?:[^\W_]|\d\.|(?i:\b(?:version|release|build|section|chapter|clause|figure|table|step) )"
    r"|(?:[\w,] [A-Z]|\w[A-Z])\w* )$"
)
_START_OF_A_RANGE = re.compile(rf"\d(?:%|°[CF]?|{_HALF_OF_DAY}\.?)? +$", re.IGNORECASE)
_BULLET = re.compile(r"\n[ \t]*[-\N{EN DASH}]")


def _before(match: re.Match[str]) -> str:
    return match.string[max(0, match.start() - _REACH) : match.start()]


def is_a_minus(dash: re.Match[str]) -> bool:
    """Whether it can be nothing else: no hyphen, range or bullet."""
    text, before = dash.string, _before(dash)
    if text[dash.end()] == " " or re.search(r"[^\s(\[:=\"“*]\Z", before):
        return False
    if dash[0] == "\N{MINUS SIGN}":
        return True
    if re.search(r"\n[ \t]*\Z", before) or not before:
        nearby = f"\n{text[max(0, dash.start() - 200) : dash.end() + 200]}"
        return len(_BULLET.findall(nearby)) < 2
    return not _START_OF_A_RANGE.search(before)


def use_of_decimal(number: re.Match[str]) -> Literal["measure", "time", "label", "amount"]:
    """A measure has a unit, as in "1.5 mg". A label is like "version 3.11" or "555.0107.22"."""
    text, before, end = number.string, _before(number), number.end()
    if _UNIT.match(text, end):
        return "measure"
    if re.fullmatch(r"(?:[01]?\d|2[0-4])\.[0-5]\d", number[0]) and (
        _BEFORE_A_TIME.search(before) or re.match(_HALF_OF_DAY, text[end : end + 6], re.IGNORECASE)
    ):
        return "time"
    is_label = _BEFORE_A_LABEL.search(before) or re.match(r"\.\d", text[end : end + 2])
    return "label" if is_label else "amount"
