"""The marks as features of a turn."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pytest_prosody.extraction.speech import levels, loud_level
from pytest_prosody.extraction.turn import Turn, feature
from pytest_prosody.extraction.waveform import gaps, impulses
from pytest_prosody.extraction.waveform.ceilings import Ceiling, find_ceilings
from pytest_prosody.extraction.waveform.misread import Encoding, true_encoding
from pytest_prosody.extraction.waveform.pieces import amplitude, scan
from pytest_prosody.extraction.waveform.replays import Replay, find_replays
from pytest_prosody.extraction.waveform.steadiness import (
    STEP_SECONDS,
    Steadiness,
    find_steadiness,
)

_VOWEL_FRAMES, _STRESS_DB = 8, 5.0


@dataclass(frozen=True, eq=False)
class Marks:
    """All that might be damage. The kinds of fault decide what is."""

    loud: float
    """The level, in dB of full scale, against which the others are taken."""
    gaps: tuple[gaps.Gap, ...]
    impulses: tuple[impulses.Impulse, ...]
    ceilings: tuple[Ceiling, ...]
    replays: tuple[Replay, ...]
    steadiness: Steadiness
    encoding: Encoding | None
    """What the bytes of the loudest static really are."""


def _reference(levels: NDArray[np.float64]) -> float:
    """The loud level, which in a turn of one word must be that word's vowel."""
    return max(loud_level(levels), float(np.sort(levels)[-_VOWEL_FRAMES:][0]) - _STRESS_DB)


@feature(version=1, uses=(levels,))
def marks(turn: Turn) -> Marks:
    clip, loud = turn.clip, _reference(levels(turn))
    steadiness = find_steadiness(clip.samples, amplitude(loud))
    loudest = round(int(steadiness.static.argmax()) * STEP_SECONDS * clip.rate)
    return Marks(
        loud,
        tuple(scan(clip, loud, gaps.find_gaps, gaps.LONGEST_SECONDS + 0.1)),
        tuple(scan(clip, loud, impulses.find_impulses, impulses.LONGEST_SECONDS + 0.1)),
        tuple(scan(clip, loud, find_ceilings, 0)),
        tuple(find_replays(clip.samples, amplitude(loud))),
        steadiness,
        true_encoding(clip.read(loudest, loudest + clip.rate // 3)),
    )
