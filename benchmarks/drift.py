"""False alarms and catches of the drift check, over many random draws."""

import copy
import random
from functools import cache

from benchmarks.material import VOICES, percent, piper, print_table, recordings, sox, with_pitch
from benchmarks.texts import TEXTS
from pytest_prosody import Settings
from pytest_prosody.checks.drift.check import DriftCheck, Side

DRAWS = 400
RATE_ERROR = 24_000 / 22_050
random.seed(0)


@cache
def measured(path):
    return DriftCheck(path, None, None, None, None, Settings())


def drifts(paths, golden_paths):
    """`compare`, with each file measured once for all the draws."""

    def side(files):
        sides = [measured(file).new for file in files]
        return Side([each.takes[0] for each in sides], tuple(each.turns[0] for each in sides))

    check = copy.copy(measured(paths[0]))
    check.new = side(paths)
    return not check.against(side(golden_paths)).passed


def each(alter):
    return lambda paths: [alter(path) for path in paths]


def three_in_ten(semitones):
    def alter(paths):
        cut = round(0.3 * len(paths))
        return [with_pitch(path, semitones) for path in paths[:cut]] + paths[cut:]

    return alter


def tempo(factor):
    return f"tempo {factor - 1:+.0%}", each(lambda path: sox(path, "tempo", "-s", factor))


def resampled(factor):
    return f"resampled {factor - 1:+.1%}", each(lambda path: sox(path, "speed", f"{factor:.4f}"))


def rows(title, draw, changes):
    for name, alter in [("unchanged (false alarms)", list), *changes]:
        draws = (draw() for _ in range(DRAWS * (5 if alter is list else 1)))
        yield title, name, percent([drifts(alter(new), golden) for new, golden in draws])


def agent_rows():
    turns = recordings("agent/*.flac")

    def draw():
        chosen = random.sample(turns, 40)
        return chosen[:20], chosen[20:]

    changes = [
        *map(resampled, (RATE_ERROR, 1 / RATE_ERROR)),
        *map(tempo, (1.2, 0.8)),
        ("pitch excursions halved", each(lambda path: with_pitch(path, excursions=0.5))),
        *((f"3 in 10 turns {step:+} semitones", three_in_ten(step)) for step in (3, -3, -2)),
    ]
    yield from rows("20 agent turns against 20 others", draw, changes)
    whole = [[path] for path in turns if measured(path).is_whole]
    yield from rows("one agent turn against another", lambda: random.sample(whole, 2), [])


def piper_rows(voice):
    texts = TEXTS[:10]
    takes = [
        [piper(f"{index}-{take}", text, voice) for take in range(5)]
        for index, text in enumerate(texts)
    ]

    def draw():
        pairs = [(random.choice(row[:2]), row) for row in takes]
        return [new for new, _ in pairs], [
            random.choice([p for p in row if p != new]) for new, row in pairs
        ]

    def without_pauses(paths):
        return [
            piper(f"{path.stem}-joined", text, voice, sentence_pause=0)
            for path, text in zip(paths, texts, strict=True)
        ]

    changes = [
        *map(tempo, (1.1, 0.9)),
        *(
            (
                f"pitch {step:+} semitone",
                each(lambda path, step=step: sox(path, "pitch", 100 * step)),
            )
            for step in (1, -1)
        ),
        ("sentence pauses removed", without_pauses),
        ("3 in 10 takes +4 semitones", three_in_ten(4)),
    ]
    return rows(f"10 takes against 10, {voice}", draw, changes)


def single_take_rows(voice):
    scripts = [" ".join(TEXTS[start : start + 3]) for start in (0, 3, 6)]
    takes = [
        [piper(f"long{index}-{take}", text, voice) for take in range(10)]
        for index, text in enumerate(scripts)
    ]

    def draw(pool=10):
        row = random.choice(takes)
        new = random.choice(row[:pool])
        return [new], [random.choice([path for path in row if path != new])]

    title = f"one 20 s take against one, {voice}"
    changes = [*map(resampled, (RATE_ERROR, 1 / RATE_ERROR)), *map(tempo, (1.2, 0.8))]
    yield from rows(title, draw, [])
    yield from list(rows(title, lambda: draw(4), changes))[1:]


def same_audio_rows():
    clips = [path for path in recordings("[ar]*/*.flac") if measured(path).is_whole]
    for name, alter in [
        ("as MP3", lambda path: sox(path, "gain", 0, suffix=".mp3")),
        ("6 dB quieter", lambda path: sox(path, "gain", -6)),
    ]:
        yield (
            f"{len(clips)} clips, each against itself",
            name,
            percent([drifts([alter(p)], [p]) for p in clips]),
        )


def all_rows():
    yield from agent_rows()
    for voice in VOICES:
        yield from piper_rows(voice)
        yield from single_take_rows(voice)
    yield from same_audio_rows()


if __name__ == "__main__":
    print_table(["Comparison", "Change", "Drift reported"], all_rows())
