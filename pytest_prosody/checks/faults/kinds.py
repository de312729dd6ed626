"""Every kind of fault, and the arguments that name them."""

from collections.abc import Collection

from pytest_prosody.checks.arguments import limits_by_name, select_kinds
from pytest_prosody.checks.faults.cut_off import CUT_OFF
from pytest_prosody.checks.faults.dead_air import DEAD_AIR
from pytest_prosody.checks.faults.no_speech import NO_SPEECH
from pytest_prosody.checks.faults.pace_drift import PACE_DRIFT
from pytest_prosody.checks.faults.pitch_step import PITCH_STEP
from pytest_prosody.checks.faults.signal.click import CLICK
from pytest_prosody.checks.faults.signal.clipping import CLIPPING
from pytest_prosody.checks.faults.signal.dropout import DROPOUT
from pytest_prosody.checks.faults.signal.fade import FADE
from pytest_prosody.checks.faults.signal.lateness import LATE_END, LATE_START
from pytest_prosody.checks.faults.signal.noise import NOISE
from pytest_prosody.checks.faults.signal.repeat import REPEAT
from pytest_prosody.checks.faults.words.garbled import GARBLED
from pytest_prosody.checks.faults.words.wrong_words import WRONG_WORDS

_ALL = (
    NO_SPEECH,
    DEAD_AIR,
    CUT_OFF,
    PITCH_STEP,
    PACE_DRIFT,
    WRONG_WORDS,
    GARBLED,
    REPEAT,
    DROPOUT,
    CLICK,
    CLIPPING,
    NOISE,
    FADE,
    LATE_START,
    LATE_END,
)
KINDS = {kind.name: kind for kind in _ALL}


def parse_kinds(kinds: str | Collection[str] | None) -> tuple[str, ...]:
    return tuple(KINDS) if kinds is None else select_kinds(kinds, KINDS)


def parse_limits(limits: object) -> dict[str, float]:
    return limits_by_name(limits, KINDS, [kind.name for kind in _ALL if kind.negative_limit])
