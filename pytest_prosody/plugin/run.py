"""The state of one pytest run, and of the test that is running in it."""

from __future__ import annotations

import os
from collections import defaultdict
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from pytest_prosody.errors import ProsodyError, SettingsError, unknown_name
from pytest_prosody.options import BASELINE_FOLDER, CHECK_OPTIONS, OUTPUT_OPTIONS, among
from pytest_prosody.plugin.options import given_options

if TYPE_CHECKING:
    from pytest_prosody.checks.report import Record
    from pytest_prosody.reporting.outputs import Outputs
    from pytest_prosody.settings import Settings


class Run:
    """Under xdist, records reach the controller's Run on the workers' test reports."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.options = given_options(config)
        self.records: dict[str, list[Record]] = {}
        self.outcomes: dict[Path, dict[str, bool]] = defaultdict(dict)
        self.failed_tests: set[str] = set()
        self.any_deselected = False
        self.summary: list[str] = []
        if self.options:
            self._validate()

    def _validate(self) -> None:
        from pytest_prosody.checks.arguments import parse_band
        from pytest_prosody.metrics import select_metrics

        select_metrics(self.options.get("metrics"))
        parse_band(self.options.get("band"))
        _ = self.outputs, self.settings

    @property
    def settings(self) -> Settings:
        from pytest_prosody.settings import Settings

        return Settings.from_options(self.options)

    @cached_property
    def outputs(self) -> Outputs:
        from pytest_prosody.reporting.outputs import Outputs

        return Outputs(**among(OUTPUT_OPTIONS, self.options))

    def pytest_deselected(self, items: list[pytest.Item]) -> None:
        self.any_deselected |= bool(items)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "setup":
            self.records.pop(report.nodeid, None)  # A rerun replaces the earlier attempt.
        if report.failed:
            self.failed_tests.add(report.nodeid)
        if records := getattr(report, "prosody_records", None):
            self.records.setdefault(report.nodeid, []).extend(records)
        if place := getattr(report, "prosody_place", None):
            tests = self.outcomes[Path(place[0])]
            tests[place[1]] = tests.get(place[1], True) and report.passed

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        asked_for_reports = bool(among(OUTPUT_OPTIONS, self.options))
        idle = hasattr(self.config, "workerinput") or self.config.getoption("collectonly")
        if idle or not (self.records or self.outcomes or asked_for_reports):
            return
        from pytest_prosody.plugin.summary import summary_lines

        # Sorted, since workers finish in any order.
        records = [record for test in sorted(self.records) for record in self.records[test]]
        self.summary = summary_lines(self, records, session)
        try:
            self.summary += [f"report: {path}" for path in self.outputs.write(records)]
        except ProsodyError as error:
            self.summary.append(f"ERROR: {error}")
            session.exitstatus = session.exitstatus or pytest.ExitCode.USAGE_ERROR

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.summary:
            terminalreporter.write_sep("=", "prosody")
            for line in self.summary:
                terminalreporter.write_line(line)


RUN = pytest.StashKey[Run]()


class RunningTest:
    def __init__(self, item: pytest.Item) -> None:
        self.item = item
        self.run = item.config.stash[RUN]
        self.in_shared_fixture = False
        self._names: set[str] = set()
        self._unsent: list[Record] = []
        self._properties: set[str] = set()

    @property
    def name_in_file(self) -> str:
        """Unlike the node id, this is the same whatever the root folder or xdist's grouping."""
        chain = self.item.listchain()
        return "::".join(
            node.name for node in chain if isinstance(node, pytest.Class | pytest.Item)
        )

    def begin_attempt(self) -> None:
        if self._names:
            self._names.clear()
            kept = [each for each in self.item.user_properties if each[0] not in self._properties]
            self.item.user_properties[:] = kept

    def options(self) -> dict[str, Any]:
        """The nearest marker's, then outer markers', then the run's."""
        from pytest_prosody.checks.dispatch import ALL_OPTIONS, layered

        markers = list(self.item.iter_markers("prosody"))
        for marker in markers:
            if marker.args:
                raise SettingsError("The prosody marker takes keywords, as in stratum='female'.")
            for keyword in marker.kwargs.keys() - set(ALL_OPTIONS):
                raise SettingsError(unknown_name("prosody marker keyword", keyword, ALL_OPTIONS))
        options = layered(
            *(each.kwargs for each in markers), among(CHECK_OPTIONS, self.run.options)
        )
        if isinstance(reference := options.get("reference"), str | os.PathLike):
            options["reference"] = self.item.config.rootpath / Path(reference).expanduser()
        return options

    def claim(self, name: str, repeatable: bool) -> str:
        """`name`, or with -2, -3 and so on if this test has used it."""
        if name in self._names and not repeatable:
            raise SettingsError(
                f"This test already has a check named {name!r}, and a baseline is found by its "
                "name. Give each its own name=."
            )
        candidates = (f"{name}-{number}" if number > 1 else name for number in count(1))
        free = next(each for each in candidates if each not in self._names)
        self._names.add(free)
        return free

    def add(self, record: Record) -> None:
        from pytest_prosody.reporting.junit import properties

        self._unsent.append(record)
        if not self.run.options.get("no_properties"):
            added = properties(record)
            self._properties.update(name for name, _ in added)
            self.item.user_properties.extend(added)

    def attach_records(self, report: pytest.TestReport) -> None:
        if self._unsent:
            vars(report)["prosody_records"], self._unsent = self._unsent, []
        if self._beside_baselines:
            vars(report)["prosody_place"] = [str(self.item.path), self.name_in_file]

    @cached_property
    def _beside_baselines(self) -> bool:
        return (self.item.path.parent / BASELINE_FOLDER).is_dir()


RUNNING_TESTS: list[RunningTest] = []
"""Shared, so that a plain function finds its test from any thread. pytester nests runs."""
