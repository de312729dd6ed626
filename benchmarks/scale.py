"""Each interface on a small and a large job, to show that cost grows no faster than the job."""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile
import soxr

from benchmarks.material import made, piper, print_table, recordings
from benchmarks.simulated_rows import simulated_rows
from benchmarks.speed import PLUGIN, PYTEST, UNCACHED, peak_megabytes, process, seconds
from benchmarks.texts import TEXTS
from pytest_prosody import Audio, compare, measure
from pytest_prosody.corpus.rows import write_rows

COMMAND = [sys.executable, "-m", "pytest_prosody"]


def row(label, work, sizes, unit):
    small, large = (seconds(work(size)) for size in sizes)
    return label, *(
        f"{size:,} {unit}: {time:.1f} s" for size, time in zip(sizes, (small, large), strict=True)
    )


def long_file(minutes):
    def make(path):
        speech = np.concatenate(
            [soundfile.read(each)[0] for each in recordings("read/*.flac")[:20]]
        )
        soundfile.write(
            path, np.resize(soxr.resample(speech, 16_000, 48_000), minutes * 60 * 48_000), 48_000
        )

    return made(f"long/{minutes}.wav", make)


GATE = """
import sys
from pytest_prosody import *
audio, settings = Audio(sys.argv[1]), Settings(cache=False)
find_faults(audio, settings=settings)
compare(audio, audio, settings=settings)
evaluate(audio, settings=settings)"""


def long_audio():
    cells = []
    for minutes in (6, 60):
        command, peaks = [sys.executable, "-c", GATE, long_file(minutes)], []
        time = seconds(lambda: peaks.append(peak_megabytes(*command)))  # noqa: B023
        cells.append(f"{minutes} min: {time:.1f} s, {peaks[0]:.0f} MB")
    yield "faults, drift and regime, one 48 kHz file", *cells


def alignment():
    takes = [
        (soundfile.read(piper(f"{index}-0", text, "john"))[0], text)
        for index, text in enumerate(TEXTS)
    ]

    def aligning(minutes):
        parts, texts = zip(*(takes * 10)[: 10 * minutes], strict=True)
        audio = Audio(np.concatenate(parts), sample_rate=22_050, text=" ".join(texts))
        return lambda: float(measure(audio, "rhythm", settings=UNCACHED)["speech_rate"])

    yield row("rhythm with `text=`", aligning, (1, 10), "min")


def drift():
    turns = recordings("agent/*.flac")
    compare(turns, turns)
    yield row(
        "`compare`, cached",
        lambda n: lambda: compare((turns * 8)[:n], (turns * 8)[:n]),
        (50, 500),
        "turns a side",
    )


def suites():
    turns = recordings("agent/*.flac")
    measure(turns)
    with tempfile.TemporaryDirectory() as folder:

        def running(*options, **keys):
            def prepare(count):
                cases = [
                    {"name": f"case{n}", "audio": str(turns[n % len(turns)]), **keys}
                    for n in range(count)
                ]
                Path(folder, "all.prosody.yaml").write_text(json.dumps({"cases": cases}))
                return process(*PYTEST, *PLUGIN, *options, folder=folder)

            return prepare

        reports = [f"--prosody-{kind}=report.{kind}" for kind in ("html", "json", "markdown")]
        yield row("a YAML suite, collected", running("--collect-only"), (100, 1000), "cases")
        yield row("a YAML suite, cached", running(), (100, 1000), "cases")
        whole = {"faults": True, "golden": str(turns[0])}
        running(**whole)(100)()
        yield row("the same with faults and drift too", running(**whole), (100, 1000), "cases")
        running(*reports)(100)()
        yield row(
            "the first with all four reports",
            running(*reports, "--junitxml=r.xml"),
            (100, 1000),
            "cases",
        )
    yield row(
        "`pytest-prosody check`, cached",
        lambda n: process(*COMMAND, "check", "--metrics=f0_mean", "--band=0,99.99", *turns[:n]),
        (1, 9),
        "file(s)",
    )
    yield "`pytest-prosody --help`", f"{seconds(process(*COMMAND, '--help')):.2f} s", ""


def corpus():
    with tempfile.TemporaryDirectory() as folder:

        def describing(count):
            write_rows(simulated_rows(count), Path(folder, "rows.csv"))
            steps = [
                ["build", "rows.csv", "--output=t.json"],
                ["calibrate", "rows.csv"],
                ["effects", "rows.csv"],
            ]
            return lambda: [
                process(*COMMAND, "reference", *step, folder=folder)() for step in steps
            ]

        yield row(
            "`reference build`, `calibrate` and `effects` from rows",
            describing,
            (13_000, 130_000),
            "rows",
        )

        def building(*options):
            def prepare(workers):
                # Praat starts threads of its own, so one worker is held to one core.
                pinned = ["taskset", "-c", "0"] if workers == 1 else []
                arguments = [
                    f"--output={workers}{len(options)}.json",
                    f"--workers={workers}",
                    *options,
                ]
                manifest = recordings("read/manifest.csv")[0]
                return process(
                    *pinned, *COMMAND, "reference", "build", manifest, *arguments, folder=folder
                )

            return prepare

        minutes = sum(soundfile.info(path).duration for path in recordings("read/*.flac")) / 60
        yield row(
            f"`reference build` on {minutes:.1f} min of audio", building(), (1, 2), "worker(s)"
        )
        yield row("the same, pitch only", building("--metrics=pitch"), (1, 2), "worker(s)")


PARTS = {part.__name__: part for part in (long_audio, alignment, drift, suites, corpus)}

if __name__ == "__main__":
    rows = (each for name in sys.argv[1:] or PARTS for each in PARTS[name]())
    print_table(["Work", "Small", "Large"], rows)
