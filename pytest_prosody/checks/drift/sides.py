"""The audio on one side of a comparison, measured."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from pytest_prosody.checks.drift.takes import Take, take_of
from pytest_prosody.extraction.analysis import analyse
from pytest_prosody.extraction.measures import MEASURES, features_for
from pytest_prosody.extraction.measures.measure import Reading
from pytest_prosody.extraction.turn import Turn
from pytest_prosody.extraction.words import transcript
from pytest_prosody.settings import Settings


@dataclass(frozen=True)
class Side:
    """A baseline has takes and no turns."""

    takes: list[Take]
    turns: tuple[Turn, ...] = ()
    readings: dict[str, dict[str, Reading]] = field(default_factory=dict)
    """By turn, then by measure."""

    def only(self, names: Collection[str]) -> Side:
        return Side(
            [take for take in self.takes if take.name in names],
            tuple(turn for turn in self.turns if turn.name in names),
            {name: each for name, each in self.readings.items() if name in names},
        )

    def holds(self, name: str) -> bool:
        return any(name in take.values for take in self.takes)

    def applies(self, name: str) -> bool:
        """Whether it is a fault that the measure has no value here."""
        return any(each[name].applies for each in self.readings.values())

    def reason(self, name: str) -> str | None:
        """Why the measure is not known for this side."""
        for turn in self.turns:
            reason = self.readings[turn.name][name].reason
            if reason and transcript in MEASURES[name].features and transcript(turn).mismatch:
                return reason
        if any(take.values.get(name) is not None for take in self.takes):
            return None
        if not self.turns:
            return f"The baseline has no {name}. Run pytest --prosody-update to add it."
        longest = max(self.turns, key=lambda turn: turn.duration).name
        return f"{longest}: {self.readings[longest][name].reason}"


def measure_side(audio: Any, names: Sequence[str], settings: Settings) -> Side:
    turns = analyse(audio, features_for(names), settings)
    readings = {turn.name: {name: MEASURES[name].of_take(turn) for name in names} for turn in turns}
    return Side([take_of(turn, readings[turn.name]) for turn in turns], tuple(turns), readings)
