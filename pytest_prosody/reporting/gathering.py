"""Choosing a check's evidence, while its audio still exists."""

from collections.abc import Sequence

from pytest_prosody.audio.timings import Span
from pytest_prosody.checks.report import Fault, Report, Result
from pytest_prosody.reporting.conversations import replies_by_call
from pytest_prosody.reporting.evidence import MOST_PROBLEMS, Evidence, Playable
from pytest_prosody.reporting.excerpts import playable_turn
from pytest_prosody.reporting.sentences import sentence_around
from pytest_prosody.reporting.turn_figures import turn_rows

_PLAYED_OF_A_SET, _MOST_PLAYED = 3, 12


def gather(report: Report[Result]) -> Evidence:
    by_turn = turn_rows(report)
    turns = {turn.name: turn for turn in report.turns}
    replies = replies_by_call(report.events)
    listed = report.problems[:MOST_PROBLEMS]
    faults = [each for each in listed if isinstance(each, Fault)]

    def playable(name: str) -> Playable:
        places = [Span(each.start, each.end) for each in faults if each.turn == name]
        if not places:
            waits = sorted(replies.get(name, ()), key=lambda wait: wait.start - wait.end)
            places = waits[: 1 if report.passed else _PLAYED_OF_A_SET]
        return playable_turn(turns[name], places, report.golden_turns.get(name))

    return Evidence(
        playables=tuple(map(playable, _played(report, [each.turn for each in by_turn]))),
        by_turn=tuple(by_turn),
        sentences=tuple(
            sentence_around(each, turns[each.turn])
            if isinstance(each, Fault) and each.turn in turns
            else None
            for each in listed
        ),
    )


def _played(report: Report[Result], worst_first: Sequence[str]) -> list[str]:
    """The turns with a problem and, if the whole set is off, the worst few."""
    with_problem = {problem.turn for problem in report.problems[:MOST_PROBLEMS]}
    named = [name for name in worst_first if name in with_problem]
    whole = any(each.brief(name) for name, each in report.results.items())
    worst = worst_first[: _PLAYED_OF_A_SET if whole else 1]
    return list(dict.fromkeys([*named, *worst]))[:_MOST_PLAYED]
