"""Running the stages of extraction on each turn, and only those that are needed."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple
from typing import Any, Literal

import numpy as np

from pytest_prosody.audio.clip import Clip
from pytest_prosody.audio.source import Audio, as_turns
from pytest_prosody.audio.timings import Span, Timings, Word
from pytest_prosody.extraction.cache import cached
from pytest_prosody.extraction.ctc import store
from pytest_prosody.extraction.ctc.emissions import listen
from pytest_prosody.extraction.pitch import track_pitch
from pytest_prosody.extraction.speech import (
    find_sounds,
    frame_levels,
    speech_segments,
    without_echo,
)
from pytest_prosody.extraction.turn import PitchTrack, Transcript, Turn
from pytest_prosody.metrics import METRICS
from pytest_prosody.settings import Settings

Stage = Literal["pitch", "segments", "words", "levels", "other_party"]
Stages = Collection[Stage] | Callable[[Audio, float], Collection[Stage]]
"""The stages to run, or a function that chooses them from a turn and its duration."""
_TURNS_AT_ONCE = 4


def stages_for(metrics: Iterable[str]) -> set[Stage]:
    return {"pitch" if METRICS[name].group == "pitch" else "words" for name in metrics}


def analyse(audio: Any, stages: Stages, settings: Settings) -> list[Turn]:
    """Each turn of an `audio` argument, analysed."""
    sources = as_turns(audio)
    names = _names(sources)

    def one(source: Audio, name: str) -> Turn:
        return analyse_turn(source, name, stages, settings)

    workers = min(settings.threads, len(sources), _TURNS_AT_ONCE)
    if workers == 1:
        return list(map(one, sources, names))
    with ThreadPoolExecutor(workers, "prosody") as pool:
        return list(pool.map(one, sources, names))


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


def analyse_turn(audio: Audio, name: str, stages: Stages, settings: Settings) -> Turn:
    with audio.open(name) as clip:
        if callable(stages):
            stages = stages(audio, clip.duration)
        pitch = _pitch(clip, settings) if "pitch" in stages else None
        segments = transcript = other_party = None
        if "segments" in stages or "words" in stages:
            sounds = _sounds(clip, settings)
            segments = speech_segments(sounds, clip.duration)
            if "words" in stages:
                transcript = (
                    _transcript(audio, clip, sounds, settings) if segments else Transcript(())
                )
                if segments and audio.timings and audio.timings.segments:
                    segments = audio.timings.segments
        if "other_party" in stages and (other := clip.other_party):
            theirs = speech_segments(_sounds(other, settings), other.duration)
            other_party = without_echo(theirs, other.samples, clip.samples)
        return Turn(
            name=name,
            duration=clip.duration,
            audio=audio,
            pitch=pitch,
            levels=frame_levels(clip.samples) if "levels" in stages else None,
            segments=segments,
            transcript=transcript,
            other_party=other_party,
        )


def _pitch(clip: Clip, settings: Settings) -> PitchTrack:
    def compute() -> Any:
        track = track_pitch(clip)
        return track.f0.tolist(), track.start

    f0, start = cached(settings, ["pitch", clip.digest], compute)
    return PitchTrack(np.array(f0, np.float64), start)


def _sounds(clip: Clip, settings: Settings) -> list[Span]:
    spans = cached(settings, ["sounds", clip.digest], lambda: find_sounds(clip.samples))
    return [Span(*span) for span in spans]


def _transcript(audio: Audio, clip: Clip, sounds: Sequence[Span], settings: Settings) -> Transcript:
    """Even sounds too short to be a segment are decoded, since they may be words."""
    text = audio.text
    if audio.timings is not None:
        if audio.timings.ctc_style and (text is None or audio.timings.says(text)):
            return Transcript(audio.timings.words, _misfit(audio.timings, sounds, clip.duration))
        text = audio.timings.text if text is None else text

    def compute() -> Any:
        emissions = listen(clip.samples, sounds, settings)
        if text is None:
            return [word for word, _, _ in emissions.heard()], None, None
        from pytest_prosody.extraction.ctc.alignment import align

        return astuple(align(text, emissions))

    model = [store.model_identity(settings), store.EXPORT_VERSION, settings.device]
    words, mismatch, ending = cached(settings, ["words", clip.digest, sounds, text, model], compute)
    return Transcript(tuple(Word(*word) for word in words), mismatch, ending)


def _misfit(timings: Timings, segments: Sequence[Span], duration: float) -> str | None:
    """How word times that are used as they are show that they belong to other audio."""
    if (last := timings.words[-1].end) > duration + 0.5:
        return f"the word times run to {last:.1f} s, and the audio ends at {duration:.1f} s"
    starts = np.array([-np.inf, *(word.start for word in timings.words), np.inf])
    moments = np.concatenate([np.arange(start, end, 0.1) for start, end in segments])
    following = np.searchsorted(starts, moments)
    wordless = np.minimum(starts[following] - moments, moments - starts[following - 1]) > 1.5
    if wordless.mean() > 0.1:
        return f"the word times have nothing for {wordless.mean():.0%} of the speech"
    return None
