"""Plain text, for assertion messages and terminals."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pytest_prosody.checks.records import AnyRecord
from pytest_prosody.checks.report import Findings
from pytest_prosody.reporting import wording

_STORED = {
    "written": "baseline written",
    "learned": "baseline learned",
    "withheld": "baseline not stored, as its test did not pass",
}
_CHANGES_LISTED = 12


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


def report_text(found: Findings[Any]) -> str:
    any_value = any(result.value is not None for result in found.results.values())
    table = aligned(wording.table(found)) if any_value else []
    return "\n".join(map(printable, [wording.headline(found), *table, *wording.remarks(found)]))


def stored_lines(records: Sequence[AnyRecord], root: Path, here: Path) -> list[str]:
    """Each baseline that the run stored or withheld, with what that changed."""
    lines = []
    for record in records:
        if (use := record.baseline) and use.state in _STORED:
            path = os.path.relpath(use.file(root, record.name).path, here)
            lines += [f"{_STORED[use.state]}: {path}"]
            lines += [f"  {change}" for change in use.changes[:_CHANGES_LISTED]]
            if (more := len(use.changes) - _CHANGES_LISTED) > 0:
                lines.append(f"  and {more} more")
    return list(map(printable, lines))
