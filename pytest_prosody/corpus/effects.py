"""The paper's Tables I to IV: each metric's spread, and how it moves with each variable."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from pytest_prosody.corpus.rows import scores, stratify
from pytest_prosody.metrics import METRICS
from pytest_prosody.reference.strata import STATES

MOST_LEVELS = 20
"""A label with more is an identifier, not a grouping."""


@dataclass(frozen=True)
class Spread:
    metric: str
    group: str
    channels: int
    p25: float
    median: float
    p75: float
    mean: float


@dataclass(frozen=True)
class Effect:
    metric: str
    variable: str
    statistic: str
    """`cliffs_delta`, `spearman_rho` or `kruskal_epsilon2`."""
    value: float
    p_value: float
    channels: int
    contrast: str = ""
    mann_whitney_u: float | None = None


def groupings(rows: pd.DataFrame) -> pd.DataFrame:
    levels = stratify(rows)[1]
    return levels[[name for name in levels if 2 <= levels[name].nunique() <= MOST_LEVELS]]


def measured_metrics(rows: pd.DataFrame) -> list[str]:
    return [metric for metric in METRICS if rows[metric].notna().any()]


def by_level(values: pd.Series[float], levels: pd.Series[str]) -> dict[str, np.ndarray]:
    return {str(level): part.to_numpy() for level, part in values.dropna().groupby(levels)}


def spreads(rows: pd.DataFrame, levels: pd.DataFrame) -> Iterator[Spread]:
    for metric in measured_metrics(rows):
        groups = {"pooled": rows[metric].dropna().to_numpy()}
        for name in levels:
            groups |= {
                f"{name}={key}": part for key, part in by_level(rows[metric], levels[name]).items()
            }
        for group, values in groups.items():
            low, median, high = np.percentile(values, [25, 50, 75]).tolist()
            yield Spread(metric, group, len(values), low, median, high, float(values.mean()))


def effects(rows: pd.DataFrame, levels: pd.DataFrame) -> Iterator[Effect]:
    for variable in map(str, levels):
        for metric in measured_metrics(rows):
            groups = by_level(rows[metric], levels[variable])
            if len(groups) < 2 or np.ptp(np.concatenate(list(groups.values()))) == 0:
                continue
            if variable in STATES:
                yield _spearman(rows, levels, metric, variable)
            else:
                yield (_cliff if len(groups) == 2 else _kruskal)(groups, metric, variable)


def _spearman(rows: pd.DataFrame, levels: pd.DataFrame, metric: str, state: str) -> Effect:
    ranks = scores(rows, state)
    if ranks.count() < levels[state].count():  # Some rows give only their sextile.
        ranks = levels[state].rank()
    both = rows[metric].notna() & ranks.notna()
    rho, p_value = stats.spearmanr(rows[metric][both], ranks[both])
    return Effect(metric, state, "spearman_rho", float(rho), float(p_value), int(both.sum()))


def _cliff(groups: dict[str, np.ndarray], metric: str, variable: str) -> Effect:
    # In reverse, which gives the paper's signs, such as male against female.
    (second_name, second), (first_name, first) = groups.items()
    u, p_value = map(float, stats.mannwhitneyu(first, second))
    delta, count = 2 * u / (len(first) * len(second)) - 1, len(first) + len(second)
    return Effect(
        metric, variable, "cliffs_delta", delta, p_value, count, f"{first_name} vs {second_name}", u
    )


def _kruskal(groups: dict[str, np.ndarray], metric: str, variable: str) -> Effect:
    h, p_value = map(float, stats.kruskal(*groups.values()))
    count = sum(map(len, groups.values()))
    return Effect(metric, variable, "kruskal_epsilon2", h / (count - 1), p_value, count)
