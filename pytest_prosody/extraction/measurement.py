"""`measure`: the metrics of one speaker's turns, pooled as one channel."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pytest_prosody.errors import unknown_name
from pytest_prosody.extraction.analysis import analyse
from pytest_prosody.extraction.measures import MEASURES, features_for, select_metrics
from pytest_prosody.extraction.measures.measure import Reading
from pytest_prosody.extraction.turn import Turn
from pytest_prosody.metrics import MetricNames
from pytest_prosody.settings import Settings


@dataclass(frozen=True, eq=False)
class Measurement(Mapping[str, float | None]):
    """`m["f0_sd"]` is a float, or None with the reason in `m.reasons`."""

    readings: dict[str, Reading]
    turns: tuple[Turn, ...] = field(repr=False)

    def __getitem__(self, name: str) -> float | None:
        if name not in self.readings:
            raise KeyError(unknown_name("or unrequested metric", name, self.readings))
        return self.readings[name].value

    def __iter__(self) -> Iterator[str]:
        return iter(self.readings)

    def __len__(self) -> int:
        return len(self.readings)

    def __repr__(self) -> str:
        return f"Measurement({dict(self)})"

    @property
    def reasons(self) -> dict[str, str]:
        return {name: each.reason for name, each in self.readings.items() if each.reason}

    @property
    def caveats(self) -> dict[str, str]:
        """Why a value that was measured should not be trusted."""
        return {name: each.caveat for name, each in self.readings.items() if each.caveat}

    @property
    def remarks(self) -> list[str]:
        """Each note, then each caveat, once."""
        notes = [each.note for each in self.readings.values() if each.note]
        return list(dict.fromkeys([*notes, *self.caveats.values()]))

    @property
    def word_count(self) -> int:
        """The words inside the stretches that rhythm was measured on."""
        return max(each.words for each in self.readings.values())

    def seconds(self, group: str) -> float:
        """How much speech a group's measures rest on. For pitch, that is voiced speech."""
        own = (each for name, each in self.readings.items() if MEASURES[name].group == group)
        return max((each.seconds for each in own), default=0.0)


def measure(
    audio: Any, metrics: MetricNames = None, *, settings: Settings | None = None
) -> Measurement:
    """Measure one turn, or a list of turns of one speaker. Only what `metrics` need is run."""
    names = select_metrics(metrics)
    return summarise(analyse(audio, features_for(names), settings or Settings()), names)


def summarise(turns: Sequence[Turn], names: Sequence[str]) -> Measurement:
    return Measurement({name: MEASURES[name].pooled(turns) for name in names}, tuple(turns))
