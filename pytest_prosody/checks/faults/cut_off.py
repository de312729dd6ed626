"""An ending in mid-speech."""

import math

import numpy as np

from pytest_prosody.checks.faults.kind import Amount, FaultKind, Finding, Hit
from pytest_prosody.extraction.speech import levels, loud_level, other_party, segments
from pytest_prosody.extraction.turn import FRAME_SECONDS, Turn, feature
from pytest_prosody.extraction.words import transcript
from pytest_prosody.reference.distribution import Floats

# In dB, against the turn's loud speech.
_DIGITAL_SILENCE, _FAINT_NOISE = -75.0, -55.0
_LOUDER_THAN_A_CONSONANT = -16.0
_SURELY_NOT_BACKGROUND = -10.0
_ABOVE_BACKGROUND = 8.0
_QUIETEST_VOWEL = -19.0
_ENDING_FRAMES, _SYLLABLE_FRAMES = 3, 18
_STILL_SPEAKING_SECONDS = 0.15
_INTERRUPTION_SECONDS = 0.5


@feature(version=None)
def _missing_ending(turn: Turn) -> str | None:
    return None if turn.audio.text is None else transcript(turn).missing_ending


def _limit(amount: Amount) -> float:
    return min(-15.0, -30.0 + 3.5 * math.log(amount.turns))


def _detect(turn: Turn, limit: float, amount: Amount) -> Finding:
    """Speech runs to the end of most intact takes too, but there it has faded."""
    if not segments(turn):
        return Finding(None)
    heard = levels(turn) - loud_level(levels(turn))
    # Zeros after a cut are padding. So is faint noise, but a final consonant drops to that too.
    stop, ending = _ending(heard, _FAINT_NOISE)
    if ending < _LOUDER_THAN_A_CONSONANT:
        stop, ending = _ending(heard, _DIGITAL_SILENCE)
    end = turn.duration - (len(heard) - stop) * FRAME_SECONDS
    speech_end = segments(turn)[-1].end
    background = float(np.percentile(heard[:stop].clip(min=_DIGITAL_SILENCE), 2))
    # A breath after the last word can be as loud as a consonant, but no vowel is close before it.
    after_vowel = heard[:stop][-_SYLLABLE_FRAMES:].max() > _QUIETEST_VOWEL
    in_speech = (
        end - speech_end <= _STILL_SPEAKING_SECONDS and after_vowel
    ) or ending > _SURELY_NOT_BACKGROUND
    stands_out = ending > min(background + _ABOVE_BACKGROUND, _SURELY_NOT_BACKGROUND)
    if missing := _missing_ending(turn):
        message = f"stops before the end of its text: {missing}"
        hit = Hit(speech_end, turn.duration, message)
    elif in_speech and stands_out and ending > limit:
        message = f"ends in mid-speech, {-ending:.0f} dB under its loud level"
        hit = Hit(end - _ENDING_FRAMES * FRAME_SECONDS, end, message)
    else:
        return Finding(ending)
    interrupted = any(
        start <= hit.start <= stop + _INTERRUPTION_SECONDS for start, stop in other_party(turn)
    )
    return Finding(ending, [] if interrupted else [hit])


def _ending(levels: Floats, silence: float) -> tuple[int, float]:
    """The frame after the last that is above `silence`, and the level just before it."""
    stop = int(np.flatnonzero(levels > silence)[-1]) + 1
    return stop, float(10 * np.log10(np.mean(10 ** (levels[:stop][-_ENDING_FRAMES:] / 10))))


CUT_OFF = FaultKind(
    name="cut_off",
    unit="dB",
    words="an ending in mid-speech",
    features=(segments, levels, other_party, _missing_ending),
    detect=_detect,
    limit=_limit,
    negative_limit=True,
)
