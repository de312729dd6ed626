"""Every check, in the order in which a suite's case runs them."""

from typing import Any

from pytest_prosody.checks.drift.check import DRIFT
from pytest_prosody.checks.faults.check import FAULTS
from pytest_prosody.checks.regime.check import REGIME
from pytest_prosody.checks.report import Check

_ALL: tuple[Check[Any], ...] = (REGIME, FAULTS, DRIFT)
CHECKS = {check.name: check for check in _ALL}
