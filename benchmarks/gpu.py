"""The torch path against the CPU's: the same results, and how much sooner.

python -m benchmarks.gpu [device]
"""

import sys
from dataclasses import replace
from functools import partial
from itertools import starmap

import numpy as np

from benchmarks.material import percent, print_table, recordings, script_run
from benchmarks.speed import UNCACHED, clips, gate, process, ratio_row
from benchmarks.words import KOKORO, listed
from pytest_prosody import Audio, find_faults, measure
from pytest_prosody.checks.drift.check import DriftCheck
from pytest_prosody.checks.drift.sides import Side
from pytest_prosody.extraction.words import transcript

GPU = replace(UNCACHED, device=sys.argv[1] if sys.argv[1:] else "cuda")
CPUS = {"int8": UNCACHED, "float32": replace(UNCACHED, device="cpu:0")}


def turns():
    """Good and bad ones, as (path, text)."""
    (text,) = recordings("failing/text.txt")
    return [
        *((path, row["text"]) for path, row in listed("scripted")),
        *((path, text.read_text()) for path in recordings("failing/*.flac")),
        *((path, KOKORO) for path in recordings("tts/kokoro*")),
        *((path, None) for path in recordings("read/*.flac")[1::4]),
        *script_run("cori", 0),
    ]


def heard(path, text, settings):
    audio = Audio(path, text=text)
    kinds = {fault.kind for fault in find_faults(audio, settings=settings).faults}
    found = measure(audio, settings=settings)
    words = [word.text for word in transcript(found.turns[0]).words]
    return kinds, words, found["pause_ratio"] or 0.0


def agreement():
    every = turns()
    ours = [heard(*turn, GPU) for turn in every]
    for name, settings in CPUS.items():
        pairs = list(zip(ours, (heard(*turn, settings) for turn in every), strict=True))
        for (path, _), (gpu, cpu) in zip(every, pairs, strict=True):
            if gpu[0] != cpu[0]:
                print(f"  {path.name}: {gpu[0]}, and {cpu[0]} in {name}", file=sys.stderr)
        miscounted = sum(abs(len(gpu[1]) - len(cpu[1])) for gpu, cpu in pairs)
        yield (
            f"{name}, {len(every)} turns",
            percent([gpu[0] == cpu[0] for gpu, cpu in pairs]),
            percent([gpu[1] == cpu[1] for gpu, cpu in pairs]),
            f"{miscounted / sum(len(cpu[1]) for _, cpu in pairs):.2%}",
            f"{np.mean([abs(gpu[2] - cpu[2]) for gpu, cpu in pairs]):.4f}",
        )


def drift_from_the_cpu():
    """A baseline may be stored on one device and checked on the other."""

    def checks(path, text):
        audio = Audio(path, text=text)
        return [DriftCheck(audio, None, None, None, None, each) for each in (UNCACHED, GPU)]

    whole = [(cpu, gpu) for cpu, gpu in starmap(checks, turns()) if cpu.is_whole]
    for runs in (1, 2):
        reports = [gpu.against(Side(cpu.new.takes * runs)) for cpu, gpu in whole]
        for report in (each for each in reports if not each.passed):
            print(" ", str(report).splitlines()[0], file=sys.stderr)
        yield runs, f"{sum(not each.passed for each in reports)} of {len(whole)}"


def timings():
    def both(label, work):
        work(UNCACHED), work(GPU)
        return ratio_row(label, partial(work, UNCACHED), partial(work, GPU))

    def metrics(paths, settings):
        return [measure(path, settings=settings) for path in paths]

    def gates(turns, settings):
        return [gate([turn], settings=settings) for turn in turns]

    for length in (5, 20, 200):
        paths = clips(length)
        yield both(f"seven metrics, {len(paths)} x {length} s", partial(metrics, paths))
    long = [(path, KOKORO) for path in clips(20)]
    for label, turns in (("4 x 20 s", long), ("25 short lines", script_run("cori", 0))):
        yield both(f"faults, drift and regime, {label}", partial(gates, turns))
    command = (sys.executable, "-m", "pytest_prosody", "measure", "--no-cache", clips(20)[0])
    cold = process(*command), process(*command, "--device", GPU.device)
    yield ratio_row("a whole command, one 20 s clip", *cold)


if __name__ == "__main__":
    print_table([f"Work, {UNCACHED.threads} threads", "CPU", GPU.device, "Ratio"], timings())
    header = ["Against the CPU in", "Same faults", "Same words", "Word count", "Pause ratio"]
    print_table(header, agreement())
    print_table(["Runs stored on the CPU", "Turns that drift"], drift_from_the_cpu())
