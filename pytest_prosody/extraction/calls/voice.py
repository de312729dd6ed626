"""When one party of a call speaks, to 10 ms.

Levels find each sound and its edges. Silero says which sounds are speech, and hears each afresh:
after a long silence it misses short words.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pytest_prosody.audio.clip import MODEL_RATE
from pytest_prosody.audio.timings import Span
from pytest_prosody.extraction.calls.frames import Mask, runs
from pytest_prosody.extraction.calls.own_sound import (
    FRAMES_PER_SECOND,
    OwnSound,
    Read,
    Spectra,
    loud,
    own_sound,
)
from pytest_prosody.extraction.calls.strays import FLAT, damaged
from pytest_prosody.extraction.pitch import CEILING_HZ
from pytest_prosody.extraction.speech import find_sounds, frame_levels

# In dB, against the party's loud speech.
_WORTH_HEARING, _EDGE, _BYSTANDER, _LEFT_OF_AN_ECHO = -42.0, -35.0, -27.0, -18.0
_MID_WORD, _CHATTER, _STATIC = -18.0, -15.0, -12.0
_STANDS_OUT_DB = 10.0
_DEEPEST_HZ = 60.0

# In frames.
_MARGIN, _LONGEST_HEARING = 20, 6000
_CLOSURE, _BETWEEN_WORDS = 16, 30
_SILERO_LATE, _SILERO_EARLY, _DRAWN_OUT = 60, 30, 150
_SCRAP = 22
_VOICED, _WORD, _SHORT, _SURELY_SPEECH = 6, 35, 100, 130


class Burst(NamedTuple):
    """Speech with no pause in it."""

    start: float
    end: float
    broken_off: bool = False
    """It stops at full voice."""


@dataclass(frozen=True)
class Voice:
    bursts: tuple[Burst, ...]
    music: tuple[Span, ...] = ()
    """Other sound that keeps changing, such as hold music or typing."""
    static: tuple[Span, ...] = ()
    """Noise as loud as the speech."""
    damage: tuple[Span, ...] = ()
    """Static, clicks and drones outside the speech."""
    scraps: tuple[Span, ...] = ()
    """Sounds that stop at full voice, too soon to be known for speech."""

    @property
    def spans(self) -> tuple[Span, ...]:
        return tuple(Span(burst.start, burst.end) for burst in self.bursts)


def find_voice(read: Read, own: Spectra, other: Spectra, cache_dir: Path) -> Voice:
    sound = own_sound(own, other)
    heard = _heard_as_speech(read, sound, cache_dir)
    reference = _speaking_level(sound, heard)
    faintest = max(reference + _EDGE, _chatter_level(sound, heard, reference))
    audible = sound.level > np.maximum(faintest, sound.noise - 3)
    speech = _with_true_edges(heard, audible)
    static = (own.level > reference + _STATIC) & (own.flatness > FLAT) & ~speech
    known = speech | static
    for first, last in runs(speech, _CLOSURE):
        level = loud(sound.level[first:last])
        if level < min(reference + _LEFT_OF_AN_ECHO, float(np.median(sound.other[first:last]))):
            speech[first:last] = False
    for first, last in runs(speech, _BETWEEN_WORDS):
        if not _is_the_party(read, sound, heard, known, first, last, reference):
            speech[first:last] = False

    def broken_off(last: int) -> bool:
        return bool(sound.level[:last][-4:].max() > reference + _MID_WORD)

    return Voice(
        tuple(
            Burst(*_span(first, last), broken_off(last)) for first, last in runs(speech, _CLOSURE)
        ),
        music=_lasting(audible & ~speech & ~static, 2 * _BETWEEN_WORDS, _SHORT),
        static=_lasting(static, 2 * _BETWEEN_WORDS, _BETWEEN_WORDS),
        damage=_lasting(damaged(read, own, sound, reference) & ~speech, _CLOSURE, 1),
        scraps=tuple(
            _span(first, last)
            for first, last in runs(audible & ~speech, _CLOSURE)
            if last - first <= _SCRAP and broken_off(last)
        ),
    )


def _span(first: int, last: int) -> Span:
    return Span(first / FRAMES_PER_SECOND, last / FRAMES_PER_SECOND)


def _lasting(mask: Mask, bridge: int, shortest: int) -> tuple[Span, ...]:
    return tuple(_span(*run) for run in runs(mask, bridge) if run[1] - run[0] >= shortest)


def _heard_as_speech(read: Read, sound: OwnSound, cache_dir: Path) -> Mask:
    level = sound.level
    heard = np.zeros(len(level), bool)
    some_sound = level > np.maximum(loud(level) + _WORTH_HEARING, sound.noise)
    for first, last in runs(some_sound, 2 * _MARGIN):
        if np.count_nonzero(some_sound[first:last]) < _VOICED:
            continue
        for start in range(max(0, first - _MARGIN), last, _LONGEST_HEARING):
            stop = min(start + _LONGEST_HEARING, last + _MARGIN)
            samples = read(*_span(start, stop))
            for each in find_sounds(samples, frame_levels(samples), cache_dir):
                onset, offset = (start + round(time * FRAMES_PER_SECOND) for time in each)
                heard[onset:offset] = True
    return heard


def _speaking_level(sound: OwnSound, heard: Mask) -> float:
    """A channel that is heard only under the other party may hold nothing but its echo."""
    alone = heard & (sound.level > np.maximum(sound.other, sound.noise))
    if np.count_nonzero(alone) >= _BETWEEN_WORDS:
        return loud(sound.level[alone])
    return max(loud(sound.level), loud(sound.other) - 5)


def _chatter_level(sound: OwnSound, heard: Mask, reference: float) -> float:
    """The peak of faint speech that takes no turns, such as a television's, if there is any."""
    near_own = np.convolve(sound.level > reference + _CHATTER, np.ones(_SHORT + 1))[_SHORT // 2 :]
    faint = heard & (near_own[: len(heard)] == 0) & (sound.level > reference + _WORTH_HEARING)
    alone = faint & (sound.level > sound.other)
    if min(np.count_nonzero(alone), np.count_nonzero(faint & ~alone)) < _SURELY_SPEECH:
        return -np.inf
    return float(sound.level[faint].max())


def _with_true_edges(heard: Mask, audible: Mask) -> Mask:
    """Each audible run that holds speech. Where it runs on, as music does, Silero's edge stands."""
    speech = np.zeros_like(heard)
    for first, last in runs(audible, _CLOSURE):
        spoken = heard[first:last] & audible[first:last]
        for onset, offset in runs(spoken, _DRAWN_OUT):
            in_music = last - first - (offset - onset) > 2 * _DRAWN_OUT
            if in_music and np.count_nonzero(spoken[onset:offset]) < _WORD:
                continue
            start = first if onset <= _SILERO_LATE else first + onset
            stop = last if last - first - offset <= _SILERO_EARLY else first + offset
            speech[start:stop] = True
    return speech


def _is_the_party(
    read: Read, sound: OwnSound, heard: Mask, known: Mask, first: int, last: int, reference: float
) -> bool:
    """`known` is speech or static, neither of which makes a word beside it doubtful."""
    level = loud(sound.level[first:last])
    if level < reference + _BYSTANDER:
        return False
    if (spoken := np.count_nonzero(heard[first:last])) >= _SURELY_SPEECH:
        return True
    # Silero takes a moment of music, or a cough, for a short word.
    sides = slice(max(0, first - _SHORT), first), slice(last, last + _SHORT)
    rivals = ((sound.level[side] > level - _STANDS_OUT_DB) & ~known[side] for side in sides)
    crowded = sum(np.count_nonzero(each) > _SHORT / 4 for each in rivals)
    if crowded > (spoken >= _WORD):
        return False
    return _voiced_frames(read, first, last) >= _VOICED


def _voiced_frames(read: Read, first: int, last: int) -> int:
    import parselmouth

    samples = read(*_span(first - 4, last + 4)).astype(np.float64)
    pitch = parselmouth.Sound(samples, MODEL_RATE).to_pitch_ac(
        1 / FRAMES_PER_SECOND,
        pitch_floor=_DEEPEST_HZ,
        pitch_ceiling=CEILING_HZ,
        silence_threshold=0.1,
        voicing_threshold=0.35,
    )
    return int(pitch.count_voiced_frames())
