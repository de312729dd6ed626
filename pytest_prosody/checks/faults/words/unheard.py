"""Why a turn's words cannot be judged."""

from pytest_prosody.checks.faults.kind import Finding
from pytest_prosody.extraction.speech import segments
from pytest_prosody.extraction.turn import Turn
from pytest_prosody.extraction.words import transcript, trusted_times


def unheard(turn: Turn) -> Finding | None:
    """None if the model has listened to the turn, in a language that it knows."""
    if not segments(turn):
        return Finding(None)
    if trusted_times(turn):
        reason = "Given word times are used with no model. Pass `text` in place of `words`."
        return Finding(None, reason=reason)
    if transcript(turn).other_language:
        return Finding(None, reason=transcript(turn).unfollowed)
    return None
