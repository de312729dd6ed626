"""An `audio` argument as named turns, with the features that a check needs computed."""

from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from pytest_prosody.audio.source import Audio, as_turns
from pytest_prosody.extraction.turn import Feature, Turn, duration
from pytest_prosody.settings import Settings

_TURNS_AT_ONCE = 4


def analyse(audio: Any, features: Iterable[Feature[Any]], settings: Settings) -> list[Turn]:
    """Each turn is decoded at most once for all the features, and its samples are then let go."""
    sources, wanted = as_turns(audio), [duration, *dict.fromkeys(features)]

    def one(source: Audio, name: str) -> Turn:
        with Turn(source, name, settings) as turn:
            for feature in wanted:
                feature(turn)
        return turn

    workers = min(settings.threads, len(sources), _TURNS_AT_ONCE)
    if workers == 1:
        return list(map(one, sources, _names(sources)))
    with ThreadPoolExecutor(workers, "prosody") as pool:
        return list(pool.map(one, sources, _names(sources)))


def _names(sources: Sequence[Audio]) -> list[str]:
    if len(sources) == 1:
        return [sources[0].name or "audio"]
    uses = Counter(source.name for source in sources)
    return [
        (source.name if uses[source.name] == 1 else f"{source.name} (turn {number})")
        if source.name
        else f"turn {number}"
        for number, source in enumerate(sources, 1)
    ]
