"""Markdown for a step summary or a pull-request comment."""

import re

from pytest_prosody.reporting import wording
from pytest_prosody.reporting.run_results import RunResults
from pytest_prosody.reporting.text import printable, report_text

# GitHub refuses a comment of over 65,536 characters.
_BUDGET = 60_000


def markdown(results: RunResults) -> str:
    records = results.records
    sections = [f"## Prosody\n\n{wording.tally(results)}.\n"]
    size = 0
    for index, record in enumerate(wording.failures_first(records)):
        title = f"{_code(record.test)} {_code(record.name)}"
        if record.passed:
            section = f"- Passed: {title}\n"
        else:
            section = f"\n### Failed: {title}\n\n{_block(report_text(record))}\n\n"
        size += len(section)
        if size > _BUDGET:
            sections.append(f"\n{len(records) - index} more are in the HTML and JSON reports.\n")
            break
        sections.append("\n" * (index == 0 and record.passed) + section)
    return "".join(sections)


def _fence(text: str, shortest: int) -> str:
    """Users' text goes only in code, where it cannot be markup, a link or a mention."""
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


def _code(text: str) -> str:
    return f"{_fence(text, 1)} {printable(text)} {_fence(text, 1)}"


def _block(text: str) -> str:
    return f"{_fence(text, 3)}text\n{text}\n{_fence(text, 3)}"
