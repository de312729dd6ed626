"""No speech at all, dead air between speech, and an ending in mid-speech."""

import math

import numpy as np

from pytest_prosody.checks.faults.finding import Amount, Finding, Hit
from pytest_prosody.extraction.speech import loud_level
from pytest_prosody.extraction.turn import FRAME_SECONDS, Turn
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


def no_speech(turn: Turn, limit: float, amount: Amount) -> Finding:
    seconds = turn.segment_seconds
    message = f"has only {seconds:.1f} s of speech" if seconds else "has no speech"
    return Finding(seconds, [] if seconds > limit else [Hit(0.0, turn.duration, message)])


def dead_air(turn: Turn, limit: float, amount: Amount) -> Finding:
    if not turn.segments:
        return Finding(None)
    anyone = sorted([*turn.segments, *(turn.other_party or ())])
    spoken_until = np.maximum.accumulate([end for _, end in anyone]).tolist()
    gaps = [
        (until, after.start)
        for until, after in zip(spoken_until[:-1], anyone[1:], strict=True)
        if until < after.start
    ]
    return Finding(
        max((end - start for start, end in gaps), default=0.0),
        [
            Hit(start, end, f"is silent for {end - start:.1f} s")
            for start, end in gaps
            if end - start > limit
        ],
    )


def cut_off_limit(amount: Amount) -> float:
    return min(-15.0, -30.0 + 3.5 * math.log(amount.turns))


def cut_off(turn: Turn, limit: float, amount: Amount) -> Finding:
    """Speech runs to the end of most intact takes too, but there it has faded."""
    if not turn.segments or turn.levels is None:
        return Finding(None)
    levels = turn.levels - loud_level(turn.levels)
    # Zeros after a cut are padding. So is faint noise, but a final consonant drops to that too.
    stop, ending = _ending(levels, _FAINT_NOISE)
    if ending < _LOUDER_THAN_A_CONSONANT:
        stop, ending = _ending(levels, _DIGITAL_SILENCE)
    end = turn.duration - (len(levels) - stop) * FRAME_SECONDS
    speech_end = turn.segments[-1].end
    background = float(np.percentile(levels[:stop].clip(min=_DIGITAL_SILENCE), 2))
    # A breath after the last word can be as loud as a consonant, but no vowel is close before it.
    after_vowel = levels[:stop][-_SYLLABLE_FRAMES:].max() > _QUIETEST_VOWEL
    in_speech = (
        end - speech_end <= _STILL_SPEAKING_SECONDS and after_vowel
    ) or ending > _SURELY_NOT_BACKGROUND
    stands_out = ending > min(background + _ABOVE_BACKGROUND, _SURELY_NOT_BACKGROUND)
    if turn.transcript and turn.transcript.missing_ending:
        message = f"stops before the end of its text: {turn.transcript.missing_ending}"
        hit = Hit(speech_end, turn.duration, message)
    elif in_speech and stands_out and ending > limit:
        message = f"ends in mid-speech, {-ending:.0f} dB under its loud level"
        hit = Hit(end - _ENDING_FRAMES * FRAME_SECONDS, end, message)
    else:
        return Finding(ending)
    interrupted = any(
        start <= hit.start <= stop + _INTERRUPTION_SECONDS for start, stop in turn.other_party or ()
    )
    return Finding(ending, [] if interrupted else [hit])


def _ending(levels: Floats, silence: float) -> tuple[int, float]:
    """The frame after the last that is above `silence`, and the level just before it."""
    stop = int(np.flatnonzero(levels > silence)[-1]) + 1
    return stop, float(10 * np.log10(np.mean(10 ** (levels[:stop][-_ENDING_FRAMES:] / 10))))
