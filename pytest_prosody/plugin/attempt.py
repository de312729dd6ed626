"""One attempt at a test, pieced together from its reports.

They come in no fixed order: with reruns, a subtest's report comes before that of the setup.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from pytest_prosody.checks.records import AnyRecord, Outcome


@dataclass
class Attempt:
    number: int | None
    outcome: Outcome = "passed"
    crash: str | None = None
    """Why it failed, unless a check did that."""
    records: list[AnyRecord] = field(default_factory=list)
    _unfinished: list[dict[str, Any]] = field(default_factory=list)

    def add(self, report: pytest.TestReport, is_function: bool) -> None:
        if (outcome := _outcome(report)) != "passed" and self.outcome != "failed":
            self.outcome = outcome
        failed_by = getattr(report, "prosody_failed_by", None)
        records = getattr(report, "prosody_records", [])
        # A function stops at the check that fails it. A case runs them all first, and so may
        # a test that gathers their failures and asserts on those.
        is_the_last = failed_by == "check" and is_function
        stopped = 0 if not failed_by else 1 if is_the_last else len(records)
        self._unfinished += [
            {**record, "caught": index < len(records) - stopped}
            for index, record in enumerate(records)
        ]
        if report.failed and self.crash is None and not (records and failed_by == "check"):
            self.crash = last_line(report)

    def finish(self, outcome: Outcome, root: Path, report_only: bool) -> None:
        """Write its baselines if it passed. A second call does nothing."""
        if self._unfinished:
            from pytest_prosody.checks.keeping import finish
            from pytest_prosody.checks.records import from_plain

            records, self._unfinished = list(map(from_plain, self._unfinished)), []
            self.records = finish(records, outcome, root, report_only)


def _outcome(report: pytest.TestReport) -> Outcome:
    if hasattr(report, "wasxfail"):
        return "xpassed" if report.passed else "xfailed"
    # An attempt that will be rerun is none of the three.
    return "passed" if report.passed else "skipped" if report.skipped else "failed"


def last_line(report: pytest.TestReport | pytest.CollectReport) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    lines = crash.message.splitlines()[:1] if crash else report.longreprtext.splitlines()[-1:]
    return "".join(lines)[:300]
