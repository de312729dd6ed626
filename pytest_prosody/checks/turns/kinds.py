"""The kinds of turn-taking fault, each of which times the moments at which it could occur."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pytest_prosody.checks.arguments import limits_by_name, select_kinds
from pytest_prosody.extraction.calls.floor import Floor

# In seconds. A user who pauses this long has offered the floor, and a few more words only nudge.
_OFFERED, _LONGEST_NUDGE = 2.0, 3.0


class Moment(NamedTuple):
    start: float
    end: float
    seconds: float
    """A fault, if over the limit."""


@dataclass(frozen=True, kw_only=True)
class TurnKind:
    name: str
    words: str
    """What it is to a listener."""
    limit: float
    moments: Callable[[Floor], Iterator[Moment]]
    message: str
    """Reads on from "it", with a place for the seconds."""
    needs: str
    by_default: bool = True
    needs_words: bool = False
    """Whether, if it is named, a brief "stop" must be told from a brief "yeah"."""


def _replies(floor: Floor) -> Iterator[Moment]:
    for wait in floor.waits:
        if wait.ended_by == "agent":
            yield Moment(wait.start, wait.end, wait.seconds)


def unanswered(floor: Floor) -> Iterator[Moment]:
    """A "Hello?" does not restart the clock: the long silences on each side of it add up."""
    starts, so_far = [turn.start for turn in floor.turns["agent"]], None
    for wait in floor.waits:
        moment = Moment(wait.start, wait.end, 0.0 if wait.ended_by == "agent" else wait.seconds)
        if moment.seconds < _OFFERED:
            yield moment
            continue
        if so_far and wait.start - so_far.end < _LONGEST_NUDGE and _none_in(starts, so_far, moment):
            moment = Moment(so_far.start, wait.end, so_far.seconds + wait.seconds)
        elif so_far:
            yield so_far
        so_far = moment
    if so_far:
        yield so_far


def _none_in(times: Sequence[float], first: Moment, last: Moment) -> bool:
    return bisect_left(times, first.start) == bisect_left(times, last.end)


def _agent_starts(floor: Floor) -> Iterator[Moment]:
    both_until = {
        each.start: min(each.end, each.other_stops)
        for each in floor.overlaps
        if each.party == "agent" and not each.backchannel
    }
    yield from (Moment(start, end, end - start) for start, end in both_until.items())
    # Every other reply is a start that talked over no one.
    yield from (Moment(wait.end, wait.end, 0.0) for wait in floor.replies if wait.seconds >= 0)


def _interruptions(floor: Floor) -> Iterator[Moment]:
    for each in floor.overlaps:
        if each.party == "user" and not each.backchannel:
            yield Moment(each.start, each.other_stops, each.other_stops - each.start)


def _backchannels(floor: Floor) -> Iterator[Moment]:
    """Timed by how long the agent then stays silent."""
    starts = [*(turn.start for turn in floor.turns["agent"]), floor.duration]
    for each in floor.overlaps:
        if each.party == "user" and each.backchannel:
            resumes = starts[bisect_left(starts, each.other_stops, hi=len(starts) - 1)]
            yield Moment(each.start, resumes, each.gave_way * (resumes - each.other_stops))


_ALL = (
    TurnKind(
        name="slow_reply",
        words="a late reply",
        limit=3.0,
        moments=_replies,
        message="answers after {:.1f} s",
        needs="a reply",
    ),
    TurnKind(
        name="no_reply",
        words="no reply",
        limit=3.0,
        moments=unanswered,
        message="leaves the user with no reply for {:.1f} s",
        needs="a turn of the user's",
    ),
    TurnKind(
        name="talk_over",
        words="talking over the user",
        limit=1.0,
        moments=_agent_starts,
        message="talks over the user for {:.1f} s",
        needs="a reply",
    ),
    TurnKind(
        name="slow_stop",
        words="an ignored interruption",
        limit=1.5,
        moments=_interruptions,
        message="goes on for {:.1f} s after the user interrupts",
        needs="an interruption",
        needs_words=True,
    ),
    TurnKind(
        name="false_stop",
        words="stopping for a backchannel",
        limit=0.5,
        moments=_backchannels,
        message="stops for a backchannel, and stays silent for {:.1f} s",
        needs="a backchannel",
        by_default=False,
        needs_words=True,
    ),
)
TURN_KINDS = {kind.name: kind for kind in _ALL}
LATENCIES = {"reply_latency": 50, "reply_latency_p90": 90}
"""Percentiles of the waits."""


def parse_turn_kinds(kinds: str | Collection[str] | None) -> tuple[str, ...]:
    if kinds is None:
        return tuple(kind.name for kind in _ALL if kind.by_default)
    return select_kinds(kinds, TURN_KINDS)


def parse_turn_limits(limits: object) -> dict[str, float]:
    return limits_by_name(limits, [*TURN_KINDS, *LATENCIES])
