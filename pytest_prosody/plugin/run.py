"""One pytest run. Under xdist, records reach the controller on the workers' test reports."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from pytest_prosody.errors import ProsodyError
from pytest_prosody.options import OUTPUT_OPTIONS, among
from pytest_prosody.plugin.coverage import Coverage
from pytest_prosody.plugin.options import given_options

if TYPE_CHECKING:
    from pytest_prosody.checks.records import AnyRecord, Outcome
    from pytest_prosody.reporting.outputs import Outputs
    from pytest_prosody.reporting.run_results import RunResults
    from pytest_prosody.settings import Settings


class Run:
    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.options = given_options(config)
        self.report_only = "report_only" in self.options
        self._is_worker = hasattr(config, "workerinput")
        self._unfinished: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self._records: dict[str, list[AnyRecord]] = {}
        self._outcomes: dict[str, Outcome] = {}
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

    # These two are not properties, since pytest 8 reads every attribute of a plugin.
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
            self._crashes[report.nodeid] = _last_line(report)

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
        test = report.nodeid
        if report.when == "setup":  # A rerun replaces the earlier attempt.
            for earlier in (self._unfinished, self._records, self._crashes):
                earlier.pop(test, None)
            self._outcomes[test] = "passed"
        if (outcome := _outcome(report)) != "passed" and self._outcomes.get(test) != "failed":
            self._outcomes[test] = outcome
        failed_by = getattr(report, "prosody_failed_by", None)
        if records := getattr(report, "prosody_records", None):
            # A function stops at the check that fails it. A case runs them all first, and so may
            # a test that gathers their failures and asserts on those.
            is_the_last = failed_by == "check" and report.fspath.endswith(".py")
            stopped = 0 if not failed_by else 1 if is_the_last else len(records)
            self._unfinished[test] += [
                {**record, "caught": index < len(records) - stopped}
                for index, record in enumerate(records)
            ]
        if report.failed and not (records and failed_by == "check"):
            self._crashes.setdefault(test, _last_line(report))
        if place := getattr(report, "prosody_place", None):
            self._coverage.add(**place, passed=self._outcomes[test] == "passed")
        if report.when == "teardown" and test in self._unfinished:
            self._finish(test, self._outcomes[test])

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._last_begun = nodeid

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        # pytest and xdist stop with a subclass, for a failure that is already listed.
        if excinfo.type in (KeyboardInterrupt, pytest.exit.Exception):
            self._crashes[self._last_begun] = "The run was interrupted, and no later test ran."

    def _finish(self, test: str, outcome: Outcome) -> None:
        from pytest_prosody.checks.keeping import finish
        from pytest_prosody.checks.records import from_plain

        records = list(map(from_plain, self._unfinished.pop(test)))
        self._records[test] = finish(records, outcome, self.config.rootpath, self.report_only)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        for test in list(self._unfinished):  # The run was interrupted, or a worker died.
            self._finish(test, "failed")
        asked = bool(among(OUTPUT_OPTIONS, self.options)) or "prune" in self.options
        idle = self._is_worker or self.config.getoption("collectonly")
        if idle or not (self._records or self._coverage.passed or asked):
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
        records = [record for test in sorted(self._records) for record in self._records[test]]
        crashes = dict(sorted(self._crashes.items()))
        return RunResults(records, crashes, self.report_only, self.config.rootpath)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._summary:
            terminalreporter.write_sep("=", "prosody")
            for line in self._summary:
                terminalreporter.write_line(line)


def _outcome(report: pytest.TestReport) -> Outcome:
    if hasattr(report, "wasxfail"):
        return "xpassed" if report.passed else "xfailed"
    # An attempt that will be rerun is none of the three.
    return "passed" if report.passed else "skipped" if report.skipped else "failed"


def _last_line(report: pytest.TestReport | pytest.CollectReport) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    lines = crash.message.splitlines()[:1] if crash else report.longreprtext.splitlines()[-1:]
    return "".join(lines)[:300]


RUN = pytest.StashKey[Run]()
