"""Turn-taking: the error of its times, what it finds, its false alarms, and its cost.

python -m benchmarks.calls [waits] [kinds] [recorded] [drift] [pace] [hour]
"""

import csv
import re
import subprocess
import sys
from itertools import pairwise, permutations, product

import numpy as np
import soundfile
import soxr

from benchmarks import composed_calls as composed
from benchmarks.composed_calls import RATE, USER
from benchmarks.material import VOICES, made, percent, print_table, recordings, script_run, sox
from pytest_prosody import Call, compare, time_turns
from pytest_prosody.checks.turns.kinds import TURN_KINDS

LINES = {
    "clean, 16 kHz": lambda samples, rng: Call(samples, sample_rate=RATE),
    "8 kHz mu-law, noise, echo": lambda samples, rng: Call(composed.over_the_phone(samples, rng)),
}
GOOD_CALLS, CALLS_OF_A_KIND = 100, 40


def replies(report):
    return [event for event in report.events if event.kind == "reply"]


def wait_errors(report, waits):
    """A reply that is not found counts as a miss."""
    found = replies(report)
    return [
        min((abs(e.seconds - wait) for e in found if abs(e.time - asked) < 0.5), default=np.inf)
        for asked, wait in waits
    ]


def waits():
    rows = []
    for edges, doubt, count in (("known", 0.05, GOOD_CALLS), ("any", 9, GOOD_CALLS // 4)):
        cast = composed.recorded_cast(doubt=doubt)
        for name, line in LINES.items():
            errors, failed = [], 0
            for seed in range(count):
                rng = np.random.default_rng([seed, len(rows), 3])
                script = composed.good_call(cast, rng)
                report = time_turns(line(script.render(), rng))
                errors += wait_errors(report, script.waits)
                failed += not report.passed
            within = [percent(np.array(errors) <= limit + 1e-9) for limit in (0.05, 0.1)]
            rows.append([name, edges, len(errors), *within, f"{failed} of {count}"])
    print_table(
        ["Line", "Edges", "Waits", "Within 50 ms", "Within 100 ms", "Calls that fail"], rows
    )


def kinds():
    cast, rows = composed.recorded_cast(), []
    for number, kind in enumerate(TURN_KINDS):
        row = [kind]
        for side, line in enumerate(LINES.values()):
            found = alone = 0
            for seed in range(CALLS_OF_A_KIND):
                rng = np.random.default_rng([seed, number, side, 3])
                script, time = composed.faulty_call(cast, rng, kind)
                limits = {} if TURN_KINDS[kind].by_default else {kind: TURN_KINDS[kind].limit}
                faults = time_turns(line(script.render(), rng), limits=limits).faults
                hit = any(each.kind == kind and abs(each.start - time) < 0.3 for each in faults)
                found, alone = found + hit, alone + (hit and len(faults) == 1)
            row += [found, alone]
        rows.append(row)
    print_table([f"Of {CALLS_OF_A_KIND}", "Found, clean", "Alone", "Found, phone", "Alone"], rows)


def recorded():
    (manifest,) = recordings("barge_in/manifest.csv")
    rows = []
    for row in csv.DictReader(manifest.read_text(encoding="utf-8").splitlines()):
        events = time_turns(Call(manifest.with_name(row["audio"]))).events
        near = [e for e in events if e.kind != "reply" and abs(e.time - 2) < 0.5]
        ours = [near[0].kind, near[0].time, near[0].seconds] if near else ["none", "", ""]
        rows.append([row["audio"], row["event"], row["seconds_to_stop"], *ours])
    print_table(["File", "Manifest", "Its time to stop", "Found", "Onset", "Time to stop"], rows)
    calls = recordings("bank_calls/*.flac")
    header = ["Bank calls", "Listed replies", "Found", "Others found", "Median error"]
    rows = [["limits set on", *_bank(calls[::2])], ["held out", *_bank(calls[1::2])]]
    print_table([*header, "Within 100 ms", "Within 300 ms", "Turns: listed, found"], rows)


def _bank(paths):
    errors, found, listed_turns, turns = [], 0, 0, 0
    for path in paths:
        said = [row for row in composed.bank_rows(path) if re.sub(r"\[.*?]|\s", "", row["text"])]
        said.sort(key=lambda row: float(row["start"]))
        changes = [(a, b) for a, b in pairwise(said) if a["role"] != b["role"]]
        listed = [
            (float(a["end"]), float(b["start"]) - float(a["end"]))
            for a, b in changes
            if b["role"] == "agent" and float(b["start"]) > float(a["end"]) - 1
        ]
        call = Call(path)
        report = time_turns(call, "slow_reply")
        errors += wait_errors(report, listed)
        found += len(replies(report))
        listed_turns += len(changes) + 1
        turns += len(call.agent_turns) + len(call.user_turns)
    errors = np.array(errors)
    matched = np.isfinite(errors).sum()
    shares = [percent(errors <= limit) for limit in (0.1, 0.3)]
    median = f"{1000 * np.median(errors):.0f} ms"
    return [len(errors), matched, found - matched, median, *shares, f"{listed_turns}, {turns}"]


def _scripted_call(cast, rng, answers, latency):
    script, lines = composed.Script(), cast.users[rng.integers(len(cast.users))]
    for answer in answers:
        asked = script.say(USER, min(lines, key=lambda each: each.seconds), script.end + 0.8)
        script.reply(answer, asked, max(0.1, rng.normal(latency, 0.25)))
    return Call(script.render(), sample_rate=RATE)


def drift():
    cast, rng = composed.recorded_cast(), np.random.default_rng(2)
    short = 4 * sorted(cast.agents[0], key=lambda each: each.seconds)[:5]
    usual, slow = (
        [_scripted_call(cast, rng, short, latency) for _ in range(15)] for latency in (0.9, 1.3)
    )
    rows = [
        [name, percent([not compare(new, old, "reply_latency") for new, old in pairs])]
        for name, pairs in (
            ("0.4 s slower, 225 pairs of 30 calls", product(slow, usual)),
            ("unchanged, 210 pairs of 15 calls", permutations(usual, 2)),
        )
    ]
    print_table(["20 replies a side, SD 0.25 s", "Fails"], rows)


def pace():
    cast = composed.recorded_cast()

    def call(voice, take, fast=None):
        paths = [path for path, _ in script_run(voice, take)[12:20]]
        paths = [sox(p, "tempo", 1.35) if n == fast else p for n, p in enumerate(paths)]
        answers = [composed.phrases(composed.load(p), 2, doubt=9)[0] for p in paths]
        return _scripted_call(cast, np.random.default_rng(take), answers, 0.9)

    rows = []
    for voice, (name, takes) in product(
        VOICES, {"the same takes": [1], "one other take": [0], "three others": [0, 2, 3]}.items()
    ):
        golden, named, others = [call(voice, take) for take in takes], 0, 0
        for fast in range(8):
            turns = {each.turn for each in compare(call(voice, 1, fast), golden).problems}
            named += f"call, agent turn {fast + 1}" in turns
            others += len(turns - {f"call, agent turn {fast + 1}"})
        rows.append([voice, name, f"{named} of 8", others])
    print_table(["One reply of 8 is 35% faster", "Golden calls", "Named", "Others named"], rows)


def hour():
    def make(path):
        cast, rng = composed.recorded_cast(), np.random.default_rng(3)
        part = soxr.resample(composed.good_call(cast, rng, 30).render(), RATE, 48_000)
        part += rng.normal(0, 0.001, part.shape).astype("f4")
        with soundfile.SoundFile(path, "w", 48_000, 2, "PCM_16") as file:
            for start in range(0, 3600 * 48_000, len(part)):
                file.write(part[: 3600 * 48_000 - start])

    code = f"""
import re, time
from pytest_prosody import Call, Settings, time_turns
report = time_turns(Call({str(made("calls/hour.wav", make))!r}), settings=Settings(cache=False))
peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
print(report["reply_latency"].count, round(3600 / time.process_time()), peak // 1024)
"""
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    header = ["Call", "Replies", "Times real time, on one core", "Peak MB"]
    print_table(header, [["An hour at 48 kHz", *printed.split()]])


if __name__ == "__main__":
    for part in (waits, kinds, recorded, drift, pace, hour):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
