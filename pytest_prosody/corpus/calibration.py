"""The paper's Table V: how often held-out speakers are flagged by pooled and matched bands."""

import hashlib
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pytest_prosody.corpus.rows import stratify
from pytest_prosody.corpus.tabulation import MIN_SPEAKERS, quantiles
from pytest_prosody.errors import StoredDataError
from pytest_prosody.metrics import METRICS
from pytest_prosody.reference.distribution import PERCENTILES, Floats

FOLDS = 5
_BAND = [PERCENTILES.index(5), PERCENTILES.index(95)]
_Z = 1.96


@dataclass(frozen=True)
class FlagRate:
    """In percent. The 95% interval allows for several channels from one speaker."""

    low: float
    high: float
    total: float
    interval: tuple[float, float]


@dataclass(frozen=True)
class Calibration:
    metric: str
    group: str
    channels: int
    speakers: int
    pooled: FlagRate
    matched: FlagRate


def folds_of(speakers: pd.Series[str]) -> NDArray[np.intp]:
    """Whole speakers, dealt evenly in an order that depends only on their names."""
    order = sorted(set(speakers), key=lambda name: hashlib.sha256(name.encode()).digest())
    folds = {name: rank % FOLDS for rank, name in enumerate(order)}
    return np.array(speakers.map(folds), np.intp)


def calibrate(rows: pd.DataFrame, min_speakers: int = MIN_SPEAKERS) -> list[Calibration]:
    """Each fifth of the speakers is judged in turn by bands from the other four."""
    folds, speakers = folds_of(rows["speaker"]), pd.factorize(rows["speaker"])[0]
    groups = list(_groups(stratify(rows)[1], min_speakers))
    found = []
    for metric in METRICS:
        values = rows[metric].to_numpy(float)
        measured = np.isfinite(values)
        pooled = np.zeros(len(values))
        for name, members in groups:
            chosen = members & measured
            count = len(np.unique(speakers[chosen]))
            if count < min_speakers or len(set(folds[chosen])) < 2:
                continue
            matched = _held_out_flags(values[chosen], folds[chosen])
            if name == "pooled":
                pooled[chosen] = matched
            rates = (_rate(flags, speakers[chosen]) for flags in (pooled[chosen], matched))
            found.append(Calibration(metric, name, len(matched), count, *rates))
    if not found:
        raise StoredDataError(
            f"Calibration needs {min_speakers} speakers. Add some, or lower --min-speakers."
        )
    return found


def _groups(levels: pd.DataFrame, least: int) -> Iterator[tuple[str, NDArray[np.bool_]]]:
    yield "pooled", np.ones(len(levels), bool)
    for variable in levels:
        counts = levels[variable].value_counts()
        for level in sorted(counts.index[counts >= least]):
            yield f"{variable}={level}", (levels[variable] == level).to_numpy(bool)


def _held_out_flags(values: Floats, folds: NDArray[np.intp]) -> Floats:
    """-1 for low, 1 for high and 0 for neither."""
    flags = np.zeros(len(values))
    for fold in np.unique(folds):
        held = folds == fold
        low, high = quantiles(values[~held])[_BAND]
        flags[held] = (values[held] > high).astype(float) - (values[held] < low)
    return flags


def _rate(flags: Floats, speakers: NDArray[np.intp]) -> FlagRate:
    share = float(np.mean(flags != 0))
    # Wilson's interval, on as many independent channels as the speakers are worth.
    variance = (np.bincount(speakers, (flags != 0) - share) ** 2).sum() / len(flags) ** 2
    size = min(len(flags), share * (1 - share) / variance) if variance else len(set(speakers))
    centre = share + _Z**2 / (2 * size)
    half = _Z * math.sqrt(share * (1 - share) / size + _Z**2 / (4 * size**2))
    low, high = (100 * float(end) / (1 + _Z**2 / size) for end in (centre - half, centre + half))
    return FlagRate(
        100 * float(np.mean(flags < 0)),
        100 * float(np.mean(flags > 0)),
        100 * share,
        (max(0.0, low), high),
    )
