"""`find_faults`: what went wrong inside a clip, and when."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import filterfalse
from typing import Any

from pytest_prosody.checks.faults.kind import Amount, FaultKind, Finding, Hit
from pytest_prosody.checks.faults.kinds import KINDS, parse_kinds, parse_limits
from pytest_prosody.checks.faults.no_speech import NO_SPEECH
from pytest_prosody.checks.faults.results import FaultResult
from pytest_prosody.checks.report import Check, Fault, Options, Problem, Report, subject_of
from pytest_prosody.checks.turn_problems import speechless_turns, unreliable_pitch_notes
from pytest_prosody.extraction.analysis import analyse
from pytest_prosody.extraction.calls.in_a_turn import excused
from pytest_prosody.extraction.deep_pitch import deep_pitch_track
from pytest_prosody.extraction.pitch import pitch_track
from pytest_prosody.extraction.rhythm import merge_segments
from pytest_prosody.extraction.speech import seconds_in, segments
from pytest_prosody.extraction.turn import Turn
from pytest_prosody.extraction.words import instrument_of
from pytest_prosody.settings import Settings

# A symptom's edges are only as exact as the segments or words that it was read from.
_NEAR_SECONDS = 0.1


def find_faults(
    audio: Any,
    kinds: str | Collection[str] | None = None,
    *,
    limits: Mapping[str, float] | None = None,
    settings: Settings | None = None,
) -> Report[FaultResult]:
    """Look for faults inside each turn. A bad result does not raise.

    A kind that is named fails if no turn can be judged for it. `limits` replaces a kind's limit.
    """
    given = parse_limits(limits)
    chosen = [KINDS[name] for name in dict.fromkeys([*parse_kinds(kinds), *given])]
    features = [segments, excused, *(feature for kind in chosen for feature in kind.features)]
    turns = analyse(
        audio,
        features,
        settings or Settings(),
        # It costs little beside all the kinds, and spares a drift check decoding the audio again.
        ahead=(deep_pitch_track,) if kinds is None else (),
        damage=any(kind.between_turns for kind in chosen),
    )
    amount = _amount(turns, frozenset(given))
    limit_of = {
        kind.name: kind.limit(amount) if callable(kind.limit) else kind.limit for kind in chosen
    } | given
    by_turn = [_findings(turn, limit_of, amount) for turn in turns]
    results, notes = {}, []
    for kind in chosen:
        findings = [found[kind.name] for found in by_turn]
        named = kinds is not None or kind.name in given
        results[kind.name] = _result(kind, findings, limit_of[kind.name], named)
        skipped = [_reason(kind, each) for each in findings if each.worst is None]
        if 0 < len(skipped) < len(turns):
            where = f"in {len(skipped)} of {len(turns)} turns"
            notes.append(f"{kind.name} is not judged {where}. {skipped[0]}")
    problems: list[Problem] = [] if NO_SPEECH in chosen else speechless_turns(turns)
    problems += _worst_first(
        [
            _fault(turn, name, hit, limit_of[name])
            for turn, found in zip(turns, by_turn, strict=True)
            for name, finding in found.items()
            for hit in finding.hits
        ]
    )
    return Report(
        kind=FAULTS.name,
        subject=subject_of(turns),
        instrument=instrument_of(turns),
        results=results,
        problems=tuple(problems),
        notes=(*notes, *unreliable_pitch_notes(turns)),
        turns=tuple(turns),
    )


def _amount(turns: Sequence[Turn], given_limits: frozenset[str]) -> Amount:
    voiced = (pitch_track(turn).voiced_seconds for turn in turns if turn.knows(pitch_track))
    spoken = (seconds_in(merge_segments(segments(turn))) for turn in turns)
    return Amount(len(turns), sum(voiced), sum(spoken), given_limits)


def _findings(turn: Turn, limit_of: Mapping[str, float], amount: Amount) -> dict[str, Finding]:
    """One cause gives one fault, so a hit that another kind explains is dropped."""
    with turn:
        found = {name: KINDS[name].detect(turn, limit, amount) for name, limit in limit_of.items()}

    def drop(name: str, is_named_better: Callable[[Hit], bool]) -> None:
        found[name] = replace(
            found[name], hits=list(filterfalse(is_named_better, found[name].hits))
        )

    def overlaps(names: Iterable[str], hit: Hit) -> bool:
        return any(_overlaps(hit, found[name].hits) for name in names if name in found)

    for name in [name for name in found if found[name].hits]:
        drop(name, lambda hit: _is_excused(hit, turn) or overlaps(hit.gives_way_to, hit))
    for name in found:
        for symptom in found.keys() & KINDS[name].explains if found[name].hits else ():
            drop(symptom, partial(overlaps, [name]))
    return found


def _is_excused(hit: Hit, turn: Turn) -> bool:
    return any(start <= hit.start and hit.end <= end for start, end in excused(turn))


def _overlaps(hit: Hit, others: Sequence[Hit]) -> bool:
    start, end = hit.start - _NEAR_SECONDS, hit.end + _NEAR_SECONDS
    return any(start < other.end and other.start < end for other in others)


def _fault(turn: Turn, kind: str, hit: Hit, limit: float) -> Fault:
    own = hit._asdict()
    del own["gives_way_to"]
    own |= {end: round(float(turn.audio.offset + own[end]), 2) for end in ("start", "end")}
    return Fault(turn=turn.name, kind=kind, limit=limit, count=own.pop("times"), **own)


def _worst_first(faults: Sequence[Fault]) -> list[Fault]:
    """Turns by how many faults they have and how long those last, and a turn's faults by time."""
    harm: Counter[str] = Counter()
    for fault in faults:
        harm[fault.turn] += 1 + round(fault.end - fault.start)
    rank = {turn: place for place, (turn, _) in enumerate(harm.most_common())}
    return sorted(faults, key=lambda fault: (rank[fault.turn], fault.start))


def _reason(kind: FaultKind, finding: Finding) -> str:
    return finding.reason or f"It needs {kind.needs} in one turn."


def _result(kind: FaultKind, findings: Sequence[Finding], limit: float, named: bool) -> FaultResult:
    values = [float(finding.worst) for finding in findings if finding.worst is not None]
    if not values:
        way_out = " Or leave it out." if findings[0].reason else " Give it that, or leave it out."
        reason = _reason(kind, findings[0]) + way_out * named
        return FaultResult.unjudged(reason, fails=named, limit=limit, unit=kind.unit)
    found, low = any(finding.hits for finding in findings), kind.too_little_is_the_fault
    return FaultResult(
        status=("low" if low else "high") if found else "ok",
        fails=found,
        value=min(values) if low else max(values),
        limit=limit,
        unit=kind.unit,
    )


def _asked_by(case: Options) -> Options | None:
    return {"kinds": None if case["faults"] is True else case["faults"]} if case["faults"] else None


FAULTS = Check(
    name="faults",
    options=("kinds", "limits"),
    kinds=tuple(KINDS),
    run=find_faults,
    result=FaultResult,
    passed="has no faults",
    failed="has faults",
    asked_by=_asked_by,
    asked_with="faults",
)
