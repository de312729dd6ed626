"""How long the user waits for the agent's answer in a call."""

from collections.abc import Sequence
from statistics import median

from pytest_prosody.extraction.calls.cuts import CallTurn
from pytest_prosody.extraction.measures.measure import (
    LINEAR,
    Measure,
    Noise,
    Reading,
    Spread,
    Tolerance,
)
from pytest_prosody.extraction.turn import Turn

# The words of a reply say little of how soon it comes.
_SPREAD = Spread(0.25)


def _of_take(turn: Turn) -> Reading:
    if isinstance(turn.audio, CallTurn) and turn.audio.wait is not None:
        return Reading(value=turn.audio.wait, evidence=1)
    return Reading(applies=False, reason="It needs a Call in which the agent answers the user.")


def _pooled(turns: Sequence[Turn]) -> Reading:
    readings = [_of_take(turn) for turn in turns]
    waits = [each.value for each in readings if each.value is not None]
    return Reading(value=median(waits)) if waits else readings[0]


REPLY_LATENCY = Measure(
    name="reply_latency",
    group="turns",
    unit="s",
    decimals=2,
    words=("the wait for a reply", "shorter", "longer"),
    features=(),
    pooled=_pooled,
    of_take=_of_take,
    scale=LINEAR,
    noise=Noise(_SPREAD, _SPREAD),
    matters=Tolerance(0.2, relative=False),
    alarm_share=8,
    ignores_words=True,
)
