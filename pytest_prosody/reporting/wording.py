"""Findings as a headline, a table and remarks: the words that every report format shares."""

from collections.abc import Sequence
from typing import Any

from pytest_prosody.checks.listing import CHECKS
from pytest_prosody.checks.records import AnyRecord, Record
from pytest_prosody.checks.report import Fault, Findings, Problem
from pytest_prosody.reporting.run_results import RunResults

_PROBLEMS_IN_HEADLINE, _PROBLEMS_LISTED = 2, 20


def headline(found: Findings[Any]) -> str:
    """The verdict in one line, which is all that many CI pages show."""
    check, subject = CHECKS[found.kind], found.subject
    if isinstance(found, Record) and found.error:
        return f"The check could not be made: {found.error}"
    if isinstance(found, Record) and found.baseline and found.baseline.state == "written":
        return f"{subject} is accepted as the baseline"
    if found.passed:
        return f"{subject} {check.passed}"
    failing = {name: result for name, result in found.results.items() if result.fails}
    unmeasured = [name for name, result in failing.items() if result.status == "unmeasured"]
    briefs = [result.brief(name) for name, result in failing.items() if name not in unmeasured]
    parts = [brief for brief in briefs if brief]
    parts += [_problem(problem, subject) for problem in found.problems[:_PROBLEMS_IN_HEADLINE]]
    if len(found.problems) > _PROBLEMS_IN_HEADLINE:
        parts.append(f"{len(found.problems) - _PROBLEMS_IN_HEADLINE} more")
    if not parts:
        reason = failing[unmeasured[0]].reason
        return f"{subject} is unmeasured ({_some(unmeasured, found)}): {reason}"
    if unmeasured:
        parts.append(f"{_some(unmeasured, found)} unmeasured")
    return f"{subject} {check.failed}: {', '.join(parts)}"


def _some(names: Sequence[str], found: Findings[Any]) -> str:
    return "all metrics" if len(names) == len(found.results) > 2 else ", ".join(names)


def _problem(problem: Problem, subject: str) -> str:
    if not isinstance(problem, Fault):
        return f"{problem.turn} {problem.message}"
    where = "" if problem.turn == subject else f" in {problem.turn}"
    return f"{problem.kind}{where} at {problem.start:.1f} s"


def table(found: Findings[Any]) -> list[list[str]]:
    """The header, then a row for each result."""
    header = CHECKS[found.kind].result.header(list(found.results.values()))
    return [header, *(result.row(name) for name, result in found.results.items())]


def remarks(found: Findings[Any]) -> list[str]:
    """What the table leaves out: bad turns, the likely cause, reasons and notes."""
    lines = [
        f"{each.turn} {each.message}"
        + (
            f" ({each.kind}, {each.start:.1f}-{each.end:.1f} s)."
            if isinstance(each, Fault)
            else "."
        )
        for each in found.problems[:_PROBLEMS_LISTED]
    ]
    if (more := len(found.problems) - _PROBLEMS_LISTED) > 0:
        lines.append(f"{more} more are in the JSON results.")
    if found.cause:
        lines.append(f"Likely cause: {found.cause}")
    said = [headline(found), *found.notes]
    by_reason: dict[str, list[str]] = {}
    for name, result in found.results.items():
        if result.reason and not any(result.reason in each for each in said):
            by_reason.setdefault(result.reason, []).append(name)
    lines += [f"{_some(names, found)}: {reason}" for reason, names in by_reason.items()]
    return lines + list(found.notes)


def tally(results: RunResults) -> str:
    records = results.records
    failed = [record for record in records if not record.passed]
    excused = sum(record.outcome != "failed" for record in failed)
    why = "report only" if results.report_only else "expected by the test"
    checks = f"{len(records)} check{'s' * (len(records) != 1)}"
    counts = f"{checks}: {len(records) - len(failed)} passed, {len(failed)} failed"
    return counts + f" ({excused} {why})" * bool(excused)


def failures_first(records: Sequence[AnyRecord]) -> list[AnyRecord]:
    return sorted(records, key=lambda record: record.passed)
