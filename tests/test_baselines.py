import json
import shutil

import pytest

from pytest_prosody.cli.main import main

SUITE = """
import os
import numpy as np
import pytest

@pytest.mark.parametrize("case", ["a/b", "A/B", "../..", "é " * 150])
def test_named(prosody, case):
    prosody.assert_no_drift("clips/greeting.flac", metrics="pitch")

def test_voice(prosody):
    voice = os.environ.get("VOICE", "reply")
    prosody.assert_no_drift(f"clips/{voice}.flac" if voice else (np.zeros(32000), 16000))
"""


@pytest.fixture
def suite(project):
    project.makepyfile(test_voice=SUITE)
    return project


def stored(project):
    return {path: path.read_bytes() for path in project.path.glob("__prosody__/*/*")}


def voice_file(project):
    (path,) = project.path.glob("__prosody__/test_voice.py/test_voice*")
    return path


def test_the_life_of_a_baseline(suite, monkeypatch):
    missing = suite.runpytest_subprocess()
    missing.assert_outcomes(failed=5)
    missing.stdout.fnmatch_lines(["E*no baseline yet. Run pytest --prosody-update*"])
    assert not stored(suite)

    suite.runpytest_subprocess("--prosody-update", "-n", "2").assert_outcomes(passed=5)
    first = stored(suite)
    assert len({path.name.lower() for path in first}) == 5
    content = json.loads(first[voice_file(suite)])
    assert (content["version"], content["takes"][0]["name"]) == (2, "reply.flac")
    assert "wav2vec2" in content["instrument"]["word_timer"]
    suite.runpytest_subprocess("--rootdir=..").assert_outcomes(passed=5)

    monkeypatch.setenv("VOICE", "")
    suite.runpytest_subprocess("--prosody-update").assert_outcomes(passed=4, failed=1)
    assert stored(suite) == first, "silence is never stored"

    monkeypatch.setenv("VOICE", "reply_male")
    drifted = suite.runpytest_subprocess()
    drifted.assert_outcomes(passed=4, failed=1)
    drifted.stdout.fnmatch_lines(["E*has drifted: f0_mean low*", "E*If the change is intended*"])
    times = {path: path.stat().st_mtime_ns for path in first}
    suite.runpytest_subprocess("--prosody-update").assert_outcomes(passed=5)
    assert [path for path in first if path.stat().st_mtime_ns != times[path]] == [voice_file(suite)]


def test_unused_baselines_are_listed_and_never_deleted(suite):
    suite.runpytest_subprocess("--prosody-update")
    first = stored(suite)
    for partial in (["-k", "named"], ["test_voice.py::test_named"]):
        suite.runpytest_subprocess("--prosody-update", *partial).stdout.no_fnmatch_line(
            "unused baseline*"
        )
    suite.makepyfile(test_voice=SUITE.replace("def test_voice", "def gone"))
    for arguments in ([], ["-n", "2"]):
        lines = suite.runpytest_subprocess("--prosody-update", *arguments).stdout.lines
        assert [line for line in lines if line.startswith("unused")] == [
            f"unused baseline: {voice_file(suite).relative_to(suite.path)}"
        ]
    assert stored(suite) == first


@pytest.mark.parametrize(
    ("old", "new", "message", "update_mends"),
    [
        ("facebook/", "other/", "another instrument*--prosody-update", True),
        ('"version": 2', '"version": 3', "version 3*Upgrade", False),
        ('"takes"', '<<<<<<< HEAD\n"takes"', "not valid JSON*", False),
        ('"pauses": ', '"pauses": -', "is damaged*", False),
    ],
)
def test_a_baseline_that_cannot_be_used_is_refused(suite, old, new, message, update_mends):
    only = "test_voice.py::test_voice"
    suite.runpytest_subprocess(only, "--prosody-update")
    changed = voice_file(suite).read_text().replace(old, new)
    voice_file(suite).write_text(changed)
    result = suite.runpytest_subprocess(only)
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines([f"E*{message}*"])
    assert (suite.runpytest_subprocess(only, "--prosody-update").ret == 0) == update_mends
    assert (voice_file(suite).read_text() != changed) == update_mends


def test_a_repeated_name_is_an_error(project):
    project.makepyfile("""
        def test_it(prosody):
            prosody.assert_no_drift("clips/greeting.flac")
            prosody.assert_no_drift("clips/refund.flac")
    """)
    result = project.runpytest_subprocess("--prosody-update")
    result.stdout.fnmatch_lines(["E*Give each its own name=*"])
    assert not stored(project), "the test failed"


def test_baselines_are_adopted_from_a_ci_run(suite, capsys):
    suite.runpytest_subprocess("--prosody-update")
    expected = stored(suite)
    shutil.rmtree(suite.path / "__prosody__")
    suite.runpytest_subprocess("--prosody-json=ci.json").assert_outcomes(failed=5)
    assert main(["baselines", "adopt", "ci.json", "--root", "clips"]) == 2
    assert "--root" in capsys.readouterr().err
    assert main(["baselines", "adopt", "ci.json"]) == 0
    assert stored(suite) == expected
    assert main(["baselines", "adopt", "ci.json"]) == 0


def test_adopting_never_replaces_a_baseline_that_the_run_did_not_see(suite, monkeypatch, capsys):
    only = "test_voice.py::test_voice"
    suite.runpytest_subprocess(only, "--prosody-update")
    judged_by = voice_file(suite).read_text()
    with monkeypatch.context() as patch:
        patch.setenv("VOICE", "reply_male")
        suite.runpytest_subprocess(only, "--prosody-json=ci.json").assert_outcomes(failed=1)
    suite.runpytest_subprocess(only, "--prosody-learn")
    learned = stored(suite)
    assert main(["baselines", "adopt", "ci.json"]) == 2
    assert "not the baseline that this run was judged by" in capsys.readouterr().err
    assert stored(suite) == learned
    voice_file(suite).write_text(judged_by, newline="\r\n")
    assert main(["baselines", "adopt", "ci.json"]) == 0
    assert "  f0_mean: " in capsys.readouterr().out


def test_tests_outside_the_root_folder_may_share_a_node_id(project):
    test = "def test_it(prosody): prosody.assert_no_drift('clips/refund.flac', metrics='pitch')"
    project.makepyfile(**{"en/test_a": test, "en/test_b": test})
    project.makefile(".ini", **{"ci/pytest": "[pytest]"})
    arguments = ("-c", "ci/pytest.ini", "en/test_a.py", "en/test_b.py", "--prosody-json=r.json")
    project.runpytest_subprocess(*arguments, "--prosody-update", "--prosody-prune")
    checks = json.loads((project.path / "r.json").read_bytes())["checks"]
    assert [each["test"] for each in checks] == ["en/test_a.py::test_it", "en/test_b.py::test_it"]
    assert len(list(project.path.glob("en/__prosody__/*/*"))) == 2


@pytest.mark.parametrize("workers", ["-n0", "-n1"])
def test_subtests_keep_their_baselines_under_reruns(project, workers):
    project.makepyfile("""
        def test_it(prosody, subtests):
            for clip in ("refund", "greeting"):
                with subtests.test(clip):
                    prosody.assert_no_drift(f"clips/{clip}.flac", metrics="pitch", name=clip)
    """)
    for option in ("--prosody-update", "--prosody-prune"):
        result = project.runpytest_subprocess("--reruns=1", workers, option)
        assert (result.ret, len(stored(project))) == (0, 2)
        assert "rerun" not in result.parseoutcomes()


def test_a_test_that_breaks_outside_its_checks_has_nothing_to_adopt(project):
    project.makepyfile("""
        import pytest

        @pytest.fixture
        def server():
            yield
            raise ConnectionError

        def test_it(prosody, server):
            prosody.assert_no_drift("clips/greeting.flac")
    """)
    project.runpytest_subprocess("--prosody-json=ci.json").assert_outcomes(failed=1, errors=1)
    assert main(["baselines", "adopt", "ci.json"]) == 0
    assert not (project.path / "__prosody__").exists()


def test_an_update_that_checks_fewer_metrics_keeps_the_others(suite, monkeypatch):
    only = "test_voice.py::test_voice"
    suite.runpytest_subprocess(only, "--prosody-update")
    monkeypatch.setenv("VOICE", "reply_male")
    suite.runpytest_subprocess(only, "--prosody-update", "--prosody-metrics=f0_mean")
    suite.runpytest_subprocess(only).assert_outcomes(passed=1)


def test_a_turn_that_is_no_longer_said_fails(project):
    test = "def test_it(prosody): prosody.assert_no_drift([{}'clips/greeting.flac'])"
    project.makepyfile(test.format("'clips/refund.flac', "))
    project.runpytest_subprocess("--prosody-update").assert_outcomes(passed=1)
    project.makepyfile(test.format(""))
    project.runpytest_subprocess().stdout.fnmatch_lines(
        ["E*the baseline's refund.flac is missing*"]
    )


def test_no_baseline_is_stored_for_an_xfail_or_from_a_shared_fixture(project):
    project.makepyfile("""
        import pytest
        @pytest.mark.xfail
        def test_known(prosody): prosody.assert_no_drift("clips/reply_flat.flac")
        @pytest.fixture(scope="module")
        def shared(prosody): prosody.assert_no_drift("clips/reply.flac")
        def test_shared(shared): ...
    """)
    result = project.runpytest_subprocess("--prosody-update", "--prosody-json=ci.json")
    result.assert_outcomes(xfailed=1, errors=1)
    assert main(["baselines", "adopt", "ci.json"]) == 0
    result.stdout.fnmatch_lines(["E*this fixture is shared*"])
    assert not stored(project)


CHANGING = """
import os, pytest
VOICE = f"clips/{os.environ.get('VOICE', 'reply')}.flac"

def test_voice(prosody):
    prosody.assert_no_drift(VOICE, metrics="pitch")
    THEN
"""


@pytest.mark.parametrize(
    ("then", "options"),
    [
        ("prosody.assert_in_regime(VOICE)", []),
        ("prosody.assert_in_regime(VOICE)", ["--prosody-report-only"]),
        ("prosody.assert_in_regime(VOICE)", ["-n2"]),
        ("assert 'flat' not in VOICE", []),
        ("'flat' in VOICE and pytest.xfail('known')", []),
        ("'flat' in VOICE and pytest.skip('not today')", []),
    ],
)
def test_only_a_test_that_passes_replaces_its_baseline(project, monkeypatch, then, options):
    project.makepyfile(test_voice=CHANGING.replace("THEN", then))
    project.runpytest_subprocess("--prosody-update").assert_outcomes(passed=1)
    good = stored(project)
    monkeypatch.setenv("VOICE", "reply_flat")
    result = project.runpytest_subprocess("--prosody-update", "--prosody-json=ci.json", *options)
    result.stdout.fnmatch_lines(["baseline not stored, as its test did not pass*"])
    assert main(["baselines", "adopt", "ci.json"]) == 0
    assert stored(project) == good


def test_a_case_that_fails_another_check_stores_nothing_by_any_route(project):
    case = "{name: a, audio: clips/reply_flat.flac, metrics: pitch, baseline: true}"
    project.makefile(".prosody.yaml", voices=f"cases: [{case}]")
    project.runpytest_subprocess("--prosody-update").assert_outcomes(failed=1)
    assert main(["check", "voices.prosody.yaml", "--update"]) == 1
    assert main(["check", "voices.prosody.yaml", "--json=ci.json"]) == 1
    assert main(["baselines", "adopt", "ci.json"]) == 0
    assert not stored(project)


def test_an_update_prints_what_it_accepted(project, monkeypatch):
    project.makepyfile(test_voice=CHANGING.replace("THEN", ""))
    project.runpytest_subprocess("--prosody-update")
    monkeypatch.setenv("VOICE", "reply_male")
    result = project.runpytest_subprocess("--prosody-update", "-v")
    result.stdout.fnmatch_lines(["baseline written: *", "  f0_mean: 20?.? Hz -> 1??.? Hz*"])
    result.stdout.no_fnmatch_line("*has not drifted*")


def test_an_xfail_blocks_storing_only_if_its_condition_holds(project):
    project.makepyfile("""
        import pytest
        @pytest.mark.parametrize("case", [
            pytest.param(name, marks=pytest.mark.xfail(condition, reason="known"))
            for name, condition in dict(no=False, yes=True, said_no="1 > 2", said_yes="2 > 1").items()
        ])
        def test_it(prosody, case): prosody.assert_no_drift("clips/greeting.flac", metrics="pitch")
    """)
    project.runpytest_subprocess("--prosody-update")
    tests = {json.loads(content)["test"] for content in stored(project).values()}
    assert tests == {"test_it[no]", "test_it[said_no]"}


def test_a_baseline_that_cannot_be_written_fails_the_run(project):
    project.makepyfile(test_voice=CHANGING.replace("THEN", ""))
    (project.path / "__prosody__").write_text("a file, which stops root as well")
    result = project.runpytest_subprocess("--prosody-update")
    assert result.ret != 0
    result.stdout.fnmatch_lines(["ERROR: *cannot be written*"])


def test_given_word_times_are_named_as_the_timer_and_need_no_model(project):
    project.makepyfile("""
        from pytest_prosody import Audio
        WORDS = [("word", step / 3, step / 3 + 0.1) for step in range(51)]
        def test_it(prosody): prosody.assert_no_drift(Audio("clips/reply.flac", words=WORDS))
    """)
    result = project.runpytest_subprocess("--prosody-update", "--prosody-model=/no/such/model")
    result.assert_outcomes(passed=1)
    (content,) = stored(project).values()
    assert json.loads(content)["instrument"]["word_timer"] == "given CTC-style word times"
    project.runpytest_subprocess().assert_outcomes(passed=1)


PRUNED = """
import pytest
def check(prosody): prosody.assert_no_drift("clips/greeting.flac", metrics="pitch")
def test_kept(prosody): check(prosody)
def test_renamed(prosody): check(prosody)
def test_skipped(prosody): check(prosody)
@pytest.mark.parametrize("line", ["a", "b"])
def test_script(prosody, line): check(prosody)
@pytest.mark.parametrize("line", ["c"])
def test_empty(prosody, line): check(prosody)
"""


def test_pruning_deletes_only_what_a_whole_green_run_did_not_use(project):
    one = "def test_one(prosody): prosody.assert_no_drift('clips/refund.flac', metrics='pitch')"
    project.makepyfile(test_voice=PRUNED, test_other=one, **{"old/test_gone": one})
    project.runpytest_subprocess("--prosody-update").assert_outcomes(passed=8)

    def left(*arguments):
        project.runpytest_subprocess("--prosody-prune", *arguments)
        paths = project.path.rglob("__prosody__/*/*.json")
        return sorted(json.loads(path.read_bytes())["test"] for path in paths)

    (project.path / "old/test_gone.py").unlink()
    edited = PRUNED.replace("def test_renamed", "def gone").replace('"a", "b"', '"a"')
    edited = edited.replace('["c"]', "[]").replace("def test_sk", "@pytest.mark.skip\ndef test_sk")
    project.makepyfile(test_voice=edited + "def test_broken(): assert False")
    assert len(left()) == 8
    project.makepyfile(test_voice=edited)
    assert len(left("-k", "kept")) == len(left("test_other.py")) == 8
    plan = project.runpytest_subprocess("--prosody-prune", "--setup-plan")
    plan.stdout.no_fnmatch_line("*baseline*: *")
    project.makeconftest("def pytest_collection_modifyitems(items): del items[1]")
    assert len(left("-n2")) == 8
    project.makeconftest("")
    assert left("-n2") == [
        "test_empty[c]",
        "test_kept",
        "test_one",
        "test_script[a]",
        "test_skipped",
    ]
