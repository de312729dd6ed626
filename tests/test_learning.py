"""What an update and a run of learning store, and what the gate then does."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from pytest_prosody import Audio, ProsodyError, Settings, compare
from pytest_prosody.checks.drift.baseline_files import BaselineFile
from pytest_prosody.checks.drift.lines import Script
from pytest_prosody.checks.drift.storing import Policy, use_baseline
from speech import CLIPS, RATE, REPLY, ROOT, SHORT, altered, samples, synthesised, text_of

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


def test_a_slow_decline_is_not_learned(run, file):
    def quieter(db):
        return Audio(samples(SHORT[0]) * 10 ** (-db / 20), sample_rate=RATE, text=GREETING.text)

    run(quieter(0), update=True)
    verdicts = [run(quieter(db), learn=True).passed for db in range(2, 22, 2)]
    assert (verdicts[0], verdicts[-1]) == (True, False)
    assert len(texts(file)) <= 6
    assert not run(quieter(12)).passed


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


def german(audio, text=None):
    return Audio(audio, sample_rate=RATE, language="de", text=text)


@pytest.mark.parametrize("volumes", [[1], [0.9, 0.8, 1.1]], ids=["identical", "alike"])
def test_a_learned_line_stays_a_line_without_words(run, volumes):
    line = samples(SHORT[1])
    run(german(line), update=True)
    for volume in volumes:
        assert run(german(line * volume), learn=True).passed
    rushed = [altered(line, tempo=tempo)[0] for tempo in (1.3, 2)]
    for spoiled in [*rushed, line[: len(line) // 2], np.tile(line, 3)]:
        assert run(german(spoiled))["duration"].fails


def test_a_learned_script_without_words_misses_its_lines(run):
    script = [german(samples(path)) for path in SHORT]
    run(script, update=True)
    run(script, learn=True)
    assert [each.message for each in run(script[:2]).problems] == ["is missing"]


def test_a_learned_text_is_a_line_in_any_language(run):
    for mode in ("update", "learn"):
        run(german(samples(SHORT[0]), "Guten Tag."), **{mode: True})
    assert not run(german(samples(SHORT[0]), "Bis bald.")).passed


def test_free_replies_without_words_pass_and_say_that_pace_was_not_judged(run):
    def reply(start, seconds):
        return german(samples()[start * RATE : round((start + seconds) * RATE)])

    run(reply(0, 6), update=True)
    for each in [reply(7, 6), reply(3, 12), reply(9, 3.5), reply(5, 6), reply(0, 15)]:
        assert run(each, learn=True).passed
    assert "Pace and length were not judged" in str(run(reply(3, 12)))
    assert "Pace and length" not in str(compare(reply(0, 6), reply(0, 6)))


def test_one_take_against_a_stored_script_has_lost_its_lines(run, file):
    run([GREETING, GOODBYE], update=True)
    report = run(REFUND, learn=True)
    assert sum("is missing" in each.message for each in report.problems) == 2
    assert len(texts(file)) == 2
    assert not run([REFUND, REFUND, REFUND]).passed, "an agent that is stuck on one reply"
    assert compare(REFUND, [GREETING, GOODBYE]).passed, "golden audio may be a pool"


def test_an_agent_that_is_stuck_on_one_reply_needs_no_text_to_fail(run):
    run([SHORT[0], SHORT[2]], update=True)
    assert run(SHORT[1]).passed
    assert not run([SHORT[1]] * 3).passed


def reworded(*numbers):
    """Free replies. Only pitch is checked, so their texts alone tell them apart."""
    return [Audio(SHORT[number % 3], text=f"Reply {number}") for number in numbers]


def test_one_odd_run_of_learning_leaves_a_script_a_script(run):
    script, odd = reworded(0, 1, 2), reworded(*range(3, 12))
    run(script, "pitch", update=True)
    for _ in range(2):
        assert run(odd, "pitch", learn=True).passed
    assert "paired by text" in run(script, "pitch").notes[0]
    assert not run(script[:2], "pitch").passed
    for _ in range(2):
        run(script, "pitch", learn=True)
    assert not run(odd, "pitch").passed


def test_an_agent_that_keeps_rewording_may_repeat_some_stored_replies(run):
    run(reworded(0, 1, 2), "pitch", update=True)
    for replies in (reworded(3, 4, 5), reworded(6, 7, 8), reworded(0, 1, 11)):
        assert run(replies, "pitch", learn=True).passed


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
    assert "paired by text" in run(GOODBYE).notes[0]
    assert texts(file) == [GOODBYE.text, REFUND.text]


def test_a_script_that_is_rewritten_shorter_is_still_a_script(run):
    run(reworded(*range(7)), "pitch", update=True)
    run(reworded(9, 10, 11), "pitch", update=True)
    assert not run(reworded(9, 10), "pitch").passed


def test_updates_neither_lose_nor_keep_rewriting_the_takes_of_a_free_agent(run, file):
    for first in (0, 3):
        run(reworded(first, first + 1, first + 2), "pitch", update=True)
    assert set(texts(file)) == {f"Reply {number}" for number in range(6)}
    before = file.path.read_bytes()
    run(reworded(6, 7, 8), "pitch", update=True)
    assert file.path.read_bytes() == before


@pytest.mark.parametrize("runs", [1, 5])
def test_a_rewritten_script_that_was_learned_as_free_wording_is_stored_by_the_update(run, runs):
    script = reworded(0, 4, 5)
    run(reworded(0, 1, 2), "pitch", update=True)
    for _ in range(runs):
        run(script, "pitch", learn=True)
    assert run(script[1:], "pitch").passed
    run(script, "pitch", update=True)
    assert run(script, "pitch").passed
    assert not run(script[1:], "pitch").passed


def test_accepting_one_line_that_moves_the_mean_keeps_what_the_others_learned(run, file):
    lower = Audio(samples(SHORT[1]), sample_rate=round(RATE * 0.8), text=REFUND.text)
    run([GREETING, REFUND, GOODBYE], update=True)
    run([GREETING, REFUND, GOODBYE], learn=True)
    assert run([GREETING, lower, GOODBYE])["f0_mean"].fails
    run([GREETING, lower, GOODBYE], update=True)
    assert texts(file) == [*[GREETING.text] * 2, REFUND.text, *[GOODBYE.text] * 2]
    assert run([GREETING, lower, GOODBYE]).passed


@pytest.mark.parametrize("with_text", [True, False])
def test_lines_that_a_merge_gave_one_name_keep_their_own_learned_takes(run, file, with_text):
    script = [GREETING, REFUND] if with_text else SHORT[:2]
    run(script, update=True)
    merged = file.read()
    file.write(replace(merged, takes=[replace(take, name="turn 1") for take in merged.takes]))
    run(script, learn=True)
    lines = Script(file.read().takes).lines
    assert [[take.heard for take in line.golden] for line in lines] == [
        [take.heard] * 2 for take in merged.takes
    ]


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


def test_learning_through_pytest(project):
    project.makepyfile(
        "def test_it(prosody): prosody.assert_no_drift('clips/greeting.flac', metrics='pitch')"
    )
    project.runpytest_subprocess("--prosody-update").assert_outcomes(passed=1)
    learning = project.runpytest_subprocess("--prosody-learn")
    learning.assert_outcomes(passed=1)
    learning.stdout.fnmatch_lines(["*takes: 1 -> 2, learned as the same lines*"])
    (path,) = project.path.glob("__prosody__/*/*")
    assert [take["learned"] for take in json.loads(path.read_bytes())["takes"]] == [
        None,
        "same words",
    ]
