"""An `audio` argument, in any of its forms, as turns."""

from collections.abc import Iterable, Iterator, Mapping
from numbers import Real
from typing import Any

from pytest_prosody.audio.source import BYTES, Audio
from pytest_prosody.errors import AudioError


def split_turns(audio: Any) -> list[Any]:
    """An `audio` argument, which is one turn or call or several, as a list."""
    whole = isinstance(audio, (str, Mapping, *BYTES)) or not isinstance(audio, Iterable)
    if whole or hasattr(audio, "read") or hasattr(audio, "__array__") or _with_rate(audio):
        return [audio]
    items = list(audio)
    if not items:
        raise AudioError("The list of turns is empty. Check the glob or the code that fills it.")
    if isinstance(audio, Iterator) and isinstance(items[0], BYTES):
        raise AudioError("Join a stream with Audio.from_chunks(), or give its turns as a list.")
    return items


def as_turn(source: Any, **options: Any) -> Audio:
    """One turn in any form. `options` are `Audio`'s, and fill in what the source leaves open."""
    if isinstance(source, Audio):
        return source.filled_in(options.get("text"), options.get("words"), options.get("channel"))
    if pair := _with_rate(source):
        return Audio(pair[0], **options | {"sample_rate": pair[1]})
    if isinstance(source, Iterator) and not hasattr(source, "read"):
        return Audio.from_chunks(source, **options)
    return Audio(source, **options)


def _with_rate(audio: Any) -> tuple[Any, Any] | None:
    """Samples and their rate, from a pair in either order or a transformers-style mapping."""
    if isinstance(audio, Mapping) and "sampling_rate" in audio:
        return audio.get("audio", audio.get("array")), audio["sampling_rate"]
    if isinstance(audio, tuple | list) and len(audio) == 2:
        for samples, rate in (audio, audio[::-1]):
            if isinstance(rate, Real) and not isinstance(samples, Real):
                return samples, rate
    return None
