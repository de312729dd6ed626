"""A long silence between speech."""

import numpy as np

from pytest_prosody.checks.faults.kind import Amount, FaultKind, Finding, Hit
from pytest_prosody.extraction.speech import other_party, segments
from pytest_prosody.extraction.turn import Turn


def _detect(turn: Turn, limit: float, amount: Amount) -> Finding:
    if not segments(turn):
        return Finding(None)
    anyone = sorted([*segments(turn), *other_party(turn)])
    spoken_until = np.maximum.accumulate([end for _, end in anyone]).tolist()
    gaps = [(until, after.start) for until, after in zip(spoken_until, anyone[1:], strict=False)]
    hits = [
        Hit(start, end, f"is silent for {end - start:.1f} s", end - start)
        for start, end in gaps
        if end - start > limit
    ]
    return Finding(max([0.0, *(end - start for start, end in gaps)]), hits)


DEAD_AIR = FaultKind(
    name="dead_air",
    unit="s",
    words="a long silence",
    features=(segments, other_party),
    detect=_detect,
    limit=3.0,
)
