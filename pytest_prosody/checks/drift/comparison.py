"""Two sides compared: a result for each measure, and the problems of single takes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pytest_prosody.checks.drift import line_problems, statistics
from pytest_prosody.checks.drift.bad_takes import bad_takes, figures_by_turn, problems_of
from pytest_prosody.checks.drift.pairing import pair
from pytest_prosody.checks.drift.results import DriftResult
from pytest_prosody.checks.drift.samples import Sampler
from pytest_prosody.checks.drift.shifts import judged, with_pitch_and_pace_joined, without_symptoms
from pytest_prosody.checks.drift.sides import Side
from pytest_prosody.checks.drift.tempo import with_timing_weighed
from pytest_prosody.checks.report import Problem, TurnFigures
from pytest_prosody.checks.turn_problems import speechless_turns
from pytest_prosody.extraction.measures import MEASURES
from pytest_prosody.extraction.measures.measure import Tolerance

_OTHER_WORDS = "It compares only takes of the same words. Give each take its `text`."
_PACE = ("speech_rate", "articulation_rate", "duration")
_NO_PACE = (
    "Pace and length were not judged, so a take that is rushed, cut short or looped can pass. "
    "If the takes should say the same words, give each its `text`, which pairs them."
)
_NO_LINE = "No line has it on both sides, in the same words."


@dataclass(frozen=True)
class Request:
    names: Sequence[str]
    named: Collection[str]
    """Those that the user asked for, which fail if they cannot be judged."""
    tolerances: Mapping[str, Tolerance]


class Comparison:
    def __init__(self, new: Side, golden: Side, request: Request) -> None:
        self.new, self.golden, self.request = new, golden, request
        self.pairing = pair(new.takes, golden.takes, stored=not golden.turns)
        self._whole = self.pairing.whole
        self._wrong_words = line_problems.wrong_words(self._whole)
        sampler = Sampler(self.pairing, line_problems.reworded(self.pairing, self._wrong_words))
        shifts, self._take_shifts = {}, {}
        for measure in (MEASURES[name] for name in request.names):
            if samples := sampler.samples(measure):
                arguments = (
                    measure,
                    samples,
                    statistics.allowed_alarms(measure, self.pairing, samples),
                )
                shifts[measure.name] = statistics.shift_of_set(*arguments)
                self._take_shifts[measure.name] = list(statistics.shifts_of_takes(*arguments))
        shifts = with_pitch_and_pace_joined(shifts)
        if self.pairing.same_text:
            shifts = with_timing_weighed(shifts, self._whole.lines)
        results = {name: self._result(name, shifts.get(name)) for name in request.names}
        # One take is the whole set, which the shift has judged.
        singles = self._take_shifts if len(new.takes) > 1 else {}
        self._bad = bad_takes(singles, results, request.tolerances, self.pairing.same_text)
        self.results = without_symptoms(
            results, {name for own in self._bad.values() for name in own}
        )

    def _result(self, name: str, shift: statistics.Shift | None) -> DriftResult:
        named = name in self.request.named
        if reason := self.new.reason(name):
            return DriftResult.unjudged(reason, named or self.new.applies(name))
        if reason := self.golden.reason(name):
            whose = "Golden audio " * bool(self.golden.turns)
            return DriftResult.unjudged(whose + reason, named or self.golden.applies(name))
        if shift is None:
            return DriftResult.unjudged(_NO_LINE if self.pairing.same_text else _OTHER_WORDS, named)
        return judged(MEASURES[name], shift, self.request.tolerances.get(name))

    @cached_property
    def problems(self) -> list[Problem]:
        """One for each turn, which is the most basic of its problems."""
        silent_golden = speechless_turns(self.golden.turns)
        whose = "golden" if self.golden.turns else "the baseline's"
        every = [
            *speechless_turns(self.new.turns),
            *(replace(each, turn=f"golden {each.turn}") for each in silent_golden),
            *self._wrong_words,
            *line_problems.new_and_missing(self.pairing, whose),
            *line_problems.cut_short(self._whole),
            *line_problems.lost_values(
                self._whole, lambda take, name: self.new.readings[take.name][name].reason
            ),
            *problems_of(self._bad),
        ]
        by_turn: dict[str, Problem] = {}
        for problem in every:
            by_turn.setdefault(problem.turn, problem)
        return list(by_turn.values())

    @property
    def by_turn(self) -> list[TurnFigures]:
        turns = [take.name for take in self.new.takes]
        figures = figures_by_turn(
            turns, self._take_shifts, self.results, self._bad, self.pairing.same_text
        )
        ranks = {problem.turn: rank for rank, problem in enumerate(self.problems)}
        return sorted(figures, key=lambda each: ranks.get(each.turn, len(ranks)))

    @property
    def notes(self) -> list[str]:
        pairing = self.pairing
        how = f"paired by {pairing.by}" if pairing.by else "not known to say the same words"
        if pairing.added or pairing.missing:
            paired = len(self.new.takes) - len(pairing.added)
            how = f"{paired} {how}, {len(pairing.added)} new, {len(pairing.missing)} missing"
        notes = [f"Takes: {len(self.new.takes)} against {len(self.golden.takes)} golden, {how}."]
        pace = [self.results[name] for name in _PACE if name in self.results]
        if pace and not pairing.same_text and all(each.change is None for each in pace):
            notes.append(_NO_PACE)
        if blunt := [name for name, result in self.results.items() if _is_blunt(result)]:
            notes.append(
                "There is too little audio to detect the least change that matters in "
                f"{', '.join(blunt)}. More golden takes narrow the intervals: pair them by `text`, "
                "or add them to a baseline with --prosody-learn."
            )
        return notes


def _is_blunt(result: DriftResult) -> bool:
    if result.status != "ok" or result.band is None or result.tolerance is None:
        return False
    return (result.band[1] or 0) > (result.golden or 0) + 1.1 * result.tolerance
