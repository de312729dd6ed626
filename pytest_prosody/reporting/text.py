"""Plain text, for assertion messages and terminals."""

import re
from collections.abc import Sequence

from pytest_prosody.checks.report import Record
from pytest_prosody.reporting import wording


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


def report_text(record: Record) -> str:
    any_value = any(result["value"] is not None for result in record["results"].values())
    table = aligned(wording.table(record)) if any_value else []
    return "\n".join(map(printable, [wording.headline(record), *table, *wording.remarks(record)]))
