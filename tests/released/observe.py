"""Every value and verdict for the example clips, through the public names only."""

from pathlib import Path

from pytest_prosody import Audio, compare, evaluate, find_faults, measure

CLIPS = Path(__file__).resolve().parents[2] / "examples" / "clips"
SCRIPT = ("greeting", "refund", "goodbye")


def clip(name, with_text=False):
    text = CLIPS / f"{name.partition('_')[0]}.txt"
    return Audio(CLIPS / f"{name}.flac", text=text if with_text else None)


def subjects():
    for with_text in (False, True):
        suffix = " with text" * with_text
        for path in sorted(CLIPS.glob("*.flac")):
            yield path.stem + suffix, [clip(path.stem, with_text)]
        yield f"script{suffix}", [clip(name, with_text) for name in SCRIPT]


def verdict(report):
    return {"passed": report.passed, "statuses": {name: report[name].status for name in report}}


def observe(name, turns):
    golden = [clip(each) for each in SCRIPT] if "script" in name else clip("reply")
    regime = evaluate(turns, stratum="male" if "male" in name else "female")
    return {
        "values": dict(measure(turns)),
        "percentiles": {metric: regime[metric].percentile for metric in regime},
        "regime": verdict(regime),
        "drift": verdict(compare(turns, golden)),
        "faults": verdict(find_faults(turns)),
    }
