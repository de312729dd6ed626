"""What an update and a run of learning store, and what the gate then does."""

import json
import shutil

import pytest

from pytest_prosody import Audio, ProsodyError, Settings
from pytest_prosody.checks.drift.baseline_files import BaselineFile
from pytest_prosody.checks.drift.storing import Policy, use_baseline
from speech import CLIPS, RATE, REPLY, ROOT, SHORT, samples, synthesised, text_of

GREETING, REFUND, GOODBYE = (Audio(path, text=text_of(path)) for path in SHORT)


@pytest.fixture
def file(tmp_path):
    return BaselineFile(tmp_path / "test_voice.py", "test_voice", "drift")


@pytest.fixture
def run(file, tmp_path):
    """One run of a test that has only this check."""

    def run(audio, metrics=None, **mode):
        policy = Policy(root=tmp_path, update_command="pytest --prosody-update", **mode)
        unset = dict.fromkeys(("stratum", "tolerance", "reference"))
        report, use = use_baseline(
            file, policy, audio, metrics=metrics, settings=Settings(), **unset
        )
        if use.state in ("written", "learned"):
            file.write(use.proposal)
        return report

    return run


def texts(file):
    return [take.text for take in file.read().takes]


def test_identical_takes_make_a_very_sharp_gate_and_ten_are_kept(run, file):
    slightly_higher = Audio(samples(SHORT[0]), sample_rate=round(RATE * 1.035), text=GREETING.text)
    run(GREETING, update=True)
    assert run(slightly_higher).passed
    run(GREETING, learn=True)
    assert run(slightly_higher, learn=True)["f0_mean"].status == "high"
    assert len(texts(file)) == 2, "a take that fails is not learned"
    for _ in range(12):
        assert run(GREETING, learn=True).passed
    assert len(texts(file)) == 10


def test_fresh_takes_sharpen_the_gate_and_show_that_the_line_is_scripted(run):
    first, *others, last = synthesised(["The kitchen closes at ten, but the bar stays open."] * 8)
    run(first, update=True)
    before = run(last)["speech_rate"]
    assert run(SHORT[1]).passed, "one take does not tell a script from free wording"
    for take in others:
        assert run(take, learn=True).passed
    after = run(last)["speech_rate"]
    assert after.status == "ok"
    assert after.band[1] / after.golden - 1 < 0.6 * (before.band[1] / before.golden - 1)
    assert not run(SHORT[1]).passed


def test_a_free_agent_that_repeats_a_learned_reply_misses_no_line(run, file):
    run(REFUND, update=True)
    assert run(GOODBYE, learn=True).passed
    assert run(GOODBYE).passed
    assert texts(file) == [REFUND.text, GOODBYE.text]


@pytest.mark.parametrize(
    "script",
    [[GOODBYE, GREETING, REFUND], [GREETING, GOODBYE], [GREETING]],
    ids=["new", "replaced", "missing"],
)
def test_a_changed_script_fails_until_the_update_which_keeps_what_was_learned(run, file, script):
    run([GREETING, REFUND], update=True)
    run([GREETING, REFUND], learn=True)
    assert not run(script, learn=True).passed
    run(script, update=True)
    assert run(script).passed
    assert set(texts(file)) == {each.text for each in script}
    assert texts(file).count(GREETING.text) == 2


def test_a_test_whose_only_line_is_rewritten_is_stored_by_the_update(run, file):
    run(REFUND, update=True)
    run(GOODBYE, update=True)
    assert texts(file) == [GOODBYE.text]


def test_a_released_baseline_is_judged_on_what_it_holds_and_gains_the_rest(run, file):
    (released,) = (ROOT / "tests/released/project").rglob("test_one_take-drift-*.json")
    file.path.parent.mkdir(parents=True)
    shutil.copy(released, file.path)
    slower = (samples(), round(RATE * 0.99))
    report = run(slower)
    assert report.passed
    assert report["duration"].status == "not_applicable"
    assert "no duration" in report.notes[-1]
    assert "--prosody-update to add" in report.notes[-1]
    assert run(slower, ["f0_mean", "duration"])["duration"].status == "unmeasured"

    run(slower, update=True)
    (old,), (new,) = (json.loads(path.read_bytes())["takes"] for path in (released, file.path))
    assert old.pop("values").items() < new["values"].items()
    assert old.items() <= new.items()
    assert run(REPLY)["duration"].status == "ok"
    assert not run(CLIPS / "reply_rushed.flac").passed


def test_a_baseline_has_a_line_for_each_value_and_keeps_any_text(run, file):
    text = 'Hi [\n 1,\n 2 ] "evidence": {\n}'
    run(Audio(SHORT[0], text=text), "pitch", update=True)
    lines = file.path.read_text(encoding="utf-8").splitlines()
    assert f'"f0_mean": {file.read().takes[0].values["f0_mean"]},' in map(str.strip, lines)
    assert texts(file) == [text]


def test_a_vector_of_the_wrong_length_is_refused(run, file):
    run(GREETING, "timbre", update=True)
    file.path.write_text(file.path.read_text().replace('"timbre": [', '"timbre": [0,'))
    with pytest.raises(ProsodyError, match="damaged: its timbre"):
        run(GREETING, "timbre", update=True)


def test_the_release_example_passes(project):
    shutil.copytree(ROOT / "examples", project.path / "examples")
    project.runpytest_subprocess("examples/test_release.py").assert_outcomes(passed=2)


def test_learning_through_pytest(project):
    project.makepyfile(
        "def test_it(prosody): prosody.assert_no_drift('clips/greeting.flac', metrics='pitch')"
    )
    project.runpytest_subprocess("--prosody-update").assert_outcomes(passed=1)
    project.runpytest_subprocess("--prosody-learn").assert_outcomes(passed=1)
    (path,) = project.path.glob("__prosody__/*/*")
    assert [take["learned"] for take in json.loads(path.read_bytes())["takes"]] == [
        None,
        "same words",
    ]
