"""The pytest11 entry point. Loading it imports next to nothing."""

from __future__ import annotations

from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from pytest_prosody.errors import ProsodyError
from pytest_prosody.plugin.options import add_options
from pytest_prosody.plugin.run import RUN, Run
from pytest_prosody.plugin.running_test import RUNNING_TESTS, RunningTest

if TYPE_CHECKING:
    from pytest_prosody.plugin.assertions import Prosody
    from pytest_prosody.reference.distribution import Distribution
    from pytest_prosody.reference.table import Reference


def pytest_addoption(parser: pytest.Parser) -> None:
    add_options(parser)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "prosody(stratum, metrics, band, bounds, tolerance, kinds, limits, reference, language): "
        "defaults for the test's prosody checks",
    )
    try:
        config.stash[RUN] = Run(config)
    except ProsodyError as error:
        raise pytest.UsageError(str(error)) from None
    config.pluginmanager.register(config.stash[RUN], "prosody-run")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not file_path.name.lower().endswith((".prosody.yaml", ".prosody.yml")):
        return None
    from pytest_prosody.plugin.suite_items import SuiteFile

    return SuiteFile.from_parent(parent, path=file_path)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, object, object]:
    RUNNING_TESTS.append(RunningTest(item))
    try:
        return (yield)
    finally:
        RUNNING_TESTS.pop()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup() -> None:
    if RUNNING_TESTS:
        RUNNING_TESTS[-1].begin_attempt()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport() -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if RUNNING_TESTS:
        RUNNING_TESTS[-1].attach_records(report)
    return report


@pytest.hookimpl(wrapper=True)
def pytest_fixture_setup(fixturedef: pytest.FixtureDef[object]) -> Generator[None, object, object]:
    if not RUNNING_TESTS:
        return (yield)
    test = RUNNING_TESTS[-1]
    before, test.in_shared_fixture = test.in_shared_fixture, fixturedef.scope != "function"
    try:
        return (yield)
    finally:
        test.in_shared_fixture = before


@pytest.fixture(scope="session")
def prosody() -> Prosody:
    """assert_in_regime, assert_no_drift, assert_no_faults and assert_turn_taking, as methods."""
    from pytest_prosody.plugin.assertions import Prosody

    return Prosody()


@pytest.fixture
def prosody_reference(request: pytest.FixtureRequest) -> Reference:
    """The reference table that this test's checks use."""
    from pytest_prosody.reference.table import load_reference

    return load_reference(RunningTest(request.node).options().get("reference"))


@pytest.fixture
def prosody_stratum(
    request: pytest.FixtureRequest, prosody_reference: Reference
) -> dict[str, Distribution]:
    """The human distributions that match this test's stratum, by metric."""
    stratum = RunningTest(request.node).options().get("stratum")
    return {name: prosody_reference.lookup(name, stratum) for name in prosody_reference.metrics}
