"""Whose turn it is, and what happens at each change, from when the two parties speak."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest

from pytest_prosody.audio.timings import Span
from pytest_prosody.extraction.calls.recording import Party
from pytest_prosody.extraction.calls.voice import Burst
from pytest_prosody.extraction.calls.voices import Voices

# In seconds.
BRIEF = 1.0
"""Speech shorter than this may be a backchannel."""
_PAUSE, _PAUSE_AT_A_CHANGE = 0.8, 0.45
_INSTANT, _REACTION = 0.1, 0.25
_GIVES_WAY, _GOES_ON = 1.2, 1.5
_LONGEST_EARLY_START = 1.0
_HOLD, _GIVEN_UP = 2.0, 3.0
_RINGING, _BETWEEN_RINGS = 1.8, 4.5
_LAST_PHRASE = 1.5


@dataclass(frozen=True)
class _Speech:
    """One party's bursts, with the pauses that do not offer the floor."""

    party: Party
    bursts: Sequence[Burst]

    @property
    def start(self) -> float:
        return self.bursts[0].start

    @property
    def end(self) -> float:
        return self.bursts[-1].end

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    @property
    def brief(self) -> bool:
        pauses = (after.start - before.end for before, after in pairwise(self.bursts))
        return self.end - self.start - sum(max(0, each - _REACTION) for each in pauses) < BRIEF

    @property
    def last_phrase(self) -> Span:
        starts = (each.start for each in self.bursts if each.start < self.end - _LAST_PHRASE)
        return Span(max(starts, default=self.start), self.end)


@dataclass(frozen=True)
class Overlap:
    """A party speaks from `start` to `end`, and began while the other had the floor."""

    party: Party
    start: float
    end: float
    other_stops: float
    backchannel: bool
    gave_way: bool
    """Whether the other party stopped for it."""


@dataclass(frozen=True)
class Wait:
    """From the end of what was said until someone speaks, or the recording ends."""

    said: Span
    end: float
    ended_by: Party | None
    after_a_turn: bool = True
    """False after a word over the agent's last ones, which may have been a backchannel."""

    @property
    def start(self) -> float:
        return self.said.end

    @property
    def seconds(self) -> float:
        return round(self.end - self.start, 2)


@dataclass(frozen=True)
class Floor:
    duration: float
    turns: dict[Party, list[Span]] = field(default_factory=lambda: {"user": [], "agent": []})
    waits: list[Wait] = field(default_factory=list)
    """The user's, for the agent."""
    lulls: list[Wait] = field(default_factory=list)
    """After the agent's last phrase, where it does not speak next."""
    overlaps: list[Overlap] = field(default_factory=list)

    @property
    def replies(self) -> list[Wait]:
        return [wait for wait in self.waits if wait.ended_by == "agent" and wait.after_a_turn]


def follow_floor(voices: Voices, objects: Callable[[Span], bool] = lambda _: False) -> Floor:
    """`objects` says whether the user's brief words over the agent ask it to stop."""
    speech = _in_order(voices.user.bursts, voices.agent.bursts)
    floor, music = Floor(voices.duration), voices.agent.music
    holder, last_word, stopped_short = None, None, False
    for now, following in zip_longest(speech, speech[1:]):
        if holder and (overlap := _overlap(holder, now, following, voices.duration, objects)):
            # If both speak as the recording starts, it does not show who began.
            if now.start > _INSTANT:
                floor.overlaps.append(overlap)
            if overlap.backchannel:
                stopped_short |= overlap.gave_way
                last_word = now if now.party == "user" else last_word
                continue
            if not overlap.gave_way if now.party == "user" else now.end < holder.end:
                floor.turns[now.party].append(now.span)
                continue
        if holder:
            _add_silence(floor, holder, last_word, now, music)
        turns = floor.turns[now.party]
        if holder and _is_one_turn(holder, now, stopped_short, music):
            turns[-1] = Span(turns[-1].start, now.end)
        else:
            turns.append(now.span)
        holder, stopped_short = now, False
    if holder:
        _add_silence(floor, holder, last_word, None, music)
    return floor


def _add_silence(
    floor: Floor,
    holder: _Speech,
    last_word: _Speech | None,
    comer: _Speech | None,
    music: Sequence[Span],
) -> None:
    """`last_word` is the user's latest backchannel."""
    end, ended_by = (comer.start, comer.party) if comer else (floor.duration, None)
    if holder.party == "user":
        if holder.end - end < _LONGEST_EARLY_START:
            floor.waits.append(Wait(holder.span, end, ended_by))
    elif end - holder.end > _PAUSE and not _is_on_hold(Span(holder.end, end), music):
        if last_word and holder.end < max(last_word.start + _GIVES_WAY, last_word.end):
            said = Span(last_word.start, max(last_word.end, holder.end))
            floor.waits.append(Wait(said, end, ended_by, after_a_turn=False))
        elif ended_by != "agent":
            floor.lulls.append(Wait(holder.last_phrase, end, ended_by))


def _in_order(user: Sequence[Burst], agent: Sequence[Burst]) -> list[_Speech]:
    """A shorter pause is enough if the agent starts in it, or if what follows can be a reply."""
    asking = _joined("user", user, [burst.start for burst in agent])
    answering = _joined("agent", agent, [each.end + _REACTION for each in asking if not each.brief])
    return sorted([*asking, *answering], key=lambda each: each.start)


def _joined(party: Party, bursts: Sequence[Burst], changes: Sequence[float]) -> list[_Speech]:
    groups = [[burst] for burst in bursts[:1]]
    for before, burst in pairwise(bursts):
        changed = bisect_left(changes, before.end) < bisect_right(changes, burst.start)
        if burst.start - before.end > (_PAUSE_AT_A_CHANGE if changed else _PAUSE):
            groups.append([])
        groups[-1].append(burst)
    return [_Speech(party, group) for group in groups]


def _overlap(
    holder: _Speech,
    comer: _Speech,
    following: _Speech | None,
    duration: float,
    objects: Callable[[Span], bool],
) -> Overlap | None:
    if comer.party == holder.party:
        return None
    resumes = following if following and following.party == holder.party else None
    if comer.start >= holder.end:
        # A word in a pause, after which the holder goes on sooner than it could have answered.
        soon = min(comer.end + _REACTION, holder.end + _GOES_ON)
        if comer.brief and resumes and resumes.start < soon:
            return Overlap(comer.party, *comer.span, resumes.end, True, False)
        return None
    start = _first_word_over(holder, comer)
    backchannel = _is_backchannel(holder, comer) and not (
        comer.party == "user" and objects(comer.span)
    )
    if backchannel:
        # A holder that has simply finished fades out, and is answered.
        unfinished = holder.bursts[-1].broken_off or resumes is not None or following is None
        gave_way = unfinished and _INSTANT < holder.end - start < _GIVES_WAY
    else:
        gave_way = holder.end - comer.end < _GOES_ON
    recorded = holder.end < duration - _REACTION
    return Overlap(comer.party, start, comer.end, holder.end, backchannel, gave_way and recorded)


def _is_backchannel(holder: _Speech, comer: _Speech) -> bool:
    if comer.party == "agent":
        return comer.brief and comer.end < holder.end + _REACTION
    # The agent finished before it could have heard this, so it is an answer that came early.
    early = holder.end < min(comer.start + _REACTION, comer.end - _INSTANT)
    return comer.brief and (holder.bursts[-1].broken_off or not early)


def _first_word_over(holder: _Speech, comer: _Speech) -> float:
    """A false start that falls in one of the holder's pauses does not start the clock."""
    first, *rest = comer.bursts
    if not rest or first.end - first.start > _REACTION or rest[0].start > holder.end:
        return first.start
    under = (min(first.end, each.end) - max(first.start, each.start) for each in holder.bursts)
    return first.start if max(under) > _INSTANT else rest[0].start


def _is_one_turn(holder: _Speech, now: _Speech, stopped_short: bool, music: Sequence[Span]) -> bool:
    """A silence in the agent's turn stays in it, where it is dead air. Hold music ends it."""
    if holder.party != now.party or now.party == "user":
        return holder.party == now.party and now.start - holder.end < _GIVEN_UP
    return not stopped_short and not _is_on_hold(Span(holder.end, now.start), music)


def _is_on_hold(gap: Span, music: Sequence[Span]) -> bool:
    """Whether music fills most of it, or a phone rings all through it."""
    near = music[max(0, bisect_left(music, (gap.start,)) - 1) : bisect_left(music, (gap.end,))]
    inside = [(max(gap.start, start), min(gap.end, end)) for start, end in near if end > gap.start]
    edges = [gap.start, *(time for each in inside for time in each), gap.end]
    filled = sum(end - start for start, end in inside)
    longest_silence = max(end - start for start, end in zip(edges[::2], edges[1::2], strict=True))
    is_ringing = filled >= _RINGING and longest_silence < _BETWEEN_RINGS
    return is_ringing or filled >= max(_HOLD, (gap.end - gap.start) / 2)
