"""The seven metrics: their names, units and groups."""

from collections.abc import Iterable
from dataclasses import dataclass

from pytest_prosody.errors import SettingsError, unknown_name

MetricNames = str | Iterable[str] | None


@dataclass(frozen=True)
class Metric:
    name: str
    group: str
    unit: str
    decimals: int
    counts_pauses: bool = False
    """Whether the value depends on how words were timed, and not only on how many there are."""

    def number(self, value: float) -> str:
        return f"{value:.{self.decimals}f}"

    def format(self, value: float) -> str:
        return f"{self.number(value)} {self.unit}".rstrip()


METRICS = {
    metric.name: metric
    for metric in (
        Metric("f0_mean", "pitch", "Hz", 1),
        Metric("f0_sd", "pitch", "Hz", 1),
        Metric("f0_range", "pitch", "Hz", 1),
        Metric("speech_rate", "rhythm", "wpm", 0),
        Metric("articulation_rate", "rhythm", "wpm", 0, counts_pauses=True),
        Metric("pause_ratio", "rhythm", "", 3, counts_pauses=True),
        Metric("mean_pause_duration", "rhythm", "s", 2, counts_pauses=True),
    )
}
GROUPS = {
    group: tuple(name for name, metric in METRICS.items() if metric.group == group)
    for group in ("pitch", "rhythm")
}


def metric_named(name: object) -> Metric:
    """One metric, in any letter case."""
    try:
        return METRICS[str(name).strip().lower()]
    except KeyError:
        raise SettingsError(unknown_name("metric", name, METRICS)) from None


def select_metrics(metrics: MetricNames) -> tuple[str, ...]:
    """Names and groups, listed or joined by commas, as metric names. None is all seven."""
    if metrics is None:
        return tuple(METRICS)
    if isinstance(metrics, str):
        metrics = metrics.replace(",", " ").split()
    elif not isinstance(metrics, Iterable):
        metrics = [metrics]
    selected: list[str] = []
    for given in metrics:
        name = str(given).strip().lower()
        if name not in METRICS and name not in GROUPS:
            raise SettingsError(unknown_name("metric", given, [*METRICS, *GROUPS]))
        selected += GROUPS.get(name, [name])
    if not selected:
        raise SettingsError("`metrics` is empty. Name a metric, or leave it out for all seven.")
    return tuple(dict.fromkeys(selected))
