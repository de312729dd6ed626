"""Writing the baselines that a test proposed, once it is known to have passed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pytest_prosody.checks.drift.baseline_files import Baseline, BaselineUse
from pytest_prosody.checks.records import AnyRecord, Outcome
from pytest_prosody.errors import StoredDataError


def finish(
    records: Sequence[AnyRecord], outcome: Outcome, root: Path, report_only: bool = False
) -> list[AnyRecord]:
    """The records of a test that has ended, with its baselines written if it passed."""
    fit = outcome == "passed" and not (report_only and not all(each.passed for each in records))
    finished = []
    for record in records:
        use = record.baseline
        if use and use.proposal and use.state in ("written", "learned"):
            try:
                if fit:
                    use.file(root, record.name).write(use.proposal)
                else:
                    use = replace(use, state="withheld")
            except StoredDataError as error:
                record, use = replace(record, error=str(error)), replace(use, state="withheld")
        finished.append(replace(record, outcome=outcome, baseline=use))
    return finished


def adopt(records: Iterable[AnyRecord], root: Path) -> dict[Path, Sequence[str]]:
    """Write what --prosody-update would have written in the run, and give what that changes."""
    wanted = []
    for name, use, proposal in _adoptable(records):
        file = use.file(root.absolute(), name)
        if not (
            file.test_file.is_file() and file.test_file.resolve().is_relative_to(root.resolve())
        ):
            raise StoredDataError(
                f"{use.test_file} is not a file in {root.absolute()}. "
                "Give pytest's root folder with --root."
            )
        now = file.read()  # One in a newer format must not be replaced.
        if (
            now
            and use.replaces is not None
            and now.digest() not in (use.replaces, proposal.digest())
        ):
            raise StoredDataError(
                f"{file.path} is not the baseline that this run was judged by, so nothing was "
                "written. Run the tests again on the current files, or delete it to replace it."
            )
        wanted.append((file, proposal, use.changes))
    for file, proposal, _ in wanted:
        file.write(proposal)
    return {file.path: changes for file, _, changes in wanted}


def _adoptable(records: Iterable[AnyRecord]) -> Iterator[tuple[str, BaselineUse, Baseline]]:
    by_test = defaultdict(list)
    for record in records:
        by_test[record.test].append(record)
    for own in by_test.values():
        proposals = {
            each.name: (use, use.proposal)
            for each in own
            if (use := each.baseline) and use.proposal
        }
        mended = [each for each in own if each.name in proposals and not each.passed]
        failed = sum(not each.passed for each in own)
        # A test that failed with no check failing had a reason of its own.
        blocked = failed > len(mended) or (own[0].outcome == "failed" and not mended)
        withheld = any(each.baseline and each.baseline.state == "withheld" for each in own)
        if not (blocked or withheld or own[0].outcome in ("xfailed", "xpassed", "skipped")):
            yield from ((name, *proposal) for name, proposal in proposals.items())
