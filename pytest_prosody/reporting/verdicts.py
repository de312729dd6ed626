"""What became of each check in its run, so that no format disagrees with pytest."""

from collections import Counter
from enum import Enum
from typing import NamedTuple

from pytest_prosody.checks.records import AnyRecord
from pytest_prosody.reporting.run_results import RunResults
from pytest_prosody.reporting.wording import counted


class Verdict(Enum):
    """In the order of reports. Each has its label, and how the tally counts one and several."""

    FAILED = "Failed", "failed", "failed"
    ERROR = "Error", "error", "errors"
    REPORTED = "Report only", "would fail (report only)", "would fail (report only)"
    WITHHELD = "Not stored", "baseline not stored", "baselines not stored"
    ACCEPTED = "Accepted", "baseline accepted", "baselines accepted"
    EXPECTED = "Expected failure", "expected failure", "expected failures"
    SKIPPED = "Skipped", "in a skipped test", "in skipped tests"
    PASSED = "Passed", "passed", "passed"

    def __init__(self, label: str, one: str, several: str) -> None:
        self.label, self.one, self.several = label, one, several

    @property
    def explanation(self) -> str | None:
        return _EXPLANATIONS.get(self)

    @property
    def is_red(self) -> bool:
        return self in (Verdict.FAILED, Verdict.ERROR)

    @property
    def needs_a_look(self) -> bool:
        return self.is_red or self in (Verdict.REPORTED, Verdict.WITHHELD)


_EXPLANATIONS = {
    Verdict.ERROR: "This says nothing of the audio. Mend the test or its input, and run it again.",
    Verdict.REPORTED: "This would fail its test, but the run was report only.",
    Verdict.EXPECTED: "The test expects this, so the run does not fail for it.",
    Verdict.SKIPPED: "The test was then skipped, so the run does not fail for this.",
}


class Judged(NamedTuple):
    verdict: Verdict
    record: AnyRecord


def verdict_of(record: AnyRecord, report_only: bool = False) -> Verdict:
    state = record.baseline.state if record.baseline else None
    if record.passed:
        stored = {"written": Verdict.ACCEPTED, "withheld": Verdict.WITHHELD}
        return stored.get(state or "", Verdict.PASSED)
    failed_its_test = record.outcome in (None, "failed") and not record.caught
    # A baseline that cannot be written fails the run after its test has passed.
    if record.error and (failed_its_test or state == "withheld"):
        return Verdict.ERROR
    if report_only and not record.error:
        return Verdict.REPORTED
    if failed_its_test:
        return Verdict.FAILED
    return Verdict.SKIPPED if record.outcome == "skipped" else Verdict.EXPECTED


def worst_first(results: RunResults) -> list[Judged]:
    judged = [Judged(verdict_of(each, results.report_only), each) for each in results.records]
    order = list(Verdict)
    return sorted(judged, key=lambda each: order.index(each.verdict))


def tally(results: RunResults) -> str:
    counts = Counter(verdict for verdict, _ in worst_first(results))
    parts = [f"{counts.pop(Verdict.PASSED, 0)} passed"]
    # "0 failed" is for a run in which nothing at all went wrong.
    if not (results.other_failures or any(verdict.needs_a_look for verdict in counts)):
        parts.append("0 failed")
    parts += [
        f"{count} {each.one if count == 1 else each.several}" for each, count in counts.items()
    ]
    line = f"{counted(len(results.records), 'check')}: {', '.join(parts)}"
    if results.other_failures:
        line += f"; {counted(len(results.other_failures), 'test')} failed outside a check"
    return line
