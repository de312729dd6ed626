"""What the measures of the signal and the voice catch, and how often they cry wolf.

    python -m benchmarks.measures [unchanged] [changes] [voices] [questions] [cost]

Timbre's axes were fitted, and the limits first set, on the even-numbered files of each folder and
on ljspeech's tuning script. These rates are for the odd-numbered files and the other script. The
noise of timbre and of leading_silence was then adjusted with them in view.
"""

import csv
import random
import string
import sys
import time
from collections import Counter
from itertools import combinations, permutations

import numpy as np
import soundfile
from scipy.signal import butter, sosfilt

from benchmarks import damage
from benchmarks.intonation import with_ending
from benchmarks.material import data_folder, percent, print_table, recordings, script_run
from pytest_prosody import Audio, Settings, measure
from pytest_prosody.checks.drift.comparison import Comparison, Request
from pytest_prosody.checks.drift.sides import Side, measure_side
from pytest_prosody.extraction.analysis import analyse
from pytest_prosody.extraction.spectrum import spectrum

NAMES = ("loudness", "bandwidth", "noise_floor", "leading_silence", "timbre", "question_rise")
GREETING = "Hello! How can I help you today?"
RANDOM = random.Random(14)


def take(source, text=None, names=NAMES):
    """A path, or samples and their rate, measured once."""
    samples, rate = source if isinstance(source, tuple) else (source, None)
    audio = Audio(samples, sample_rate=rate, text=text, name=f"take{RANDOM.getrandbits(40)}")
    return measure_side(audio, [*names, "duration"], Settings())


def named(new, golden, names=NAMES):
    """The measures that fail, for the whole set or for a single take."""
    found = Comparison(_joined(new), _joined(golden), Request(names, (), {}))
    said = " ".join(problem.message for problem in found.problems)
    return {name for name in names if found.results[name].fails or f" {name} " in said}


def _joined(sides):
    readings = {name: each for side in sides for name, each in side.readings.items()}
    return Side([s.takes[0] for s in sides], tuple(s.turns[0] for s in sides), readings)


def _other_words():
    """A text that no other take has, which spares the word timer finding that out."""
    return "".join(RANDOM.choices(string.ascii_lowercase, k=20))


def held_out(pattern):
    return recordings(pattern)[1::2]


def manifest(folder, column):
    with (data_folder() / "audio" / folder / "manifest.csv").open(encoding="utf-8") as file:
        return {row["audio"]: row[column] for row in csv.DictReader(file)}


def read(path, seconds=None):
    samples, rate = soundfile.read(path, dtype="float32")
    return samples[: seconds and seconds * rate], rate


def _row(label, outcomes):
    causes = Counter(name for each in outcomes for name in each)
    listed = ", ".join(f"{name} {count}" for name, count in causes.most_common())
    return label, len(outcomes), percent(list(map(bool, outcomes))), listed or "-"


def unchanged():
    rows = []
    scripts = [("john", 12, False), ("john", 12, True), ("ljspeech", 8, False)]
    for voice, count, noisy in [*scripts, ("ljspeech", 8, True), ("cori", 2, False)]:
        runs = [[take(*line) for line in script_run(voice, n, noisy=noisy)] for n in range(count)]
        pairs, label = list(combinations(runs, 2)), voice + " at its noisiest" * noisy
        by_line = [
            set().union(*(named([new], [old]) for new, old in zip(*pair, strict=True)))
            for pair in pairs
        ]
        rows.append(_row(f"{label}: 25 tests of one line", by_line))
        rows.append(_row(f"{label}: one test of 25 lines", [named(*pair) for pair in pairs]))
    greetings = [take(path, GREETING) for path in held_out("greeting/*.flac")]
    pairs = permutations(greetings, 2)
    rows.append(_row("Greeting, 1 against 1", [named([new], [old]) for new, old in pairs]))
    for folder in ("scripted", "agent"):
        turns = [take(path, _other_words()) for path in held_out(f"{folder}/*.flac")]
        for size in (1, 3, 10):
            draws = [RANDOM.sample(turns, 2 * size) for _ in range(200)]
            outcomes = [named(each[:size], each[size:]) for each in draws]
            rows.append(_row(f"{folder}/, {size} against {size} of other words", outcomes))
    print_table(("Unchanged", "Runs", "Red", "Because of"), rows)


def _filtered(order, hertz, kind):
    return lambda x, rate: sosfilt(butter(order, hertz, kind, fs=rate, output="sos"), x)


def _damaged(spoil, *how):
    return lambda samples, rate: spoil(samples, rate, *how)


CHANGES = (
    *((f"{db:+} dB", "loudness", _damaged(damage.gain, db)) for db in (-20, -12, -8, -6)),
    *((f"Hiss at {db} dB", "noise_floor", _damaged(damage.with_noise, db)) for db in (10, 20, 30)),
    ("Pink noise at 20 dB", "noise_floor", _damaged(damage.with_noise, 20, "pink")),
    ("Hum at 20 dB", "noise_floor", _damaged(damage.with_noise, 20, "hum")),
    ("Through 8 kHz", "bandwidth", damage.band_limited),
    ("Through G.711", "bandwidth", _damaged(damage.coded, "mulaw")),
    ("300-3400 Hz, fourth order", "bandwidth", _filtered(4, (300, 3400), "bandpass")),
    ("Cut at 5 kHz", "bandwidth", _damaged(damage.band_limited, 5000)),
    *((f"{s} s of silence first", "leading_silence", _damaged(damage.padded, s)) for s in (0.5, 2)),
    ("+2 dB", None, _damaged(damage.gain, 2)),
    ("MP3, 64 kbps", None, _damaged(damage.coded, "mp3", 64)),
    ("MP3, 32 kbps", None, _damaged(damage.coded, "mp3", 32)),
    ("Opus, 24 kbps", None, _damaged(damage.coded, "opus", 24)),
    ("At 48 kHz", None, 48_000),
    ("At 16 kHz", None, 16_000),
)


def _changed(path, change):
    samples, rate = read(path, 6)
    if isinstance(change, int):
        return damage.resampled(samples, rate, change), change
    return change(samples, rate).astype(np.float32), rate


def changes():
    """One take against one: a fresh take where the voice can give one, and otherwise a copy."""
    pairs = [(path, path) for path in held_out("voices/*.mp3")[::6] + held_out("tts/*.mp3")]
    pairs += [(path, path) for path in held_out("scripted/*.flac")[::6]]
    greetings = held_out("greeting/*.flac")
    pairs += list(zip(greetings[:4], greetings[4:], strict=False))
    for voice in ("john", "ljspeech", "cori"):
        runs = ([path for path, _ in script_run(voice, n)[::4]] for n in (0, 1))
        pairs += zip(*runs, strict=True)
    golden = [take(read(old, 6), "The line.") for _, old in pairs]
    rows = []
    for label, expected, change in CHANGES:
        new = [take(_changed(path, change), "The line.") for path, _ in pairs]
        outcomes = [named([one], [old]) for one, old in zip(new, golden, strict=True)]
        right = percent([each == {expected} - {None} for each in outcomes])
        rows.append((*_row(label, outcomes), right))
    print_table(("Change", "Takes", "Red", "Named", "Exactly right"), rows)


def _matched(paths, sex):
    """Pairs of one sex whose mean pitch is within two semitones."""
    pitch = {path: measure(path, "f0_mean")["f0_mean"] for path in paths}
    return [
        (one, other)
        for one, other in permutations(paths, 2)
        if sex(one) == sex(other) and abs(12 * np.log2(pitch[one] / pitch[other])) < 2
    ]


def _pieces(path, count, same_words):
    samples, rate = read(path, 90)
    return [
        take(
            (piece, rate), f"Line {'abcdefghij'[n]}." if same_words else _other_words(), ["timbre"]
        )
        for n, piece in enumerate(np.array_split(samples, count))
    ]


def voices():
    def timbre(new, golden):
        return named(new, golden, ["timbre"])

    readers, sexes = held_out("read/*.flac"), manifest("read", "sex")
    whole = {path: take(path, _other_words(), ["timbre"]) for path in readers}
    pairs = _matched(readers, lambda path: sexes[path.name])
    rows = [_row("Another reader, 15 s", [timbre([whole[a]], [whole[b]]) for a, b in pairs])]

    kokoro = recordings("tts/kokoro*.mp3")
    halves = {path: _pieces(path, 2, False) for path in kokoro + readers}
    pairs = _matched(kokoro, lambda path: path.name[8])
    outcomes = [timbre(halves[a][:1], halves[b][1:]) for a, b in pairs]
    rows.append(_row("Another Kokoro voice, 10 s of other words", outcomes))
    whole = {path: take(path, "The line.", ["timbre"]) for path in kokoro}
    outcomes = [timbre([whole[a]], [whole[b]]) for a, b in pairs]
    rows.append(_row("Another Kokoro voice, 20 s of the same words", outcomes))
    rows.append(_row("The same voice, its halves", [timbre([a], [b]) for a, b in halves.values()]))
    pieces = [_pieces(path, 6, False) for path in recordings("tts/tortoise*.mp3")]
    outcomes = [timbre([a], [b]) for each in pieces for a, b in combinations(each, 2)]
    rows.append(_row("The same Tortoise voice, 15 s", outcomes))

    english = [path for path in held_out("voices/*.mp3") if path.name.startswith("en-")]
    whole = {path: take(path, "The line.", ["timbre"]) for path in english}
    pairs = _matched(english, bool)
    outcomes = [timbre([whole[a]], [whole[b]]) for a, b in pairs]
    rows.append(_row("Another Edge voice, one 5 s line, same words", outcomes))

    golden, new, other = (
        [take(*line, ["timbre"]) for line in script_run(voice, n)[12:22]]
        for voice, n in (("ljspeech", 0), ("ljspeech", 1), ("cori", 0))
    )
    outcomes = [timbre([*new[:n], other[n], *new[n + 1 :]], golden) for n in range(10)]
    rows.append(_row("One line in ten by cori, not ljspeech", outcomes))
    for count in (4, 10):
        lines = {path: _pieces(path, count, True) for path in kokoro}
        outcomes = [
            timbre([*lines[a][:n], lines[b][n], *lines[a][n + 1 :]], lines[a])
            for a, b in _matched(kokoro, lambda path: path.name[8])
            for n in range(count)
        ]
        rows.append(_row(f"One {20 // count} s line in {count} by another Kokoro voice", outcomes))
    print_table(("Timbre", "Runs", "Red", "Named"), rows)


def questions():
    """Each question is given a rise in one take, and a rise or a fall in a fresh one."""
    rows = []
    for voice in ("john", "ljspeech"):
        runs = [[each for each in script_run(voice, n) if each[1][-1] == "?"] for n in range(8)]
        for size in (4, 6):
            rises, falls = (
                [
                    [
                        take(_ending(path, sign * size), text, ["question_rise"])
                        for path, text in run
                    ]
                    for run in runs
                ]
                for sign in (1, -1)
            )
            draws = [RANDOM.sample(range(8), 4) for _ in range(100)]
            for label, new in ((f"a fall of {size}", falls), ("the same", rises)):
                outcomes = [
                    named((new[a] + new[b])[:10], (rises[c] + rises[d])[:10], ["question_rise"])
                    for a, b, c, d in draws
                ]
                rows.append(_row(f"{voice}: a rise of {size} semitones, then {label}", outcomes))
    print_table(("Ten questions", "Runs", "Red", "Named"), rows)


def _ending(path, semitones):
    samples, rate = read(path)
    return with_ending(samples, rate, semitones), rate


def cost():
    rows = []
    speech, own_rate = read(recordings("tts/tortoise*.mp3")[0])
    for rate, seconds in ((16_000, 2), (24_000, 2), (24_000, 20), (48_000, 20), (48_000, 200)):
        samples = damage.resampled(speech[: seconds * own_rate], own_rate, rate)
        times = []
        for _ in range(5):
            (turn,) = analyse(Audio(samples, sample_rate=rate), (), Settings(cache=False))
            with turn:
                assert turn.clip
                started = time.process_time()
                spectrum(turn)
                times.append(time.process_time() - started)
        rows.append((f"{seconds} s at {rate} Hz", f"{1000 * min(times) / seconds:.2f}"))
    print_table(("Audio", "CPU ms for each second"), rows)


if __name__ == "__main__":
    for part in (unchanged, changes, voices, questions, cost):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
