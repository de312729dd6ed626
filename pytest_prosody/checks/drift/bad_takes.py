"""Single takes that have gone wrong in a set whose centre may not have moved."""

import math
from collections.abc import Iterator, Mapping, Sequence

from pytest_prosody.checks.drift.pairing import Pairing
from pytest_prosody.checks.drift.results import DriftResult
from pytest_prosody.checks.drift.statistics import outlying_takes
from pytest_prosody.checks.drift.takes import Take
from pytest_prosody.checks.report import Problem
from pytest_prosody.checks.turn_problems import VOICED_SECONDS_TO_TELL_A_VOICE
from pytest_prosody.extraction.measures import MEASURES
from pytest_prosody.extraction.measures.measure import Tolerance

_ANOTHER_VOICE = math.log(2 ** (3.5 / 12))
_ALPHA = 0.004
_SHARE_THAT_IS_A_SHIFT = 0.8
_MORE_UNMEASURED = 0.25


def bad_takes(
    pairing: Pairing,
    golden: Sequence[Take],
    results: Mapping[str, DriftResult],
    tolerances: Mapping[str, Tolerance],
) -> list[Problem]:
    judged = [name for name in results if MEASURES[name].bad_take]
    # With other words, one turn's pace or liveliness can honestly be anything.
    tests = [(pairing, name) for name in judged if pairing.same_text or name == "f0_mean"]
    # But a take may be unpaired because it is garbled, and no shift covers it.
    rest = Pairing([(pairing.unpaired, list(golden))])
    tests += [(rest, name) for name in judged if pairing.unpaired]
    problems = {problem.turn: problem for problem in _unmeasured(pairing, golden)}
    for takes, name in tests:
        found = {
            each.turn: each
            for each in _outliers(takes, name, _ALPHA / len(tests), tolerances.get(name))
        }
        count = sum(len(new) for new, _ in takes.groups)
        if not results[name].fails or len(found) < _SHARE_THAT_IS_A_SHIFT * count:
            problems = found | problems
    return list(problems.values())


def _outliers(
    pairing: Pairing, name: str, alpha: float, tolerance: Tolerance | None
) -> Iterator[Problem]:
    # One golden take of each text says nothing of how far this voice roams.
    strict = (
        name == "f0_mean" and pairing.same_text and all(len(old) == 1 for _, old in pairing.groups)
    )
    measure = MEASURES[name]
    for take, now, before in outlying_takes(
        pairing, name, alpha, _ANOTHER_VOICE if strict else math.inf
    ):
        value, old = measure.scale.back(now), measure.scale.back(before)
        too_short = (
            measure.group == "pitch" and take.voiced_seconds < VOICED_SECONDS_TO_TELL_A_VOICE
        )
        tolerated = tolerance and abs(value - old) <= tolerance.at(old)
        if abs(now - before) >= (measure.bad_take or 0) and not (too_short or tolerated):
            against = f"against {measure.format(old)} in the golden audio"
            yield Problem(turn=take.name, message=f"has {name} {measure.format(value)}, {against}")


def _unmeasured(pairing: Pairing, golden: Sequence[Take]) -> list[Problem]:
    """Takes too short to measure, where the golden audio gives no reason to expect that."""
    takes = [*pairing.unpaired, *(take for new, _ in pairing.groups for take in new)]

    def share(side: Sequence[Take]) -> float:
        return sum(not take.is_measured for take in side) / len(side)

    suspects = takes if share(takes) > share(golden) + _MORE_UNMEASURED else []
    if pairing.same_text:
        long_enough = [
            new
            for new, old in pairing.groups
            if all(take.is_measured and take.is_ample for take in old)
        ]
        suspects = suspects + [take for new in long_enough for take in new]
    return [
        Problem(turn=take.name, message="has too little speech to measure, unlike the golden audio")
        for take in suspects
        if not take.is_measured
    ]
