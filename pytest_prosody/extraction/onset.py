"""How loud the voice already is when the audio starts."""

import numpy as np

from pytest_prosody.audio.clip import MODEL_RATE
from pytest_prosody.extraction.ending import SILENT
from pytest_prosody.extraction.power import decibels
from pytest_prosody.extraction.speech import levels, loud_level, sounds
from pytest_prosody.extraction.turn import Turn, feature

_MS = MODEL_RATE // 1000
_SPEECH_BY_SECONDS = 0.1
# The change from sample to sample, over the power. It is 2 for white noise, and less for a vowel.
_ROUGHEST_VOICE = 0.5


@feature(version=1, uses=(levels, sounds))
def onset(turn: Turn) -> float:
    """In dB against the loud speech. SILENT if it starts with a burst, or not with speech."""
    if not sounds(turn) or sounds(turn)[0].start > _SPEECH_BY_SECONDS:
        return SILENT
    head = turn.clip.samples[: 20 * _MS].astype(np.float64)
    first, second = np.split(head - head.mean(), 2)
    if np.diff(first).var() > _ROUGHEST_VOICE * first.var():
        return SILENT
    # Even a glottal onset that was trimmed hard rises from little. A cut may fall between pulses.
    instant, moment = np.mean(first[: _MS // 2] ** 2), first[: 4 * _MS].var()
    power = min(8 * instant, 4 * moment, first.var(), 2 * second.var())
    return max(SILENT, float(decibels(power)) - loud_level(levels(turn)))
