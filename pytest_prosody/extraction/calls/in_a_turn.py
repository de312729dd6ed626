"""What the other party explains in a turn: one cut from a call, or one channel of a call."""

from pytest_prosody.audio.timings import Span
from pytest_prosody.extraction.calls.cuts import CallTurn
from pytest_prosody.extraction.calls.recording import Track
from pytest_prosody.extraction.calls.voices import VERSION, Voices, find_voices
from pytest_prosody.extraction.speech import sounds
from pytest_prosody.extraction.turn import Turn, feature


@feature(version=VERSION, depends_on=sounds.depends_on)
def _found_voices(turn: Turn) -> Voices | None:
    if not (other := turn.clip.other_party):
        return None
    return find_voices(
        {"user": Track(other, 0.0), "agent": Track(turn.clip, 0.0)}, turn.settings.cache_dir
    )


@feature(version=None, uses=(_found_voices,))
def voices(turn: Turn) -> Voices | None:
    """With the measured channel as the agent. None unless two parties speak."""
    found = None if turn.audio.channel is None else _found_voices(turn)
    return found if found and found.user.bursts and found.agent.bursts else None


def is_of_a_call(turn: Turn) -> bool:
    return isinstance(turn.audio, CallTurn) or voices(turn) is not None


@feature(version=None, uses=(voices,))
def excused(turn: Turn) -> tuple[Span, ...]:
    """A fault inside one of these is not the speaker's doing."""
    return tuple(both.interruptions()) if (both := voices(turn)) else turn.audio.excused
