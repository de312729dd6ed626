"""What is kept of a turn's spectrum: its level, its speech, its background and its voice."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pytest_prosody.extraction.bands import CENTRES, EDGES, HOP_SECONDS, Powers, band_powers
from pytest_prosody.extraction.turn import Turn, feature

NO_SOUND = "There is no sound. Check that the system spoke, and the channel."
ZONE_STARTS = np.array([0, 130, 300, 700, 1200, 2000, 3000, 4500, 6500, 9000, 13_000])
"""Hz. Speech leaves each zone empty now and then, even where it never pauses."""
PADDING_DB = 70
"""What lies further under the speech is not the voice's own sound."""

_BLOCK_FRAMES, _BLOCK_STEP = 20, 5
_LOUD_FRAMES, _STRETCH_FRAMES = 15, 125
_QUIETEST, _TROUGHS = 0.02, 0.1
_PART_FRAMES, _MOST_PARTS = 25, 16
_SPEECH_DB, _VOWEL_DB, _ENVELOPE_DEPTH_DB = 25, 20, 50
# The bands of speech, of a vowel and of a sibilant.
_RANGES = np.array(
    [(low < CENTRES) & (high > CENTRES) for low, high in ((150, 3400), (0, 1500), (3000, 7500))],
    np.float32,
).T


@dataclass(frozen=True, eq=False, kw_only=True)
class Spectrum:
    """Powers are mean squares, with full scale at 1."""

    nyquist: float
    blocks: Powers
    """K-weighted, for 400 ms from every 100 ms. Shorter audio is one block."""
    speech: Powers
    """The mean of the speech in each band."""
    speech_seconds: float
    troughs: Powers
    """What each band stays under for a tenth of the time."""
    background: Powers
    """What is left in each zone at its quietest."""
    stretches: Powers
    """(2, stretches, zones): the same in every few seconds, and what it stays under for a tenth."""
    envelopes: Powers
    """The mean log spectrum of the vowels, without their level, in each of a few equal parts."""
    vowel_seconds: float


@feature(version=7)
def spectrum(turn: Turn) -> Spectrum | None:
    """None for digital silence."""
    bands, weighted = band_powers(turn.clip)
    total = bands.sum(axis=1)
    speaking, vowels = _near_loudest(total, _SPEECH_DB), envelopes(bands)
    if not len(vowels):
        return None
    speech = speaking.astype(np.float32) @ bands / np.float32(speaking.sum())
    live = _live(total, speech.sum())
    zones = in_zones(bands)[live]
    stretches = _stretches(zones)  # Before their quantile reorders them.
    blocks = sliding_window_view(weighted, min(_BLOCK_FRAMES, len(weighted)))[::_BLOCK_STEP]
    parts = min(_MOST_PARTS, max(1, len(vowels) // _PART_FRAMES))
    return Spectrum(
        nyquist=turn.clip.rate / 2,
        blocks=blocks.mean(axis=1),
        speech=speech,
        speech_seconds=int(speaking.sum()) * HOP_SECONDS,
        troughs=_quantile(bands[live], _TROUGHS),
        background=_quantile(zones, _QUIETEST),
        stretches=stretches,
        envelopes=np.array([part.mean(axis=0) for part in np.array_split(vowels, parts)]),
        vowel_seconds=len(vowels) * HOP_SECONDS,
    )


def in_zones(bands: Powers) -> Powers:
    return np.add.reduceat(bands, np.searchsorted(EDGES, ZONE_STARTS), axis=-1)


def envelopes(bands: Powers) -> Powers:
    """The smoothed log spectrum of each loud frame, which noise and codecs touch least."""
    level, low, high = (bands @ _RANGES).T
    loud = _near_loudest(level, _VOWEL_DB)
    # In a line of one word, an "s" that is loud in one take would outweigh the vowel.
    if (vowels := loud & (low > high)).any():
        loud = vowels
    shares = (bands @ _SMOOTHING)[loud] / level[loud, None]
    logs = np.log(shares + np.float32(10 ** (-_ENVELOPE_DEPTH_DB / 10)))
    return np.asarray(logs - logs.mean(axis=1, keepdims=True))


def _near_loudest(power: Powers, within_db: float) -> NDArray[np.bool_]:
    loud = np.sort(power)[-min(_LOUD_FRAMES, int(np.count_nonzero(power)) // 4 + 1)]
    return np.asarray(power > loud * 10 ** (-within_db / 10))


def _live(total: Powers, speech: float) -> NDArray[np.bool_]:
    """Padding, even dithered or through a codec, says nothing of the voice's own noise."""
    silent = total < speech * 10 ** (-PADDING_DB / 10)
    near = sliding_window_view(np.pad(silent, 2), 5).any(axis=1)
    return np.asarray(~silent if near.all() else ~near)


def _stretches(zones: Powers) -> Powers:
    """They overlap by half or more, and reach both ends. A shorter turn has none."""
    count = 2 * len(zones) // _STRETCH_FRAMES if len(zones) > _STRETCH_FRAMES else 0
    starts = np.linspace(0, len(zones) - _STRETCH_FRAMES, count).astype(int)
    frames = zones[np.arange(_STRETCH_FRAMES)[:, None] + starts]
    return np.array([_quantile(frames, share) for share in (_QUIETEST, _TROUGHS)])


def _quantile(columns: Powers, share: float) -> Powers:
    """Reorders `columns`, to spare a copy of them."""
    rank = int(share * (len(columns) - 1))
    columns.partition(rank, axis=0)
    return np.array(columns[rank])


def _smoothing() -> Powers:
    """Triangles that blur the harmonics, which end within what 16 kHz audio holds."""
    corners = np.geomspace(50 + 1500, 7000 + 1500, 48) - 1500
    widths = np.maximum((corners[2:] - corners[:-2]) / 2, 200)
    triangles = 1 - np.abs(CENTRES[:, None] - corners[1:-1]) / widths
    return np.asarray(triangles.clip(min=0), np.float32)


_SMOOTHING = _smoothing()
