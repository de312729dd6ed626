"""One turn or call on the page, with its players."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pytest_prosody.audio.timings import Span
from pytest_prosody.checks.report import Conversation, Fault, Problem
from pytest_prosody.reporting.evidence import Excerpt, Playable, Sentence, TurnRow

_NARROWEST = 40


class Listed(NamedTuple):
    problem: Problem
    sentence: Sentence | None


class Player(NamedTuple):
    id: str
    excerpt: Excerpt
    faults: list[Listed]
    """Those that it is the one to play."""


class Lanes(NamedTuple):
    """Both parties of a call."""

    conversation: Conversation
    waits: list[Span]
    overlaps: list[Span]


@dataclass(frozen=True)
class Panel:
    id: str
    playable: Playable
    problems: list[Listed]
    row: TurnRow
    lanes: Lanes | None

    @cached_property
    def faults(self) -> list[Fault]:
        return [each.problem for each in self.problems if isinstance(each.problem, Fault)]

    @cached_property
    def players(self) -> list[Player]:
        players = _players(self.id, self.playable)
        for each in self.problems:
            if isinstance(each.problem, Fault):
                _player_at(each.problem.start, players).faults.append(each)
        return players

    @property
    def golden_players(self) -> list[Player]:
        return _players(f"{self.id}g", self.playable.golden)

    @property
    def worst_place(self) -> tuple[Player, float]:
        """The worst fault, or else a call's longest wait, or else the beginning."""
        waits = sorted(self.lanes.waits if self.lanes else (), key=lambda at: at.start - at.end)
        places: list[Fault | Span] = [*self.faults, *waits, self.playable.span]
        return _player_at(places[0].start, self.players), places[0].start

    def width_of(self, playable: Playable) -> int:
        """In percent. A turn and its golden turn share one time scale, so that haste shows."""
        sides = (self.playable, self.playable.golden or self.playable)
        if not all(side.is_whole for side in sides):
            return 100
        longest = max(side.span.end - side.span.start for side in sides)
        return max(_NARROWEST, round(100 * (playable.span.end - playable.span.start) / longest))

    @property
    def excerpts(self) -> list[Excerpt]:
        return [player.excerpt for player in (*self.players, *self.golden_players)]


def _player_at(seconds: float, players: list[Player]) -> Player:
    """The last to start before that moment, which has the most of what follows it."""
    started = [each for each in players if each.excerpt.start <= seconds]
    return (started or players[:1])[-1]


def _players(prefix: str, playable: Playable | None) -> list[Player]:
    excerpts = playable.excerpts if playable else ()
    return [Player(f"{prefix}-{number}", each, []) for number, each in enumerate(excerpts, 1)]
