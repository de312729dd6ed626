"""How often injected faults are found, and how often sound clips get one.

real_faults.csv lists the recordings that are left out. It is model-labelled, from levels and
speech segments, and nobody has listened to confirm it.
"""

import csv
import random
from functools import cache
from itertools import permutations
from pathlib import Path

import numpy as np
import soundfile
import soxr

from benchmarks.material import VOICES, made, percent, piper, print_table, recordings, sox
from benchmarks.texts import TEXTS
from pytest_prosody import Audio, find_faults, measure
from pytest_prosody.extraction.pitch import pitch_track, semitones
from pytest_prosody.extraction.words import transcript

RATE = 16_000
WITHIN_SECONDS = 1.5
random.seed(0)


@cache
def samples(path):
    return soxr.resample(*soundfile.read(path, dtype="float32"), RATE)


@cache
def turn(path):
    return measure(path).turns[0]


def sound_clips():
    with Path(__file__).with_name("real_faults.csv").open(encoding="utf-8") as file:
        faulty = {row["clip"] for row in csv.DictReader(file)}
    return {
        "Piper": [
            piper(f"{index}-0", text, voice) for index, text in enumerate(TEXTS) for voice in VOICES
        ],
        "Kokoro": recordings("tts/kokoro*"),
        "read": [path for path in recordings("read/*.flac") if path.name not in faulty],
        "agent": [path for path in recordings("agent/*.flac") if path.name not in faulty],
    }


def minutes_of_speech():
    """Synthetic turns of about a minute, each in another order."""
    for voice in VOICES:
        for index in range(10):
            texts = random.Random(index).sample(TEXTS, 11)
            yield piper(f"minute{index}", " ".join(texts), voice)


def found(audio, kind, at=None, among=()):
    report = find_faults([Audio(audio, sample_rate=RATE, name="injected"), *among], [kind])
    faults = [fault for fault in report.faults if fault.turn == "injected"]
    return any(
        at is None or abs(fault.start - at) <= WITHIN_SECONDS or fault.start <= at <= fault.end
        for fault in faults
    )


def silence_inserted(path):
    at = random.choice(transcript(turn(path)).words[2:-2]).end
    return found(np.insert(samples(path), round(at * RATE), np.zeros(4 * RATE)), "dead_air", at)


def cut_in_a_word(path, among=()):
    word = random.choice([word for word in transcript(turn(path)).words[4:] if len(word.text) > 2])
    at = word.start + random.uniform(0.2, 0.8) * (word.end - word.start)
    return found(samples(path)[: round(at * RATE)], "cut_off", among=among)


def opening(path, voiced_seconds):
    """The start of a clip, with this much voiced speech, at a standard level."""
    pitch = pitch_track(turn(path))
    audio = samples(path)[: round(pitch.times[pitch.f0 > 0][round(100 * voiced_seconds)] * RATE)]
    return 0.05 * audio / audio.std()


def switches(clips, least, most, among=()):
    pitch = {
        path: np.median(pitch_track(turn(path)).voiced)
        for path in clips
        if pitch_track(turn(path)).voiced_seconds > 3.3
    }
    pairs = [
        (a, b)
        for a, b in permutations(pitch, 2)
        if least <= abs(semitones(pitch[a], pitch[b])) < most
    ]
    for first, second in random.sample(pairs, 200):
        before = opening(first, 3.2)
        yield found(
            np.concatenate([before, opening(second, 3.2)]), "pitch_step", len(before) / RATE, among
        )


def with_rising_pace(path, rise):
    """Ten parts, each a little faster, by sox."""

    def make(target):
        length = soundfile.info(path).duration / 10
        parts = [
            sox(
                path,
                "trim",
                f"{index * length:.3f}",
                f"{length:.3f}",
                "tempo",
                "-s",
                f"{1 + rise * index / 9:.3f}",
            )
            for index in range(10)
        ]
        soundfile.write(target, np.concatenate([samples(part) for part in parts]), RATE)

    return samples(made(f"rise_{rise}/{path.stem}.wav", make))


def false_alarm_rows(groups):
    for name, clips in groups.items():
        reports = [find_faults(path) for path in clips]
        minutes = sum(report.turns[0].duration for report in reports) / 60
        faults = [fault for report in reports for fault in report.faults]
        kinds = ", ".join(sorted({fault.kind for fault in faults})) or "none"
        failed = percent([not report.passed for report in reports])
        yield name, len(clips), failed, f"{len(faults) / minutes:.2f}", kinds


def list_rows(groups):
    for name in ("Piper", "read", "agent"):
        failed = [not find_faults(random.sample(groups[name], 20)).passed for _ in range(40)]
        yield f"lists of 20, {name}", 40, percent(failed), "", ""


def catch_rows(clips, minutes):
    long_enough = [path for path in clips if len(transcript(turn(path)).words) > 6]
    yield "4 s of silence", percent([silence_inserted(path) for path in long_enough])
    yield "a cut in mid-word", percent([cut_in_a_word(path) for path in 2 * long_enough])
    for least, most in ((7, 24), (7, 9), (5, 7), (3, 5)):
        yield (
            f"a switch of voice, {least} to {most} semitones",
            percent(list(switches(clips, least, most))),
        )
    others = random.sample(clips, 19)
    yield "a cut, in one turn of 20", percent([cut_in_a_word(path, others) for path in long_enough])
    yield (
        "a switch of 7 to 24 semitones, in one turn of 20",
        percent(list(switches(clips, 7, 24, others))),
    )
    for rise in (0.5, 0.3, 0.17):
        caught = [found(with_rising_pace(path, rise), "pace_drift") for path in minutes]
        yield f"pace rising {rise:.0%} over a minute", percent(caught)


if __name__ == "__main__":
    groups, minutes = sound_clips(), list(minutes_of_speech())
    clips = [path for group in groups.values() for path in group]
    others = {
        "all of those": clips,
        "Piper, a minute each": minutes,
        "Tortoise, 200 s each (one real silence)": recordings("tts/tortoise*"),
        "spontaneous excerpts": recordings("spontaneous/*.wav"),
    }
    header = ["Sound audio", "Checks", "With any fault", "Faults per minute", "Kinds"]
    print_table(header, [*false_alarm_rows(groups | others), *list_rows(groups)])
    print_table(["Injected fault", "Found"], catch_rows(clips, minutes))
