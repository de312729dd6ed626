"""A long silence between speech."""

import numpy as np

from pytest_prosody.checks.faults.kind import Amount, FaultKind, Finding, Hit
from pytest_prosody.extraction.calls.in_a_turn import voices
from pytest_prosody.extraction.speech import segments
from pytest_prosody.extraction.turn import Turn


def _detect(turn: Turn, limit: float, amount: Amount) -> Finding:
    if not segments(turn):
        return Finding(None)
    gaps = _silences(turn)
    hits = [
        Hit(start, end, f"is silent for {end - start:.1f} s", end - start)
        for start, end in gaps
        if end - start > limit
    ]
    return Finding(max([0.0, *(end - start for start, end in gaps)]), hits)


def _silences(turn: Turn) -> list[tuple[float, float]]:
    """Those that the speaker ends. In one that the other party ends, they were thinking."""
    both = voices(turn)
    own, others = (both.agent.spans, both.user.spans) if both else (segments(turn), ())
    anyone = sorted(
        (each.start, each.end, spoken is own) for spoken in (own, others) for each in spoken
    )
    spoken_until = np.maximum.accumulate([end for _, end, _ in anyone]).tolist()
    following = zip(spoken_until, anyone[1:], strict=False)
    return [(until, start) for until, (start, _, is_own) in following if is_own]


DEAD_AIR = FaultKind(
    name="dead_air",
    unit="s",
    words="a long silence",
    features=(segments, voices),
    detect=_detect,
    limit=3.0,
)
