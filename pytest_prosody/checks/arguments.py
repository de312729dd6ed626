"""Checking the arguments that set a check's limits, before any audio is measured."""

import math
from collections.abc import Collection, Iterable, Mapping
from numbers import Real
from typing import Any

from pytest_prosody.checks.report import Limits
from pytest_prosody.errors import SettingsError, unknown_name
from pytest_prosody.extraction.measures import measure_named
from pytest_prosody.extraction.measures.measure import Tolerance
from pytest_prosody.options import split_names

DEFAULT_BAND = (5.0, 95.0)


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and not math.isnan(value)


def _pair(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else ()


def _mapping(name: str, value: object, example: str) -> Mapping[Any, Any]:
    if value is not None and not isinstance(value, Mapping):
        raise SettingsError(f"`{name}` is {value!r}. Give a mapping, such as {example}.")
    return value or {}


def parse_band(band: object) -> tuple[float, float]:
    ends = DEFAULT_BAND if band is None else _pair(band)
    if not (len(ends) == 2 and all(map(_is_number, ends)) and 0 <= ends[0] < ends[1] <= 100):
        raise SettingsError(f"`band` is {band!r}. Give two rising percentiles, such as (5, 95).")
    if ends[1] <= 1:
        raise SettingsError(f"`band` is {band!r}. Percentiles run to 100, as in (5, 95).")
    if ends == (0, 100):
        raise SettingsError(
            "The band (0, 100) holds every value, so nothing could fail. Narrow it."
        )
    return float(ends[0]), float(ends[1])


def parse_bounds(bounds: object) -> dict[str, Limits]:
    parsed = {}
    for name, given in _mapping("bounds", bounds, "{'speech_rate': (150, 190)}").items():
        ends = _pair(given)
        numbers = [end for end in ends if end is not None]
        valid = len(ends) == 2 and all(map(_is_number, numbers)) and numbers == sorted(numbers)
        if not valid or not any(map(math.isfinite, numbers)):
            raise SettingsError(
                f"The bounds of {name} are {given!r}. Give (low, high), with None for an open end."
            )
        low, high = (float(end) if end is not None and math.isfinite(end) else None for end in ends)
        parsed[measure_named(name).name] = low, high
    return parsed


def parse_tolerances(tolerance: object) -> dict[str, Tolerance]:
    parsed = {}
    example = "{'f0_mean': 8, 'speech_rate': '10%'}"
    for name, given in _mapping("tolerance", tolerance, example).items():
        written = str(given).strip()
        try:
            amount = float(written.removesuffix("%"))
        except ValueError:
            amount = math.nan
        if not 0 <= amount < math.inf:
            raise SettingsError(
                f"The tolerance of {name} is {given!r}. Give a number in its unit, or a percent "
                "such as '10%'."
            )
        relative = written.endswith("%")
        parsed[measure_named(name).name] = Tolerance(amount / 100 if relative else amount, relative)
    return parsed


def select_kinds(kinds: str | Collection[str], known: Collection[str]) -> tuple[str, ...]:
    names = _pair(split_names(kinds))
    if not names:
        raise SettingsError("`kinds` is empty. Name a kind of fault, or leave it out for all.")
    for name in names:
        if str(name) not in known:
            raise SettingsError(unknown_name("kind of fault", name, known))
    return tuple(dict.fromkeys(names))


def limits_by_name(
    limits: object, known: Collection[str], negative: Collection[str] = ()
) -> dict[str, float]:
    parsed = {}
    for name, limit in _mapping("limits", limits, "{'dead_air': 2.0}").items():
        select_kinds([name], known)
        if not (_is_number(limit) and math.isfinite(limit) and (limit < 0) == (name in negative)):
            expected = "dB below 0, such as -20" if name in negative else "a number, 0 or more"
            raise SettingsError(f"The limit of {name} is {limit!r}. Give {expected}.")
        parsed[name] = float(limit)
    return parsed
