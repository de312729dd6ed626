"""Estimate inputs/short_speech.json: python -m reference_tables.estimate_scatter DATA_FOLDER

For each metric, it measures how short windows of a speaker differ from the whole recording.
"""

import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd

from pytest_prosody.extraction.measurement import Measurement, measure
from pytest_prosody.extraction.measures.rhythm import bridged, stretches
from pytest_prosody.extraction.pitch import pitch_metrics, pitch_track
from pytest_prosody.extraction.rhythm import Stretch, rhythm_metrics
from pytest_prosody.extraction.turn import FRAME_SECONDS
from pytest_prosody.metrics import GROUPS, METRICS
from pytest_prosody.reference.distribution import Scatter, normal_scores
from reference_tables.human_speech import WINDOW_SECONDS, meeting_channels, recordings, windows

OUTPUT = Path(__file__).parent / "inputs" / "short_speech.json"
LOGARITHMIC = (*GROUPS["pitch"], "mean_pause_duration")
SOURCE = (
    "Half of the speakers in: AMI word times (speech rate); LibriSpeech and spontaneous "
    "recordings (the other metrics)."
)

Difference = tuple[dict[str, float], dict[str, float], float]
"""A window's metrics, the whole recording's, and 1/T - 1/(the whole's length)."""


def rhythm_differences(spoken: Sequence[Stretch]) -> Iterator[Difference]:
    whole, length = rhythm_metrics(spoken), sum(stretch.seconds for stretch in spoken)
    for seconds in (each for each in WINDOW_SECONDS if each < length / 2):
        for window in (window for stretch in spoken for window in windows(stretch, seconds)):
            yield rhythm_metrics([window]), whole, 1 / window.seconds - 1 / length


def pitch_differences(measurement: Measurement, voiced_share: float) -> Iterator[Difference]:
    (turn,) = measurement.turns
    voiced, length = pitch_track(turn).voiced, pitch_track(turn).voiced_seconds / voiced_share
    for seconds in (each for each in WINDOW_SECONDS if each < length / 2):
        size = round(seconds * voiced_share / FRAME_SECONDS)
        for start in range(0, len(voiced) - size + 1, size // 2):
            window = pitch_metrics(voiced[start : start + size])
            yield window, pitch_metrics(voiced), 1 / seconds - 1 / length


def fit(metric: str, differences: Sequence[Difference]) -> Scatter:
    """The normal noise whose 5th and 95th percentiles, where bands are drawn, are the data's."""
    log = metric in LOGARITHMIC
    rows = np.array([(part[metric], whole[metric], short) for part, whole, short in differences])
    part, whole, shortness = rows[rows[:, 0] > 0].T if log else rows.T
    error = np.log(part / whole) if log else part - whole
    root = np.sqrt(shortness)
    low, high = np.percentile(error / root, [5, 95])
    bias = (low + high) / 2 / root.mean()
    variance = ((high - low) / 2 / normal_scores(95)) ** 2
    return Scatter(log, float(f"{variance:.3g}"), float(f"{bias:.3g}"))


def estimate(data: Path) -> dict[str, object]:
    measured = [(measure(path), sex) for path, sex in recordings(data, held_out=False)]
    usable = [(m, sex) for m, sex in measured if not m.reasons and not m.caveats]
    shares = [m.seconds("pitch") / bridged(m.turns[0])[0].seconds for m, _ in usable]
    share = round(float(np.median(shares)), 2)
    pitch = [each for m, _ in usable for each in pitch_differences(m, share)]
    rhythm = [each for m, _ in usable for each in rhythm_differences(stretches(m.turns[0]))]
    meetings = [each for long in meeting_channels(data, False) for each in rhythm_differences(long)]
    # AMI's words touch, so only its speech rate compares with CTC times.
    sources = dict.fromkeys(GROUPS["pitch"], pitch) | dict.fromkeys(GROUPS["rhythm"], rhythm)
    sources["speech_rate"] = meetings
    rows = pd.DataFrame([{**m, "sex": sex} for m, sex in usable if sex])
    correlations = rows.groupby("sex").rank(pct=True).corr().round(3)
    return {
        "source": SOURCE,
        "voiced_share": share,
        "scatter": {name: asdict(fit(name, sources[name])) for name in METRICS},
        "correlations": correlations.to_numpy().tolist(),
    }


if __name__ == "__main__":
    OUTPUT.write_text(json.dumps(estimate(Path(sys.argv[1])), indent=1) + "\n", encoding="utf-8")
