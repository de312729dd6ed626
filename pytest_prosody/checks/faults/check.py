"""`find_faults`: what went wrong inside a clip, and when."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pytest_prosody.audio.source import Audio
from pytest_prosody.checks.arguments import parse_kinds, parse_limits
from pytest_prosody.checks.faults import pace_drift, pitch_step, silences
from pytest_prosody.checks.faults.finding import Amount, Finding
from pytest_prosody.checks.report import Fault, FaultResult, Problem, Report, subject_of
from pytest_prosody.checks.turn_problems import speechless_turns, unreliable_pitch_notes
from pytest_prosody.extraction.analysis import Stage, analyse
from pytest_prosody.extraction.ctc.store import instrument
from pytest_prosody.extraction.turn import Turn
from pytest_prosody.settings import Settings


@dataclass(frozen=True)
class _Detector:
    detect: Callable[[Turn, float, Amount], Finding]
    default_limit: Callable[[Amount], float]
    unit: str
    stages: tuple[Stage, ...]
    needs: str = "speech"
    too_little_is_the_fault: bool = False


_DETECTORS = {
    "no_speech": _Detector(
        silences.no_speech, lambda _: 0.0, "s", (), too_little_is_the_fault=True
    ),
    "dead_air": _Detector(silences.dead_air, lambda _: 3.0, "s", ("other_party",)),
    "cut_off": _Detector(silences.cut_off, silences.cut_off_limit, "dB", ("levels", "other_party")),
    "pitch_step": _Detector(
        pitch_step.pitch_step,
        pitch_step.pitch_step_limit,
        "semitones",
        ("pitch",),
        "3 s of voiced speech",
    ),
    "pace_drift": _Detector(
        pace_drift.pace_drift,
        lambda _: 15.0,
        "%",
        (),
        f"{pace_drift.SHORTEST_SECONDS:.0f} s of speech",
    ),
}


def find_faults(
    audio: Any,
    kinds: str | Collection[str] | None = None,
    *,
    limits: Mapping[str, float] | None = None,
    settings: Settings | None = None,
) -> Report[FaultResult]:
    """Look for faults inside each turn. A bad result does not raise.

    `kinds` are any of no_speech, dead_air, cut_off, pitch_step and pace_drift. One that is named
    fails if every turn is too short for it. `limits` replaces a kind's limit, in its unit.
    """
    settings, chosen = settings or Settings(), parse_limits(limits)
    names = list(dict.fromkeys([*parse_kinds(kinds), *chosen]))

    def stages(source: Audio, duration: float) -> set[Stage]:
        needed: set[Stage] = {
            "segments",
            *(stage for name in names for stage in _DETECTORS[name].stages),
        }
        has_ending = "cut_off" in names and source.text is not None
        if has_ending or ("pace_drift" in names and duration >= pace_drift.SHORTEST_SECONDS):
            needed.add("words")
        return needed

    turns = analyse(audio, stages, settings)
    amount = Amount(
        turns=len(turns),
        voiced_seconds=sum(turn.pitch.voiced_seconds for turn in turns if turn.pitch),
        speech_seconds=sum(stretch.seconds for turn in turns for stretch in turn.stretches),
    )
    results, notes = {}, []
    problems: list[Problem] = speechless_turns(
        [turn for turn in turns if turn.segments or "no_speech" not in names]
    )
    for name in names:
        detector = _DETECTORS[name]
        limit = chosen.get(name, detector.default_limit(amount))
        findings = [detector.detect(turn, limit, amount) for turn in turns]
        problems += [
            Fault(
                turn=turn.name, kind=name, start=round(start, 2), end=round(end, 2), message=message
            )
            for turn, finding in zip(turns, findings, strict=True)
            for start, end, message in finding.hits
        ]
        results[name] = _result(
            detector, findings, limit, named=kinds is not None or name in chosen
        )
        if skipped := sum(finding.worst is None for finding in findings):
            where = f" in {skipped} of {len(turns)} turns" if skipped < len(turns) else ""
            notes.append(f"{name} is not judged{where}: it needs {detector.needs} in one turn.")
    for turn in turns:
        if (text := turn.transcript) and text.mismatch and not text.missing_ending:
            problems.append(
                Problem(turn=turn.name, message=f"does not match its text: {text.mismatch}")
            )
    return Report(
        kind="faults",
        subject=subject_of(turns),
        instrument=instrument(settings, ["speech_rate"] * any(turn.transcript for turn in turns)),
        results=results,
        problems=tuple(problems),
        notes=(*notes, *unreliable_pitch_notes(turns)),
        turns=tuple(turns),
    )


def _result(
    detector: _Detector, findings: Sequence[Finding], limit: float, named: bool
) -> FaultResult:
    values = [finding.worst for finding in findings if finding.worst is not None]
    if not values:
        return FaultResult(
            status="unmeasured" if named else "not_applicable",
            fails=named,
            reason=f"It needs {detector.needs} in one turn. Give a longer one, or leave it out.",
            limit=limit,
            unit=detector.unit,
        )
    found = any(finding.hits for finding in findings)
    low = detector.too_little_is_the_fault
    return FaultResult(
        status=("low" if low else "high") if found else "ok",
        fails=found,
        value=min(values) if low else max(values),
        limit=limit,
        unit=detector.unit,
    )
