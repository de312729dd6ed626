"""Faults of the signal: false alarms, and how often each failure is caught and rightly named.

    python -m benchmarks.signal_faults [reported] [clean] [strengths] [channels] [scale]

Limits were set on the even-numbered files of each folder and on Piper's ljspeech reading the
tuning script. Rates are measured on the odd-numbered files and on Piper reading the other script.
Three limits (click, fade, a tone under speech) were raised after false alarms there.
"""

import csv
import resource
import sys
import tempfile
import time
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np
import soundfile

from benchmarks import damage
from benchmarks.material import (
    VOICES,
    data_folder,
    percent,
    piper,
    print_table,
    recordings,
    script_run,
)
from benchmarks.signal_cases import CASES, OWN
from benchmarks.texts import TEXTS
from pytest_prosody import Audio, find_faults
from pytest_prosody.checks.faults.kinds import KINDS
from pytest_prosody.extraction.speech import sounds
from pytest_prosody.extraction.turn import Turn
from pytest_prosody.extraction.waveform.marks import marks
from pytest_prosody.settings import Settings

# With the kinds that took these failures for something else.
NAMING = [*OWN, "no_speech", "dead_air", "cut_off"]
UNCACHED = Settings(cache=False)
CHANNELS = {
    "8 kHz G.711": lambda x, rate: (
        damage.coded(damage.resampled(x, rate, 8000), 8000, "mulaw"),
        8000,
    ),
    "48 kHz": lambda x, rate: (damage.resampled(x, rate, 48_000), 48_000),
    "30 dB quieter, 16-bit": lambda x, rate: (
        np.round(damage.gain(x, rate, -30) * 2**15) / 2**15,
        rate,
    ),
    "MP3, 48 kbps": lambda x, rate: (damage.coded(x, rate, "mp3"), rate),
    "Opus, 32 kbps": lambda x, rate: (damage.coded(x, rate, "opus"), rate),
}


def held_out(folder):
    return [path for path in recordings(f"{folder}/*") if path.suffix in (".wav", ".flac", ".mp3")][
        1::2
    ]


def piper_takes(voice, takes):
    varied = (False, True) if voice != "cori" else (False,)
    return [
        path
        for take in range(takes)
        for noisy in varied
        for path, _ in script_run(voice, take, noisy=noisy)
    ]


def named(samples, rate, kinds=NAMING):
    report = find_faults(
        Audio(samples.astype(np.float32), sample_rate=rate), kinds, settings=UNCACHED
    )
    return {fault.kind for fault in report.faults}


def reported():
    folder = data_folder() / "audio/failing"
    text = (folder / "text.txt").read_text()
    with (folder / "manifest.csv").open() as file:
        expected = {
            "clean.flac": "",
            **{row["audio"]: row["expected"] for row in csv.DictReader(file)},
        }
    rows = [
        (
            name,
            kind,
            "; ".join(
                f"{each.kind}: {each.message}"
                for each in find_faults(Audio(folder / name, text=text)).faults
            ),
        )
        for name, kind in expected.items()
    ]
    print_table(("File", "Its manifest", "Found by the default kinds"), rows)


def stops_dead(path):
    """Whether 20 ms of exact zeros lie between two loud moments: a fault, by any account."""
    samples, rate = soundfile.read(path)
    loud = np.flatnonzero(abs(samples) > 0.2 * damage.loud_rms(samples, rate))
    return any(
        not samples[first + rate // 500 : last - rate // 500].any()
        for first, last in pairwise(loud)
        if last - first > rate // 50
    )


def clean():
    turns = held_out("scripted") + held_out("greeting")
    broken = list(filter(stops_dead, turns))
    synthetic = {
        "Edge voices, 75 languages": held_out("voices"),
        "Kokoro": [path for path in held_out("tts") if "kokoro" in path.name],
        "Whole agent turns": [path for path in turns if path not in broken],
        "Piper john": piper_takes("john", 12),
        "Piper ljspeech": piper_takes("ljspeech", 8),
        "Piper cori": piper_takes("cori", 2),
        "Piper, texts used for no limit": [
            piper(f"{index}-{take}", text, voice)
            for voice in VOICES
            for take in range(5)
            for index, text in enumerate(TEXTS[: 10 if take else 20])
        ],
    }
    others = {
        "Whole agent turns that stop dead in a word": broken,
        "Agent turns, unscreened": held_out("agent"),
        "People reading": held_out("read"),
        "People talking": held_out("spontaneous"),
        "Telephone calls": [
            Audio(path, channel=side) for path in held_out("bank_calls") for side in (0, 1)
        ],
    }
    rows, red = [], {}
    for name, clips in (synthetic | others).items():
        faults = [find_faults(clip, OWN).faults for clip in clips]
        red[name] = [bool(each) for each in faults]
        which = ", ".join(
            f"{Path(f.turn).stem} {f.kind} {f.start} s" for each in faults for f in each
        )
        rows.append((name, len(clips), sum(red[name]), which))
    pooled = np.concatenate([red[name] for name in synthetic])
    lists = np.random.default_rng(0).choice(pooled, (10_000, 20)).any(axis=1)
    rows.append(("All synthetic", len(pooled), percent(pooled), f"lists of 20: {percent(lists)}"))
    print_table(("Clean audio", "Clips", "Red", "Which"), rows)


def sources(count):
    """Clean turns of 3.5 to 10 s, taken from each group in turn."""
    groups = [
        held_out("voices")[::3],
        piper_takes("john", 1),
        held_out("scripted"),
        piper_takes("cori", 1),
    ]
    groups = [
        [path for path in group if 3.5 < soundfile.info(path).duration < 10] for group in groups
    ]
    clips = (
        soundfile.read(path, dtype="float32") for row in zip(*groups, strict=False) for path in row
    )
    return [clip for clip in clips if not named(*clip)][:count]


def outcomes(case, strength, clips, channel=lambda *audio: audio):
    """For each clip, the kinds that are found."""
    return [
        named(
            *channel(
                case.spoil(x, rate, damage.loud_moments(x, rate, 1, seed)[0], strength, seed), rate
            )
        )
        for seed, (x, rate) in enumerate(clips)
    ]


def strengths():
    clips, rows, caught, right = sources(20), [], [], []
    for case in CASES:
        found = {strength: outcomes(case, strength, clips) for strength in case.usual + case.weaker}
        usual = [kinds for strength in case.usual for kinds in found[strength]]
        caught += map(bool, usual)
        right += [kinds == {case.kind} for kinds in usual]
        rates = [
            f"{each}: {percent([kinds == {case.kind} for kinds in found[each]])}" for each in found
        ]
        wrong = Counter(kind for kinds in usual for kind in kinds - {case.kind})
        split = len(case.usual)
        rows.append(
            (
                case.name,
                case.kind,
                ", ".join(rates[:split]),
                ", ".join(rates[split:]),
                ", ".join(f"{kind} {times}" for kind, times in wrong.items()),
            )
        )
    print_table(("Failure", "Kind", "Given that name alone", "When weaker", "Other names"), rows)
    print(
        f"\n{len(clips)} clips, {len(caught)} failures: "
        f"{percent(caught)} caught, {percent(right)} rightly named"
    )


def channels():
    clips, rows = sources(20), []
    for name, channel in CHANNELS.items():
        caught, right = [], {kind: [] for kind in OWN}
        for index, case in enumerate(CASES):
            for strength in case.usual:
                found = outcomes(case, strength, clips[index % 5 :: 5], channel)
                caught += map(bool, found)
                right[case.kind] += [kinds == {case.kind} for kinds in found]
        intact = held_out("voices") + piper_takes("john", 1)[::2]
        red = [
            bool(named(*channel(*soundfile.read(path, dtype="float32")), OWN)) for path in intact
        ]
        rows.append(
            (
                name,
                f"{sum(red)} of {len(red)}",
                percent(caught),
                percent(np.concatenate(list(right.values()))),
                *map(percent, right.values()),
            )
        )
    print_table(("Then through", "Clean red", "Caught", "Rightly named", *OWN), rows)


def scale():
    """The longest runs out of different takes and loops, which is the most work for `repeat`."""
    rows, paths = [], piper_takes("john", 6)
    with tempfile.TemporaryDirectory() as folder:
        for minutes in (1, 10, 60):
            path = Path(folder, f"{minutes}.wav")
            with soundfile.SoundFile(path, "w", 48_000, 1) as file:
                for source in paths * 10:
                    if file.frames < minutes * 60 * 48_000:
                        file.write(damage.resampled(*soundfile.read(source), 48_000))
            with Turn(Audio(path), path.name, UNCACHED) as turn:
                sounds(turn)
                start = time.process_time()
                marks(turn)
                for kind in map(KINDS.get, OWN):
                    kind.detect(turn, kind.limit, None)
                cost = 1000 * (time.process_time() - start) / turn.duration
            del turn
            rows.append(
                (minutes, f"{cost:.2f}", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)
            )
    print_table(("Minutes at 48 kHz", "CPU ms a second", "Peak MB of the process"), rows)


if __name__ == "__main__":
    for part in (scale, reported, clean, strengths, channels):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
