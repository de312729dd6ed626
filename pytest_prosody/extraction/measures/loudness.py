"""Integrated loudness, by ITU-R BS.1770."""

from collections.abc import Sequence

import numpy as np

from pytest_prosody.extraction.measures.measure import (
    LINEAR,
    Measure,
    Noise,
    Reading,
    Spread,
    Tolerance,
)
from pytest_prosody.extraction.power import decibels
from pytest_prosody.extraction.spectrum import NO_SOUND, spectrum
from pytest_prosody.extraction.turn import Turn

_OFFSET_DB, _ABSOLUTE_GATE_LUFS, _RELATIVE_GATE = -0.691, -70, 0.1


def _pooled(turns: Sequence[Turn]) -> Reading:
    spectra = [each for each in map(spectrum, turns) if each]
    if not spectra:
        return Reading(reason=NO_SOUND)
    blocks = np.concatenate([each.blocks for each in spectra], dtype=np.float64)
    heard = decibels(blocks) + _OFFSET_DB > _ABSOLUTE_GATE_LUFS
    # The standard has no figure for audio that is all under its gate, but a check needs one.
    blocks = blocks[heard] if heard.any() else blocks
    power = blocks[blocks >= _RELATIVE_GATE * blocks.mean()].mean()
    seconds = sum(each.speech_seconds for each in spectra)
    return Reading(value=float(decibels(power)) + _OFFSET_DB, seconds=seconds, evidence=seconds)


LOUDNESS = Measure(
    name="loudness",
    group="signal",
    unit="LUFS",
    decimals=1,
    words=("the level", "quieter", "louder"),
    features=(spectrum,),
    pooled=_pooled,
    of_take=lambda turn: _pooled([turn]),
    scale=LINEAR,
    noise=Noise(Spread(1.4, floor=0.6, most=1.7), Spread(2.6, floor=0.9, most=4.0)),
    matters=Tolerance(4.0, relative=False),
    bad_take=5.0,
)
