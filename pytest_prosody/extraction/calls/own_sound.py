"""The level of what a party's channel holds beyond line noise and the other party's echo."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pytest_prosody.audio.clip import MODEL_RATE, Samples
from pytest_prosody.extraction.power import decibels

FRAMES_PER_SECOND = 100
Frames = NDArray[np.float32]
Read = Callable[[float, float], Samples]
"""A channel between two of the call's times, at MODEL_RATE, and silent outside its recording."""

_HOP = MODEL_RATE // FRAMES_PER_SECOND
_WINDOW = np.hanning(2 * _HOP).astype(np.float32)
_BAND_STARTS = np.array([100, 300, 500, 800, 1200, 1700, 2400, 3400, 5000]) // 50
_PHONE_BINS = slice(6, 68)
_BLOCK_FRAMES = 3000
_NO_POWER = 1e-20

# Speech can fill a band for two or three seconds on end, but not for five.
_STEADY_FRAMES = 500
_USUAL_ECHO_FRAMES, _LONGEST_ECHO_FRAMES = 40, 100
_FRAMES_TO_FIT = 5000
# Noise and echo wander about their estimates, so this many times as much is taken away.
_NOISE_MARGIN, _ECHO_MARGIN = 3.0, 6.0
_ECHO_RINGS_FRAMES, _ECHO_DECAY_DB = 20, 1.5
_CLOSE_FIT_DB, _SURELY_ECHO_DB = 3.0, -15.0


@dataclass(frozen=True, eq=False)
class Spectra:
    """One row every 10 ms."""

    level: Frames
    """In dB, as is `noise`."""
    noise: Frames
    sound: Frames
    """The power in each band, less the noise."""
    flatness: Frames
    """About 0.56 for static, and near 0 for a voice or music."""


@dataclass(frozen=True, eq=False)
class OwnSound:
    """dB every 10 ms."""

    level: Frames
    noise: Frames
    other: Frames
    """The other party's level, as late and as drawn out as its echo would be."""


def total_level(bands: Frames) -> Frames:
    return decibels(bands.sum(axis=1), floor=-200).astype(np.float32)


def loud(level: Frames) -> float:
    """The level of stressed vowels, which neither a click nor added silence moves."""
    top = np.sort(level)[-min(10, len(level))]
    return float(np.percentile(level[level >= top - 30], 90))


def spectra(read: Read, seconds: float) -> Spectra:
    count = max(1, round(seconds * FRAMES_PER_SECOND))
    powers, flatness = [], []
    for first in range(0, count, _BLOCK_FRAMES):
        last = min(count, first + _BLOCK_FRAMES)
        samples = read((first - 0.5) / FRAMES_PER_SECOND, (last + 0.5) / FRAMES_PER_SECOND)
        frames = sliding_window_view(samples, len(_WINDOW))[::_HOP]
        frames = (frames - frames.mean(axis=1, keepdims=True)) * _WINDOW
        bins = np.abs(np.fft.rfft(frames)) ** 2 / np.float32(_HOP * _WINDOW @ _WINDOW)
        powers.append(np.add.reduceat(bins, _BAND_STARTS, axis=1))
        phone = bins[:, _PHONE_BINS] + _NO_POWER
        flatness.append(np.exp(np.log(phone).mean(axis=1)) / phone.mean(axis=1))
    power = np.concatenate(powers)
    noise = _steady_part(power)
    sound = (power - _NOISE_MARGIN * noise).clip(min=0)
    return Spectra(total_level(power), total_level(noise), sound, np.concatenate(flatness))


def _steady_part(power: Frames) -> Frames:
    """An opening follows noise that a gate turns on and off, where a percentile would not."""
    from scipy import ndimage

    smooth = ndimage.convolve1d(power, np.full(11, 1 / 11), axis=0)
    return np.asarray(ndimage.grey_opening(smooth, size=(_STEADY_FRAMES, 1)), np.float32)


def same_signal(one: Spectra, other: Spectra) -> bool:
    """Whether both hold one mix, at any balance and through any codec."""
    first, second = total_level(one.sound), total_level(other.sound)
    louder = np.maximum(first, second)
    difference = (first - second)[louder >= loud(louder) - 20]
    balance = np.median(difference)
    alike = np.percentile(abs(difference - balance), 90) < _CLOSE_FIT_DB
    return bool(alike and abs(balance) < -_SURELY_ECHO_DB and one.sound.any())


def own_sound(own: Spectra, other: Spectra) -> OwnSound:
    delay, gains = _echo_path(own.sound, other.sound)
    source = _drawn_out(np.pad(other.sound, ((delay, 0), (0, 0)))[: len(own.sound)])
    rest = (own.sound - _ECHO_MARGIN * gains * source).clip(min=0)
    lately = _loudest_lately(total_level(other.sound), _USUAL_ECHO_FRAMES)
    return OwnSound(total_level(rest), own.noise, np.maximum(total_level(source), lately))


def _loudest_lately(level: Frames, frames: int) -> Frames:
    windows = sliding_window_view(np.pad(level, (frames, 0), "edge"), frames + 1)
    return np.asarray(windows.max(axis=1))


def _echo_path(own: Frames, other: Frames) -> tuple[int, Frames]:
    """The delay in frames, and each band's gain, at which `own` follows `other` most closely.

    Codecs keep the level of an echo, though not its waveform. Medians pass over double talk.
    """
    no_echo = 0, np.zeros(len(_BAND_STARTS), np.float32)
    ours, theirs = total_level(own), total_level(other)
    # What is quieter than this channel has just been may be its own echo.
    lately = _loudest_lately(ours, _LONGEST_ECHO_FRAMES)
    frames = np.flatnonzero(theirs > np.maximum(loud(theirs) - 20, lately - 3))
    if not len(frames):
        return no_echo
    frames = frames[:: len(frames) // _FRAMES_TO_FIT + 1]
    later = np.minimum(frames + np.arange(_LONGEST_ECHO_FRAMES)[:, None], len(ours) - 1)
    ratios = ours[later].clip(min=loud(theirs) - 60) - theirs[frames]
    gain = np.median(ratios, axis=1)
    misfit = np.median(abs(ratios - gain[:, None]), axis=1)
    delay = int(misfit.argmin())
    if gain[delay] > (0 if misfit[delay] < _CLOSE_FIT_DB else _SURELY_ECHO_DB):
        return no_echo
    sent = other[frames] + _NO_POWER
    strong = sent >= np.percentile(sent, 75, axis=0)
    gains = np.nanmedian(np.where(strong, own[later[delay]] / sent, np.nan), axis=0)
    return delay, np.asarray(gains.clip(max=1), np.float32)


def _drawn_out(power: Frames) -> Frames:
    """As a room and a jitter buffer spread it."""
    spread = power.copy()
    for early in (1, 2):
        np.maximum(spread[:-early], power[early:], out=spread[:-early])
    for late in range(1, _ECHO_RINGS_FRAMES):
        decay = np.float32(10 ** (-_ECHO_DECAY_DB * max(0, late - 2) / 10))
        np.maximum(spread[late:], decay * power[:-late], out=spread[late:])
    return spread
