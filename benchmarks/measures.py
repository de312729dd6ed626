"""What the measures of the signal and the voice catch, and how often they cry wolf.

    python -m benchmarks.measures [unchanged] [changes] [cost]

Timbre's axes were fitted, and the limits first set, on the even-numbered files of each folder and
on ljspeech's tuning script. These rates are for the odd-numbered files and the other script. The
noise of timbre and of leading_silence was then adjusted with them in view.
"""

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
from benchmarks.material import percent, print_table, recordings, script_run
from pytest_prosody import Audio, Settings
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


def other_words():
    """A text that no other take has, which spares the word timer finding that out."""
    return "".join(RANDOM.choices(string.ascii_lowercase, k=20))


def held_out(pattern):
    return recordings(pattern)[1::2]


def read(path, seconds=None):
    samples, rate = soundfile.read(path, dtype="float32")
    return samples[: seconds and seconds * rate], rate


def row(label, outcomes):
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
        rows.append(row(f"{label}: 25 tests of one line", by_line))
        rows.append(row(f"{label}: one test of 25 lines", [named(*pair) for pair in pairs]))
    greetings = [take(path, GREETING) for path in held_out("greeting/*.flac")]
    pairs = permutations(greetings, 2)
    rows.append(row("Greeting, 1 against 1", [named([new], [old]) for new, old in pairs]))
    for folder in ("scripted", "agent"):
        turns = [take(path, other_words()) for path in held_out(f"{folder}/*.flac")]
        for size in (1, 3, 10):
            draws = [RANDOM.sample(turns, 2 * size) for _ in range(200)]
            outcomes = [named(each[:size], each[size:]) for each in draws]
            rows.append(row(f"{folder}/, {size} against {size} of other words", outcomes))
    print_table(("Unchanged", "Runs", "Red", "Because of"), rows)


def _filtered(order, hertz, kind):
    return lambda x, rate: sosfilt(butter(order, hertz, kind, fs=rate, output="sos"), x)


def _damaged(spoil, *how):
    return lambda samples, rate: spoil(samples, rate, *how)


def _hiss_later(samples, rate):
    half = len(samples) // 2
    return np.r_[samples[:half], damage.with_noise(samples, rate, 20)[half:]]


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
    ("Hiss at 20 dB in the second half", "noise_floor", _hiss_later),
    ("Reverberation of 0.7 s", "timbre", damage.reverberant),
    ("A vocoder that loses the phase", "timbre", damage.phaseless),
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
    pairs += [(path, path) for path in held_out("read/*.flac")[1::3]]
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
        rows.append((*row(label, outcomes), right))
    print_table(("Change", "Takes", "Red", "Named", "Exactly right"), rows)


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
    for part in (unchanged, changes, cost):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
