"""The marks as features of a turn."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pytest_prosody.extraction.speech import levels, loud_level
from pytest_prosody.extraction.turn import Turn, feature
from pytest_prosody.extraction.waveform.ceilings import Ceiling, find_ceilings
from pytest_prosody.extraction.waveform.echoes import Echo, find_echoes
from pytest_prosody.extraction.waveform.gaps import LONGEST_GAP_SECONDS, Gap, find_gaps_and_dips
from pytest_prosody.extraction.waveform.impulses import Impulse, find_impulses
from pytest_prosody.extraction.waveform.misread import Encoding, shifted_frames, true_encoding
from pytest_prosody.extraction.waveform.pieces import pieces
from pytest_prosody.extraction.waveform.replays import Replay, find_replays
from pytest_prosody.extraction.waveform.seams import find_seams
from pytest_prosody.extraction.waveform.steadiness import STEP_SECONDS, Steadiness, find_steadiness

_VOWEL_FRAMES, _STRESS_DB = 8, 5.0
_QUIETEST_DBFS = -140.0


@dataclass(frozen=True, eq=False)
class Marks:
    """All that might be damage. The kinds of fault decide what is."""

    loud: float
    """The level, in dB of full scale, against which the others are taken."""
    gaps: tuple[Gap, ...]
    dips: tuple[float, ...]
    impulses: tuple[Impulse, ...]
    seams: tuple[Impulse, ...]
    ceilings: tuple[Ceiling, ...]
    replays: tuple[Replay, ...]
    echoes: tuple[Echo, ...]
    steadiness: Steadiness
    shifted: tuple[float, ...]
    """Moments at which the bytes are one out of step."""
    encoding: Encoding | None
    """What the bytes of the loudest static really are."""


def _reference(levels: NDArray[np.float64]) -> float:
    """The loud level, which in a turn of one word must be that word's vowel."""
    if not len(levels):
        return _QUIETEST_DBFS
    vowel = float(np.sort(levels)[-_VOWEL_FRAMES:][0])
    return max(loud_level(levels), vowel - _STRESS_DB, _QUIETEST_DBFS)


@feature(version=20, uses=(levels,))
def marks(turn: Turn) -> Marks:
    clip, loud = turn.clip, _reference(levels(turn))
    scale = 10 ** (loud / 20)
    gaps: list[Gap] = []
    dips: list[float] = []
    impulses: list[Impulse] = []
    seams: list[Impulse] = []
    ceilings: list[Ceiling] = []
    shifted: list[float] = []
    for piece in pieces(clip, scale, margin=LONGEST_GAP_SECONDS + 0.1):
        hard, soft = find_gaps_and_dips(piece)
        gaps += (each for each in hard if piece.owns(each.start))
        dips += filter(piece.owns, soft)
        impulses += (each for each in find_impulses(piece) if piece.owns(each.start))
        seams += (each for each in find_seams(piece) if piece.owns(each.start))
        ceilings += find_ceilings(piece)
        shifted += filter(piece.owns, shifted_frames(piece))
    steadiness = find_steadiness(clip.samples, scale)
    loudest = round(int(steadiness.blast.argmax()) * STEP_SECONDS * clip.rate)
    return Marks(
        loud,
        tuple(gaps),
        tuple(dips),
        tuple(impulses),
        tuple(seams),
        tuple(ceilings),
        tuple(find_replays(clip.samples, scale)),
        tuple(find_echoes(clip.samples, scale)),
        steadiness,
        tuple(shifted),
        "shifted" if shifted else true_encoding(clip.read(loudest, loudest + clip.rate // 8)),
    )
