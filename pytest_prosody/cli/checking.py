"""`pytest-prosody check` and `pytest-prosody compare`."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from pytest_prosody.audio.paths import find_files, require_every_output
from pytest_prosody.audio.source import Audio
from pytest_prosody.checks.drift.check import DRIFT
from pytest_prosody.checks.drift.storing import Policy
from pytest_prosody.checks.faults.check import FAULTS
from pytest_prosody.checks.keeping import finish
from pytest_prosody.checks.listing import own_part
from pytest_prosody.checks.records import AnyRecord, Outcome
from pytest_prosody.checks.regime.check import REGIME
from pytest_prosody.checks.report import Check
from pytest_prosody.checks.runner import Planned, Runner
from pytest_prosody.checks.turns.check import TURNS
from pytest_prosody.cli.console import Given, audio_files, is_call, progress, subjects, warn
from pytest_prosody.cli.main import ERROR, FAILED, PASSED
from pytest_prosody.errors import AudioError, ModelError, ProsodyError, SettingsError
from pytest_prosody.extraction.calls.call import Call
from pytest_prosody.options import OUTPUT_OPTIONS, among
from pytest_prosody.reporting.outputs import Outputs
from pytest_prosody.reporting.run_results import RunResults
from pytest_prosody.reporting.text import printable, record_text, stored_lines
from pytest_prosody.reporting.verdicts import tally
from pytest_prosody.settings import Settings

_YAML = (".yaml", ".yml")
_FOR_FILES = {"faults", "pool", "text", "channel", "encoding", "sample_rate", "num_channels"}
_FOR_FILES |= {"call", "agent", "limits"}


class _Test(NamedTuple):
    name: str
    planned: list[Planned]
    suite: Path | None = None
    expected_to_fail: bool = False


def check(given: Given) -> int:
    suites = [path for path in given["paths"] if path.lower().endswith(_YAML)]
    files = [path for path in given["paths"] if path not in suites]
    for folder in filter(Path.is_dir, map(Path, files)):
        for suite in sorted(set(folder.rglob("*.prosody.y*ml")) - set(map(Path, suites))):
            warn(f"{suite} is not run, as a folder gives only its audio. Name it to run it.")
    if not suites and (unused_flags := sorted(given.keys() & {"update", "learn"})):
        raise SettingsError(f"--{unused_flags[0]} is for a suite's baselines. Name the suite.")
    if suites and (ignored := sorted(_FOR_FILES.intersection(given))):
        raise SettingsError(
            f"--{ignored[0].replace('_', '-')} is for audio files. Set it in the suite."
        )

    checks: list[Check[Any]] = [REGIME, *[FAULTS] * ("faults" in given), *[TURNS] * is_call(given)]
    for unused, option in ((FAULTS, "faults"), (TURNS, "call")):
        if unused not in checks and (limits := own_part(unused, given).get("limits")):
            raise SettingsError(
                f"--limits names {next(iter(limits))}. Add --{option}, or check the name."
            )

    def planned(turns: Callable[[], list[Audio | Call]]) -> list[Planned]:
        return [(check, lambda: (turns(), {})) for check in checks]

    found = [path for pattern in suites for path in find_files(pattern, Path(), _YAML)]
    tests = [test for path in found for test in _suite_tests(path, given)]
    tests += [_Test(name, planned(turns)) for name, turns in subjects(files, given)]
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
    return _run([_Test(given["audio"], [(DRIFT, lambda: (audio, options))])], given)


def _suite_tests(path: Path, given: Given) -> Iterator[_Test]:
    from pytest_prosody.suites.cases import checks_of
    from pytest_prosody.suites.loading import load_suite

    for case, _ in load_suite(path, given.get("reference")):
        if "skip" in case.marked:
            warn(f"{path}::{case.name}: skipped")
        else:
            planned = checks_of(case, path.parent, _no_fixtures)
            yield _Test(case.name, planned, path, "xfail" in case.marked)


def _no_fixtures(name: str) -> Any:
    raise AudioError(f"The fixture {name!r} exists only in pytest. Run this suite with pytest.")


def _run(tests: Sequence[_Test], given: Given) -> int:
    settings, outputs = Settings.from_options(given), Outputs(**among(OUTPUT_OPTIONS, given))
    records: list[AnyRecord] = []
    with progress("checking", len(tests)) as advance:
        for test in tests:
            own = _run_test(test, given, settings, outputs)
            for error in dict.fromkeys(each.error for each in own if each.error):
                warn(ProsodyError(error))
            for record in (each for each in own if not each.error):
                _print(record, named=bool(test.suite), in_full=len(tests) == 1)
            records += own
            advance(1)
    results = RunResults(records, {}, report_only=False, root=Path.cwd())
    print("\n".join([tally(results), *stored_lines(records, Path.cwd(), Path.cwd())]))
    for path in outputs.write(results):
        print(f"report: {path}")
    if any(record.error for record in records):
        return ERROR
    return FAILED if any(record.outcome == "failed" for record in records) else PASSED


def _run_test(test: _Test, given: Given, settings: Settings, outputs: Outputs) -> list[AnyRecord]:
    policy = Policy(
        root=Path.cwd(),
        update_command=f"pytest-prosody check {test.suite} --update",
        update="update" in given,
        learn="learn" in given,
        expected_to_fail=test.expected_to_fail,
    )
    runner = Runner(
        test=f"{test.suite}::{test.name}" if test.suite else test.name,
        file=(test.suite or Path()).absolute(),
        name_in_file=test.name,
        settings=settings,
        defaults=lambda: given,
        policy=policy,
        attach=partial(outputs.attach, settings=settings),
    )
    for error in runner.run_all(test.planned):
        # These would only repeat for every file.
        if isinstance(error, ModelError) or (isinstance(error, SettingsError) and not test.suite):
            raise error
    passed = all(record.passed for record in runner.records)
    outcome: Outcome = "passed" if passed else "failed"
    if test.expected_to_fail and not any(record.error for record in runner.records):
        outcome = "xpassed" if passed else "xfailed"
    return finish(runner.records, outcome, policy.root)


def _print(record: AnyRecord, named: bool, in_full: bool) -> None:
    print(f"{printable(record.test)}: " * named + record_text(record, in_full))
