"""Where the speech is: levels, and Silero's speech segments."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pytest_prosody.audio.clip import MODEL_RATE, Samples
from pytest_prosody.audio.timings import Span
from pytest_prosody.extraction.cache import version_of
from pytest_prosody.extraction.power import decibels
from pytest_prosody.extraction.silero import silero
from pytest_prosody.extraction.turn import FRAME_SECONDS, Turn, feature

# Silero's defaults, in samples where they are lengths.
_WINDOW, _CONTEXT = 512, 64
_ONSET, _RELEASE = 0.5, 0.35
_SHORTEST_SPEECH, _SHORTEST_SILENCE, _PAD = 4000, 1600, 480

# A brisk "No." is under Silero's shortest speech.
_SHORTEST_WORD = 2400
_BLOCK = 512 * _WINDOW
_LOUD_FRAMES = 30
_LOUD_DB = -14.0
# Under one step of 16-bit audio.
_INAUDIBLE_DB = -96.0


@feature(version=1)
def levels(turn: Turn) -> NDArray[np.float64]:
    return frame_levels(turn.clip.samples)


@feature(version=2, uses=(levels,), depends_on=lambda _: version_of("silero-vad"))
def sounds(turn: Turn) -> tuple[Span, ...]:
    return find_sounds(turn.clip.samples, levels(turn), turn.settings.cache_dir)


def _given_segments(turn: Turn) -> tuple[Span, ...] | None:
    return turn.audio.timings.segments if turn.audio.timings else None


@feature(version=None, uses=(sounds,), depends_on=_given_segments)
def segments(turn: Turn) -> tuple[Span, ...]:
    """Silero's, or those that came with the word times, which cannot vouch for silence."""
    found = speech_segments(sounds(turn), turn.duration) or speech_segments(
        sounds(turn), turn.duration, _SHORTEST_WORD
    )
    return found and (_given_segments(turn) or found)


@feature(version=None)
def other_party(turn: Turn) -> tuple[Span, ...]:
    """When the rest of a call speaks."""
    # Finding a call's voices needs this module's VAD.
    from pytest_prosody.extraction.calls.in_a_turn import voices

    return both.user.spans if (both := voices(turn)) else ()


def seconds_in(spans: Iterable[Span]) -> float:
    return sum(end - start for start, end in spans)


def frame_levels(samples: Samples) -> NDArray[np.float64]:
    """dB of full scale per FRAME_SECONDS. The last frame ends with the audio."""
    size = round(FRAME_SECONDS * MODEL_RATE)
    frames = samples[len(samples) % size :].reshape(-1, size)
    parts = np.array_split(frames, len(frames) // 10_000 + 1)
    power = np.concatenate([part.var(axis=1, dtype=np.float64) for part in parts])
    return decibels(power, floor=-600)


def loud_level(levels: NDArray[np.float64]) -> float:
    """The level of the loudest 0.3 s, which neither a click nor added silence moves."""
    audible = int(np.count_nonzero(levels > _INAUDIBLE_DB))
    return float(np.sort(levels)[-min(_LOUD_FRAMES, len(levels) // 4 + 1, audible // 2 + 1)])


def find_sounds(samples: Samples, levels: NDArray[np.float64], cache_dir: Path) -> tuple[Span, ...]:
    """All that may be speech, however short and at any audible level.

    Silero loses quiet speech, so it hears everything at one level.
    """
    if len(samples) <= _SHORTEST_WORD or (loud := loud_level(levels)) <= _INAUDIBLE_DB:
        return ()
    gain = 10 ** ((_LOUD_DB - loud) / 20)
    return sounds_at_gain(samples, gain, float(samples.mean(dtype=np.float64)), cache_dir)


def sounds_at_gain(
    samples: Samples, gain: float, offset: float = 0.0, cache_dir: Path | None = None
) -> tuple[Span, ...]:
    spans = _above_threshold(_probabilities(samples, gain, offset, cache_dir), len(samples))
    return tuple(Span(first / MODEL_RATE, last / MODEL_RATE) for first, last in spans)


def speech_segments(
    sounds: Iterable[Span], duration: float, shortest: int = _SHORTEST_SPEECH
) -> tuple[Span, ...]:
    """Those long enough, padded: what silero_vad.get_speech_timestamps gives."""
    pad = _PAD / MODEL_RATE
    return tuple(
        Span(max(0.0, round(start - pad, 6)), min(duration, round(end + pad, 6)))
        for start, end in sounds
        if (end - start) * MODEL_RATE > shortest + 0.5
    )


def _probabilities(
    samples: Samples, gain: float, offset: float, cache_dir: Path | None
) -> Iterable[float]:
    hidden = cell = np.zeros((1, 1, 128), np.float32)
    context = np.zeros(_CONTEXT, np.float32)
    for start in range(0, len(samples), _BLOCK):
        block = (samples[start : start + _BLOCK] - np.float32(offset)) * np.float32(gain)
        padded = np.concatenate([context, block, np.zeros(-len(block) % _WINDOW, np.float32)])
        windows = sliding_window_view(padded, _CONTEXT + _WINDOW)[::_WINDOW].copy()
        inputs = {"input": windows, "h": hidden, "c": cell}
        probabilities, hidden, cell = silero(cache_dir).run(["speech_probs", "hn", "cn"], inputs)
        context = padded[-_CONTEXT:]
        yield from probabilities.ravel().tolist()


def _above_threshold(probabilities: Iterable[float], length: int) -> Iterable[tuple[int, int]]:
    start = quiet_since = None
    for index, probability in enumerate(probabilities):
        now = index * _WINDOW
        if probability >= _ONSET:
            start, quiet_since = (now if start is None else start), None
        elif probability < _RELEASE and start is not None:
            quiet_since = quiet_since or now
            if now - quiet_since >= _SHORTEST_SILENCE:
                yield start, quiet_since
                start = quiet_since = None
    if start is not None:
        yield start, length
