import csv
import io
import json
import shutil
from pathlib import Path

import pytest

from pytest_prosody import measure
from pytest_prosody.cli.main import main
from speech import FLAT, REPLY, SHORT, python


@pytest.fixture
def command(project, capsys):
    def run(*arguments):
        return main(arguments), *capsys.readouterr()

    return run


def test_measure_as_a_table_json_and_csv(command):
    expected = dict(measure(REPLY))
    status, table, _ = command("measure", "clips/reply.flac")
    assert status == 0
    assert table.splitlines()[1].split()[:3] == ["clips/reply.flac", "204.6", "Hz"]
    (row,) = json.loads(command("measure", "--json", "clips/reply.flac")[1])["measurements"]
    assert {name: row[name] for name in expected} == expected
    shutil.copy(REPLY, "=SUM(1,2).flac")
    (row,) = csv.DictReader(io.StringIO(command("measure", "--csv", "=SUM(1,2).flac")[1]))
    assert (row["audio"], float(row["f0_sd"])) == ("'=SUM(1,2).flac", expected["f0_sd"])


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        ("check clips/reply.flac --stratum female --faults", 0, "2 checks: 2 passed"),
        ("check clips/g*.flac --pool", 0, "a set of 2 turns is in regime"),
        ("check clips --metrics f0_sd", 1, "reply_flat.flac is out of regime"),
        ("check clips/reply.flac --stratum femal", 2, "Did you mean 'female'"),
        ("check missing.wav", 2, "No file matches"),
        ("check tox.ini clips/reply_flat.flac", 2, "reply_flat.flac is out of regime"),
        ("check --json clips/reply.flac clips/refund.flac", 2, "would overwrite"),
        ("measure tox.ini clips/reply.flac", 2, "204.6 Hz"),
        ("compare clips/g*.flac clips/g*.flac", 0, "has not drifted"),
        ("compare clips/reply_flat.flac clips/reply.flac", 1, "f0_sd low"),
        (
            "compare clips/reply_flat.flac clips/reply.flac --metrics f0_sd --tolerance f0_sd=90%",
            0,
            "has not",
        ),
        ("check missing.wav clips/reply.flac", 2, "reply.flac is in regime"),
        ("check clips/reply.flac --markdown tox.ini", 2, "would overwrite"),
        ("check clips/reply.flac --html r.md --markdown r.md", 2, "the same file"),
        ("check clips/reply.flac --update", 2, "for a suite's baselines"),
        ("measure clips/reply.flac --channel left", 0, "204.6 Hz"),
        ("check a.prosody.yaml --faults", 2, "Set it in the suite"),
        ("compare clips/gr*.flac clips/g*.flac", 2, "golden audio for goodbye"),
        ("reference build m.csv --output tox.ini", 2, "A table is JSON"),
        ("models fetch", 0, "ready: facebook/wav2vec2-base-960h"),
        ("reference show --metrics f0_mean", 0, "sex=female,age=60+"),
    ],
)
def test_exit_status(command, arguments, status, said):
    found, out, err = command(*arguments.split())
    assert found == status
    assert said in out + err


def test_a_suite_with_a_baseline_that_pytest_shares(command, project):
    project.makefile(
        ".prosody.yaml", voices="cases: [{name: a, audio: clips/reply.flac, baseline: true}]"
    )
    status, out, _ = command("check", "voices.prosody.yaml")
    assert (status, "--update" in out) == (1, True)
    assert command("check", "voices.prosody.yaml", "--update")[0] == 0
    project.runpytest_subprocess().assert_outcomes(passed=1)


@pytest.mark.parametrize(("metrics", "checks"), [("signal", 1), ("signal f0_mean", 2)])
def test_a_case_leaves_measures_with_no_human_band_to_drift(command, project, metrics, checks):
    case = f"{{name: a, audio: clips/reply.flac, golden: clips/reply.flac, metrics: {metrics}}}"
    project.makefile(".prosody.yaml", voices=f"cases: [{case}]")
    status, out, _ = command("check", "voices.prosody.yaml")
    assert (status, f"{checks} passed" in out) == (0, True)


def test_the_same_reports_as_pytest(command):
    reports = ["--html=r.html", "--json=r.json", "--markdown=r.md"]
    assert command("check", str(FLAT), str(SHORT[0]), *reports)[0] == 1
    assert [each["passed"] for each in json.loads(Path("r.json").read_bytes())["checks"]] == [
        False,
        True,
    ]
    assert all("f0_sd low" in Path(name).read_text(encoding="utf-8") for name in ("r.html", "r.md"))


def test_help_imports_no_numpy():
    code = """
import contextlib, sys
from pytest_prosody.cli.main import main
with contextlib.suppress(SystemExit):
    main(["check", "--help"])
print("numpy" in sys.modules)"""
    printed = python(code)
    assert "--stratum" in printed
    assert printed.endswith("False")


def test_every_check_of_a_case_runs_after_an_error_and_keeps_its_kind(command, project):
    cases = [
        "{name: a, audio: clips/reply.flac, faults: [dead_air], golden: gone.wav}",
        "{name: b, audio: broken.wav, faults: true}",
    ]
    project.makefile(".prosody.yaml", voices=f"cases: [{', '.join(cases)}]")
    Path("broken.wav").write_text("not audio")

    def recorded():
        checks = json.loads(Path("r.json").read_bytes())["checks"]
        return [(each["kind"], "error" in each) for each in checks]

    expected = [
        ("regime", False),
        ("faults", False),
        ("drift", True),
        ("regime", True),
        ("faults", True),
    ]
    assert command("check", "voices.prosody.yaml", "--json=r.json")[0] == 2
    assert recorded() == expected
    project.runpytest_subprocess("--prosody-json=r.json").assert_outcomes(failed=2)
    assert recorded() == expected
    assert command("compare", "broken.wav", "clips/reply.flac", "--json=r.json")[0] == 2
    assert recorded() == [("drift", True)]


def test_suites_are_found_by_a_glob_and_never_passed_over_in_silence(command):
    Path("own").mkdir()
    shutil.copy(REPLY, "own")
    suite = "cases: [{name: a, audio: reply.flac, regime: false, faults: dropout}]"
    Path("own/a.prosody.yaml").write_text(suite)
    assert "1 check: 1 passed" in command("check", "own/*.prosody.yaml")[1]
    assert "a.prosody.yaml is not run" in command("check", "own")[2]


def test_files_come_in_the_order_of_their_numbers(command):
    names = ["line1.flac", "line2.flac", "line10.flac"]
    for name in names:
        shutil.copy(REPLY, name)
    rows = csv.DictReader(io.StringIO(command("measure", "--csv", "line*.flac")[1]))
    assert [row["audio"] for row in rows] == names


def test_rows_overwrite_no_other_sheet(command):
    for name in ("mine.csv", "other.csv"):
        Path(name).write_text("audio,speaker\nclips/reply.flac,a\n")
    status, _, said = command(
        "reference", "build", "mine.csv", "--output=t.json", "--rows=other.csv"
    )
    assert (status, "would overwrite other.csv" in said) == (2, True)
    assert Path("other.csv").read_bytes() == Path("mine.csv").read_bytes()
