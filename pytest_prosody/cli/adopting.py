"""`pytest-prosody baselines adopt`."""

from pathlib import Path

from pytest_prosody.checks.keeping import adopt
from pytest_prosody.cli.console import Given
from pytest_prosody.cli.main import PASSED
from pytest_prosody.reporting.results_file import read_results


def adopt_baselines(given: Given) -> int:
    paths = adopt(read_results(given["results"]), given.get("root", Path()))
    print(
        "\n".join(f"baseline written: {path}" for path in paths)
        or "No baseline was missing or drifted in a test that passed its other checks."
    )
    return PASSED
