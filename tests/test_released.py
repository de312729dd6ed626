"""What users stored with a release still opens, and gives what it gave."""

import json
import shutil
from pathlib import Path

import pytest

from pytest_prosody import load_reference
from pytest_prosody.cli.main import main
from released.observe import observe, subjects
from speech import ROOT

RELEASED = ROOT / "tests" / "released"
OBSERVED = json.loads((RELEASED / "observed.json").read_bytes())
SUBJECTS = dict(subjects())
CHANGED_BY_A_NEW_DEFAULT = json.loads((ROOT / "tests" / "changed_verdicts.json").read_bytes())
# One 20 ms frame, which another CPU may round the other way, moves these by this much.
ROOM = {"pause_ratio": {"abs": 0.006}, "mean_pause_duration": {"abs": 0.021}}


@pytest.fixture
def stored(project):
    shutil.copytree(RELEASED / "project", project.path, dirs_exist_ok=True)
    return project


def baselines(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob("__prosody__/*/*")}


def fields(content, path=""):
    """The path of every key, at any depth."""
    if isinstance(content, list):
        return {path} | {field for item in content for field in fields(item, path)}
    if isinstance(content, dict):
        return {path} | {each for key in content for each in fields(content[key], f"{path}/{key}")}
    return {path}


@pytest.mark.parametrize("name", OBSERVED)
def test_values_and_verdicts(name):
    then, now = OBSERVED[name], observe(name, SUBJECTS[name])
    assert now["values"].keys() == then["values"].keys()
    for metric, value in then["values"].items():
        room = ROOM.get(metric, {"rel": 1e-6 if metric.startswith("f0") else 0.008})
        assert now["values"][metric] == pytest.approx(value, **room), metric
    assert now["percentiles"] == pytest.approx(then["percentiles"], abs=4)
    for check in ("regime", "drift", "faults"):
        expected = {"passed": then[check]["passed"], **then[check]["statuses"]}
        expected |= CHANGED_BY_A_NEW_DEFAULT.get(name, {}).get(check, {})
        found = {"passed": now[check]["passed"], **now[check]["statuses"]}
        assert {key: found.get(key) for key in expected} == expected, check


def test_baselines_the_table_and_the_suite_pass_and_results_lose_no_field(stored):
    stored.runpytest_subprocess("--prosody-json=now.json").assert_outcomes(passed=5, xfailed=1)
    assert baselines(stored.path) == baselines(RELEASED / "project")
    then, now = (json.loads(Path(f"{name}.json").read_bytes()) for name in ("results", "now"))
    assert now["version"] == then["version"]
    for old, new in zip(then["checks"], now["checks"], strict=True):
        assert fields(old) <= fields(new)
        assert all(old[key] == new[key] for key in ("test", "name", "kind", "subject", "passed"))


def test_baselines_still_catch_a_change(stored):
    test = stored.path / "test_stored.py"
    test.write_text(test.read_text().replace("reply.flac", "reply_rushed.flac", 1))
    result = stored.runpytest_subprocess("-k", "one_take")
    result.stdout.fnmatch_lines(["E*has drifted*speech_rate high*"])


def test_results_are_adopted_whole(stored):
    shutil.rmtree("__prosody__")
    assert main(["baselines", "adopt", "results.json"]) == 0
    adopted = baselines(stored.path)
    for path, content in baselines(RELEASED / "project").items():
        takes = zip(json.loads(content)["takes"], json.loads(adopted[path])["takes"], strict=True)
        assert all(old.items() <= new.items() for old, new in takes)
    stored.runpytest_subprocess().assert_outcomes(passed=5, xfailed=1)


@pytest.mark.parametrize("rows", ["table.rows.csv", "table.rows.parquet"])
def test_the_table_opens_whole_and_its_rows_build_it_again(stored, rows):
    table = Path("table.json").read_text(encoding="utf-8")
    assert load_reference("table.json").to_text() == table
    options = ["--output=again.json", "--name=table", "--min-speakers=6"]
    assert main(["reference", "build", rows, *options]) == 0
    assert Path("again.json").read_text(encoding="utf-8") == table
