"""How often timbre knows another voice of the same sex and pitch, and question_rise a fall.

    python -m benchmarks.voice_measures

See benchmarks/measures.py for what the limits were set on.
"""

import csv
from itertools import combinations, permutations

import numpy as np

from benchmarks.intonation import with_ending
from benchmarks.material import data_folder, piper, print_table, recordings, script_run
from benchmarks.measures import held_out, named, other_words, read, row, take
from benchmarks.texts import QUESTIONS
from pytest_prosody import measure

# Pitch shows that two golden takes are copies.
_VOICE = ["timbre", "f0_mean"]


def manifest(folder, column):
    with (data_folder() / "audio" / folder / "manifest.csv").open(encoding="utf-8") as file:
        return {row["audio"]: row[column] for row in csv.DictReader(file)}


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
        take((piece, rate), f"Line {'abcdefghij'[n]}." if same_words else other_words(), _VOICE)
        for n, piece in enumerate(np.array_split(samples, count))
    ]


def _fifteen_seconds(path, from_the_end):
    samples, rate = read(path)
    piece = samples[-15 * rate :] if from_the_end else samples[: 15 * rate]
    return take((piece, rate), other_words(), ["timbre"])


def voices():
    def timbre(new, golden):
        return named(new, golden, ["timbre"])

    readers, sexes = held_out("read/*.flac"), manifest("read", "sex")
    whole = {path: take(path, other_words(), ["timbre"]) for path in readers}
    pairs = _matched(readers, lambda path: sexes[path.name])
    rows = [row("Another reader, 15 s", [timbre([whole[a]], [whole[b]]) for a, b in pairs])]

    kokoro = recordings("tts/kokoro*.mp3")
    halves = {path: _pieces(path, 2, False) for path in kokoro + readers}
    pairs = _matched(kokoro, lambda path: path.name[8])
    outcomes = [timbre(halves[a][:1], halves[b][1:]) for a, b in pairs]
    rows.append(row("Another Kokoro voice, 10 s of other words", outcomes))
    first, last = ({path: _fifteen_seconds(path, end) for path in kokoro} for end in (0, 1))
    outcomes = [timbre([first[a]], [last[b]]) for a, b in pairs]
    rows.append(row("Another Kokoro voice, 15 s that count as other words", outcomes))
    whole = {path: take(path, "The line.", ["timbre"]) for path in kokoro}
    outcomes = [timbre([whole[a]], [whole[b]]) for a, b in pairs]
    rows.append(row("Another Kokoro voice, 20 s of the same words", outcomes))
    rows.append(row("The same voice, its halves", [timbre([a], [b]) for a, b in halves.values()]))
    pieces = [_pieces(path, 6, False) for path in recordings("tts/tortoise*.mp3")]
    outcomes = [timbre([a], [b]) for each in pieces for a, b in combinations(each, 2)]
    rows.append(row("The same Tortoise voice, 15 s", outcomes))

    english = [path for path in held_out("voices/*.mp3") if path.name.startswith("en-")]
    whole = {path: take(path, "The line.", ["timbre"]) for path in english}
    pairs = _matched(english, bool)
    outcomes = [timbre([whole[a]], [whole[b]]) for a, b in pairs]
    rows.append(row("Another Edge voice, one 5 s line, same words", outcomes))

    golden, new, other = (
        [take(*line, ["timbre"]) for line in script_run(voice, n)[12:22]]
        for voice, n in (("ljspeech", 0), ("ljspeech", 1), ("cori", 0))
    )
    outcomes = [timbre([*new[:n], other[n], *new[n + 1 :]], golden) for n in range(10)]
    rows.append(row("One line in ten by cori, not ljspeech", outcomes))
    for count in (4, 10):
        lines = {path: _pieces(path, count, True) for path in kokoro}
        again = {path: _pieces(path, count, True) for path in kokoro}
        for runs, when in ((1, ""), (2, ", after one run of learning")):
            outcomes = [
                timbre([*lines[a][:n], lines[b][n], *lines[a][n + 1 :]], golden)
                for a, b in _matched(kokoro, lambda path: path.name[8])
                for golden in [(lines[a] + again[a])[: runs * count]]
                for n in range(count)
            ]
            label = f"One {20 // count} s line in {count} by another Kokoro voice{when}"
            rows.append(row(label, outcomes))
    print_table(("Timbre", "Runs", "Red", "Named"), rows)


def questions():
    """Each question is given a rise in one take, and a rise or a fall in a fresh one."""
    rows = []
    for voice in ("john", "ljspeech", "cori"):
        runs = [
            [(piper(f"question-{at}-{n}", text, voice), text) for at, text in enumerate(QUESTIONS)]
            for n in range(8)
        ]
        pairs = list(permutations(range(len(runs)), 2))
        as_said = [[take(*line, ["question_rise"]) for line in run] for run in runs]
        outcomes = [named(as_said[a], as_said[b], ["question_rise"]) for a, b in pairs]
        rows.append(row(f"{voice}: unchanged", outcomes))
        for size in (3, 4, 6):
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
            for label, new in ((f"a fall of {size}", falls), ("the same", rises)):
                outcomes = [named(new[a], rises[b], ["question_rise"]) for a, b in pairs]
                rows.append(row(f"{voice}: a rise of {size} semitones, then {label}", outcomes))
    print_table(("Ten questions", "Runs", "Red", "Named"), rows)


def _ending(path, semitones):
    samples, rate = read(path)
    return with_ending(samples, rate, semitones), rate


if __name__ == "__main__":
    voices()
    questions()
