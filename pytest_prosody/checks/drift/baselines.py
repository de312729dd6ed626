"""Judging audio against a baseline, and what the baseline would become. Nothing is written here."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pytest_prosody.checks.drift.baseline_files import Baseline
from pytest_prosody.checks.drift.check import DriftCheck
from pytest_prosody.checks.drift.comparison import Comparison, Request
from pytest_prosody.checks.drift.lines import Line, Script
from pytest_prosody.checks.drift.pairing import pair
from pytest_prosody.checks.drift.results import DriftResult
from pytest_prosody.checks.drift.sides import Side
from pytest_prosody.checks.drift.takes import Take
from pytest_prosody.checks.drift.wording import Wording
from pytest_prosody.checks.report import Report
from pytest_prosody.checks.turn_problems import speechless_turns
from pytest_prosody.errors import StoredDataError
from pytest_prosody.extraction.measures import MEASURES
from pytest_prosody.extraction.words import instrument_of

MOST_TAKES_OF_A_LINE = 10
Change = tuple[Baseline, list[str]]
"""What a baseline would become, and what that changes."""


def judge(check: DriftCheck, stored: Baseline | None, update_command: str) -> Report[DriftResult]:
    if stored is None:
        reason = f"There is no baseline yet. Run {update_command}, and commit the file."
    elif stored.instrument.compares_with(check.instrument):
        _require_same_shapes(check.new.takes[0], stored, update_command)
        report = check.against(Side(stored.takes))
        if report.passed and (lacking := _lacking(check, stored)):
            note = f"The baseline has no {', '.join(lacking)}. Run {update_command} to add them."
            return replace(report, notes=(*report.notes, note))
        return report
    else:
        reason = (
            f"The baseline was made by another instrument ({stored.instrument}) than this "
            f"({check.instrument}). Use that one, or run {update_command}."
        )
    results = {
        name: DriftResult.unjudged(reason, fails=True)
        if (own := check.new.reason(name)) is None
        else DriftResult.unjudged(own, name in check.named or check.new.applies(name))
        for name in check.names
    }
    return check.report(results, problems=tuple(speechless_turns(check.new.turns)))


def _require_same_shapes(new: Take, stored: Baseline, update_command: str) -> None:
    for name, value in new.values.items():
        held = (value, *(take.values.get(name) for take in stored.takes))
        if len({np.shape(each) for each in held if each is not None}) > 1:
            raise StoredDataError(
                f"The baseline is damaged: its {name} is not of the right length. Restore it, "
                f"or delete it and run {update_command}."
            )


def _lacking(check: DriftCheck, stored: Baseline) -> list[str]:
    """The measures that this audio has and the baseline does not, for a line or for all."""
    found = {name for _, values in _additions(check.new, stored) for name in values}
    return [name for name in check.names if name in found]


def _additions(side: Side, stored: Baseline) -> list[tuple[Line, list[str]]]:
    found = []
    for line in pair(side.takes, stored.takes).lines:
        new, held = (
            {name for take in takes for name, value in take.values.items() if value is not None}
            for takes in (line.takes, line.golden)
        )
        if names := [name for name in MEASURES if name in new - held]:
            found.append((line, names))
    return found


def updated(
    check: DriftCheck, stored: Baseline | None, report: Report[DriftResult]
) -> Change | None:
    """What an update stores. None if it leaves the baseline alone."""
    if not check.is_whole:
        return None
    if stored and report.passed:
        return _with_new_texts(check, stored) or _with_new_measures(check, stored)
    side = _with_held_measures(check, stored)
    changes = [
        f"{name}: {MEASURES[name].format(each.golden)} -> {MEASURES[name].format(each.value)}"
        for name, each in report.results.items()
        if each.fails and each.golden is not None and each.value is not None
    ]
    changes += [f"{problem.turn} {problem.message}" for problem in report.problems]
    takes = (_kept_lines(check, side, stored, report) if stored else []) or side.takes
    if stored and _learned_in(takes) < _learned_in(stored.takes):
        left = f"{_learned_in(stored.takes)} -> {_learned_in(takes)}"
        changes.insert(0, f"learned takes: {left}. Run pytest --prosody-learn again")
    return Baseline(instrument_of(side.turns), takes), changes


def _learned_in(takes: Sequence[Take]) -> int:
    return sum(bool(take.learned) for take in takes)


def _with_new_texts(check: DriftCheck, stored: Baseline) -> Change | None:
    """A rewritten script passes as free wording, which it may be, so the old takes stay too."""
    takes = check.new.takes
    if not all(take.text for take in [*takes, *stored.takes]):
        return None
    script = Script(takes)
    others = [take for take in stored.takes if not script.place(take)]
    # After the first time, learning must have heard these texts more than all the others.
    heard = sum(_learned_in(line.takes) for line in script.lines)
    is_likely = not _learned_in(stored.takes) or heard > _learned_in(others)
    if not is_likely or pair(takes, stored.takes).same_text:
        return None
    side = _with_held_measures(check, stored)
    again = {line.golden[-1].name: _to_learn(line) for line in script.lines}
    kept = [each for take in side.takes for each in (take, *again.get(take.name, ()))]
    # More old lines than new ones would count as several runs of free wording.
    old = Script(others).lines[: len(script.lines)]
    kept += [replace(take, learned="other words") for line in old for take in line.golden]
    return Baseline(instrument_of(side.turns), kept), ["the texts are new"]


def _to_learn(line: Line) -> list[Take]:
    """As many of its takes as the line has room for, under its name."""
    room, name = max(0, MOST_TAKES_OF_A_LINE - len(line.golden)), line.golden[0].name
    return [replace(take, name=name, learned="same words") for take in line.takes[:room]]


def _with_held_measures(check: DriftCheck, stored: Baseline | None) -> Side:
    """A run that checks fewer measures must not drop the others."""
    held = {name for take in stored.takes for name in take.values} if stored else set()
    names = [name for name in MEASURES if name in check.names or name in held]
    if len(names) == len(check.names):
        return check.new
    return check.measure([turn.audio for turn in check.new.turns], names)


def _kept_lines(
    check: DriftCheck, side: Side, stored: Baseline, report: Report[DriftResult]
) -> list[Take]:
    """Where only single lines have changed, the others keep all their takes."""
    pairing, changed = pair(side.takes, stored.takes), {each.turn for each in report.problems}
    lines = [line for line in pairing.lines if changed.isdisjoint(t.name for t in line.takes)]
    if not (pairing.same_text and lines and stored.instrument.compares_with(check.instrument)):
        return []
    if any(each.fails for each in report.results.values()) and _have_moved(check, lines):
        return []
    kept: dict[str, list[Take]] = {}
    for line in lines:
        # Lines are numbered by their place, which a new line moves.
        name, filled = line.takes[0].name, _filled(line)
        kept |= {take.name: [] for take in line.takes}
        kept[name] = [replace(take, name=name) for take in filled]
    return [each for take in side.takes for each in kept.get(take.name, [take])]


def _have_moved(check: DriftCheck, lines: Sequence[Line]) -> bool:
    """Whether they fail by themselves. One line that is far off moves the mean of them all."""
    new = check.new.only({take.name for line in lines for take in line.takes})
    golden = Side([take for line in lines for take in line.golden])
    found = Comparison(new, golden, Request(check.names, check.named, check.tolerances))
    return any(each.fails for each in found.results.values())


def _filled(line: Line) -> list[Take]:
    """The golden takes, of which the first gains the measures that none of them has."""
    held = {
        name for take in line.golden for name, value in take.values.items() if value is not None
    }
    (first, *others), new = line.golden, line.takes[0]
    added = {name: value for name, value in new.values.items() if name not in held}
    filled = replace(
        first,
        values=first.values | added,
        evidence=first.evidence | {name: new.evidence[name] for name in added},
    )
    if not first.heard:
        filled = replace(filled, heard=new.heard, said=new.said, words=new.words)
    return [filled, *others]


def _with_new_measures(check: DriftCheck, stored: Baseline) -> Change | None:
    if not (names := _lacking(check, stored)):
        return None
    pairing = pair(check.new.takes, stored.takes)
    if pairing.same_text:
        filled = {id(line.golden[0]): _filled(line)[0] for line in pairing.lines}
        takes = [filled.get(id(take), take) for take in stored.takes]
    else:
        takes = stored.takes + [
            replace(take, learned="other words", values={name: take.values[name] for name in names})
            for take in check.new.takes
        ]
    instrument = stored.instrument if stored.instrument.word_timer else check.instrument
    return Baseline(instrument, takes), [f"added {', '.join(names)}"]


def learned(check: DriftCheck, stored: Baseline) -> Change | None:
    """The baseline with the takes that passed it added. None if it has no room for them."""
    side = _with_held_measures(check, stored)
    pairing = pair(side.takes, stored.takes)
    takes = list(stored.takes)
    if pairing.same_text:
        more = {id(line.golden[-1]): _to_learn(line) for line in pairing.lines}
        takes = [each for take in takes for each in (take, *more.get(id(take), ()))]
        what = f"the same lines, paired by {pairing.by}"
    else:
        room = max(0, MOST_TAKES_OF_A_LINE * len(side.takes) - len(takes))
        room = min(room, len(Wording(stored.takes).script.lines))
        takes += [replace(take, learned="other words") for take in side.takes[:room]]
        what = "free wording: this run did not pair with the stored lines"
    if len(takes) == len(stored.takes):
        return None
    change = f"takes: {len(stored.takes)} -> {len(takes)}, learned as {what}"
    return Baseline(instrument_of(side.turns), takes), [change]
