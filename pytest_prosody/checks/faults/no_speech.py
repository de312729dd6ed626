"""A turn that says nothing."""

from pytest_prosody.checks.faults.kind import Amount, FaultKind, Finding, Hit
from pytest_prosody.checks.turn_problems import why_speechless
from pytest_prosody.extraction.speech import seconds_in, segments
from pytest_prosody.extraction.turn import Turn


def _detect(turn: Turn, limit: float, amount: Amount) -> Finding:
    why = why_speechless(turn)
    seconds = 0.0 if why else seconds_in(segments(turn))
    hit = Hit(0.0, turn.duration, why or f"has only {seconds:.1f} s of speech", seconds)
    return Finding(seconds, [] if seconds > limit else [hit])


NO_SPEECH = FaultKind(
    name="no_speech",
    unit="s",
    words="no speech",
    features=(segments,),
    detect=_detect,
    limit=0.0,
    too_little_is_the_fault=True,
)
