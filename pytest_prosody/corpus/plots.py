"""Pictures of a table's bands, and of a corpus' effects in the manner of the paper's figures."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pytest_prosody.corpus.effects import by_level, measured_metrics
from pytest_prosody.corpus.rows import scores
from pytest_prosody.errors import SettingsError
from pytest_prosody.extraction.measures import MEASURES
from pytest_prosody.files import safe_file_name, save
from pytest_prosody.reference.distribution import Distribution
from pytest_prosody.reference.strata import STATES

_BLUE = "#1d56a8"
_TREND_BINS = 30
_MOST_BANDS = 80


def plot_bands(distributions: Sequence[Distribution], path: Path) -> None:
    by_metric: dict[str, list[Distribution]] = {}
    for distribution in distributions:
        by_metric.setdefault(distribution.metric, []).append(distribution)
    if max(map(len, by_metric.values())) > _MOST_BANDS:
        raise SettingsError(
            f"There are over {_MOST_BANDS} strata to draw. Choose some with --stratum."
        )
    # Each panel goes under the shorter of two columns.
    heights, places = [0, 0], []
    for bands in by_metric.values():
        column = int(heights[1] < heights[0])
        places.append((slice(heights[column], heights[column] + len(bands) + 1), column))
        heights[column] += len(bands) + 5
    figure = Figure((12, 0.17 * max(heights) + 0.6))
    grid = figure.add_gridspec(
        max(heights), 2, left=0.17, right=0.98, top=1 - 1.5 / max(heights), bottom=0, wspace=0.55
    )
    for (metric, bands), place in zip(by_metric.items(), places, strict=True):
        axes = figure.add_subplot(grid[place])
        low, p25, median, p75, high = (
            [band.value_at(p) for band in bands] for p in (5, 25, 50, 75, 95)
        )
        rows = np.arange(len(bands))
        axes.hlines(rows, low, high, _BLUE, linewidth=1)
        axes.hlines(rows, p25, p75, _BLUE, linewidth=5)
        axes.plot(median, rows, "|", color="white", markersize=5)
        axes.set_yticks(rows, [_literal(band.stratum) for band in bands], fontsize=8)
        axes.set(ylim=(len(bands) - 0.3, -0.7))
        axes.set_title(f"{_label(metric)}: 5-95% and quartiles", fontsize=10)
        axes.grid(axis="x", alpha=0.3)
    _save(figure, path)


def plot_effects(rows: pd.DataFrame, levels: pd.DataFrame, folder: Path) -> list[Path]:
    """For each variable: densities if it has two levels and boxes if more, and a state's trend."""
    paths = []
    metrics = measured_metrics(rows)
    for variable in [None, *map(str, levels)]:
        trend = variable in STATES and scores(rows, str(variable)).count() >= 2 * _TREND_BINS
        figure = Figure((3 * len(metrics), 3 * (1 + trend)), layout="constrained")
        figure.suptitle(_literal(variable or "pooled"))
        panels = figure.subplots(1 + trend, len(metrics), squeeze=False)
        for metric, column in zip(metrics, panels.T, strict=True):
            labels = levels[variable] if variable else pd.Series("all", rows.index)
            _distributions(column[0], by_level(rows[metric], labels), metric)
            if trend:
                _trend(column[1], rows[metric], scores(rows, str(variable)))
        name = variable or "pooled"
        paths.append(folder / f"{name if name.isidentifier() else safe_file_name(name)}.png")
        _save(figure, paths[-1])
    return paths


def _distributions(axes: Axes, groups: dict[str, np.ndarray], metric: str) -> None:
    axes.set_title(_label(metric), fontsize=10)
    if len(groups) > 2:
        axes.boxplot(
            list(groups.values()), tick_labels=list(map(_literal, groups)), showfliers=False
        )
    elif groups:
        together = np.concatenate(list(groups.values()))
        low, high = np.percentile(together, [0.3, 99.7])
        bins = np.histogram_bin_edges(together, min(80, 4 + int(len(together) ** 0.5)), (low, high))
        for (level, values), style in zip(groups.items(), ("-", "--"), strict=False):
            counts = np.histogram(values, bins)[0]
            (line,) = axes.plot((bins[1:] + bins[:-1]) / 2, counts, style, label=_literal(level))
            axes.axvline(float(np.median(values)), color=line.get_color(), linestyle=":")
        axes.legend(fontsize=8)


def _trend(axes: Axes, values: pd.Series[float], state: pd.Series[float]) -> None:
    bins = pd.qcut(state, _TREND_BINS, labels=False, duplicates="drop")
    centre, grouped = state.groupby(bins).mean(), values.groupby(bins)
    mean, error = grouped.mean(), 1.96 * grouped.sem()
    axes.plot(centre, mean, color=_BLUE)
    axes.fill_between(centre, mean - error, mean + error, color=_BLUE, alpha=0.25)
    axes.set(xlabel=str(state.name), ylabel="mean")


def _label(metric: str) -> str:
    return f"{metric} ({MEASURES[metric].unit})" if MEASURES[metric].unit else metric


def _literal(text: str) -> str:
    return text.replace("$", r"\$")


def _save(figure: Figure, path: Path) -> None:
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise SettingsError(
            f"A plot cannot be written as {path.name}. Give a .png, .svg or .pdf file."
        )
    buffer = io.BytesIO()
    figure.savefig(buffer, format=path.suffix[1:].lower(), dpi=90)
    save(path, buffer.getvalue())
