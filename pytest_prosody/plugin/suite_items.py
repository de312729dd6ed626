"""`*.prosody.yaml` files as collected tests."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from pytest_prosody.errors import ProsodyError, SettingsError
from pytest_prosody.plugin.run import RUN
from pytest_prosody.plugin.running_test import RUNNING_TESTS
from pytest_prosody.reporting.text import report_text
from pytest_prosody.suites.cases import checks_of
from pytest_prosody.suites.loading import LocatedCase, load_suite


class SuiteFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            cases = load_suite(self.path, self.config.stash[RUN].options.get("reference"))
        except ProsodyError as error:
            raise self.CollectError(str(error)) from None
        for located in cases:
            item = CaseItem.from_parent(self, name=located.case.name, callobj=_run_case)
            item.located = located
            for name, reason in located.case.marked.items():
                marker = getattr(pytest.mark, name)
                item.add_marker(marker(reason=reason) if reason else marker)
            yield item


class CaseItem(pytest.Function):
    """A Function, so that fixtures work as they do for any test."""

    located: LocatedCase

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.located.line - 1, self.name

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException]) -> Any:  # type: ignore[override]
        if isinstance(excinfo.value, _CaseFailedError):
            return f"{excinfo.value}\n\n{self.path}:{self.located.line}"
        return super().repr_failure(excinfo)


class _CaseFailedError(AssertionError):
    pass


def _run_case(request: pytest.FixtureRequest) -> None:
    __tracebackhide__ = True
    item, test = request.node, RUNNING_TESTS[-1]

    def fixture(name: str) -> Any:
        try:
            return request.getfixturevalue(name)
        except pytest.FixtureLookupError as error:
            raise SettingsError(
                f"There is no fixture {error.argname!r}. Define it in conftest.py."
            ) from None

    with test.checking() as runner:
        earlier = len(runner.records)
        runner.run_all(checks_of(item.located.case, item.path.parent, fixture))
    failures = [
        record.error or report_text(record)
        for record in runner.records[earlier:]
        if record.error or not (record.passed or test.run.report_only)
    ]
    if failures:
        raise _CaseFailedError("\n\n".join(dict.fromkeys(failures)))
