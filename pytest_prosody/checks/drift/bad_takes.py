"""Single takes that have gone wrong in a set whose centre may not have moved."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from pytest_prosody.checks.drift.results import DriftResult
from pytest_prosody.checks.drift.shifts import symptoms_of
from pytest_prosody.checks.drift.statistics import TakeShift
from pytest_prosody.checks.report import Problem, TurnFigures
from pytest_prosody.extraction.measures import MEASURES
from pytest_prosody.extraction.measures.measure import Measure, Tolerance

TakeShifts = Mapping[str, Sequence[TakeShift]]
"""By measure."""
BadTakes = dict[str, dict[str, TakeShift]]
"""By turn, then by measure."""
_MOST_QUOTED = 3


def bad_takes(
    shifts: TakeShifts,
    results: Mapping[str, DriftResult],
    tolerances: Mapping[str, Tolerance],
    same_text: bool,
) -> BadTakes:
    found: BadTakes = defaultdict(dict)
    flagged = {name: result.value for name, result in results.items() if result.is_flagged}
    symptoms = {each for name, value in flagged.items() for each in symptoms_of(name, value)}
    for name, own in shifts.items():
        for sign in (1, -1) if same_text else MEASURES[name].bad_directions:
            bad = _outliers(MEASURES[name], own, sign, tolerances.get(name))
            if bad and not (results[name].fails and _all_have_moved(own, bad, sign)):
                for each in bad:
                    found[each.take.name][name] = each
    for own_shifts in found.values():
        for name in symptoms.union(*(symptoms_of(name, s.value) for name, s in own_shifts.items())):
            own_shifts.pop(name, None)
    return {turn: own for turn, own in found.items() if own}


def _outliers(
    measure: Measure, shifts: Sequence[TakeShift], sign: int, tolerance: Tolerance | None
) -> list[TakeShift]:
    """Those beyond the narrowest margin that enough takes pass together."""
    if measure.bad_take is None:
        return []
    large = [
        each
        for each in shifts
        if sign * each.change >= measure.bad_take
        and not (tolerance and abs(each.value - each.golden) <= tolerance.at(each.golden))
    ]
    for rank in reversed(range(len(shifts[0].margins))):
        beyond = [each for each in large if abs(each.change) > each.margins[rank]]
        if len(beyond) > rank:
            return beyond
    return []


def _all_have_moved(shifts: Sequence[TakeShift], bad: Sequence[TakeShift], sign: int) -> bool:
    """Whether the outliers are only the far end of a shift of the whole set."""
    half = min(sign * each.change for each in bad) / 2
    return all(sign * each.change > half for each in shifts if each.margin < 4 * half)


def problems_of(bad: BadTakes) -> list[Problem]:
    """The worst first."""

    def problem(turn: str) -> Problem:
        worst = sorted(bad[turn].items(), key=lambda item: -_severity(item[1]))[:_MOST_QUOTED]
        return Problem(turn=turn, message="has " + "; ".join(_quoted(*each) for each in worst))

    return list(
        map(problem, sorted(bad, key=lambda turn: -max(map(_severity, bad[turn].values()))))
    )


def _quoted(name: str, shift: TakeShift) -> str:
    now, before = map(MEASURES[name].format, (shift.value, shift.golden))
    if MEASURES[name].is_distance:
        return f"{name} {now} away from the golden audio"
    subject, less, more = MEASURES[name].words
    plainly = f"{subject} is {more if shift.change > 0 else less}"
    return f"{name} {now}, against {before} in the golden audio ({plainly})"


def _severity(shift: TakeShift) -> float:
    return abs(shift.change) / shift.margin


def figures_by_turn(
    turns: Sequence[str],
    shifts: TakeShifts,
    results: Mapping[str, DriftResult],
    bad: BadTakes,
    same_text: bool,
) -> list[TurnFigures]:
    """The worst first: by the measures that failed, and then by all."""
    by_turn: dict[str, dict[str, TakeShift]] = {turn: {} for turn in turns}
    for name, own in shifts.items():
        for each in own:
            by_turn[each.take.name][name] = each

    def moved(turn: str) -> tuple[str, ...]:
        return tuple(
            name
            for name, each in by_turn[turn].items()
            if name in bad.get(turn, ()) or _shares_in(MEASURES[name], results[name], each)
        )

    def badness(turn: str) -> tuple[bool, float, float]:
        severities = {name: _severity(each) for name, each in by_turn[turn].items()}
        failing = max((severities[name] for name in moved(turn)), default=0)
        return turn in bad, failing, max(severities.values(), default=0)

    return [
        TurnFigures(
            turn=turn,
            values={name: each.value for name, each in by_turn[turn].items()},
            golden={name: each.golden for name, each in by_turn[turn].items() if same_text},
            moved=moved(turn),
        )
        for turn in sorted(turns, key=badness, reverse=True)
    ]


def _shares_in(measure: Measure, result: DriftResult, shift: TakeShift) -> bool:
    """Whether the take has moved the way that the set has, by enough to matter."""
    sign = 1 if result.status == "high" else -1
    change = sign * (shift.value - shift.golden)
    return result.is_flagged and change > measure.matters.at(shift.golden)
