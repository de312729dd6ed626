"""`compare`: does the voice still sound like its golden audio?"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pytest_prosody.checks.arguments import parse_tolerances
from pytest_prosody.checks.drift.causes import likely_cause
from pytest_prosody.checks.drift.comparison import Comparison, Request
from pytest_prosody.checks.drift.results import DriftResult
from pytest_prosody.checks.drift.sides import Side, measure_side
from pytest_prosody.checks.placement import described, match_humans
from pytest_prosody.checks.report import Check, Report, subject_of
from pytest_prosody.checks.turn_problems import speechless_turns, unreliable_pitch_notes
from pytest_prosody.extraction.measures import MEASURES, select_metrics
from pytest_prosody.extraction.spectrum import spectrum
from pytest_prosody.extraction.turn import Turn
from pytest_prosody.metrics import MetricNames
from pytest_prosody.reference.strata import StratumSpec
from pytest_prosody.reference.table import ReferenceSpec, load_reference
from pytest_prosody.settings import Settings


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
        return measure_side(audio, names or self.names, self.settings)

    @property
    def is_whole(self) -> bool:
        """Whether the audio is fit to be a baseline."""
        needed = [name for name in self.names if name in self.named or self.new.applies(name)]
        return not speechless_turns(self.new.turns) and not any(map(self.new.reason, needed))

    def against(self, golden: Side) -> Report[DriftResult]:
        found = Comparison(self.new, golden, Request(self.names, self.named, self.tolerances))
        results = {name: self._placed(name, each) for name, each in found.results.items()}
        if not found.problems and all(each.status == "not_applicable" for each in results.values()):
            # A check that judged nothing must not pass.
            results = {name: each.unjudged(each.reason, True) for name, each in results.items()}
        return self.report(
            results,
            problems=tuple(found.problems),
            notes=(*self.humans.notes, *found.notes, *unreliable_pitch_notes(self.new.turns)),
            cause=likely_cause(results, _rates(self.new.turns)),
            by_turn=tuple(found.by_turn),
            golden_turns=_golden_turns(found),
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

    def _placed(self, name: str, result: DriftResult) -> DriftResult:
        unplaced = result.status == "not_applicable" or self.humans.obstacle(name)
        if result.value is None or result.golden is None or unplaced:
            return result
        seconds = sum(readings[name].seconds for readings in self.new.readings.values())
        distribution = self.humans.distribution(name, seconds)
        return replace(
            result,
            **described(distribution),
            percentile=distribution.percentile_of(result.value),
            golden_percentile=distribution.percentile_of(result.golden),
        )


def _rates(turns: Sequence[Turn]) -> set[int]:
    spectra = (spectrum(turn) for turn in turns if turn.knows(spectrum))
    return {round(2 * each.nyquist) for each in spectra if each}


def _golden_turns(found: Comparison) -> dict[str, Turn]:
    """For each turn, a golden one of the same line."""
    by_name = {turn.name: turn for turn in found.golden.turns}
    if not by_name or not found.pairing.same_text:
        return {}
    lines = found.pairing.lines
    return {take.name: by_name[line.golden[0].name] for line in lines for take in line.takes}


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
