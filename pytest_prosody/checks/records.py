"""A check as a test made it: what every report format renders, and its form as plain data."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import msgspec

from pytest_prosody.checks.drift.baseline_files import BaselineUse
from pytest_prosody.checks.listing import CHECKS
from pytest_prosody.checks.report import Check, Fault, Findings, Problem, Result
from pytest_prosody.files import plain

Outcome = Literal["passed", "failed", "xfailed", "xpassed", "skipped"]


@dataclass(frozen=True, kw_only=True)
class Record[ResultT: Result](Findings[ResultT]):
    test: str
    name: str
    outcome: Outcome | None = None
    """Of the whole test, once it has ended."""
    caught: bool = False
    """Whether the test went on after the check, whatever its verdict."""
    error: str | None = None
    """Why the check could not be made, which must not look like no check at all."""
    baseline: BaselineUse | None = None
    kept_audio: tuple[str, ...] = ()
    evidence: Any = None
    """What the page shows of the audio. Only `reporting` knows its type."""

    @property
    def passed(self) -> bool:
        return self.error is None and super().passed

    @property
    def check(self) -> Check[Any]:
        return CHECKS[self.kind]


AnyRecord = Record[Any]


def as_plain(record: AnyRecord) -> dict[str, Any]:
    content: dict[str, Any] = plain(record)
    return content


def from_plain(content: dict[str, Any]) -> AnyRecord:
    kind: Any = Record.__class_getitem__(CHECKS[content["kind"]].result)  # type: ignore[attr-defined]
    problems = tuple(
        msgspec.convert(each, Fault if "kind" in each else Problem) for each in content["problems"]
    )
    record: AnyRecord = msgspec.convert(content, kind)
    return replace(record, problems=problems)
