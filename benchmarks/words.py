"""How often `wrong_words` and `garbled` are right: python -m benchmarks.words [table ...]

The limits were set on Piper's ljspeech, the even-numbered Kokoro clips, the Edge voices and the
agent in `scripted/`, then corrected on Piper's takes of SCRIPT and HARD and on one Kokoro clip.
They have not seen the numbers in NUMBERS_SCRIPT, REPLIES, or the babble that is made here.
"""

import csv
import random
import re
import sys

import soundfile

from benchmarks.material import (
    data_folder,
    made,
    percent,
    piper,
    print_table,
    recordings,
    script_run,
    sox,
)
from benchmarks.texts import REPLIES, TEXTS
from benchmarks.word_errors import ERRORS, HARD, backwards, shuffled, spoiled_inside, with_error
from pytest_prosody import Audio, Settings, find_faults
from pytest_prosody.audio.numerals import cardinal
from pytest_prosody.extraction.analysis import analyse
from pytest_prosody.extraction.ctc.retakes import different_words
from pytest_prosody.extraction.ctc.transcribing import transcribe
from pytest_prosody.extraction.words import emissions, transcript

KOKORO = (
    "That is the germ of my great discovery. But you are wrong to say that we cannot move about "
    "in Time. For instance, if I am recalling an incident very vividly I go back to the instant of "
    "its occurrence: I become absent-minded, as you say. I jump back for a moment."
)
# Model-labelled, from the texts and what the word timer hears: a word of each changed number.
CHANGED_NUMBERS = {
    "call19_turn03": "fifteenth", "call37_turn02": "twentieth", "call41_turn02": "seven",
    "call41_turn04": "one", "call43_turn02": "two", "call43_turn05": "four",
    "call45_turn03": "four", "call47_turn06": "nine", "call53_turn02": "two",
    "call53_turn04": "thirty", "call53_turn06": "nine",
}  # fmt: skip
CHANGED_LETTERS = {"call47_turn03": "b", "call47_turn04": "g", "call47_turn05": "g"}
# The text's last sentence is never said. The publisher's judge passes the first three.
MISSING_SENTENCES = (
    "call37_turn01", "call47_turn01", "call53_turn01", "call19_turn01", "call19_turn05",
    "call41_turn01", "call43_turn01", "call45_turn01", "call45_turn02", "call45_turn04",
    "call57_turn01", "call57_turn03", "call57_turn04",
)  # fmt: skip
ADDED_SENTENCES = ("call19_turn04",)
CLOSE_PAIRS = {
    "Teen and ty": [(cardinal(10 + digit), cardinal(10 * digit)) for digit in range(3, 10)],
    "Teen and ty, before a nasal": [
        (f"{cardinal(10 + n)} million", f"{cardinal(10 * n)} million") for n in range(3, 10)
    ],
    "Million and billion": [(f"{n} million", f"{n} billion") for n in ("three", "six", "ten")],
}
NAMING = ["The parcel for {} came this morning.", "Send the form to {}@example.org by Friday."]
NAMES = (
    "Rebecca", "Marcus", "Fatima", "Paul", "Lucy", "Hiroshi", "Thompson", "Rodriguez", "Kim",
    "Abernathy", "Sinead", "Dubois", "Vancouver", "Naples", "Warsaw", "Yosemite",
)  # fmt: skip
DRAWS = 3


def listed(folder):
    path = data_folder() / "audio" / folder
    with (path / "manifest.csv").open(encoding="utf-8") as file:
        return [(path / row["audio"], row) for row in csv.DictReader(file)]


def scripted_turns():
    return {path.stem: (path, row["text"]) for path, row in listed("scripted")}


def suites(voice, takes, script="unseen"):
    noises = (False,) if voice == "cori" else (False, True)
    return [
        script_run(voice, n, noisy=noisy, script=script) for n in range(takes) for noisy in noises
    ]


def true_turns():
    untrue = {*CHANGED_NUMBERS, *CHANGED_LETTERS, *MISSING_SENTENCES, *ADDED_SENTENCES}
    return {
        **{
            f"Piper {voice}, script": [clip for run in suites(voice, 1) for clip in run]
            for voice in ("ljspeech", "john", "cori")
        },
        "Piper john, sentences": [(piper(f"{n}-0", t, "john"), t) for n, t in enumerate(TEXTS)],
        "Piper john, hard texts": [(piper(f"hard-{n}", t, "john"), t) for n, t in enumerate(HARD)],
        "Kokoro": [(path, KOKORO) for path in recordings("tts/kokoro*")],
        "Edge voices": [(p, row["text"]) for p, row in listed("voices") if row["language"] == "en"],
        "Agent, true turns": [v for name, v in scripted_turns().items() if name not in untrue],
    }


def by_telephone(turns):
    return [(sox(path, "rate", 8000, suffix=".ul"), text) for path, text in turns]


def confirmed(turns):
    """Less those in which another recogniser hears other digits than the text has."""
    from benchmarks.second_opinion import has_other_digits  # It loads transformers.

    return [turn for turn in turns if not (re.search(r"\d", turn[1]) and has_other_digits(*turn))]


VERSIONS = {"As made": list, "Digits confirmed": confirmed, "8 kHz mu-law": by_telephone}


def audio(path, text=None):
    raw = {"sample_rate": 8000, "encoding": "mulaw"} if path.suffix == ".ul" else {}
    return Audio(path, text=text, **raw)


def faults(path, text=None, kinds=("wrong_words", "garbled")):
    return find_faults(audio(path, text), kinds if text else "garbled").problems


def turn_of(path, text=None, feature=transcript):
    return feature(analyse(audio(path, text), [feature], Settings())[0])


def counted(outcomes):
    return f"{percent(outcomes)} ({sum(outcomes)}/{len(outcomes)})" if outcomes else "-"


def scripted():
    turns = scripted_turns()

    def found(name, word):
        return any(word in (fault.expected or "").split() for fault in faults(*turns[name]))

    def first_missing(name):
        return re.split(r"(?<=[.?]) ", turns[name][1])[-1].split()[0].lower()

    groups = {
        "A changed number": CHANGED_NUMBERS,
        "A missing sentence": {name: first_missing(name) for name in MISSING_SENTENCES},
        "A changed letter": CHANGED_LETTERS,
    }
    rows = [[k, counted([found(*each) for each in group.items()])] for k, group in groups.items()]
    print_table(["In `scripted/`", "Found at the right word"], rows)


def errors():
    """Each clip is heard once, and read against many texts."""
    for band, prepare in VERSIONS.items():
        rows, totals = [], {error: [] for error in ERRORS}
        for name, turns in true_turns().items():
            draw, outcomes = random.Random(0), {error: [] for error in ERRORS}
            for path, text in prepare(turns):
                heard = turn_of(path, feature=emissions)
                already = set(transcribe(heard, text).wrong)
                for error in DRAWS * list(ERRORS):
                    if wrong := with_error(text, error, draw):
                        outcomes[error].append(bool(set(transcribe(heard, wrong).wrong) - already))
            rows.append([name, *(percent(each) if each else "-" for each in outcomes.values())])
            for error, each in outcomes.items():
                totals[error] += each
        print_table([band, *ERRORS], [*rows, ["All", *map(counted, totals.values())]])


def accused(turns, with_text=True):
    found = [(path, faults(path, text if with_text else None)) for path, text in turns]
    for path, each in found:
        for fault in each:
            print(f"  {path.name}: {fault.message}", file=sys.stderr)
    return [bool(each) for _, each in found]


def false_alarms():
    rows = [
        [
            name,
            *(counted(accused(each(turns))) for each in VERSIONS.values()),
            counted(accused(turns, with_text=False)),
        ]
        for name, turns in true_turns().items()
    ]
    print_table(["True turns accused", *VERSIONS, "Without text"], rows)


def short_lines():
    """Each take is read against its own text, and against each of the others."""
    rows, opposite = [], {"Yes.": "No.", "No.": "Yes."}
    for voice in ("ljspeech", "john", "cori"):
        takes = [
            (piper(f"reply-{at}-{take}", text, voice), text)
            for at, text in enumerate(REPLIES)
            for take in range(10)
        ]
        heard = [(turn_of(path, feature=emissions), text) for path, text in takes]
        found = [
            (text, other, bool(transcribe(each, other).wrong))
            for each, text in heard
            for other in REPLIES
            if other != text
        ]
        rows.append(
            [
                voice,
                counted(accused(takes)),
                counted([not find_faults(audio(*take)).passed for take in takes]),
                counted([hit for _, _, hit in found]),
                counted([hit for text, other, hit in found if opposite.get(text) == other]),
            ]
        )
    print_table(["One or two words", "Accused", "Any fault", "Another line", "Yes for no"], rows)


def names():
    """Each take is read against its own name, and against the others."""
    rows = []
    for at, frame in enumerate(NAMING):
        takes = [
            (piper(f"name-{at}-{name}", frame.format(name), voice), frame.format(name))
            for name in NAMES
            for voice in ("ljspeech", "john", "cori")
        ]
        found = [
            bool(transcribe(heard, frame.format(name)).wrong)
            for path, text in takes
            for heard in [turn_of(path, feature=emissions)]
            for name in NAMES
            if frame.format(name) != text
        ]
        own = (counted(accused(each)) for each in (takes, by_telephone(takes)))
        rows.append([frame, counted(found), *own])
    print_table(["Names", "Another is found", "Its own is accused", "At 8 kHz"], rows)


def close_pairs():
    """Each word of a pair is said, and read against the text of both."""
    rows = []
    for name, pairs in CLOSE_PAIRS.items():
        sentences = [
            [frame.format(word) for word in order]
            for pair in pairs
            for order in (pair, pair[::-1])
            for frame in ("She paid {} euros for it.", "About {} of them are left.")
        ]
        takes = [
            (piper("pair-" + "-".join(said.split()[1:4]), said, voice), said, other)
            for said, other in sentences
            for voice in ("ljspeech", "john", "cori")
        ]
        found = [bool(faults(path, other)) for path, _, other in takes]
        rows.append([name, counted(found), counted(accused([take[:2] for take in takes]))])
    print_table(["Numbers that sound alike", "Found", "True turns accused"], rows)


def whole_suites():
    rows = []
    for name, runs in {
        "ljspeech, script": suites("ljspeech", 8),
        "john, script": suites("john", 12),
        "john, long numbers": suites("john", 12, script="script"),
        "cori, script": suites("cori", 2),
    }.items():
        red = [counted([any(accused(run, given)) for run in runs]) for given in (True, False)]
        said = [[turn_of(path).said for path, _ in run] for run in runs]
        differing = [
            any(map(different_words, golden, take, strict=False))
            for at, golden in enumerate(said)
            for take in said[at + 1 :]
        ]
        rows.append([name, *red, counted(differing)])
    print_table(["25 lines, red runs", "With text", "Without", "Take against take, no text"], rows)


def babble():
    def spoiled(path, spoil, start):
        def make(to):
            samples, rate = soundfile.read(path, dtype="float32", frames=240_000)
            inside = start and spoiled_inside(samples, rate, spoil, start)
            soundfile.write(to, inside if start else spoil(samples[: 5 * rate], rate), rate)

        return made(f"{spoil.__name__}_{start}/{path.stem}.wav", make)

    def found(path, start):
        return any(not start or (f.start < start + 2 and start < f.end) for f in faults(path))

    true = true_turns()
    clips = [path for path, _ in true["Piper john, sentences"][1::2] + true["Edge voices"][1::2]]
    clips += [*recordings("tts/kokoro*")[1::2], *recordings("read/*.flac")[1::8]]
    rows = [
        [spoil.__name__]
        + [counted([found(spoiled(path, spoil, at), at) for path in clips]) for at in (0, 1.5)]
        for spoil in (backwards, shuffled)
    ]
    print_table(["`garbled` finds", "A whole turn", "2 s inside one"], rows)


def followed():
    calls = recordings("bank_calls/*.flac")[1::2]
    groups = {
        "Other languages": [audio(p) for p, row in listed("voices") if row["language"] != "en"],
        "Read English": list(map(audio, recordings("read/*.flac")[1::4])),
        "Spontaneous English": list(map(audio, recordings("spontaneous/*.wav"))),
        "Telephone English": [Audio(path, channel=side) for path in calls for side in (0, 1)],
    }
    rows = []
    for name, clips in groups.items():
        reports = [find_faults(clip, "garbled") for clip in clips]
        unfollowed = [bool(transcript(report.turns[0]).unfollowed) for report in reports]
        rows.append([name, counted([bool(r.problems) for r in reports]), counted(unfollowed)])
    print_table(["Undeclared, no text", "`garbled`", "No rhythm verdict"], rows)


TABLES = [
    scripted,
    false_alarms,
    errors,
    names,
    close_pairs,
    short_lines,
    whole_suites,
    babble,
    followed,
]

if __name__ == "__main__":
    for table in TABLES:
        if table.__name__ in sys.argv[1:] or not sys.argv[1:]:
            table()
