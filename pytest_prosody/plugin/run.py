"""One pytest run. Under xdist, records reach the controller on the workers' test reports."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from pytest_prosody.errors import ProsodyError
from pytest_prosody.options import OUTPUT_OPTIONS, among
from pytest_prosody.plugin.attempt import Attempt, last_line
from pytest_prosody.plugin.coverage import Coverage
from pytest_prosody.plugin.options import given_options

if TYPE_CHECKING:
    from pytest_prosody.reporting.outputs import Outputs
    from pytest_prosody.reporting.run_results import RunResults
    from pytest_prosody.settings import Settings


class Run:
    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.options = given_options(config)
        self.report_only = "report_only" in self.options
        self._is_worker = hasattr(config, "workerinput")
        self._attempts: dict[str, Attempt] = {}
        self._crashes: dict[str, str] = {}
        self._last_begun = "collection"
        self._coverage = Coverage()
        self.collected = 0
        self._outputs: Outputs | None = None
        self._summary: list[str] = []
        if self.options:
            self._validate()

    def _validate(self) -> None:
        """Only what was given, since the code that knows the rest imports NumPy."""
        self.settings()
        if among(OUTPUT_OPTIONS, self.options):
            self.outputs()
        if self.options.keys() & {"metrics", "band"}:
            from pytest_prosody.checks.arguments import parse_band
            from pytest_prosody.extraction.measures import select_metrics

            select_metrics(self.options.get("metrics"))
            parse_band(self.options.get("band"))

    # These two are not properties, since pytest reads every attribute of a plugin.
    def settings(self) -> Settings:
        from pytest_prosody.settings import Settings

        return Settings.from_options(self.options)

    def outputs(self) -> Outputs:
        from pytest_prosody.reporting.outputs import Outputs

        self._outputs = self._outputs or Outputs(**among(OUTPUT_OPTIONS, self.options))
        return self._outputs

    def pytest_itemcollected(self) -> None:
        self.collected += 1

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._crashes[report.nodeid] = last_line(report)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if call.excinfo and Path(call.excinfo.traceback[-1].path).parent == Path(__file__).parent:
            vars(report)["prosody_failed_by"] = "check"
        elif call.excinfo and call.excinfo.errisinstance((AssertionError, pytest.fail.Exception)):
            vars(report)["prosody_failed_by"] = "assertion"
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if self._is_worker:
            return
        # The report of a worker that died is made elsewhere, and has no number.
        test, number = getattr(report, "prosody_attempt", (report.nodeid, None))
        attempt = self._attempts.get(test)
        if attempt is None or number not in (None, attempt.number):
            attempt = self._attempts[test] = Attempt(number)  # A rerun replaces the earlier one.
        attempt.add(report, is_function=test.partition("::")[0].endswith(".py"))
        if place := getattr(report, "prosody_place", None):
            self._coverage.add(**place, passed=attempt.outcome == "passed")
        if report.when == "teardown":
            attempt.finish(attempt.outcome, self.config.rootpath, self.report_only)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._last_begun = nodeid

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        # pytest and xdist stop with a subclass, for a failure that is already listed.
        if excinfo.type in (KeyboardInterrupt, pytest.exit.Exception):
            self._crashes[self._last_begun] = "The run was interrupted, and no later test ran."

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        attempts = self._attempts.values()
        for attempt in attempts:  # The run may have been interrupted, or a worker may have died.
            attempt.finish("failed", self.config.rootpath, self.report_only)
        asked = bool(among(OUTPUT_OPTIONS, self.options)) or "prune" in self.options
        idle = self._is_worker or self.config.getoption("collectonly")
        if idle or not (any(each.records for each in attempts) or self._coverage.passed or asked):
            return
        try:
            for line in self._conclude(session):
                self._summary.append(line)
        except ProsodyError as error:
            self._summary.append(f"ERROR: {error}")
            session.exitstatus = session.exitstatus or pytest.ExitCode.USAGE_ERROR

    def _conclude(self, session: pytest.Session) -> Iterator[str]:
        from pytest_prosody.plugin.pruning import unused_lines
        from pytest_prosody.reporting.text import check_lines, stored_lines

        config, results = self.config, self._results()
        yield from check_lines(results, config.getoption("verbose"))
        yield from stored_lines(results.records, config.rootpath, config.invocation_params.dir)
        yield from (f"report: {path}" for path in self.outputs().write(results))
        for record in results.records:
            if record.error and record.baseline:  # It could not be written.
                raise ProsodyError(record.error)
        yield from unused_lines(results, self._coverage, session, "prune" in self.options)

    def _results(self) -> RunResults:
        from pytest_prosody.reporting.run_results import RunResults

        # Sorted, since workers finish in any order.
        attempts = sorted(self._attempts.items())
        records = [record for _, each in attempts for record in each.records]
        own = {test: each.crash for test, each in attempts if each.crash is not None}
        crashes = dict(sorted((own | self._crashes).items()))
        return RunResults(records, crashes, self.report_only, self.config.rootpath)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._summary:
            terminalreporter.write_sep("=", "prosody")
            for line in self._summary:
                terminalreporter.write_line(line)


RUN = pytest.StashKey[Run]()
