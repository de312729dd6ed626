"""Every check, in the order in which a suite's case runs them."""

from collections.abc import Mapping
from typing import Any

from pytest_prosody.checks.drift.check import DRIFT
from pytest_prosody.checks.faults.check import FAULTS
from pytest_prosody.checks.regime.check import REGIME
from pytest_prosody.checks.report import Check, Options
from pytest_prosody.checks.turns.check import TURNS
from pytest_prosody.options import split_names

_ALL: tuple[Check[Any], ...] = (REGIME, FAULTS, DRIFT, TURNS)
CHECKS = {check.name: check for check in _ALL}


def own_part(check: Check[Any], shared: Options) -> dict[str, Any]:
    """Options that a marker or a case gives to every check, less the kinds of the others."""
    others = {name for each in _ALL for name in each.kinds}.difference(check.kinds)
    own, kinds, limits = dict(shared), shared.get("kinds"), shared.get("limits")
    names = split_names(kinds)
    if names and isinstance(names, list | tuple | set):
        own["kinds"] = [name for name in names if str(name) not in others] or None
    if isinstance(limits, Mapping):
        own["limits"] = {name: limit for name, limit in limits.items() if name not in others}
    return own
