"""The names of the paper's seven metrics: the measures that a reference table has bands for."""

from collections.abc import Iterable

MetricNames = str | Iterable[str] | None
GROUPS = {
    "pitch": ("f0_mean", "f0_sd", "f0_range"),
    "rhythm": ("speech_rate", "articulation_rate", "pause_ratio", "mean_pause_duration"),
}
METRICS = {name: group for group, names in GROUPS.items() for name in names}
"""Each one's group, by its name."""
