"""`compare`: does the voice still sound like its golden audio?"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from pytest_prosody.checks.arguments import Tolerance, parse_tolerances
from pytest_prosody.checks.drift import statistics
from pytest_prosody.checks.drift.bad_takes import bad_takes
from pytest_prosody.checks.drift.causes import likely_cause
from pytest_prosody.checks.drift.pairing import Pairing, pair
from pytest_prosody.checks.drift.takes import Take, take_of
from pytest_prosody.checks.placement import described, match_humans
from pytest_prosody.checks.report import DriftResult, Report, status_in, subject_of
from pytest_prosody.checks.turn_problems import speechless_turns, unreliable_pitch_notes
from pytest_prosody.extraction.analysis import analyse, stages_for
from pytest_prosody.extraction.ctc.store import instrument
from pytest_prosody.extraction.measurement import summarise
from pytest_prosody.extraction.turn import Turn
from pytest_prosody.metrics import METRICS, MetricNames, select_metrics
from pytest_prosody.reference.strata import StratumSpec
from pytest_prosody.reference.table import ReferenceSpec, load_reference
from pytest_prosody.settings import Settings

MATTERS = {
    "f0_mean": Tolerance(0.03, relative=True),
    "f0_sd": Tolerance(0.15, relative=True),
    "f0_range": Tolerance(0.15, relative=True),
    "speech_rate": Tolerance(0.05, relative=True),
    "articulation_rate": Tolerance(0.05, relative=True),
    "pause_ratio": Tolerance(0.03, relative=False),
    "mean_pause_duration": Tolerance(0.15, relative=True),
}
"""The least change in a set that a listener would care about."""
# The false alarms allowed to the shifts of a whole check.
_SHIFT_ALPHA = 0.008
# Pitch level gets half. Its noise is closest to normal, and most regressions move it.
_ALPHA_SHARES = dict.fromkeys(METRICS, 1) | {"f0_mean": 6}


@dataclass(frozen=True)
class Side:
    """The audio under test, or the golden audio. A baseline has takes and no turns."""

    takes: list[Take]
    turns: tuple[Turn, ...] = ()

    def reason(self, metric: str) -> str | None:
        """Why the metric is not known for this side."""
        mismatched = [turn for turn in self.turns if turn.transcript and turn.transcript.mismatch]
        if mismatched and METRICS[metric].group == "rhythm":
            return summarise(mismatched, [metric], "bridged").reasons[metric]
        if any(take.values.get(metric) is not None for take in self.takes):
            return None
        if not self.turns:
            return f"The baseline has no {metric}. Run pytest --prosody-update to add it."
        longest = max(self.turns, key=lambda turn: turn.duration)
        return f"{longest.name}: {summarise([longest], [metric], 'bridged').reasons[metric]}"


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
        self.names = list(dict.fromkeys([*select_metrics(metrics), *self.tolerances]))
        self.settings = settings
        table = load_reference(reference)
        table.variables.resolve(stratum)
        self.new = self.measure(audio)
        self.instrument = instrument(settings, self.names)
        self.humans = match_humans(table, stratum, self.new.turns, self.instrument, settings)

    def measure(self, audio: Any, names: Sequence[str] = ()) -> Side:
        turns = analyse(audio, stages_for(names or self.names), self.settings)
        return Side([take_of(turn, names or self.names) for turn in turns], tuple(turns))

    @property
    def is_whole(self) -> bool:
        """Whether the audio is fit to be a baseline."""
        return not speechless_turns(self.new.turns) and not any(map(self.new.reason, self.names))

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
        takes = [asdict(take) for take in self.new.takes]
        return Report(
            kind="drift",
            subject=subject_of(self.new.turns),
            instrument=self.instrument,
            results=results,
            details={**self.humans.details(), "takes": takes},
            turns=self.new.turns,
            **fields,
        )

    def _result(self, name: str, golden: Side, pairing: Pairing) -> DriftResult:
        if reason := self.new.reason(name):
            return DriftResult(status="unmeasured", fails=True, reason=reason)
        if reason := golden.reason(name):
            whose = "Golden audio " if golden.turns else ""
            return DriftResult(status="unmeasured", fails=True, reason=whose + reason)
        alpha = _SHIFT_ALPHA * _ALPHA_SHARES[name] / sum(_ALPHA_SHARES[each] for each in self.names)
        unpaired = Pairing([(self.new.takes, golden.takes)])
        shift = statistics.estimate_shift(pairing, name, alpha)
        shift = shift or statistics.estimate_shift(unpaired, name, alpha)
        if shift is None:
            return _without_pauses(self.new.takes, golden.takes)
        value, old, *interval = (
            statistics.from_scale(name, each)
            for each in (
                shift.value,
                shift.golden,
                shift.value - shift.margin,
                shift.value + shift.margin,
            )
        )
        tolerance = self.tolerances.get(name, MATTERS[name]).at(old)
        low, high = old - tolerance, old + tolerance
        if name not in self.tolerances:
            low = min(low, statistics.from_scale(name, shift.golden - shift.margin))
            high = max(high, statistics.from_scale(name, shift.golden + shift.margin))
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
        seconds = sum(take.seconds(name) for take in self.new.takes)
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
