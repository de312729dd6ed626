"""Markdown for a step summary or a pull-request comment."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from pytest_prosody.reporting import wording
from pytest_prosody.reporting.run_results import RunResults
from pytest_prosody.reporting.text import printable, report_text
from pytest_prosody.reporting.verdicts import Judged, Verdict, tally, worst_first

# GitHub refuses a comment of over 65,536 characters.
_BUDGET = 60_000
_IN_FULL = 15


def markdown(results: RunResults) -> str:
    judged = worst_first(results)
    in_full = [each for each in judged if each.verdict.needs_a_look][:_IN_FULL]
    passed = [_title(each) for each in judged if each.verdict is Verdict.PASSED]
    crashes = [
        f"- Failed outside a check: {_code(test)} {_code(why)}\n"
        for test, why in results.other_failures.items()
    ]
    parts = [
        *crashes[:_IN_FULL],
        *(f"\n### {_title(each)}\n\n{_block(report_text(each.record))}\n\n" for each in in_full),
        *crashes[_IN_FULL:],
        *(
            f"- {_title(each)} {_code(wording.headline(each.record))}\n"
            for each in judged[len(in_full) : len(judged) - len(passed)]
        ),
    ]
    page = f"## Prosody\n\n{tally(results)}.\n\n{_within(parts, _BUDGET)}"
    if passed:
        listed = _within([f"- {title}\n" for title in passed], _BUDGET - len(page))
        page += f"\n<details><summary>{len(passed)} passed</summary>\n\n{listed}\n</details>\n"
    return page


def _title(judged: Judged) -> str:
    return f"{judged.verdict.label}: {_code(judged.record.test)} {_code(judged.record.name)}"


def _within(parts: Sequence[str], budget: int) -> str:
    fit = bisect_right(list(accumulate(map(len, parts))), budget)
    more = f"\n{len(parts) - fit} more are in the HTML and JSON reports.\n"
    return "".join(parts[:fit]) + more * (fit < len(parts))


def _fence(text: str, shortest: int) -> str:
    """Users' text goes only in code, where it cannot be markup, a link or a mention."""
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


def _code(text: str) -> str:
    return f"{_fence(text, 1)} {printable(text)} {_fence(text, 1)}"


def _block(text: str) -> str:
    return f"{_fence(text, 3)}text\n{text}\n{_fence(text, 3)}"
