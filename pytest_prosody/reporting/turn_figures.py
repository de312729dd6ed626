"""Each turn's own numbers, which are worked out here where the check judges only the pool."""

from collections.abc import Mapping
from statistics import median

from pytest_prosody.checks.placement import PlacedResult
from pytest_prosody.checks.report import Report, Result, TurnFigures, status_in
from pytest_prosody.extraction.measures import MEASURES
from pytest_prosody.extraction.turn import Turn
from pytest_prosody.reporting.conversations import replies_by_call
from pytest_prosody.reporting.evidence import TurnRow


def turn_rows(report: Report[Result]) -> list[TurnRow]:
    """The worst first."""
    lengths = {turn.name: turn.duration for turn in report.turns}
    by_call = replies_by_call(report.events)
    waits = {call: median(end - start for start, end in own) for call, own in by_call.items()}
    rows = [
        TurnRow(**vars(each), length=lengths[each.turn], wait=waits.get(each.turn))
        for each in report.by_turn or _furthest_out_first(report)
    ]
    named = dict.fromkeys(problem.turn for problem in report.problems)
    ranks = {turn: rank for rank, turn in enumerate(named)}
    return sorted(rows, key=lambda row: (ranks.get(row.turn, len(ranks)), -(row.wait or 0)))


def _furthest_out_first(report: Report[Result]) -> list[TurnFigures]:
    placed = {name: each for name, each in report.results.items() if isinstance(each, PlacedResult)}
    figures = [_figures(turn, placed) for turn in report.turns]
    return sorted(figures, key=lambda each: -_pull(each, placed))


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
