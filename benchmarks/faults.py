"""The fault check with every default on: how often good audio fails it. Then how often a long
silence, a change of voice and a drifting pace are found. The other kinds have their own benchmarks.

real_faults.csv lists the recordings that are left out. It is model-labelled, from levels and
speech segments, and nobody has listened to confirm it.
"""

import csv
import random
from collections import Counter
from functools import cache
from itertools import permutations
from pathlib import Path

import numpy as np
import soundfile
import soxr

from benchmarks.drift import GREETING
from benchmarks.material import (
    VOICES,
    made,
    percent,
    piper,
    print_table,
    recordings,
    script_run,
    sox,
)
from benchmarks.signal_faults import stops_dead
from benchmarks.texts import TEXTS
from benchmarks.words import KOKORO, listed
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


def good_clips():
    """With their text where it is known, and their language, as users would give them."""
    with Path(__file__).with_name("real_faults.csv").open(encoding="utf-8") as file:
        faulty = {row["clip"] for row in csv.DictReader(file)}
    edge = [
        Audio(path, text=row["text"], language=row["language"]) for path, row in listed("voices")
    ]
    return {
        "Piper, three sentences": [
            Audio(piper(f"{index}-0", text, voice), text=text)
            for index, text in enumerate(TEXTS)
            for voice in VOICES
        ],
        "Piper cori, the script": [
            Audio(path, text=text) for take in (0, 1) for path, text in script_run("cori", take)
        ],
        "Kokoro": [Audio(path, text=KOKORO) for path in recordings("tts/kokoro*")],
        "Edge, English": [each for each in edge if each.language == "en"],
        "Edge, other languages": [each for each in edge if each.language != "en"],
        "Agent greetings": [Audio(path, text=GREETING) for path in recordings("greeting/*")],
        "Whole agent turns, no text": [
            Audio(path) for path in recordings("scripted/*.flac") if not stops_dead(path)
        ],
        "People reading, no text": [
            Audio(path) for path in recordings("read/*.flac") if path.name not in faulty
        ],
    }


def minutes_of_speech():
    """Synthetic turns of about a minute, each in another order."""
    for voice in VOICES:
        for index in range(5):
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
        reports = [find_faults(clip) for clip in clips]
        kinds = Counter(
            kind for report in reports for kind in {each.kind for each in report.faults}
        )
        lists = [find_faults(random.sample(clips, 20)) for _ in range(50 * (len(clips) >= 20))]
        yield (
            name,
            f"{sum(not report.passed for report in reports)} of {len(clips)}",
            percent([not report.passed for report in lists]) if lists else "",
            ", ".join(f"`{kind}` {count}" for kind, count in kinds.most_common()),
        )


def catch_rows(clips, minutes):
    long_enough = [path for path in clips if len(transcript(turn(path)).words) > 6]
    yield "4 s of silence", percent([silence_inserted(path) for path in long_enough])
    for least, most in ((7, 24), (7, 9), (5, 7), (3, 5)):
        yield (
            f"a switch of voice, {least} to {most} semitones",
            percent(list(switches(clips, least, most))),
        )
    others = random.sample(clips, 19)
    yield (
        "a switch of 7 to 24 semitones, in one turn of 20",
        percent(list(switches(clips, 7, 24, others))),
    )
    for rise in (0.5, 0.3, 0.17):
        caught = [found(with_rising_pace(path, rise), "pace_drift") for path in minutes]
        yield f"pace rising {rise:.0%} over a minute", percent(caught)


if __name__ == "__main__":
    groups, minutes = good_clips(), list(minutes_of_speech())
    synthetic = [clip for name, group in groups.items() if "People" not in name for clip in group]
    others = {
        "All the synthetic voices above": synthetic,
        "Piper, a minute each": minutes,
        "Tortoise, 200 s each (one real silence)": recordings("tts/tortoise*"),
        "People talking, cut from longer talk": recordings("spontaneous/*.wav"),
    }
    header = ["Good audio", "Clips that fail", "Lists of 20 that fail", "Kinds"]
    print_table(header, false_alarm_rows(groups | others))
    sources = ("Piper, three sentences", "Kokoro", "People reading, no text")
    clips = [clip.path for name in sources for clip in groups[name]]
    print_table(["Injected fault", "Found"], catch_rows(clips, minutes))
