"""Failures of the signal, each with its right name, made at a strength from any clip.

A case is `spoil(samples, rate, at, strength, seed)`, where `at` is a time inside loud speech.
"""

from typing import NamedTuple

import numpy as np
from scipy.signal import butter, sosfilt

from benchmarks import damage as d

OWN = ["repeat", "dropout", "click", "clipping", "noise", "fade", "late_start", "late_end"]


class Case(NamedTuple):
    name: str
    kind: str
    spoil: object
    usual: tuple
    """Strengths at which it is reported, or plainly heard."""
    weaker: tuple = ()
    """From the strongest down."""


def _seams(x, rate, at, ms, seed):
    return d.gaps(x, rate, d.every(0.1 + 0.11 * (seed % 3), x, rate), ms / 1000)


def _holes(x, rate, at, ms, seed):
    return d.holes(x, rate, d.loud_moments(x, rate, 4, seed), ms / 1000, hold=seed % 3 == 0)


def _clicks(x, rate, at, db, seed):
    return d.clicks(x, rate, d.every(0.25, x, rate), db, seed=seed)


def _lost_samples(x, rate, at, ms, seed):
    size = round(0.2 * rate)
    return x[np.arange(len(x)) % size >= ms * rate / 1000]


def _overlaps(x, rate, at, ms, seed):
    size, extra = round(0.4 * rate), round(ms * rate / 1000)
    return np.concatenate([x[start : start + size + extra] for start in range(0, len(x), size)])


def _replayed(x, rate, at, ms, seed, times=1):
    return d.replayed(x, rate, max(at + ms / 2000, ms / 1000), ms / 1000, times)


def _lost_start(x, rate, at, _, seed):
    return x[round(at * rate) :]


def _breathing_after(x, rate, at, db, seed):
    breaths = np.sin(np.arange(6 * rate) * np.pi / rate) * d.sound("pink", 6, rate, seed)
    return np.r_[x, d.gain(breaths * d.loud_rms(x, rate) / breaths.std(), rate, db)].astype("f4")


def _noise_after(x, rate, at, seconds, seed):
    noise = np.random.default_rng(seed).uniform(-1, 1, round(seconds * rate))
    return np.concatenate([x, noise], dtype=np.float32)


def _tone_over(x, rate, at, seconds, seed):
    tone = np.zeros_like(x)
    tone[rate : rate + round(seconds * rate)] = d.sound("tone", seconds, rate, seed)
    return x + tone * d.loud_rms(x, rate)


def _clipped_then_filtered(x, rate, at, overdrive, seed):
    high_pass = butter(1 + seed % 2, 80, "highpass", fs=rate, output="sos")
    return 0.6 * sosfilt(high_pass, d.clipped(x, rate, overdrive)).astype(np.float32)


def _sine(hertz):
    def spoil(x, rate, at, db, seed):
        wave = np.sin(2 * np.pi * (hertz or 0.42 * rate) * np.arange(len(x)) / rate)
        return (0.5 * (x + d.gain(2**0.5 * d.loud_rms(x, rate) * wave, rate, db))).astype("f4")

    return spoil


def _in_place(kind):
    return lambda x, rate, at, seconds, seed: d.replaced(x, rate, at, seconds, kind, -4, seed)


def _mixed(kind):
    return lambda x, rate, at, snr, seed: d.with_noise(x, rate, snr, kind, seed)


def _by(spoil):
    return lambda x, rate, at, strength, seed: spoil(x, rate, strength)


def _at(spoil):
    return lambda x, rate, at, strength, seed: spoil(x, rate, [at], strength)


CASES = (
    Case("A gap after each chunk, ms", "dropout", _seams, (20, 5), (3,)),
    Case(
        "Chunks of 250 ms faded in and out, ms",
        "dropout",
        lambda x, rate, at, ms, seed: d.faded_chunks(x, rate, 0.25, ms / 1000),
        (20,),
        (10, 5),
    ),
    Case("Four holes, ms", "dropout", _holes, (80, 20), (10, 5, 3)),
    Case("One underrun, s", "dropout", _at(d.gaps), (0.35, 0.1), (0.02, 0.003)),
    Case("The start lost, up to a loud moment", "dropout", _lost_start, (), ("one",)),
    Case("A click every 250 ms, dB", "click", _clicks, (12, 6), (0, -6, -12)),
    Case("One click, dB", "click", _at(d.clicks), (18,), (12, 6, 0)),
    Case(
        "Crackle, dB",
        "click",
        lambda x, rate, at, db, seed: d.crackle(x, rate, 20, db, seed),
        (6,),
        (0, -6),
    ),
    Case(
        "Bursts of 15 ms, dB",
        "click",
        lambda x, rate, at, db, seed: d.clicks(x, rate, d.every(0.3, x, rate), db, 0.015),
        (3,),
        (-3, -9),
    ),
    Case("WAV headers, s apart", "click", _by(d.wav_headers), (0.5,)),
    Case(
        "Chunks resampled one by one, s", "click", _by(d.resampled_in_chunks), (0.02,), (0.1, 0.25)
    ),
    Case("Metadata at the end, s", "click", _by(d.trailer), (0.038,), (0.01, 0.002)),
    Case("Samples lost every 200 ms, ms", "click", _lost_samples, (), (2,)),
    Case(
        "An offset comes and goes, dB",
        "click",
        lambda x, rate, at, db, seed: d.dc_steps(x, rate, d.every(0.3, x, rate), db),
        (3,),
        (-3, -9),
    ),
    Case("Overflow, times", "click", _by(d.wrapped), (1.5,), (1.2,)),
    Case("Overdrive, times", "clipping", _by(d.clipped), (8, 4, 40), (3, 2, 1.5)),
    Case("Overdrive, then a high-pass at 80 Hz", "clipping", _clipped_then_filtered, (4,), (3, 2)),
    Case(
        "A stray byte",
        "noise",
        lambda x, rate, at, _, seed: d.byte_shifted(x, rate, min(at, 1)),
        ("one",),
    ),
    Case("Chunks of an odd length, s", "noise", _by(d.odd_chunks), (0.085, 0.02, 0.3)),
    Case("Misread", "noise", _by(d.misread), ("big_endian", "float32", "unsigned", "mulaw")),
    Case("Full-scale noise after, s", "noise", _noise_after, (16, 1)),
    Case("Six seconds of breathing after, dB", "noise", _breathing_after, (-18,), (-21, -24)),
    Case("Static in place, s", "noise", _in_place("pink"), (2,), (1, 0.5)),
    Case("A tone in place, s", "noise", _in_place("tone"), (1,), (0.5, 0.3)),
    Case("A tone over, s", "noise", _tone_over, (1.5,), (0.7,)),
    Case("Music in place, s", "noise", _in_place("music"), (3,), (2, 1.5)),
    Case("White noise over, dB SNR", "noise", _mixed("white"), (0,), (5, 8, 10)),
    Case("Hum over, dB SNR", "noise", _mixed("hum"), (-3,), (0, 3)),
    Case("A pure hum at 50 Hz, dB", "noise", _sine(50), (-3,), (-9,)),
    Case("A whine near the top of the band, dB", "noise", _sine(None), (-3,), (-9,)),
    Case("A buffer twice, ms", "repeat", _replayed, (500, 200), (100, 60, 40)),
    Case(
        "A buffer stuck 12 times, ms",
        "repeat",
        lambda *given: _replayed(*given, times=12),
        (100, 20),
    ),
    Case("Chunks overlap, ms", "repeat", _overlaps, (100,), (50,)),
    Case("The clip looped, times", "repeat", _by(d.looped), (2,)),
    Case(
        "An echo after 0.15 s, gain",
        "repeat",
        lambda x, rate, at, gain, seed: d.echoed(x, rate, 0.15, gain),
        (0.5,),
        (0.3, 0.25, 0.15),
    ),
    Case(
        "Played twice at once, s apart",
        "repeat",
        lambda x, rate, at, delay, seed: d.echoed(x, rate, delay, 1),
        (0.012, 0.7),
    ),
    Case("The level moves, dB", "fade", _by(d.faded), (-25, -15, 20), (-12, -9)),
    Case("The level sinks for a while, dB", "fade", _by(d.ducked), (-25,), (-20, -15)),
    Case("Silence before, s", "late_start", _by(d.padded), (15, 4), (3.2,)),
    Case(
        "Silence after, s",
        "late_end",
        lambda x, rate, at, s, seed: d.padded(x, rate, after=s),
        (20,),
        (15.2,),
    ),
)
