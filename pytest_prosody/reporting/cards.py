"""What the page shows of each check, within its budget of audio."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest

import msgspec

from pytest_prosody.checks.placement import value_text
from pytest_prosody.checks.records import AnyRecord
from pytest_prosody.checks.report import Problem, TurnFigures
from pytest_prosody.extraction.measures import MEASURES
from pytest_prosody.reporting.conversations import overlaps, replies_by_call
from pytest_prosody.reporting.evidence import (
    MOST_PROBLEMS,
    Evidence,
)
from pytest_prosody.reporting.panels import Lanes, Listed, Panel
from pytest_prosody.reporting.verdicts import Judged, Verdict

MOST_IN_DETAIL = 100
# In characters of base64. What passed is played only while the page is still small.
AUDIO_BUDGET, AUDIO_BUDGET_FOR_PASSES = 6_000_000, 2_000_000


@dataclass
class Card:
    id: str
    verdict: Verdict
    record: AnyRecord
    in_detail: bool
    panels: list[Panel] = field(default_factory=list)

    @cached_property
    def evidence(self) -> Evidence:
        given = self.record.evidence if self.in_detail else None
        return msgspec.convert(given, Evidence) if given else Evidence()

    @cached_property
    def problems(self) -> list[Listed]:
        pairs = zip_longest(self.record.problems[:MOST_PROBLEMS], self.evidence.sentences)
        return [Listed(*pair) for pair in pairs]

    @property
    def unplayed_problems(self) -> list[Listed]:
        played = {panel.playable.name for panel in self.panels}
        return [each for each in self.problems if each.problem.turn not in played]

    @property
    def turn_measures(self) -> list[str]:
        """The columns of the table of turns: what has moved, then the rest."""
        turns = self.evidence.by_turn
        known = {name for each in turns for name, value in each.values.items() if value is not None}
        moved = {name for each in turns for name in each.moved}
        names = (name for name in self.record.results if name in known)
        return sorted(names, key=lambda name: name not in moved)

    @cached_property
    def problems_by_turn(self) -> dict[str, list[Problem]]:
        found = defaultdict(list)
        for problem in self.record.problems:
            found[problem.turn].append(problem)
        return dict(found)

    def panel(self, index: int) -> Panel:
        playable = self.evidence.playables[index]
        name = playable.name
        return Panel(
            id=f"{self.id}-{index + 1}",
            playable=playable,
            problems=[each for each in self.problems if each.problem.turn == name],
            row=next(each for each in self.evidence.by_turn if each.turn == name),
            lanes=self._lanes(name),
        )

    def _lanes(self, call: str) -> Lanes | None:
        for each in self.record.conversations:
            if each.call == call:
                replies = replies_by_call(self.record.events).get(call, [])
                waits = [wait for wait in replies if wait.end > wait.start]
                return Lanes(each, waits, overlaps(each))
        return None


def cards_of(judged: Sequence[Judged]) -> list[Card]:
    """Every failure gets its worst turn before any gets a second."""
    cards = [
        Card(f"check-{number}", *each, in_detail=number <= MOST_IN_DETAIL)
        for number, each in enumerate(judged, 1)
    ]
    wanted = [(card, index) for card in cards for index in range(len(card.evidence.playables))]
    size = 0
    for card, index in sorted(wanted, key=lambda each: (not each[0].verdict.needs_a_look, each[1])):
        panel = card.panel(index)
        own = sum(len(excerpt.sound.mp3) for excerpt in panel.excerpts)
        budget = AUDIO_BUDGET if card.verdict.needs_a_look else AUDIO_BUDGET_FOR_PASSES
        if size + own <= budget and index == len(card.panels):
            card.panels.append(panel)
            size += own
    return cards


def figure_text(figures: TurnFigures, name: str) -> str:
    """One turn's value of a measure, with that of the golden takes of its line."""
    value, golden = figures.values.get(name), figures.golden.get(name)
    if value is not None and MEASURES[name].is_distance:
        return f"{value_text(name, value)} away"
    return value_text(name, value) + (
        "" if golden is None else f" (was {MEASURES[name].number(golden)})"
    )
