"""The waveform is flattened at a ceiling, whatever its level."""

from pytest_prosody.checks.faults.kind import Amount, FaultKind, Finding, Hit
from pytest_prosody.checks.faults.signal.symptoms import MISHEARD
from pytest_prosody.extraction.turn import Turn
from pytest_prosody.extraction.waveform.marks import marks

_FULL_SCALE_DB = -1.0


def detect(turn: Turn, limit: float, amount: Amount) -> Finding:
    ceilings = marks(turn).ceilings
    clipped = [each for each in ceilings if each.percent > limit]
    if not clipped:
        return Finding(max((each.percent for each in ceilings), default=0.0))
    worst = max(clipped, key=lambda each: each.percent)
    message = f"is clipped: {worst.percent:.1f}% of its speech is flat at {worst.height:z.0f} dBFS"
    cause = "the gain is too high"
    if worst.height < _FULL_SCALE_DB:
        cause += " at an earlier stage, and the level is lowered after it"
    hit = Hit(clipped[0].start, clipped[-1].end, message, worst.percent, cause=cause)
    return Finding(worst.percent, [hit])


CLIPPING = FaultKind(
    name="clipping",
    unit="%",
    words="distortion from too much gain",
    features=(marks,),
    limit=0.4,
    detect=detect,
    # A flat top is a still stretch with two sharp corners, and quiet endings are made loud.
    explains=("dropout", "click", "cut_off", "fade", *MISHEARD),
)
