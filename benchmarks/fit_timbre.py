"""Fit the axes along which voices differ and takes of one voice do not.

    python -m benchmarks.fit_timbre

A linear discriminant analysis of the spectral envelope, on the even-numbered files of read/,
voices/, agent/ and greeting/ and on ljspeech's tuning script. Other words, another take, another
pitch, a codec, a slightly narrower band and faint hiss all count as variation within a voice,
which the axes then ignore.
"""

import json

import numpy as np
import parselmouth
import soundfile
from scipy.linalg import eigh

from benchmarks import damage
from benchmarks.intonation import transposed
from benchmarks.material import recordings, script_run
from pytest_prosody import Audio
from pytest_prosody.extraction.bands import HOP_SECONDS, band_powers
from pytest_prosody.extraction.measures.timbre import AXES_FILE
from pytest_prosody.extraction.spectrum import envelopes

AXES = 16
SECOND = round(1 / HOP_SECONDS)


def frames(samples, rate):
    with Audio(samples.astype(np.float32), sample_rate=rate).open("fit") as clip:
        return envelopes(band_powers(clip)[0]).astype(np.float64)


def scatter_between_seconds(voices):
    rows = []
    for voice in voices:
        parts = np.array_split(voice, max(2, len(voice) // SECOND))[:60]
        means = np.array([part.mean(axis=0) for part in parts])
        rows.extend((means - means.mean(axis=0)) * np.sqrt(len(parts) / (len(parts) - 1)))
    return np.cov(np.transpose(rows))


def scatter_between_takes(lines):
    rows = []
    for paths in lines:
        takes = [frames(*soundfile.read(path)) for path in paths]
        means = np.array([take.mean(axis=0) for take in takes])
        rows.extend((means - means.mean(axis=0)) * np.sqrt(np.mean(list(map(len, takes))) / SECOND))
    return np.cov(np.transpose(rows))


def scatter_from(change, clips):
    moves = np.array(
        [
            frames(change(samples, rate, index), rate).mean(axis=0)
            - frames(samples, rate).mean(axis=0)
            for index, (samples, rate) in enumerate(clips)
        ]
    )
    return moves.T @ moves / len(moves)


def main():
    parselmouth.praat.run("random_initializeWithSeedUnsafelyButPredictably (1)")
    paths = recordings("read/*.flac")[::2] + recordings("voices/*.mp3")[::2]
    clips = [soundfile.read(path, dtype="float32") for path in paths]
    voices = [frames(*clip) for clip in clips]
    piper = [[path for path, _ in script_run("ljspeech", n, script="tuning")] for n in range(6)]
    for turns in (recordings("agent/*.flac")[::2], piper[0]):
        voices.append(np.concatenate([frames(*soundfile.read(path)) for path in turns]))

    clips = [(samples[: 6 * rate], rate) for samples, rate in clips]
    changes = (
        (2, lambda x, rate, index: transposed(x, rate, 4 if index % 4 else -4)),
        (8, lambda x, rate, index: damage.coded(x, rate, *(("mp3", 32), ("opus", 16))[index % 2])),
        (2, lambda x, rate, index: damage.with_noise(x, rate, 30, ("white", "pink")[index % 2])),
        (1, lambda x, rate, index: damage.band_limited(x, rate, (5400, 6000, 6600)[index % 3])),
    )
    within = scatter_between_seconds(voices)
    within += 3 * scatter_between_takes(zip(*piper, strict=True))
    within += 0.7 * scatter_between_takes([recordings("greeting/*.flac")[::2]])
    within += sum(weight * scatter_from(change, clips) for weight, change in changes)
    within += 0.003 * within.diagonal().mean() * np.eye(len(within))
    means = np.array([voice.mean(axis=0) for voice in voices])
    ratios, axes = eigh(np.cov(means.T), within)
    # An axis along which voices hardly differ would add only noise.
    axes = (axes * np.sqrt(ratios.clip(0) / (ratios + 4))).T[::-1][:AXES]
    # Each points the same way whatever LAPACK chose, and two voices are typically 1 apart.
    axes *= np.sign(axes[np.arange(AXES), np.abs(axes).argmax(axis=1)])[:, None]
    points = means @ axes.T
    axes /= np.median(np.linalg.norm(points[:, None] - points, axis=2))
    rows = ",\n".join(json.dumps(axis) for axis in axes.round(4).tolist())
    AXES_FILE.write_text(f"[\n{rows}\n]\n")


if __name__ == "__main__":
    main()
