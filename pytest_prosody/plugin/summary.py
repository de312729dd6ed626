"""The few lines that end pytest's terminal output."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from pytest_prosody.checks.drift.baseline_files import BaselineFile, unused
from pytest_prosody.checks.report import Record
from pytest_prosody.reporting import wording
from pytest_prosody.reporting.text import printable, report_text

if TYPE_CHECKING:
    from pytest_prosody.plugin.run import Run

_LISTED = 10


def summary_lines(run: "Run", records: Sequence[Record], session: pytest.Session) -> list[str]:
    verbosity = run.config.getoption("verbose")
    shown = [
        each for each in wording.failures_first(records) if verbosity > 0 or not each["passed"]
    ]
    lines = []
    for record in shown if verbosity > 0 else shown[:_LISTED]:
        text = report_text(record) if verbosity > 1 else printable(wording.headline(record))
        lines += f"{printable(record['test'])}: {text}".splitlines()
    if verbosity <= 0 and len(shown) > _LISTED:
        lines.append(f"{len(shown) - _LISTED} more: -v lists every check")
    if records:
        excused = sum(
            not each["passed"] and each["test"] not in run.failed_tests for each in records
        )
        why = "report only" if "report_only" in run.options else "expected by the test"
        lines.append(wording.tally(records) + f" ({excused} {why})" * bool(excused))
    return lines + _baseline_lines(run, records, session)


def _baseline_lines(run: "Run", records: Sequence[Record], session: pytest.Session) -> list[str]:
    states = {}
    for record in records:
        if baseline := record["details"].get("baseline"):
            test_file = Path(os.path.normpath(run.config.rootpath / baseline["test_file"]))
            states[BaselineFile(test_file, baseline["test"], record["name"]).path] = baseline[
                "state"
            ]
    written = [path for path, state in states.items() if state == "written"]
    stale = unused(run.outcomes, set(states), _ran_whole_files(run, session))
    return [
        printable(f"{label}: {os.path.relpath(path, run.config.invocation_params.dir)}")
        for label, paths in (("baseline written", written), ("unused baseline", stale))
        for path in paths
    ]


def _ran_whole_files(run: "Run", session: pytest.Session) -> bool:
    selectors = ("keyword", "markexpr", "deselect", "lf", "stepwise", "setuponly")
    return not (
        run.any_deselected
        or session.shouldfail
        or session.exitstatus == pytest.ExitCode.INTERRUPTED
        or any("::" in argument for argument in run.config.args)
        or any(run.config.getoption(name, None) for name in selectors)
    )
