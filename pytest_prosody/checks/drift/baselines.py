"""Judging audio against a baseline, and what the baseline would become. Nothing is written here."""

from dataclasses import replace

from pytest_prosody.checks.drift.baseline_files import Baseline
from pytest_prosody.checks.drift.check import DriftCheck, Side
from pytest_prosody.checks.drift.pairing import pair
from pytest_prosody.checks.drift.results import DriftResult
from pytest_prosody.checks.drift.takes import Take
from pytest_prosody.checks.report import Problem, Report
from pytest_prosody.checks.turn_problems import speechless_turns
from pytest_prosody.extraction.measures import MEASURES
from pytest_prosody.extraction.words import instrument_of


def judge(check: DriftCheck, stored: Baseline | None, update_command: str) -> Report[DriftResult]:
    if stored is None:
        reason = f"There is no baseline yet. Run {update_command}, and commit the file."
    elif stored.instrument.compares_with(check.instrument):
        report = check.against(Side(stored.takes))
        return replace(report, problems=(*report.problems, *_lost(check.new.takes, stored.takes)))
    else:
        reason = (
            f"The baseline was made by another instrument ({stored.instrument}) than this "
            f"({check.instrument}). Use that one, or run {update_command}."
        )
    results = {
        name: DriftResult.unjudged(check.new.reason(name) or reason, fails=True)
        for name in check.names
    }
    return check.report(results, problems=tuple(speechless_turns(check.new.turns)))


def _lost(takes: list[Take], stored: list[Take]) -> list[Problem]:
    """Texts that the system no longer says, when it says nothing in their place."""
    pairing = pair(takes, stored)
    used = {take.name for _, old in pairing.groups for take in old}
    lost = [] if pairing.unpaired else [take for take in stored if take.name not in used]
    return [Problem(turn=f"the baseline's {take.name}", message="is missing") for take in lost]


def updated(
    check: DriftCheck, stored: Baseline | None, report: Report[DriftResult]
) -> tuple[Baseline, list[str]] | None:
    """What an update stores, and what that changes. None if it leaves the baseline alone."""
    if report.passed or not check.is_whole:
        return None
    # A run that checks fewer measures must not drop the others.
    held = {name for take in stored.takes for name in take.values} if stored else set()
    names = [name for name in MEASURES if name in check.names or name in held]
    side = check.new
    if len(names) > len(check.names):
        side = check.measure([turn.audio for turn in side.turns], names)
    changes = [
        f"{name}: {MEASURES[name].format(each.golden)} -> {MEASURES[name].format(each.value)}"
        for name, each in report.results.items()
        if each.fails and each.golden is not None and each.value is not None
    ]
    changes += [f"{problem.turn} {problem.message}" for problem in report.problems]
    return Baseline(instrument_of(side.turns), side.takes), changes


def learned(check: DriftCheck, stored: Baseline) -> tuple[Baseline, list[str]] | None:
    """The baseline with the takes that passed it added. None if it has no room for them."""
    return None
