"""What the model has not heard, or has heard of somebody else."""

from pytest_prosody.checks.faults.kind import Finding
from pytest_prosody.extraction.speech import other_party, segments
from pytest_prosody.extraction.turn import Turn
from pytest_prosody.extraction.words import transcript, trusted_times

_MUCH_OF_IT = 0.3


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


def may_be_an_echo(turn: Turn, start: float, end: float) -> bool:
    """Whether the other party to a call speaks for much of that time, and may leak through."""
    shared = sum(max(0.0, min(end, to) - max(start, at)) for at, to in other_party(turn))
    return shared > _MUCH_OF_IT * (end - start)
