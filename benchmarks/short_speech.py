"""How often human speech is flagged at each length, on speakers that the estimate did not use."""

import numpy as np
import soundfile

from benchmarks.material import data_folder, percent, print_table, recordings
from pytest_prosody import evaluate, load_reference, measure
from pytest_prosody.extraction.measures import rhythm
from pytest_prosody.extraction.rhythm import rhythm_metrics
from pytest_prosody.metrics import METRICS
from reference_tables import human_speech
from reference_tables.human_speech import WINDOW_SECONDS, windows


def flagged(percentile):
    return not 5 <= percentile <= 95


def meeting_rows():
    table = load_reference()
    stretches = [
        each for long in human_speech.meeting_channels(data_folder(), True) for each in long
    ]
    for seconds in WINDOW_SECONDS:
        rates = [
            rhythm_metrics([w])["speech_rate"] for each in stretches for w in windows(each, seconds)
        ]
        bands = table.lookup("speech_rate"), table.lookup("speech_rate", seconds=seconds)
        shares = (percent([flagged(band.percentile_of(rate)) for rate in rates]) for band in bands)
        yield f"{seconds} s", len(rates), *shares


def cut_and_checked(path, sex, seconds):
    samples, rate = soundfile.read(path)
    for stretch in rhythm.stretches(measure(path).turns[0]):
        for window in windows(stretch, seconds):
            first, last = max(0, window.start - 0.05), window.end + 0.05
            yield evaluate((samples[round(first * rate) : round(last * rate)], rate), stratum=sex)


def row(label, reports):
    statuses = np.array([[report[name].status for name in METRICS] for report in reports])
    flags = [percent(np.isin(column, ("low", "high", "unmeasured"))) for column in statuses.T]
    return label, len(reports), *flags, percent([not report.passed for report in reports])


def audio_rows():
    held_out = list(human_speech.recordings(data_folder(), held_out=True))
    for seconds in (3, 5, 10):
        yield row(
            f"{seconds} s",
            [r for path, sex in held_out for r in cut_and_checked(path, sex, seconds)],
        )
    yield row("whole, 12-45 s", [evaluate(path, stratum=sex) for path, sex in held_out])
    yield row(
        "agent turns", [evaluate(path, stratum="female") for path in recordings("agent/*.flac")]
    )


if __name__ == "__main__":
    print_table(["AMI windows", "Count", "Unadjusted", "Matched to length"], meeting_rows())
    print_table(["Audio", "Count", *METRICS, "Bare check fails"], audio_rows())
