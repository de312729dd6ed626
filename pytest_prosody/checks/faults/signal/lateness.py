"""Long silence before the speech or after it."""

from pytest_prosody.checks.faults.kind import Amount, FaultKind, Finding, Hit
from pytest_prosody.extraction.calls.cuts import CallTurn
from pytest_prosody.extraction.speech import other_party, segments
from pytest_prosody.extraction.turn import Turn

_IN_A_CALL = "The ends of a call are not one party's. Use assert_turn_taking."


def late_start(turn: Turn, limit: float, amount: Amount) -> Finding:
    return _unjudged(turn) or _silence(0.0, segments(turn)[0].start, limit, "before it speaks")


def late_end(turn: Turn, limit: float, amount: Amount) -> Finding:
    return _unjudged(turn) or _silence(
        segments(turn)[-1].end, turn.duration, limit, "after its last word"
    )


def _unjudged(turn: Turn) -> Finding | None:
    if other_party(turn) or isinstance(turn.audio, CallTurn):
        return Finding(None, reason=_IN_A_CALL)
    return None if segments(turn) else Finding(None)


def _silence(start: float, end: float, limit: float, where: str) -> Finding:
    seconds = end - start
    hit = Hit(start, end, f"is silent for {seconds:.1f} s {where}", seconds)
    return Finding(seconds, [hit] if seconds > limit else [])


LATE_START = FaultKind(
    name="late_start",
    unit="s",
    words="a long silence before the speech",
    features=(segments, other_party),
    limit=3.0,
    detect=late_start,
)
LATE_END = FaultKind(
    name="late_end",
    unit="s",
    words="a long silence after the speech",
    features=(segments, other_party),
    limit=15.0,
    detect=late_end,
)
