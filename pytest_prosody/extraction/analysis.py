"""An `audio` argument as named turns, with the features that a check needs computed."""

from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

from pytest_prosody.audio.arguments import as_turn, split_turns
from pytest_prosody.audio.source import Audio
from pytest_prosody.extraction.calls.between_turns import turns_with_damage
from pytest_prosody.extraction.calls.call import Call, HeardCall
from pytest_prosody.extraction.calls.cuts import CallTurn
from pytest_prosody.extraction.speech import other_party
from pytest_prosody.extraction.turn import Feature, Features, Turn, duration
from pytest_prosody.extraction.words import emissions
from pytest_prosody.settings import Settings

_TURNS_AT_ONCE = 4
# In seconds. Longer audio would hold the blocks of two features in memory at once.
_LONGEST_SIDE_BY_SIDE = 240


def analyse(
    audio: Any,
    features: Iterable[Feature[Any]],
    settings: Settings,
    *,
    ahead: Features = (),
    damage: bool = False,
) -> list[Turn]:
    """Each turn is decoded at most once for all the features, and its samples are then let go.

    `ahead` are for a later check, and are computed only if a short turn is decoded anyway.
    With `damage`, a call's turns take in the static and clicks that lie between them.
    """
    sources, wanted = _as_turns(audio, settings, damage), [duration, *dict.fromkeys(features)]

    def one(source: Audio, name: str) -> Turn:
        user = source.other_party if isinstance(source, CallTurn) else ()
        with Turn(source, name, settings, {other_party: user} if user else None) as turn:
            _compute(wanted, ahead, turn, side_by_side=len(sources) < settings.threads)
        return turn

    workers = min(settings.threads, len(sources), _TURNS_AT_ONCE)
    if workers == 1:
        return list(map(one, sources, _names(sources, "turn"), strict=True))
    with ThreadPoolExecutor(workers, "prosody") as pool:
        return list(pool.map(one, sources, _names(sources, "turn")))


def _compute(
    features: Sequence[Feature[Any]], ahead: Features, turn: Turn, side_by_side: bool
) -> None:
    """The word timer leaves gaps on the cores, which the other features can fill."""
    words, others = ([f for f in features if _needs_words(f) == side] for side in (True, False))
    if turn.duration > _LONGEST_SIDE_BY_SIDE:
        # Praat's blocks are then let go before the word timer takes its memory.
        for feature in (*others, *words):
            feature(turn)
        return
    with ThreadPoolExecutor(1, "prosody") as pool:
        if side_by_side:
            turn.meanwhile = lambda: [pool.submit(each, turn) for each in (*others, *ahead)]
        # Whichever thread comes to a feature first computes it. An error is raised here.
        for feature in (*words, *reversed(others)):
            feature(turn)
        for feature in ahead if turn.is_open else ():
            feature(turn)
    turn.meanwhile = lambda: None


@cache
def _needs_words(feature: Feature[Any]) -> bool:
    return feature is emissions or any(map(_needs_words, feature.uses))


def hear_calls(calls: Sequence[Call], settings: Settings) -> list[HeardCall]:
    return [
        call.heard(settings, name) for call, name in zip(calls, _names(calls, "call"), strict=True)
    ]


def _as_turns(audio: Any, settings: Settings, damage: bool) -> list[Audio]:
    """A call stands for its agent's turns."""
    given = split_turns(audio)
    heard = iter(hear_calls([each for each in given if isinstance(each, Call)], settings))
    turns_of = turns_with_damage if damage else HeardCall.agent_turns_or_silence
    turns: list[Audio] = []
    for each in given:
        turns += turns_of(next(heard)) if isinstance(each, Call) else [as_turn(each)]
    return turns


def _names(sources: Sequence[Audio | Call], noun: str) -> list[str]:
    if len(sources) == 1:
        return [sources[0].name or ("audio" if noun == "turn" else noun)]
    uses = Counter(source.name for source in sources)
    return [
        (source.name if uses[source.name] == 1 else f"{source.name} ({noun} {number})")
        if source.name
        else f"{noun} {number}"
        for number, source in enumerate(sources, 1)
    ]
