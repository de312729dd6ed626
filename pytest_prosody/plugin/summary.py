"""The few lines that end pytest's terminal output."""

from pytest_prosody.reporting import wording
from pytest_prosody.reporting.run_results import RunResults
from pytest_prosody.reporting.text import printable, report_text

_LISTED = 10


def check_lines(results: RunResults, verbosity: int) -> list[str]:
    records = wording.failures_first(results.records)
    shown = [each for each in records if verbosity > 0 or not each.passed]
    lines = []
    for record in shown if verbosity > 0 else shown[:_LISTED]:
        text = report_text(record) if verbosity > 1 else printable(wording.headline(record))
        lines += f"{printable(record.test)}: {text}".splitlines()
    if verbosity <= 0 and len(shown) > _LISTED:
        lines.append(f"{len(shown) - _LISTED} more: -v lists every check")
    return lines + [wording.tally(results)] * bool(records)
