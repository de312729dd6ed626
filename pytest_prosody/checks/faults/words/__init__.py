"""Faults of the words."""

from pytest_prosody.checks.faults.kind import FaultKind

KINDS: tuple[FaultKind, ...] = ()
