"""Strata: how users spell them, and which of a table's is the closest."""

import math
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pytest_prosody.errors import SettingsError, unknown_name

StratumSpec = str | Mapping[str, Any] | None
Stratum = Mapping[str, str]

AUTO = "auto"
SEXTILES = ("S1", "S2", "S3", "S4", "S5", "S6")
STATES = ("arousal", "dominance")
LEVELS = {
    "sex": ("female", "male"),
    "age": ("18-29", "30-59", "60+"),
    **dict.fromkeys(STATES, SEXTILES),
}
_ALIASES = {
    "sex": {"f": "female", "m": "male"},
    **{state: {"low": "S1", "high": "S6"} for state in STATES},
}
_ADULT, _AGE_EDGES, _OLDEST = 18, (29, 59), 120
_PRIORITY = ("arousal", "dominance", "age", "sex")


@dataclass(frozen=True)
class Variables:
    """What a table can be stratified by."""

    edges: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """For each state, the five scores between its sextiles."""
    labels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The levels of the user's own variables, in lower case."""

    @property
    def levels(self) -> dict[str, Sequence[str]]:
        return {**LEVELS, **self.labels}

    def resolve(self, spec: StratumSpec) -> dict[str, str]:
        """Each variable's level, or AUTO. One whose value has no level is left out."""
        levels = {name: self.level(name, value) for name, value in self.parse(spec).items()}
        return {name: level for name, level in levels.items() if level is not None}

    def parse(self, spec: StratumSpec) -> dict[str, Any]:
        """Each variable with its value as given."""
        if isinstance(spec, str) and spec.strip().casefold() == AUTO:
            return dict.fromkeys(LEVELS, AUTO)
        if spec is None or (isinstance(spec, str) and spec.strip().casefold() == "pooled"):
            return {}
        if not isinstance(spec, str | Mapping) or spec == "":
            raise SettingsError(
                f"{spec!r} is not a stratum. Give 'pooled', 'female', 'sex=female,arousal=high', "
                "a mapping, or 'auto'."
            )
        pairs = self._pairs(spec) if isinstance(spec, str) else spec.items()
        given: dict[str, Any] = {}
        for written, value in pairs:
            name = label_text(written)
            if name not in self.levels:
                raise SettingsError(unknown_name("stratum variable", written, self.levels))
            if name in given:
                raise SettingsError(f"The stratum gives {name} twice. Give it once.")
            given[name] = value
        return given

    def _pairs(self, spec: str) -> Iterable[tuple[str, str]]:
        for part in filter(str.strip, re.split("[,;]", spec)):
            name, equals, value = part.partition("=")
            if equals:
                yield name, value
                continue
            owners = [variable for variable in self.levels if self._named(variable, part)]
            if len(owners) > 1:
                raise SettingsError(
                    f"The stratum {part.strip()!r} could be {' or '.join(owners)}. "
                    f"Write {owners[0]}={part.strip()}."
                )
            if not owners:
                examples = [f"{state}={level}" for state in STATES for level in _ALIASES[state]]
                plain = [
                    level
                    for key, all_ in self.levels.items()
                    if key not in STATES
                    for level in all_
                ]
                known = ["pooled", AUTO, *plain, *examples]
                raise SettingsError(unknown_name("stratum", part.strip(), known))
            yield owners[0], part

    def _named(self, variable: str, value: object) -> str | None:
        names = {level.casefold(): level for level in self.levels[variable]}
        return {**names, **_ALIASES.get(variable, {})}.get(label_text(value))

    def level(self, variable: str, value: object) -> str | None:
        """The level of a name, a score or an age in years. None if the table has none for it."""
        if level := self._named(variable, value):
            return level
        if variable in LEVELS and label_text(value) == AUTO:
            return AUTO
        number = _number(value)
        if variable == "age" and 0 <= number <= _OLDEST:
            return LEVELS["age"][bisect_left(_AGE_EDGES, number)] if number >= _ADULT else None
        if variable in STATES and 0 <= number <= 1:
            edges = self.edges.get(variable)
            return SEXTILES[bisect_left(edges, number)] if edges else None
        others = {"age": ["a number of years"]} | {
            state: [*_ALIASES[state], "a score from 0 to 1"] for state in STATES
        }
        known = [*self.levels[variable], *others.get(variable, [])]
        raise SettingsError(unknown_name(variable, value, known))


def label_text(value: object) -> str:
    """A name as it is compared: whatever its case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", str(value)).casefold().split())


def _number(value: object) -> float:
    try:
        return float(str(value))
    except ValueError:
        return math.nan


def predicted_variables(stratum: Stratum) -> list[str]:
    """Those set to `auto`. In a user's own variable, that is a label like any other."""
    return [name for name in LEVELS if stratum.get(name) == AUTO]


def stratum_name(stratum: Stratum) -> str:
    """Such as "sex=female,arousal=S6", or "pooled"."""
    order = [*LEVELS, *sorted(set(stratum) - set(LEVELS))]
    return ",".join(f"{name}={stratum[name]}" for name in order if name in stratum) or "pooled"


def closest(metric: str, wanted: Stratum, available: Iterable[Stratum]) -> Stratum | None:
    """The stratum that matches the most variables, with ties broken in the paper's spirit."""
    order = ["sex"] * (metric == "f0_mean") + [*_PRIORITY, *sorted(wanted)]
    return max(
        (stratum for stratum in available if stratum.items() <= wanted.items()),
        key=lambda stratum: (len(stratum), [name in stratum for name in order]),
        default=None,
    )
