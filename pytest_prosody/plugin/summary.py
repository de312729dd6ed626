"""The few lines that end pytest's terminal output."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import pytest

from pytest_prosody.checks.keeping import unused
from pytest_prosody.checks.records import AnyRecord
from pytest_prosody.errors import StoredDataError
from pytest_prosody.options import BASELINE_FOLDER
from pytest_prosody.reporting import wording
from pytest_prosody.reporting.run_results import RunResults
from pytest_prosody.reporting.text import printable, report_text, stored_lines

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


def baseline_lines(
    records: Sequence[AnyRecord],
    session: pytest.Session,
    passed_in_file: Mapping[Path, Mapping[str, bool]],
    any_deselected: bool,
    prune: bool,
) -> list[str]:
    """What was stored, and the baselines that no test uses, which `prune` deletes."""
    config = session.config
    here, root = config.invocation_params.dir, config.rootpath
    used = [each.baseline.file(root, each.name) for each in records if each.baseline]
    whole = not any_deselected and _ran_whole_files(session)
    # The baselines of a folder whose tests are all gone are beside no test that ran.
    folders = [
        folder
        for argument in config.args * prune
        for folder in Path(os.path.normpath(here / argument)).rglob(BASELINE_FOLDER)
    ]
    stale = unused(passed_in_file, used, whole, folders)
    lines = stored_lines(records, root, here)
    all_passed = not session.exitstatus and not any(each.error for each in records)
    if prune and not (whole and all_passed):
        lines.append("Nothing was pruned: that needs a whole run in which nothing failed.")
    elif prune:
        for path in stale:
            _delete(path)
    label = "baseline deleted" if prune and whole and all_passed else "unused baseline"
    return lines + [printable(f"{label}: {os.path.relpath(path, here)}") for path in stale]


def _delete(path: Path) -> None:
    try:
        path.unlink()
        if not any(path.parent.iterdir()):
            path.parent.rmdir()
    except OSError as error:
        raise StoredDataError(f"{path} cannot be deleted ({error.strerror}).") from None


def _ran_whole_files(session: pytest.Session) -> bool:
    selectors = ("keyword", "markexpr", "deselect", "lf", "stepwise", "setuponly")
    return not (
        session.shouldfail
        or session.exitstatus == pytest.ExitCode.INTERRUPTED
        or any("::" in argument for argument in session.config.args)
        or any(session.config.getoption(name, None) for name in selectors)
    )
