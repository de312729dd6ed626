"""How often `cut_off` fails a whole turn, and how often it finds a cut inside a word.

The rule was set on ljspeech's tuning script and on every other recording of each folder, from the
first. This measures the rest; `--tuning` measures those.
"""

import csv
import random
import sys
from functools import cache

import numpy as np
import soundfile

from benchmarks import damage
from benchmarks.material import data_folder, percent, print_table, recordings, script_run
from pytest_prosody import Audio, find_faults, measure

TUNING = "--tuning" in sys.argv
HALF = slice(0 if TUNING else 1, None, 2)
CUTS = 120
KOKORO = (
    "That is the germ of my great discovery. But you are wrong to say that we cannot move about in "
    "Time. For instance, if I am recalling an incident very vividly I go back to the instant of "
    "its occurrence: I become absent-minded, as you say. I jump back for a moment."
)


def listed(folder):
    path = data_folder() / "audio" / folder
    with (path / "manifest.csv").open(encoding="utf-8") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: row["audio"])
    return [row | {"audio": path / row["audio"]} for row in rows[HALF]]


def piper_runs():
    takes = {"ljspeech": 8} if TUNING else {"john": 12, "ljspeech": 8, "cori": 2}
    return [
        script_run(voice, take, noisy=noisy, script="tuning" if TUNING else "script")
        for voice, count in takes.items()
        for take in range(count)
        for noisy in ([False] if voice == "cori" else [False, True])
    ]


def groups():
    """Each turn as (path, text). The text is None where it is not English, or not what is said."""
    voices = listed("voices")
    return {
        "agent": [
            (row["audio"], row["text"] if row["judged_true_to_text"] == "yes" else None)
            for row in listed("scripted")
        ]
        + [(path, "Hello! How can I help you today?") for path in recordings("greeting/*")[HALF]],
        "Kokoro": [(path, KOKORO) for path in recordings("tts/kokoro*")[HALF]],
        "Edge, English": [(row["audio"], row["text"]) for row in voices if row["language"] == "en"],
        "Edge, other languages": [
            (row["audio"], None) for row in voices if row["language"] != "en"
        ],
        "Piper": [line for run in piper_runs() for line in run],
    }


def read(path):
    return soundfile.read(path, dtype="float32")


def fails(samples, rate, text=None):
    return bool(find_faults(Audio(samples, sample_rate=rate, text=text), "cut_off").faults)


def trimmed(samples, rate, full_scale=False):
    """To the last 10 ms within 40 dB of the loudest, or of full scale."""
    size = rate // 100
    levels = samples[: len(samples) // size * size].reshape(-1, size).std(axis=1)
    floor = 0.01 * (1 if full_scale else levels.max())
    return samples[: (np.flatnonzero(levels > floor)[-1] + 1) * size]


def padded(samples, rate):
    return np.pad(samples, (0, rate // 2))


def over_hiss(samples, rate):
    samples = padded(samples, rate)
    hiss = np.random.default_rng(0).standard_normal(len(samples), np.float32)
    return samples + hiss * damage.loud_rms(samples, rate) * 10 ** (-45 / 20)


def through(codec, kbps=None):
    return lambda samples, rate: damage.coded(padded(samples, rate), rate, codec, kbps)


def as_it_is(samples, rate):
    return samples


DELIVERIES = {
    "padded": padded,
    "padded, over hiss at -45 dB": over_hiss,
    "padded, MP3 at 32 kbps": through("mp3", 32),
    "padded, Opus at 24 kbps": through("opus", 24),
    "padded, mu-law at 8 kHz": through("mulaw"),
}


def false_alarms(turns, change=as_it_is, with_text=False):
    outcomes = []
    for path, text in turns:
        samples, rate = read(path)
        outcomes.append(fails(change(samples, rate), rate, text if with_text else None))
    return f"{sum(outcomes)} of {len(outcomes)}"


@cache
def words_of(path):
    """Letters stand for the sounds, so this finds a word's middle in other languages too."""
    from pytest_prosody.extraction.words import emissions

    with measure(path, "pitch").turns[0] as turn:
        return [word for word, _, _ in emissions(turn).heard() if word.start > 0.3]


def cuts(turns, count, last_word=False):
    """At 20% to 80% of a word of three letters or more, in the first 8 s unless it is the last."""
    draw = random.Random(0)
    turns = draw.sample(turns, min(len(turns), 60))
    while count:
        path, text = draw.choice(turns)
        words = words_of(path)[-1:] if last_word else [w for w in words_of(path) if w.end < 8]
        if words := [word for word in words if len(word.text) > 2]:
            _, start, end = draw.choice(words)
            samples, rate = read(path)
            yield (
                samples[: round((start + draw.uniform(0.2, 0.8) * (end - start)) * rate)],
                rate,
                text,
            )
            count -= 1


def named_among_all_kinds(made):
    """The hard edge of a cut must not be taken for a click or a dropout."""
    kinds = ["cut_off", "click", "dropout", "clipping", "noise"]
    reports = [find_faults((padded(samples, rate), rate), kinds) for samples, rate, _ in made]
    return percent([any(each.kind == "cut_off" for each in report.faults) for report in reports])


def found(made, change=as_it_is, with_text=False):
    outcomes = [
        fails(change(samples, rate), rate, text if with_text else None)
        for samples, rate, text in made
    ]
    return percent(outcomes) if outcomes else ""


def some(turns):
    return random.Random(0).sample(turns, min(len(turns), 100))


def whole_rows(by_group):
    for name, turns in by_group.items():
        texts = some([turn for turn in turns if turn[1]])
        yield (
            name,
            false_alarms(turns),
            false_alarms(turns, trimmed),
            false_alarms(turns, lambda samples, rate: trimmed(samples, rate, full_scale=True)),
            false_alarms(texts, with_text=True) if texts else "",
            false_alarms(texts, trimmed, with_text=True) if texts else "",
        )


def cut_rows(by_group):
    for name, turns in by_group.items():
        texts = [turn for turn in turns if turn[1]]
        short = [turn for turn in texts if soundfile.info(turn[0]).duration < 8]
        yield (
            name,
            found(cuts(turns, CUTS)),
            found(cuts(texts, CUTS // 2 * bool(texts)), with_text=True),
            found(cuts(turns, CUTS // 2, last_word=True)),
            found(cuts(short, CUTS // 2 * bool(short), last_word=True), with_text=True),
        )


def delivery_rows(by_group):
    draw = random.Random(0)
    turns = [
        each for group in by_group.values() for each in draw.sample(group, min(25, len(group)))
    ]
    made = list(cuts(turns, CUTS))
    for name, change in {"as it is": as_it_is, **DELIVERIES}.items():
        yield name, false_alarms(turns, change), found(made, change)
    yield "padded, checked for signal faults too", "", named_among_all_kinds(made)


def default_rows(by_group):
    """With no text, `garbled` has the words timed, and `cut_off` then uses them."""

    def found_in(samples, rate):
        report = find_faults((samples, rate), ["cut_off", "garbled"])
        return any(fault.kind == "cut_off" for fault in report.faults)

    for name, turns in by_group.items():
        if texts := [turn for turn in turns if turn[1]]:
            whole = [read(path) for path, _ in some(texts)]
            failed = sum(found_in(trimmed(samples, rate), rate) for samples, rate in whole)
            made = [found_in(samples, rate) for samples, rate, _ in cuts(texts, CUTS // 2)]
            yield name, f"{failed} of {len(whole)}", percent(made)


if __name__ == "__main__":
    by_group = groups()
    header = [
        "Whole turns failed",
        "As made",
        "Trimmed at -40 dB",
        "At -40 dBFS",
        "With text",
        "Trimmed, with text",
    ]
    print_table(header, whole_rows(by_group))
    header = ["Cuts found", "Any word", "With text", "The last word", "The last word, with text"]
    print_table(header, cut_rows(by_group))
    print_table(["Delivered", "Whole turns failed", "Cuts found"], delivery_rows(by_group))
    header = ["No text, words timed", "Trimmed turns failed", "Cuts found"]
    print_table(header, default_rows(by_group))
