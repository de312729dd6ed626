"""The baselines that no test uses, and deleting them."""

import os
from collections.abc import Iterator
from pathlib import Path

import pytest

from pytest_prosody.checks.drift.baseline_files import read_baseline
from pytest_prosody.errors import StoredDataError
from pytest_prosody.options import BASELINE_FOLDER
from pytest_prosody.plugin.coverage import Coverage
from pytest_prosody.reporting.run_results import RunResults
from pytest_prosody.reporting.text import printable


def unused_lines(
    results: RunResults, coverage: Coverage, session: pytest.Session, prune: bool
) -> Iterator[str]:
    """A line for each unused baseline. `prune` deletes them, if the run can vouch for that."""
    config, records = session.config, results.records
    if config.getoption("setuponly", False):
        if prune:
            yield "Nothing was pruned: no test was run."
        return
    failed = session.exitstatus or (
        results.report_only and not all(each.passed for each in records)
    )
    here, whole = config.invocation_params.dir, coverage.is_whole(session)
    given = [Path(os.path.normpath(here / argument)) for argument in config.args]
    folders = {file.parent / BASELINE_FOLDER for file in coverage.passed}
    # A folder whose tests are all gone is beside no test that ran.
    folders |= {folder for path in given if prune for folder in path.rglob(BASELINE_FOLDER)}
    used = {
        each.baseline.file(config.rootpath, each.name).path for each in records if each.baseline
    }
    stored = {path for folder in folders for path in folder.glob("*/*.json")}
    may_delete = prune and whole and not failed
    if prune and not may_delete:
        yield "Nothing was pruned: that needs a whole run in which nothing failed."
    for path in sorted(stored - used):
        test_file = path.parents[2] / path.parent.name
        if _is_unused(path, test_file, coverage, whole):
            if deleting := may_delete and any(map(test_file.is_relative_to, given)):
                _delete(path)
            label = "baseline deleted" if deleting else "unused baseline"
            yield printable(f"{label}: {os.path.relpath(path, here)}")


def _is_unused(path: Path, test_file: Path, coverage: Coverage, whole: bool) -> bool:
    try:
        test = read_baseline(path).test
    except StoredDataError:
        return False
    ran = coverage.passed.get(test_file, {})
    if not test_file.exists() or test in ran:
        return ran.get(test, True)
    # A test that is skipped for having no parameters has other names when it has some.
    namesakes = [passed for name, passed in ran.items() if _function(name) == _function(test)]
    return whole and bool(ran) and (any(namesakes) or not namesakes)


def _function(test: str) -> str:
    return test.partition("[")[0]


def _delete(path: Path) -> None:
    try:
        path.unlink()
        if not any(path.parent.iterdir()):
            path.parent.rmdir()
    except OSError as error:
        raise StoredDataError(f"{path} cannot be deleted ({error.strerror}).") from None
