"""The test that is running, and the records that its checks leave on its reports."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from pytest_prosody.errors import SettingsError, unknown_name
from pytest_prosody.options import BASELINE_FOLDER, CHECK_OPTIONS, among, layered
from pytest_prosody.plugin.run import RUN

if TYPE_CHECKING:
    from pytest_prosody.checks.runner import Runner


class RunningTest:
    def __init__(self, item: pytest.Item) -> None:
        self.item = item
        self.run = item.config.stash[RUN]
        self.in_shared_fixture = False
        self._runner: Runner | None = None
        self._attempt = self._sent = 0
        self._properties: set[str] = set()

    @property
    def name_in_file(self) -> str:
        """Unlike the node id, this is the same whatever the root folder or xdist's grouping."""
        chain = self.item.listchain()
        return "::".join(
            node.name for node in chain if isinstance(node, pytest.Class | pytest.Item)
        )

    @cached_property
    def id(self) -> str:
        """The node id. Outside the root folder that lacks the path, and several tests share it."""
        path, config = self.item.path, self.item.config
        if path.is_relative_to(config.rootpath):
            return self.item.nodeid
        here = config.invocation_params.dir
        shown = path.relative_to(here) if path.is_relative_to(here) else path
        return f"{shown.as_posix()}::{self.name_in_file}"

    def begin_attempt(self) -> None:
        # Not a count, since the rerun may be in another process.
        self._attempt = max(time.time_ns(), self._attempt + 1)
        if self._runner:
            self._runner, self._sent = None, 0
            kept = [each for each in self.item.user_properties if each[0] not in self._properties]
            self.item.user_properties[:] = kept

    def options(self) -> dict[str, Any]:
        """The nearest marker's, then outer markers', then the run's."""
        from pytest_prosody.checks.listing import CHECKS

        known = {"language"}.union(*(check.options for check in CHECKS.values())) - {"golden"}
        markers = list(self.item.iter_markers("prosody"))
        for marker in markers:
            if marker.args:
                raise SettingsError("The prosody marker takes keywords, as in stratum='female'.")
            for keyword in marker.kwargs.keys() - known:
                raise SettingsError(unknown_name("prosody marker keyword", keyword, sorted(known)))
        options = layered(
            *(each.kwargs for each in markers), among(CHECK_OPTIONS, self.run.options)
        )
        if isinstance(reference := options.get("reference"), str | os.PathLike):
            options["reference"] = self.item.config.rootpath / Path(reference).expanduser()
        return options

    @contextmanager
    def checking(self) -> Iterator[Runner]:
        from pytest_prosody.extraction.hub import announcing_through

        self._runner = self._runner or self._new_runner()
        capture = self.item.config.pluginmanager.getplugin("capturemanager")
        with announcing_through(capture.global_and_fixture_disabled if capture else nullcontext):
            yield self._runner

    def _new_runner(self) -> Runner:
        from pytest_prosody.checks.drift.storing import Policy
        from pytest_prosody.checks.runner import Runner

        settings = self.run.settings()
        policy = Policy(
            root=self.item.config.rootpath,
            update_command="pytest --prosody-update",
            update="update" in self.run.options,
            learn="learn" in self.run.options,
            expected_to_fail=any(map(_surely_applies, self.item.iter_markers("xfail"))),
        )
        return Runner(
            test=self.id,
            file=self.item.path,
            name_in_file=self.name_in_file,
            settings=settings,
            defaults=self.options,
            policy=policy,
            attach=partial(self.run.outputs().attach, settings=settings),
        )

    def attach_records(self, report: pytest.TestReport) -> None:
        vars(report)["prosody_attempt"] = (self.id, self._attempt)
        if self._runner and (unsent := self._runner.records[self._sent :]):
            from pytest_prosody.checks.records import as_plain
            from pytest_prosody.reporting.junit import properties

            self._sent += len(unsent)
            vars(report)["prosody_records"] = list(map(as_plain, unsent))
            if "no_properties" not in self.run.options:
                added = [pair for record in unsent for pair in properties(record)]
                self._properties.update(name for name, _ in added)
                self.item.user_properties.extend(added)
                report.user_properties.extend(added)
        if self._beside_baselines:
            vars(report)["prosody_place"] = {
                "file": str(self.item.path),
                "test": self.name_in_file,
                "any_left_out": len(self.item.session.items) < self.run.collected,
            }

    @cached_property
    def _beside_baselines(self) -> bool:
        return (self.item.path.parent / BASELINE_FOLDER).is_dir()


def _surely_applies(xfail: pytest.Mark) -> bool:
    """A condition written as text is pytest's to evaluate, and the test's outcome then tells."""
    conditions = [xfail.kwargs["condition"]] if "condition" in xfail.kwargs else xfail.args
    return not conditions or any(each and not isinstance(each, str) for each in conditions)


RUNNING_TESTS: list[RunningTest] = []
"""Shared, so that a plain function finds its test from any thread. pytester nests runs."""
