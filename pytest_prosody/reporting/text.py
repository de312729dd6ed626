"""Plain text, for assertion messages and terminals."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pytest_prosody.checks.records import AnyRecord
from pytest_prosody.checks.report import Findings
from pytest_prosody.reporting import wording
from pytest_prosody.reporting.run_results import RunResults
from pytest_prosody.reporting.verdicts import Verdict, tally, verdict_of, worst_first

_STORED = {
    "written": "baseline written",
    "learned": "baseline learned",
    "withheld": "baseline not stored, as its test did not pass",
}
_CHANGES_LISTED, _CHECKS_LISTED, _PROBLEMS_LISTED = 12, 10, 20


def printable(text: str) -> str:
    """One line, with control characters written out so that they cannot drive a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [
        "   ".join(
            cell.ljust(width) for cell, width in zip(row, widths, strict=True) if width
        ).rstrip()
        for row in cells
    ]


def report_text(found: Findings[Any], full: bool = False) -> str:
    """What failed, with the other results by name. In `full`, every result has its row."""
    names = wording.notable_first(found) if full else wording.notable(found)
    lines = [wording.headline(found), *map(wording.problem_text, found.problems[:_PROBLEMS_LISTED])]
    if (more := len(found.problems) - _PROBLEMS_LISTED) > 0:
        lines.append(f"{more} more are in the JSON results.")
    lines += [f"Likely cause: {found.cause}"] * bool(found.cause)
    rows = wording.table(found, names)
    # Names and statuses alone would only repeat the headline.
    if names and (full or len(rows[0]) > 2):
        lines += aligned(rows)
    lines += wording.reasons(found, names)
    lines += [] if full else wording.the_rest(found)
    return "\n".join(map(printable, [*lines, *found.notes]))


def record_text(record: AnyRecord, full: bool = False, report_only: bool = False) -> str:
    """As the command prints it. Only what needs a look has more than its headline."""
    verdict = verdict_of(record, report_only)
    if full or verdict.needs_a_look:
        return _mark(verdict) + report_text(record, full and record.passed) + "\n"
    return _mark(verdict) + printable(wording.headline(record))


def check_lines(results: RunResults, verbosity: int) -> list[str]:
    """As pytest's summary has them."""
    shown = [each for each in worst_first(results) if verbosity > 0 or each.verdict.needs_a_look]
    lines = []
    for verdict, record in shown if verbosity > 0 else shown[:_CHECKS_LISTED]:
        text = report_text(record, True) if verbosity > 1 else printable(wording.headline(record))
        lines += f"{printable(record.test)}: {_mark(verdict)}{text}".split("\n")
    if verbosity <= 0 and len(shown) > _CHECKS_LISTED:
        lines.append(f"{len(shown) - _CHECKS_LISTED} more: -v lists every check")
    return lines + [tally(results)] * bool(results.records)


def _mark(verdict: Verdict) -> str:
    """For the verdicts that the headline alone would misreport."""
    excused = verdict in (Verdict.REPORTED, Verdict.EXPECTED, Verdict.SKIPPED)
    return f"[{verdict.label.lower()}] " * excused


def change_lines(heading: str, changes: Sequence[str]) -> list[str]:
    lines = [heading, *(f"  {change}" for change in changes[:_CHANGES_LISTED])]
    more = len(changes) - _CHANGES_LISTED
    return lines + [f"  and {more} more"] * (more > 0)


def stored_lines(records: Sequence[AnyRecord], root: Path, here: Path) -> list[str]:
    """Each baseline that the run stored or withheld, with what that changed."""
    lines = []
    for record in records:
        if (use := record.baseline) and use.state in _STORED:
            path = os.path.relpath(use.file(root, record.name).path, here)
            lines += change_lines(f"{_STORED[use.state]}: {path}", use.changes)
    passing = (record.baseline for record in records if record.passed)
    if outdated := [use for use in passing if use and use.state == "outdated"]:
        changes = list(dict.fromkeys(change for use in outdated for change in use.changes))
        which = wording.counted(len(outdated), "passing baseline")
        lines.append(f"an update would change {which}: {'; '.join(changes[:3])}")
    return list(map(printable, lines))
