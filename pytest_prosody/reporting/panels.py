"""One turn or call on the page, with its players."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pytest_prosody.audio.timings import Span
from pytest_prosody.checks.report import Conversation, Fault, Problem
from pytest_prosody.reporting.evidence import Excerpt, Playable, Sentence, TurnRow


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
                self._player_of(each.problem, players).faults.append(each)
        return players

    @property
    def golden_players(self) -> list[Player]:
        return _players(f"{self.id}g", self.playable.golden)

    @property
    def worst_player(self) -> Player:
        return self._player_of(self.faults[0], self.players) if self.faults else self.players[0]

    @property
    def excerpts(self) -> list[Excerpt]:
        return [player.excerpt for player in (*self.players, *self.golden_players)]

    @staticmethod
    def _player_of(fault: Fault, players: list[Player]) -> Player:
        """The last to start before it, which has the most of what follows."""
        started = [each for each in players if each.excerpt.start <= fault.start]
        return (started or players[:1])[-1]


def _players(prefix: str, playable: Playable | None) -> list[Player]:
    excerpts = playable.excerpts if playable else ()
    return [Player(f"{prefix}-{number}", each, []) for number, each in enumerate(excerpts, 1)]
