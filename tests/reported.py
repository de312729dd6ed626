"""Runs and records for the tests of reports."""

import subprocess
import sys
from dataclasses import fields
from pathlib import Path

from pytest_prosody import Settings
from pytest_prosody.checks.records import Record
from pytest_prosody.checks.report import Findings
from pytest_prosody.reporting.outputs import Outputs
from pytest_prosody.reporting.run_results import RunResults
from speech import CLIPS

HOSTILE = "<img src=x onerror=document.title=1></script>``` | @all [a](b) &amp;\"'"
OPTIONS = ["--prosody-html=out/r.html", "--prosody-json=out/r.json", "--prosody-markdown=out/r.md"]


def run_pytest(folder, suite, *options):
    """For a fixture that several tests share, which pytester cannot be."""
    if not (folder / "clips").exists():
        (folder / "clips").symlink_to(CLIPS)
    (folder / "pytest.ini").write_text("[pytest]")
    (folder / "test_it.py").write_text(suite, encoding="utf-8")
    command = [sys.executable, "-B", "-m", "pytest", "test_it.py", *OPTIONS, *options]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


def recorded(report, test="test"):
    """As a run that was asked for a page records it."""
    found = {each.name: getattr(report, each.name) for each in fields(Findings)}
    record = Record(**found, test=test, name=report.kind, outcome="passed" if report else "failed")
    return Outputs(html=Path("unwritten.html")).attach(record, report, Settings())


def results_of(*records):
    return RunResults(records, {}, report_only=False, root=Path.cwd())
