"""A stretch that sounds like speech and is not words."""

from pytest_prosody.checks.faults.kind import Amount, FaultKind, Finding, Hit
from pytest_prosody.checks.faults.words.unheard import may_be_an_echo, unheard
from pytest_prosody.extraction.speech import other_party
from pytest_prosody.extraction.turn import Turn
from pytest_prosody.extraction.words import transcript


def _detect(turn: Turn, limit: float, amount: Amount) -> Finding:
    if finding := unheard(turn):
        return finding
    said = transcript(turn)
    # Nothing tells babble from a language that the model lacks.
    unless = ", at the wrong sample rate, or not English: then set `language`, and a `model` for it"
    unless *= bool(said.unfollowed) and not turn.declared_language
    spans = [span for span in said.garbled if not may_be_an_echo(turn, *span)]
    hits = [
        Hit(start, end, f"is garbled for {end - start:.1f} s{unless}", round(end - start, 2))
        for start, end in spans
        if end - start > limit
    ]
    return Finding(max((end - start for start, end in spans), default=0.0), hits)


GARBLED = FaultKind(
    name="garbled",
    unit="s",
    words="speech that is not words",
    features=(transcript, other_party),
    detect=_detect,
    limit=0.5,
    explains=("wrong_words", "cut_off", "pace_drift"),
)
