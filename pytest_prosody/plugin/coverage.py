"""Which of the tests beside baselines a run has covered."""

from dataclasses import dataclass, field
from pathlib import Path

import pytest

_SELECTORS = ("keyword", "markexpr", "deselect", "lf", "stepwise")


@dataclass
class Coverage:
    passed: dict[Path, dict[str, bool]] = field(default_factory=dict)
    """Whether each test of each file passed."""
    any_left_out: bool = False
    """Whether a test was collected and then dropped, by any plugin or conftest.py."""

    def add(self, file: str, test: str, any_left_out: bool, passed: bool) -> None:
        self.passed.setdefault(Path(file), {})[test] = passed
        self.any_left_out |= any_left_out

    def is_whole(self, session: pytest.Session) -> bool:
        """Whether a test that did not run, in a file that did, is gone."""
        return not (
            self.any_left_out
            or session.shouldfail
            or session.exitstatus == pytest.ExitCode.INTERRUPTED
            or any("::" in argument for argument in session.config.args)
            or any(session.config.getoption(name, None) for name in _SELECTORS)
        )
