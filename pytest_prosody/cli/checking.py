"""`pytest-prosody check` and `pytest-prosody compare`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from pytest_prosody.checks.dispatch import layered, run_check
from pytest_prosody.checks.drift.baseline_files import BaselineFile
from pytest_prosody.checks.drift.baselines import Baseline
from pytest_prosody.checks.report import Record
from pytest_prosody.cli.console import Given, audio_files, progress, subjects, warn
from pytest_prosody.cli.main import ERROR, FAILED, PASSED
from pytest_prosody.errors import AudioError, ModelError, ProsodyError, SettingsError
from pytest_prosody.options import OUTPUT_OPTIONS, among
from pytest_prosody.reporting.outputs import Outputs
from pytest_prosody.reporting.text import printable, report_text
from pytest_prosody.reporting.wording import headline, tally
from pytest_prosody.settings import Settings


class _Test(NamedTuple):
    name: str
    checks: Callable[[], Iterable[tuple[Any, Any, dict[str, Any]]]]
    baseline: Baseline | None = None
    expected_to_fail: bool = False


def check(given: Given) -> int:
    suites = [path for path in given["paths"] if path.lower().endswith((".yaml", ".yml"))]
    kinds = ["regime", "faults"] if "faults" in given else ["regime"]
    tests = [test for path in suites for test in _suite_tests(Path(path), given)]
    tests += [
        _Test(name, partial(list, [(kind, turns, {}) for kind in kinds]))
        for name, turns in subjects([path for path in given["paths"] if path not in suites], given)
    ]
    return _run(tests, given)


def compare(given: Given) -> int:
    audio, golden = (audio_files([given[side]], given) for side in ("audio", "golden"))
    pairs = [
        each.partition("=") for written in given.get("tolerance", ()) for each in written.split(",")
    ]
    options = {"golden": golden, "tolerance": {name: amount for name, _, amount in pairs}}
    return _run([_Test(given["audio"], lambda: [("drift", audio, options)])], given)


def _suite_tests(path: Path, given: Given) -> Iterator[_Test]:
    from pytest_prosody.suites.cases import checks_of
    from pytest_prosody.suites.loading import load_suite

    for case, _ in load_suite(path, given.get("reference")):
        name = f"{path}::{case.name}"
        if "skip" in case.marked:
            warn(f"{name}: skipped")
            continue
        file = BaselineFile(path.absolute(), case.name, "drift")
        command = f"pytest-prosody check {path} --update"
        baseline = Baseline(file, Path.cwd(), "update" in given, command) if case.baseline else None
        yield _Test(
            name,
            partial(checks_of, case, path.parent, _no_fixtures),
            baseline,
            "xfail" in case.marked,
        )


def _no_fixtures(name: str) -> Any:
    raise AudioError(f"The fixture {name!r} exists only in pytest. Run this suite with pytest.")


def _run(tests: Sequence[_Test], given: Given) -> int:
    settings, outputs = Settings.from_options(given), Outputs(**among(OUTPUT_OPTIONS, given))
    records: list[Record] = []
    status = PASSED
    with progress("checking", len(tests)) as advance:
        for test in tests:
            try:
                for kind, audio, options in test.checks():
                    report = run_check(
                        kind, audio, layered(options, given), settings, test.baseline
                    )
                    records.append(outputs.record(report, test.name, kind, settings))
                    _print(records[-1], in_full=len(tests) == 1)
                    status = max(
                        status, PASSED if report.passed or test.expected_to_fail else FAILED
                    )
            except ProsodyError as error:
                # These would only repeat for every file.
                if isinstance(error, ModelError) or (
                    isinstance(error, SettingsError) and "::" not in test.name
                ):
                    raise
                warn(error)
                status = ERROR
            advance(1)
    print(tally(records))
    for path in outputs.write(records):
        print(f"report: {path}")
    return status


def _print(record: Record, in_full: bool) -> None:
    case = f"{printable(record['test'])}: " if "::" in record["test"] else ""
    print(
        case
        + (
            report_text(record) + "\n"
            if in_full or not record["passed"]
            else printable(headline(record))
        )
    )
