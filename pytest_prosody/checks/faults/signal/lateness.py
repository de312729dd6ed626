"""Long silence before the speech or after it. The other party of a call may fill it."""

from pytest_prosody.checks.faults.kind import Amount, FaultKind, Finding, Hit
from pytest_prosody.extraction.speech import other_party, segments
from pytest_prosody.extraction.turn import Turn


def late_start(turn: Turn, limit: float, amount: Amount) -> Finding:
    if not segments(turn):
        return Finding(None)
    first = min(start for start, _ in (*segments(turn), *other_party(turn)))
    return _silence(0.0, first, limit, "before it speaks")


def late_end(turn: Turn, limit: float, amount: Amount) -> Finding:
    if not segments(turn):
        return Finding(None)
    last = max(end for _, end in (*segments(turn), *other_party(turn)))
    return _silence(last, turn.duration, limit, "after its last word")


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
