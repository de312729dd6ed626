"""Faults of the signal."""

from pytest_prosody.checks.faults.kind import FaultKind

KINDS: tuple[FaultKind, ...] = ()
