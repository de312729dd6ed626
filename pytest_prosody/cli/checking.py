"""`pytest-prosody check` and `pytest-prosody compare`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from pytest_prosody.audio.paths import require_every_output
from pytest_prosody.audio.source import Audio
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

_FOR_FILES = {"faults", "pool", "text", "channel", "encoding", "sample_rate", "num_channels"}


class _Test(NamedTuple):
    name: str
    checks: Callable[[], Iterable[tuple[Any, Any, dict[str, Any]]]]
    baseline: Baseline | None = None
    expected_to_fail: bool = False


def check(given: Given) -> int:
    suites = [path for path in given["paths"] if path.lower().endswith((".yaml", ".yml"))]
    files = [path for path in given["paths"] if path not in suites]
    if suites and (ignored := sorted(_FOR_FILES.intersection(given))):
        raise SettingsError(
            f"--{ignored[0].replace('_', '-')} is for audio files. Set it in the suite."
        )
    kinds = ["regime", "faults"] if "faults" in given else ["regime"]

    def checks(turns: Callable[[], list[Audio]]) -> list[tuple[Any, Any, dict[str, Any]]]:
        return [(kind, turns(), {}) for kind in kinds]

    tests = [test for path in suites for test in _suite_tests(Path(path), given)]
    tests += [_Test(name, partial(checks, turns)) for name, turns in subjects(files, given)]
    return _run(tests, given)


def compare(given: Given) -> int:
    audio, golden = (audio_files([given[side]], given) for side in ("audio", "golden"))
    golden_paths = dict.fromkeys(turn.path for turn in golden if turn.path)
    # The golden folder may be inside the other.
    audio = [turn for turn in audio if turn.path not in golden_paths] or audio
    if not Path(given["audio"]).is_file():
        require_every_output([turn.path for turn in audio if turn.path], list(golden_paths))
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
        update, xfail = "update" in given, "xfail" in case.marked
        baseline = Baseline(file, Path.cwd(), update, command, xfail) if case.baseline else None
        yield _Test(name, partial(checks_of, case, path.parent, _no_fixtures), baseline, xfail)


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
                records.append(outputs.error_record(error, "regime", test.name, "case"))
                status = ERROR
            advance(1)
    print(tally(records))
    for path in outputs.write(records):
        print(f"report: {path}")
    return status


def _print(record: Record, in_full: bool) -> None:
    case = f"{printable(record['test'])}: " if "::" in record["test"] else ""
    brief = record["passed"] and not in_full
    print(case + (printable(headline(record)) if brief else report_text(record) + "\n"))
