"""Faults of the signal, which need neither words nor a language."""

from pytest_prosody.checks.faults.signal.click import CLICK
from pytest_prosody.checks.faults.signal.clipping import CLIPPING
from pytest_prosody.checks.faults.signal.dropout import DROPOUT
from pytest_prosody.checks.faults.signal.fade import FADE
from pytest_prosody.checks.faults.signal.lateness import LATE_END, LATE_START
from pytest_prosody.checks.faults.signal.noise import NOISE
from pytest_prosody.checks.faults.signal.repeat import REPEAT

KINDS = (REPEAT, DROPOUT, CLICK, CLIPPING, NOISE, FADE, LATE_START, LATE_END)
