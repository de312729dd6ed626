"""The pitch of voices that go under the protocol's floor.

Praat drops such frames, or doubles them, so a deep voice that falls further measures the same.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from pytest_prosody.extraction.pitch import FLOOR_HZ, PitchTrack, pitch_metrics, pitch_track
from pytest_prosody.extraction.turn import FRAME_SECONDS, Turn, feature

DEEP_FLOOR_HZ = 50.0
# A few harmonics are enough here, and cost a third of the whole band.
_RATE, _CEILING_HZ = 2000, 250.0
_NEAR_THE_FLOOR_HZ, _SHARE_NEAR_THE_FLOOR = 90.0, 0.03
_HARDLY_VOICED = 0.15
_BENT = 0.02


@feature(version=2, depends_on=pitch_track.depends_on)
def _low_track(turn: Turn) -> PitchTrack:
    import parselmouth

    pitch = parselmouth.Sound(turn.clip.at_rate(_RATE).astype(np.float64), _RATE).to_pitch_ac(
        time_step=FRAME_SECONDS, pitch_floor=DEEP_FLOOR_HZ, pitch_ceiling=_CEILING_HZ
    )
    return PitchTrack.of(pitch)


@feature(version=None, uses=(pitch_track, _low_track))
def deep_pitch_track(turn: Turn) -> PitchTrack:
    """The protocol's track, with the frames that lie under its floor put in."""
    track = pitch_track(turn)
    if turn.duration < 6 / DEEP_FLOOR_HZ or not _may_be_deep(track):
        return track
    low = _low_track(turn)
    nearest = np.rint((track.times - low.start) / FRAME_SECONDS).astype(int)
    f0 = low.f0[np.clip(nearest, 0, len(low.f0) - 1)]
    under = (f0 > 0) & (f0 < FLOOR_HZ)
    if not under.any():
        return track
    whole = np.where(under, f0, track.f0)
    # More than an octave under the voice is creak or hum, and not its melody.
    under &= f0 > np.median(whole[whole > 0]) / 2
    return replace(track, f0=np.where(under, f0, track.f0))


def _may_be_deep(track: PitchTrack) -> bool:
    voiced = track.voiced
    if len(voiced) <= _HARDLY_VOICED * len(track.f0):
        return True
    near = np.mean(voiced < _NEAR_THE_FLOOR_HZ) > _SHARE_NEAR_THE_FLOOR
    return bool(near and np.median(voiced) < 2 * FLOOR_HZ)


def bent_by_floor(voiced: NDArray[np.float64], whole: NDArray[np.float64]) -> str | None:
    """Why the protocol's values should not be trusted, given the frames of both tracks."""
    true = pitch_metrics(whole)["f0_mean"]
    if abs(pitch_metrics(voiced)["f0_mean"] / true - 1) < _BENT:
        return None
    return (
        f"{np.mean(whole < FLOOR_HZ):.0%} of this voice is under the protocol's floor of "
        f"{FLOOR_HZ:.0f} Hz, which bends its pitch metrics. With a floor of {DEEP_FLOOR_HZ:.0f} "
        f"Hz, as drift has, the mean is {true:.0f} Hz."
    )
