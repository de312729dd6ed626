"""`compare`: does the voice still sound like its golden audio?"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pytest_prosody.checks.arguments import parse_tolerances
from pytest_prosody.checks.drift import statistics
from pytest_prosody.checks.drift.bad_takes import bad_takes
from pytest_prosody.checks.drift.causes import likely_cause
from pytest_prosody.checks.drift.pairing import Pairing, pair
from pytest_prosody.checks.drift.results import DriftResult
from pytest_prosody.checks.drift.takes import Take, take_of
from pytest_prosody.checks.placement import described, match_humans
from pytest_prosody.checks.report import Check, Report, status_in, subject_of
from pytest_prosody.checks.turn_problems import speechless_turns, unreliable_pitch_notes
from pytest_prosody.extraction.analysis import analyse
from pytest_prosody.extraction.measures import MEASURES, features_for, select_metrics
from pytest_prosody.extraction.measures.measure import Reading
from pytest_prosody.extraction.turn import Turn
from pytest_prosody.extraction.words import transcript
from pytest_prosody.metrics import MetricNames
from pytest_prosody.reference.strata import StratumSpec
from pytest_prosody.reference.table import ReferenceSpec, load_reference
from pytest_prosody.settings import Settings

# The false alarms allowed to the shifts of a whole check.
_SHIFT_ALPHA = 0.008


@dataclass(frozen=True)
class Side:
    """The audio under test, or the golden audio. A baseline has takes and no turns."""

    takes: list[Take]
    turns: tuple[Turn, ...] = ()
    readings: list[dict[str, Reading]] = field(default_factory=list)

    def reason(self, metric: str) -> str | None:
        """Why the metric is not known for this side."""
        for turn, readings in zip(self.turns, self.readings, strict=True):
            if transcript in MEASURES[metric].features and transcript(turn).mismatch:
                return readings[metric].reason
        if any(take.values.get(metric) is not None for take in self.takes):
            return None
        if not self.turns:
            return f"The baseline has no {metric}. Run pytest --prosody-update to add it."
        longest = max(range(len(self.turns)), key=lambda index: self.turns[index].duration)
        return f"{self.turns[longest].name}: {self.readings[longest][metric].reason}"

    def applies(self, metric: str) -> bool:
        return not self.readings or any(each[metric].applies for each in self.readings)


class DriftCheck:
    """The audio under test, measured once and ready to be compared."""

    def __init__(
        self,
        audio: Any,
        metrics: MetricNames,
        stratum: StratumSpec,
        tolerance: Mapping[str, float | str] | None,
        reference: ReferenceSpec,
        settings: Settings,
    ) -> None:
        self.tolerances = parse_tolerances(tolerance)
        self.names = list(dict.fromkeys([*select_metrics(metrics, MEASURES), *self.tolerances]))
        self.named = set(self.tolerances if metrics is None else self.names)
        self.settings = settings
        table = load_reference(reference)
        table.variables.resolve(stratum)
        self.new = self.measure(audio)
        self.humans = match_humans(table, stratum, self.new.turns, settings)
        self.instrument = self.humans.instrument

    def measure(self, audio: Any, names: Sequence[str] = ()) -> Side:
        names = names or self.names
        turns = analyse(audio, features_for(names), self.settings)
        readings = [{name: MEASURES[name].of_take(turn) for name in names} for turn in turns]
        return Side(list(map(take_of, turns, readings)), tuple(turns), readings)

    @property
    def is_whole(self) -> bool:
        """Whether the audio is fit to be a baseline."""
        needed = [name for name in self.names if name in self.named or self.new.applies(name)]
        return not speechless_turns(self.new.turns) and not any(map(self.new.reason, needed))

    def against(self, golden: Side) -> Report[DriftResult]:
        pairing = pair(self.new.takes, golden.takes)
        results = {
            name: self._placed(name, self._result(name, golden, pairing)) for name in self.names
        }
        silent_golden = [
            replace(problem, turn=f"golden {problem.turn}")
            for problem in speechless_turns(golden.turns)
        ]
        speechless = speechless_turns(self.new.turns)
        already_named = {problem.turn for problem in speechless}
        bad = bad_takes(pairing, golden.takes, results, self.tolerances)
        by_name = {turn.name: turn for turn in golden.turns}
        return self.report(
            results,
            problems=(
                *speechless,
                *silent_golden,
                *(each for each in bad if each.turn not in already_named),
            ),
            notes=(*self.humans.notes, *self._notes(golden, pairing, results)),
            cause=likely_cause(results),
            golden_turns={
                take.name: by_name[old[0].name]
                for new, old in pairing.groups
                for take in new
                if by_name
            },
        )

    def report(self, results: dict[str, DriftResult], **fields: Any) -> Report[DriftResult]:
        return Report(
            kind=DRIFT.name,
            subject=subject_of(self.new.turns),
            instrument=self.instrument,
            results=results,
            details=self.humans.details,
            takes=tuple(self.new.takes),
            turns=self.new.turns,
            **fields,
        )

    def _result(self, name: str, golden: Side, pairing: Pairing) -> DriftResult:
        if reason := self.new.reason(name):
            return DriftResult.unjudged(reason, name in self.named or self.new.applies(name))
        if reason := golden.reason(name):
            return DriftResult.unjudged("Golden audio " * bool(golden.turns) + reason, fails=True)
        measure = MEASURES[name]
        shares = sum(MEASURES[each].alarm_share for each in self.names)
        alpha = _SHIFT_ALPHA * measure.alarm_share / shares
        unpaired = Pairing([(self.new.takes, golden.takes)])
        shift = statistics.estimate_shift(pairing, name, alpha)
        shift = shift or statistics.estimate_shift(unpaired, name, alpha)
        if shift is None:
            return _without_pauses(self.new.takes, golden.takes)
        value, old, *interval = (
            measure.scale.back(each)
            for each in (
                shift.value,
                shift.golden,
                shift.value - shift.margin,
                shift.value + shift.margin,
            )
        )
        tolerance = self.tolerances.get(name, measure.matters).at(old)
        low, high = old - tolerance, old + tolerance
        if name not in self.tolerances:
            low = min(low, measure.scale.back(shift.golden - shift.margin))
            high = max(high, measure.scale.back(shift.golden + shift.margin))
        status = status_in(value, (low, high))
        return DriftResult(
            status=status,
            fails=status != "ok",
            value=value,
            golden=old,
            change=value - old,
            interval=(interval[0] - old, interval[1] - old),
            tolerance=tolerance,
            band=(max(0.0, low), high),
        )

    def _placed(self, name: str, result: DriftResult) -> DriftResult:
        unplaced = result.status == "not_applicable" or self.humans.obstacle(name)
        if result.value is None or result.golden is None or unplaced:
            return result
        seconds = sum(readings[name].seconds for readings in self.new.readings)
        distribution = self.humans.distribution(name, seconds)
        return replace(
            result,
            **described(distribution),
            percentile=distribution.percentile_of(result.value),
            golden_percentile=distribution.percentile_of(result.golden),
        )

    def _notes(self, golden: Side, pairing: Pairing, results: dict[str, DriftResult]) -> list[str]:
        counts = f"{len(self.new.takes)} against {len(golden.takes)} golden"
        how = f"paired by {pairing.by}" if pairing.by else "not known to say the same words"
        notes = [f"Takes: {counts}, {how}."]
        if pairing.unpaired:
            names = ", ".join(take.name for take in pairing.unpaired[:10])
            notes.append(f"With no golden take of their own, these are only screened: {names}.")
        if blunt := [name for name, result in results.items() if _is_blunt(result)]:
            notes.append(
                "There is too little audio to detect the least change that matters in "
                f"{', '.join(blunt)}. More takes, paired by `text`, narrow the intervals."
            )
        if short := [take.name for take in self.new.takes if not take.is_measured]:
            notes.append(f"Not measured in full, and left out where not: {', '.join(short[:10])}.")
        return notes + unreliable_pitch_notes(self.new.turns)


def _is_blunt(result: DriftResult) -> bool:
    if result.fails or result.band is None or result.tolerance is None:
        return False
    return (result.band[1] or 0) > (result.golden or 0) + 1.001 * result.tolerance


def _without_pauses(takes: Sequence[Take], golden: Sequence[Take]) -> DriftResult:
    """The mean pause, when one side or both have no pause at all."""
    name, sides = "mean_pause_duration", (takes, golden)
    counts = [sum(take.pauses for take in side) for side in sides]
    seconds = [sum(take.speech_seconds for take in side) for side in sides]
    value, old = (
        sum(take.pauses * (take.values.get(name) or 0.0) for take in side) / max(count, 1)
        for side, count in zip(sides, counts, strict=True)
    )
    result = DriftResult(status="ok", fails=False, value=value, golden=old, change=value - old)
    expected = sum(counts) * seconds[counts.index(0)] / seconds[1 - counts.index(0)]
    if math.exp(-expected) < _SHIFT_ALPHA:
        return replace(result, status="high" if value else "low", fails=True)
    reason = "The speech is too short to expect a pause."
    return replace(result, status="not_applicable", reason=reason) if sum(counts) else result


def compare(
    audio: Any,
    golden: Any,
    metrics: MetricNames = None,
    stratum: StratumSpec = None,
    *,
    tolerance: Mapping[str, float | str] | None = None,
    reference: ReferenceSpec = None,
    settings: Settings | None = None,
) -> Report[DriftResult]:
    """Compare a clip or a set of turns with golden audio. A bad result does not raise.

    A metric has drifted when its change is beyond take-to-take noise and large enough to matter.
    `tolerance` replaces that rule for a metric with a plain limit, in its unit or as "10%".
    """
    check = DriftCheck(audio, metrics, stratum, tolerance, reference, settings or Settings())
    return check.against(check.measure(golden))


DRIFT = Check(
    name="drift",
    options=("golden", "metrics", "stratum", "tolerance", "reference"),
    run=compare,
    result=DriftResult,
    passed="has not drifted",
    failed="has drifted",
    asked_by=lambda case: {} if case["golden"] or case["baseline"] else None,
    asked_with="golden, baseline",
)
