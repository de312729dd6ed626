"""`pytest-prosody baselines adopt`."""

from pathlib import Path

from pytest_prosody.checks.keeping import adopt
from pytest_prosody.cli.console import Given
from pytest_prosody.cli.main import PASSED
from pytest_prosody.reporting.results_file import read_results
from pytest_prosody.reporting.text import change_lines, printable


def adopt_baselines(given: Given) -> int:
    written = adopt(read_results(given["results"]), given.get("root", Path()))
    for path, changes in written.items():
        print(*map(printable, change_lines(f"baseline written: {path}", changes)), sep="\n")
    if not written:
        print("No baseline was missing or drifted in a test that passed its other checks.")
    return PASSED
