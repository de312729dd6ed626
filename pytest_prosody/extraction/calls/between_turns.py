"""Damage between the agent's turns goes with the turn before it, whose speech gives it a scale."""

from bisect import bisect_right
from collections.abc import Sequence

from pytest_prosody.audio.timings import Span
from pytest_prosody.extraction.calls.call import HeardCall
from pytest_prosody.extraction.calls.cuts import CallTurn, Cut

# In seconds: what is heard on each side of the damage, and the silence beyond that.
_SURROUNDINGS, _MARGIN = 0.04, 0.25


def turns_with_damage(call: HeardCall) -> list[CallTurn]:
    turns = call.agent_turns_or_silence()
    heard = [turn.cut.span for turn in turns if turn.cut.parties]
    starts = [span.start for span in heard]
    strays: list[list[Span]] = [[] for _ in turns]
    for start, end in call.voices.agent.damage:
        index = max(0, bisect_right(starts, start) - 1)
        if not heard or start < heard[index].start or end > heard[index].end:
            strays[index].append(Span(start - _SURROUNDINGS, end + _SURROUNDINGS))
    return [
        _widened(call, turn, own) if own else turn for turn, own in zip(turns, strays, strict=True)
    ]


def _widened(call: HeardCall, turn: CallTurn, strays: Sequence[Span]) -> CallTurn:
    """The music and echo on the way to the damage are silenced."""
    spoken, recorded = turn.cut.span, call.voices.recorded["agent"]
    start = max(recorded.start, min(spoken.start, round(strays[0].start - _MARGIN, 3)))
    end = min(recorded.end, max(spoken.end, strays[-1].end + _MARGIN))
    only = (spoken, *strays) if turn.cut.parties else tuple(strays)
    excused = [
        Span(spoken.start + first, min(spoken.end, spoken.start + last))
        for first, last in turn.excused
    ]
    cut = Cut(call.recording, ("agent",), Span(start, end), only)
    wide = CallTurn(cut, turn.name or call.name, turn.wait, excused)
    wide.call, wide.interrupted = turn.call, turn.interrupted
    wide.other_party = tuple(Span(a - start, b - start) for a, b in call.voices.user.spans)
    return wide
