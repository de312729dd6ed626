"""Rebuild conversation.json from inputs/: python -m reference_tables.build"""

import json
from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
from scipy.integrate import cumulative_trapezoid
from scipy.interpolate import PchipInterpolator

from pytest_prosody.metrics import GROUPS, METRICS
from pytest_prosody.reference.distribution import (
    PERCENTILES,
    Distribution,
    Floats,
    Provenance,
    joint_tail,
    normal_scores,
)
from pytest_prosody.reference.strata import (
    LEVELS,
    SEXTILES,
    STATES,
    Stratum,
    Variables,
    stratum_name,
)
from pytest_prosody.reference.table import Reference, ShortSpeech
from pytest_prosody.settings import DEFAULT_MODEL, PROTOCOL_VERSION, Instrument

INPUTS = Path(__file__).parent / "inputs"
TABLE = Path(__file__).parent / "conversation.json"
PAPER = "arXiv 2606.31055"
SEXES = LEVELS["sex"]
SCORES = normal_scores(PERCENTILES)
QUARTILE_SCORE = float(normal_scores(75))
EVEN_PERCENTILES = (np.arange(6000) + 0.5) / 60
# The paper's 3,863 interaction hours over 121,813 channels, two to an interaction.
CHANNEL_SECONDS = 228.0
# The two rates share an axis, which cuts the slow end of one and the fast end of the other.
RHYTHM_AXIS_PERCENTILES = {
    "speech_rate": (0.5, 100),
    "articulation_rate": (0, 99.5),
    "pause_ratio": (0, 100),
}

Entry = tuple[Stratum, Distribution]

PUBLISHED = pd.read_csv(INPUTS / "published.csv").set_index(["metric", "stratum", "statistic"])
BOXES = pd.read_csv(INPUTS / "boxplots.csv")
F0_DENSITIES = pd.read_csv(INPUTS / "f0_density_by_sex.csv")
RHYTHM_DENSITIES = pd.read_csv(INPUTS / "rhythm_density_30s.csv")
TRENDS = pd.read_csv(INPUTS / "rhythm_trends.csv")


def published(metric: str, stratum: str, *statistics: str) -> Floats:
    values = PUBLISHED["value"].to_dict()
    return np.array([values[metric, stratum, statistic] for statistic in statistics])


def channels(metric: str, stratum: str = "pooled") -> float:
    return float(published(metric, stratum, "n")[0])


def sex_share(sex: str) -> float:
    return channels("f0_mean", f"sex={sex}") / channels("f0_mean")


def edges(state: str) -> Floats:
    return published(state, "pooled", *(f"edge{index}" for index in range(1, 6)))


def entry(
    metric: str, stratum: Stratum, quantiles: Floats, method: str, source: str, count: float
) -> Entry:
    provenance = Provenance(method, f"{PAPER}, {source}", round(count))
    percentiles = np.array(PERCENTILES, float)
    return stratum, Distribution(metric, stratum_name(stratum), provenance, percentiles, quantiles)


def f0_counts(metric: str) -> tuple[Floats, dict[str, Floats]]:
    """Values, and for each sex its density there as a share of all channels."""
    rows = F0_DENSITIES[F0_DENSITIES.metric == metric]
    grid = np.unique(rows.value)
    curves = {sex: rows[rows.sex == sex] for sex in SEXES}
    return grid, {
        sex: sex_share(sex) * np.interp(grid, curve.value, curve.density)
        for sex, curve in curves.items()
    }


def traced_pitch(metric: str) -> Iterator[Entry]:
    """Figure 1's curves. What its axes cut off follows from the published 99.7th percentile."""
    grid, counts = f0_counts(metric)
    below = {sex: cumulative_trapezoid(count, grid, initial=0) for sex, count in counts.items()}
    both = below["female"] + below["male"]
    cut_off = 0.003 - (both[-1] - np.interp(published(metric, "pooled", "p99.7")[0], grid, both))
    at_edge = {sex: count[-10:].sum() for sex, count in counts.items()}
    cumulative = {
        sex: below[sex] / (below[sex][-1] + cut_off * at_edge[sex] / sum(at_edge.values()))
        for sex in SEXES
    }
    shares = np.array(PERCENTILES) / 100
    pooled = np.sum([sex_share(sex) * cumulative[sex] for sex in SEXES], axis=0)
    yield entry(metric, {}, np.interp(shares, pooled, grid), "traced", "Figure 1", channels(metric))
    for sex in SEXES:
        quantiles = np.interp(shares, cumulative[sex], grid)
        count = channels(metric, f"sex={sex}")
        yield entry(metric, {"sex": sex}, quantiles, "traced", "Figure 1", count)


def pooled_rhythm(metric: str) -> Entry:
    """Table I's quartiles, with the tails of the authors' earlier run on 30 s stretches."""
    curve = RHYTHM_DENSITIES[RHYTHM_DENSITIES.metric == metric]
    if len(curve):
        first, last = RHYTHM_AXIS_PERCENTILES[metric]
        below = cumulative_trapezoid(curve.density, curve.value, initial=0)
        shape = np.interp(PERCENTILES, first + (last - first) * below / below[-1], curve.value)
    else:
        known = published(metric, "pooled_30s", "p0.5", "p25", "p50", "p75", "p99.5")
        known_scores = normal_scores([0.5, 25, 50, 75, 99.5])
        # Reciprocals of the mean pause are close to normal, so the curve bends little.
        shape = -1 / PchipInterpolator(known_scores, -1 / known)(SCORES)
    low, median, high = np.interp([25, 50, 75], PERCENTILES, shape)
    new_low, new_median, new_high = published(metric, "pooled", "p25", "p50", "p75")
    scale = np.where(
        shape < median,
        (new_median - new_low) / (median - low),
        (new_high - new_median) / (high - median),
    )
    source = "Table I; tails from the authors' 30 s run"
    return entry(
        metric, {}, new_median + scale * (shape - median), "fitted", source, channels(metric)
    )


def rhythm_by_sex(pooled: Distribution) -> Iterator[Entry]:
    for sex in SEXES:
        shift = published(pooled.metric, f"sex={sex}", "p50")[0] - pooled.value_at(50)
        count = channels(pooled.metric) * sex_share(sex)
        source = "Table II; channel count estimated"
        yield entry(pooled.metric, {"sex": sex}, pooled.quantiles + shift, "shifted", source, count)


def rhythm_by_state(pooled: Distribution, state: str) -> Iterator[Entry]:
    """The pooled shape, moved by the mean of Figure 4's trend over each sextile."""
    trend = TRENDS[(TRENDS.metric == pooled.metric) & (TRENDS.state == state)]
    if trend.empty:
        return
    edge_scores = normal_scores(100 * np.arange(1, 6) / 6)
    scores = np.polyval(np.polyfit(edge_scores, edges(state), 1), normal_scores(EVEN_PERCENTILES))
    means = np.interp(scores, trend.value, trend["mean"]).reshape(6, -1).mean(axis=1)
    for level, shift in zip(SEXTILES, means - means.mean(), strict=True):
        quantiles, count = pooled.quantiles + shift, channels(pooled.metric) / 6
        yield entry(pooled.metric, {state: level}, quantiles, "shifted", "Figure 4", count)


def from_boxes(metric: str, parents: dict[str, Distribution]) -> Iterator[Entry]:
    """A two-piece normal through each box's quartiles, in the normal scores of its parent."""
    for box in BOXES[BOXES.metric == metric].to_dict("records"):
        stratum = dict(part.split("=") for part in box["stratum"].split(";"))
        parent = parents[f"sex={stratum['sex']}" if "sex" in stratum else "pooled"]
        low, median, high = (parent.score_of(box[each]) for each in ("p25", "p50", "p75"))
        spread = np.where(SCORES < 0, median - low, high - median) / QUARTILE_SCORE
        quantiles = parent.values_at_scores(median + spread * SCORES)
        if "age" not in stratum:
            source, count = f"Figure {2 if 'arousal' in stratum else 3}", channels(metric) / 6
        else:
            source, count = "Figure 5", channels(metric, f"age={stratum['age']}")
        if "sex" in stratum:
            source, count = f"{source}; channel count estimated", count * sex_share(stratum["sex"])
        # A whisker that stops short of 1.5 IQR is the least value that there was.
        if box["whisker_low"] > box["p25"] - 1.5 * (box["p75"] - box["p25"]) + 2 * box["pixel"]:
            quantiles = np.maximum(quantiles, box["whisker_low"])
        yield entry(metric, stratum, quantiles, "fitted", source, count)


def crossed_with_sex(stratum: Stratum, sextile: Distribution) -> Iterator[Entry]:
    """The sextile's density times P(sex | value), which keeps both published margins."""
    grid, counts = f0_counts(sextile.metric)
    values = sextile.values_at_scores(normal_scores(EVEN_PERCENTILES))
    figure = sextile.provenance.source.removeprefix(f"{PAPER}, ")
    for sex in SEXES:
        weights = np.interp(values, grid, counts[sex] / (counts["female"] + counts["male"]))
        ranks = 100 * (weights.cumsum() - weights / 2) / weights.sum()
        yield entry(
            sextile.metric,
            {"sex": sex, **stratum},
            np.interp(PERCENTILES, ranks, values),
            "combined",
            f"Figure 1 and {figure}; channel count estimated",
            sextile.provenance.channels * weights.mean(),
        )


def entries(metric: str) -> list[Entry]:
    if metric in GROUPS["pitch"]:
        made = list(traced_pitch(metric))
    else:
        made = [pooled_rhythm(metric)]
        pooled = made[0][1]
        made += rhythm_by_sex(pooled)
        for state in STATES:
            made += rhythm_by_state(pooled, state)
    boxes = list(from_boxes(metric, {each.stratum: each for _, each in made}))
    sextiles = [box for box in boxes if "age" not in box[0]]
    return made + boxes + [each for box in sextiles for each in crossed_with_sex(*box)]


def build() -> Reference:
    estimates = json.loads((INPUTS / "short_speech.json").read_bytes())
    return Reference(
        name="English conversation",
        description=(
            f"Reconstructed from the statistics that {PAPER} (Hallur, Thebaud, Tinchev, "
            "Ravichandran, Moro-Velazquez; CC BY 4.0) publishes on the Seamless Interaction "
            "corpus. It is not computed from the corpus."
        ),
        instrument=Instrument(PROTOCOL_VERSION, DEFAULT_MODEL),
        variables=Variables(edges={state: edges(state).tolist() for state in STATES}),
        joint_tail=joint_tail(np.array(estimates["correlations"])),
        channel_seconds=dict.fromkeys(GROUPS, CHANNEL_SECONDS),
        short_speech=msgspec.convert(estimates, ShortSpeech),
        entries=[each for metric in METRICS for each in entries(metric)],
    )


if __name__ == "__main__":
    TABLE.write_bytes(build().to_text().encode())
