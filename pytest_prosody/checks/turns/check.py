"""`time_turns`: does the agent answer on time, and give way when it should?"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pytest_prosody.audio.arguments import split_turns
from pytest_prosody.checks.report import (
    Check,
    Conversation,
    Event,
    Fault,
    Options,
    Problem,
    Report,
    Status,
)
from pytest_prosody.checks.turns.kinds import (
    LATENCIES,
    TURN_KINDS,
    TurnKind,
    parse_turn_kinds,
    parse_turn_limits,
)
from pytest_prosody.checks.turns.meaning import Listener
from pytest_prosody.checks.turns.results import TurnResult
from pytest_prosody.errors import AudioError
from pytest_prosody.extraction.analysis import hear_calls
from pytest_prosody.extraction.calls.call import Call, HeardCall
from pytest_prosody.extraction.calls.floor import Floor, follow_floor
from pytest_prosody.extraction.turn import Turn
from pytest_prosody.extraction.words import instrument_of
from pytest_prosody.settings import Settings


def time_turns(
    calls: Any,
    kinds: str | Collection[str] | None = None,
    *,
    limits: Mapping[str, float] | None = None,
    settings: Settings | None = None,
) -> Report[TurnResult]:
    """Time the changes of turn in a `Call`, or in a list of them. A bad result does not raise.

    A kind that is named fails if no call can be judged for it. `limits` replaces a kind's limit,
    or sets one on `reply_latency` or `reply_latency_p90`, in seconds.
    """
    settings, given = settings or Settings(), parse_turn_limits(limits)
    chosen = parse_turn_kinds(kinds)
    named = {*given, *(() if kinds is None else chosen)}
    limit_of = {name: TURN_KINDS[name].limit for name in chosen} | given
    heard = hear_calls(_as_calls(calls), settings)
    listeners = [Listener(call, settings) for call in heard]
    by_words = any(kind.needs_words for name, kind in TURN_KINDS.items() if name in named)
    patience = limit_of.get("no_reply", np.inf)
    floors, notes = {}, []
    for call, listener in zip(heard, listeners, strict=True):
        floor = follow_floor(call.voices, listener.objects) if by_words else call.floor
        if listener.hears_a_farewell(floor, patience):
            floor = replace(floor, waits=floor.waits[:-1])
            notes.append(f"{call.name} ends in a farewell, which needs no reply.")
        waits = floor.waits + listener.broken_promises(floor, patience)
        floors[call.name] = replace(floor, waits=sorted(waits, key=lambda wait: wait.start))
    results = {name: _latency(floors, name, given.get(name)) for name in LATENCIES}
    faults: list[Fault] = []
    for kind in (kind for kind in TURN_KINDS.values() if kind.name in limit_of):
        results[kind.name], found = _judged(kind, floors, limit_of[kind.name], kind.name in named)
        faults += found
    events = [event for name, floor in floors.items() for event in _events(name, floor)]
    timed = {event.call for event in events} | {fault.turn for fault in faults}
    faults.sort(key=lambda fault: (fault.limit or 0) - (fault.value or 0))
    return Report(
        kind=TURNS.name,
        subject=heard[0].name if len(heard) == 1 else f"a set of {len(heard)} calls",
        instrument=instrument_of([turn for each in listeners for turn in each.heard]),
        results=results,
        problems=(*_nothing_to_judge(heard, timed), *faults),
        notes=tuple(notes),
        events=tuple(events),
        conversations=tuple(map(_conversation, heard)),
        turns=tuple(Turn(call.mix(), call.name, settings) for call in heard),
    )


def _as_calls(calls: Any) -> list[Call]:
    given = split_turns(calls)
    if not all(isinstance(each, Call) for each in given):
        raise AudioError(
            "Turn-taking needs both parties. Give Call(recording), or a list of calls."
        )
    return given


def _latency(floors: Mapping[str, Floor], name: str, limit: float | None) -> TurnResult:
    waits = [reply.seconds for floor in floors.values() for reply in floor.replies]
    if not waits:
        reason = "It needs a reply."
        return TurnResult.unjudged(reason, fails=limit is not None, limit=limit, pooled=True)
    value = round(float(np.percentile(waits, LATENCIES[name])), 3)
    return replace(_against(value, limit, len(waits)), pooled=True)


def _against(value: float, limit: float | None, count: int) -> TurnResult:
    over = limit is not None and value > limit
    status: Status = "high" if over else "ok"
    return TurnResult(status=status, fails=over, value=value, limit=limit, count=count)


def _judged(
    kind: TurnKind, floors: Mapping[str, Floor], limit: float, named: bool
) -> tuple[TurnResult, list[Fault]]:
    moments = [
        (call, start, end, round(seconds, 2))
        for call, floor in floors.items()
        for start, end, seconds in kind.moments(floor)
    ]
    if not moments:
        reason = f"It needs {kind.needs}." + " Give a call with one, or leave it out." * named
        return TurnResult.unjudged(reason, fails=named, limit=limit), []
    faults = [
        Fault(
            turn=call,
            kind=kind.name,
            start=start,
            end=round(end, 2),
            message=kind.message.format(seconds),
            value=seconds,
            limit=limit,
        )
        for call, start, end, seconds in moments
        if seconds > limit
    ]
    return _against(max(seconds for *_, seconds in moments), limit, len(moments)), faults


def _events(call: str, floor: Floor) -> list[Event]:
    events = [
        Event(kind="reply", time=reply.start, seconds=reply.seconds, call=call)
        for reply in floor.replies
    ]
    events += [
        Event(
            kind="backchannel" if each.backchannel else "interruption",
            time=each.start,
            seconds=round(each.other_stops - each.start, 2) if each.gave_way else None,
            call=call,
        )
        for each in floor.overlaps
        if each.party == "user"
    ]
    return sorted(events, key=lambda event: event.time)


def _nothing_to_judge(calls: Sequence[HeardCall], timed: Collection[str]) -> Iterator[Problem]:
    for call in calls:
        voices = {"user": call.voices.user, "agent": call.voices.agent}
        if silent := [party for party, voice in voices.items() if not voice.bursts]:
            who = f"the {silent[0]} never speaks" if len(silent) == 1 else "no one speaks"
            why = f"{who}. Check that each party was recorded, on a channel of their own"
        elif call.name not in timed:
            why = "the agent never answers or is spoken over. Check `agent`, or record for longer"
        else:
            continue
        yield Problem(turn=call.name, message=f"has nothing to judge: {why}")


def _conversation(call: HeardCall) -> Conversation:
    user, agent = call.voices.user.spans, call.voices.agent.spans
    return Conversation(call=call.name, duration=call.voices.duration, user=user, agent=agent)


def _asked_by(case: Options) -> Options | None:
    kinds = case["turns"] if case["call"] else False
    return {"kinds": None if kinds is True else kinds} if kinds else None


TURNS = Check(
    name="turns",
    options=("kinds", "limits"),
    kinds=(*TURN_KINDS, *LATENCIES),
    run=time_turns,
    result=TurnResult,
    passed="takes turns well",
    failed="takes turns badly",
    asked_by=_asked_by,
    asked_with="turns",
)
