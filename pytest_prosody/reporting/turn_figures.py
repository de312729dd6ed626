"""Each turn's own numbers, for the checks that judge only the pool."""

from collections.abc import Mapping

from pytest_prosody.checks.placement import PlacedResult
from pytest_prosody.checks.report import Report, Result, TurnFigures, status_in
from pytest_prosody.extraction.measures import MEASURES
from pytest_prosody.extraction.turn import Turn


def figures_by_turn(report: Report[Result]) -> list[TurnFigures]:
    """The worst first: those with a problem, then those that pull a measure furthest out."""
    if report.by_turn:
        return list(report.by_turn)
    placed = {name: each for name, each in report.results.items() if isinstance(each, PlacedResult)}
    figures = [_figures(turn, placed) for turn in report.turns]
    named = dict.fromkeys(problem.turn for problem in report.problems)
    ranks = {turn: rank for rank, turn in enumerate(named)}
    return sorted(
        figures, key=lambda each: (ranks.get(each.turn, len(ranks)), -_pull(each, placed))
    )


def _figures(turn: Turn, results: Mapping[str, PlacedResult]) -> TurnFigures:
    # What the check did not need is not worth a model's time.
    known = [name for name in results if all(map(turn.knows, MEASURES[name].features))]
    with turn:
        values = {name: MEASURES[name].of_take(turn).value for name in known}
    moved = tuple(
        name
        for name, value in values.items()
        if value is not None
        and results[name].is_flagged
        and status_in(value, results[name].band or (None, None)) == results[name].status
    )
    return TurnFigures(turn=turn.name, values=values, moved=moved)


def _pull(figures: TurnFigures, results: Mapping[str, PlacedResult]) -> float:
    """How far beyond the pool the turn is, the way that the pool is off, in changes that matter."""
    pulls = [
        (value - pool) * (1 if result.status == "high" else -1) / step
        for name, value in figures.values.items()
        if value is not None and (result := results[name]).is_flagged
        if (pool := result.value) is not None and (step := MEASURES[name].matters.at(pool))
    ]
    return max(pulls, default=-float("inf"))
