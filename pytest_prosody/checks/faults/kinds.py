"""Every kind of fault, and the arguments that name them."""

from collections.abc import Collection

from pytest_prosody.checks.arguments import limits_by_name, select_kinds
from pytest_prosody.checks.faults import signal, words
from pytest_prosody.checks.faults.cut_off import CUT_OFF
from pytest_prosody.checks.faults.dead_air import DEAD_AIR
from pytest_prosody.checks.faults.no_speech import NO_SPEECH
from pytest_prosody.checks.faults.pace_drift import PACE_DRIFT
from pytest_prosody.checks.faults.pitch_step import PITCH_STEP

_ALL = (NO_SPEECH, DEAD_AIR, CUT_OFF, PITCH_STEP, PACE_DRIFT, *words.KINDS, *signal.KINDS)
KINDS = {kind.name: kind for kind in _ALL}


def parse_kinds(kinds: str | Collection[str] | None) -> tuple[str, ...]:
    return tuple(KINDS) if kinds is None else select_kinds(kinds, KINDS)


def parse_limits(limits: object) -> dict[str, float]:
    return limits_by_name(limits, KINDS, [kind.name for kind in _ALL if kind.negative_limit])
