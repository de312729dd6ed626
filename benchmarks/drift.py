"""False alarms and catches of the drift check, over many random draws.

Name `sets`, `greetings` or `suites` to print only those tables.
"""

import csv
import random
import sys
from functools import cache
from itertools import permutations

import soundfile

from benchmarks.material import (
    VOICES,
    made,
    percent,
    piper,
    print_table,
    recordings,
    script_run,
    sox,
    with_pitch,
)
from benchmarks.texts import TEXTS
from pytest_prosody import Audio, Settings, find_faults
from pytest_prosody.checks.drift.comparison import Comparison, Request
from pytest_prosody.checks.drift.sides import Side, measure_side
from pytest_prosody.extraction.measures import MEASURES

DRAWS = 200
RATE_ERROR = 24_000 / 22_050
GREETING = "Hello! How can I help you today?"
SCRIPT_TAKES = {"ljspeech": 20, "john": 20, "cori": 10}


@cache
def measured(clip):
    """A clip is a path, or a path with its text and perhaps its language."""
    path, *known = clip if isinstance(clip, tuple) else (clip,)
    audio = Audio(path, **dict(zip(("text", "language"), known, strict=False)))
    return measure_side(audio, list(MEASURES), Settings())


def compared(clips, golden_clips):
    """As `compare` does it, with each file measured once for all the draws."""

    def side(own):
        sides = list(map(measured, own))
        readings = {name: each for side in sides for name, each in side.readings.items()}
        return Side([each.takes[0] for each in sides], (), readings)

    return Comparison(side(clips), side(golden_clips), Request(list(MEASURES), (), {}))


def drifts(clips, golden_clips):
    found = compared(clips, golden_clips)
    return bool(found.problems) or any(each.fails for each in found.results.values())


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
        draws = (draw() for _ in range(DRAWS * (3 if alter is list else 1)))
        yield title, name, percent([drifts(alter(new), golden) for new, golden in draws])


def agent_rows():
    turns = recordings("agent/*.flac")

    def draw():
        new = random.sample(turns[1::2], 20)
        return new, random.sample([path for path in turns if path not in new], 20)

    changes = [
        *map(resampled, (RATE_ERROR, 1 / RATE_ERROR)),
        *map(tempo, (1.2, 0.8)),
        ("pitch excursions halved", each(lambda path: with_pitch(path, excursions=0.5))),
        *((f"3 in 10 turns {step:+} semitones", three_in_ten(step)) for step in (3, -3, -2)),
    ]
    yield from rows("20 agent turns against 20 others", draw, changes)
    alone = [[path] for path in turns]
    yield from rows("one agent turn against another", lambda: random.sample(alone, 2), [])


def greeting_rows():
    for text in (GREETING, None):
        takes = [(path, text) for path in recordings("greeting/*.flac")]
        title = f"greetings, {'with' if text else 'no'} text"
        verdicts = [drifts([new], [old]) for new, old in permutations(takes, 2)]
        yield f"{title}, one against one", "unchanged (false alarms)", percent(verdicts)
    for new, old in ((1, 6), (10, 10)):

        def draw(new=new, old=old):
            chosen = random.sample(takes, new + old)
            return chosen[:new], chosen[new:]

        yield from rows(f"greetings, {new} against {old}", draw, [])


def piper_rows(voice):
    texts = TEXTS[:10]
    takes = [
        [piper(f"{index}-{take}", text, voice) for take in range(5)]
        for index, text in enumerate(texts)
    ]

    def draw():
        pairs = [(random.choice(row), row) for row in takes]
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
        [piper(f"long{index}-{take}", text, voice) for take in range(6)]
        for index, text in enumerate(scripts)
    ]

    def draw(pool=6):
        row = random.choice(takes)
        new = random.choice(row[:pool])
        return [new], [random.choice([path for path in row if path != new])]

    title = f"one 20 s take against one, {voice}"
    changes = [*map(resampled, (RATE_ERROR, 1 / RATE_ERROR)), *map(tempo, (1.2, 0.8))]
    yield from rows(title, draw, [])
    yield from list(rows(title, lambda: draw(3), changes))[1:]


def free_reply_rows(voice):
    """Lines of every length, of which the two sides share none."""
    lines = [line[:8] for line in suite_lines(voice, noisy=False)]

    def draw():
        takes = [random.choice(line) for line in random.sample(lines, 16)]
        return takes[:8], takes[8:]

    def faster(clips):
        return [(sox(path, "speed", 1.2), text) for path, text in clips]

    return rows(f"8 replies against 8 others, {voice}", draw, [("resampled +20%", faster)])


def as_mp3(source):
    return made(
        f"mp3/{source.stem}.mp3", lambda path: soundfile.write(path, *soundfile.read(source))
    )


def other_language_rows():
    """A set of sentences in one declared language has no word count to go by."""
    with recordings("voices/manifest.csv")[0].open(encoding="utf-8") as manifest:
        foreign = [row for row in csv.DictReader(manifest) if row["language"] != "en"][::5]
    clips = [
        (recordings(f"voices/{row['audio']}")[0], row["text"], row["language"]) for row in foreign
    ]
    for count in (1, 3, 5, 10):
        for factor in (1.15, 0.85):
            draws = (random.sample(clips, count) for _ in range(DRAWS))
            verdicts = [
                drifts([(sox(path, "tempo", "-s", factor), *rest) for path, *rest in own], own)
                for own in draws
            ]
            title = f"{count} in other languages, against themselves"
            yield title, f"tempo {factor - 1:+.0%}", percent(verdicts)


def same_audio_rows():
    clips = recordings("[ar]*/*.flac")[1::4]
    for name, alter in [
        ("as MP3", as_mp3),
        ("2 dB quieter", lambda path: sox(path, "gain", -2)),
    ]:
        yield (
            f"{len(clips)} clips, each against itself",
            name,
            percent([drifts([alter(p)], [p]) for p in clips]),
        )


def set_rows():
    yield from agent_rows()
    for voice in VOICES:
        yield from piper_rows(voice)
        yield from single_take_rows(voice)
    for voice in SCRIPT_TAKES:
        yield from free_reply_rows(voice)
    yield from same_audio_rows()
    yield from other_language_rows()


@cache
def has_fault(clip):
    return not find_faults(Audio(clip[0], text=clip[1])).passed


def suite_lines(voice, noisy):
    """The takes of each line of the last script."""
    takes = range(SCRIPT_TAKES[voice])
    runs = [script_run(voice, take, noisy=noisy, script="last") for take in takes]
    return list(zip(*runs, strict=True))


def without_slips(lines):
    """Less the takes that fail and that another recogniser hears wrongly too."""
    from benchmarks.second_opinion import heard, is_misspoken  # It loads transformers.

    accused = [clip for line in lines for clip in line if has_fault(clip)]
    slips = {clip for clip in accused if is_misspoken(*clip)}
    for clip in accused:
        print(
            f"  {'slip' if clip in slips else 'good'} {clip[0].stem}: {heard(clip[0])}",
            file=sys.stderr,
        )
    kept = ([clip for clip in line if clip not in slips] for line in lines)
    return [line for line in kept if len(line) > 1], len(slips)


def at_its_own_pace(lines):
    """As from a voice that picks a tempo for each take, and shows it in nothing else."""
    draw = random.Random(0)

    def stretched(path):
        return sox(path, "tempo", "-s", f"{draw.gauss(1, 0.05):.2f}")

    return [[(stretched(path), text) for path, text in line] for line in lines]


def suite_row(title, lines):
    """A test for each line. A run is red if any of them fails."""

    def draw(golden_takes, pool=None):
        for line in lines:
            new = random.choice(line[:pool])
            others = [clip for clip in line if clip != new]
            yield new, random.sample(others, min(golden_takes, len(others)))

    def is_red(tests):
        return any(drifts([new], golden) for new, golden in tests)

    def at_tempo(factor):
        for (path, text), golden in draw(6, pool=8):
            yield (sox(path, "tempo", "-s", factor), text), golden

    cells = []
    for golden_takes in (1, 6):
        suites = [list(draw(golden_takes)) for _ in range(DRAWS)]
        red = list(map(is_red, suites))
        faulty = [any(has_fault(new) for new, _ in tests) for tests in suites]
        cells.append(f"{percent(red)}, {percent(list(map(max, red, faulty, strict=True)))}")
    changed = (percent([is_red(at_tempo(by)) for _ in range(DRAWS // 2)]) for by in (1.1, 0.9))
    return title, *cells, ", ".join(changed)


def all_suite_rows():
    for voice in SCRIPT_TAKES:
        for noisy in (False, True) if voice in VOICES else (False,):
            title, lines = voice + ", noise at 1.0" * noisy, suite_lines(voice, noisy)
            yield suite_row(title, lines)
            good, slips = without_slips(lines)
            if slips:
                yield suite_row(f"{title}, less {slips} misspoken takes", good)
    paced = at_its_own_pace([line[:10] for line in suite_lines("ljspeech", False)])
    yield suite_row("ljspeech, each take at its own tempo (SD 5%)", paced)


def print_sets():
    print_table(["Comparison", "Change", "Drift reported"], set_rows())


def print_greetings():
    print_table(["Comparison", "Change", "Drift reported"], greeting_rows())


def print_suites():
    header = ["Voice", "One take: red from drift, or any", "After learning", "Tempo +10%, -10%"]
    print_table(header, all_suite_rows())


if __name__ == "__main__":
    tables = {"sets": print_sets, "greetings": print_greetings, "suites": print_suites}
    for name in sys.argv[1:] or tables:
        random.seed(0)
        tables[name]()
