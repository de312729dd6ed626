"""Real pytest runs: JUnit properties, settings, fixtures and the summary."""

import json

import pytest

from speech import junit_properties

SUITE = """
import threading
import pytest
from pytest_prosody import assert_in_regime, assert_no_drift

def test_function():
    assert_in_regime("clips/reply.flac", stratum="female")

def test_failing(prosody):
    prosody.assert_in_regime("clips/reply_flat.flac", "f0_sd")

def test_several(prosody):
    assert_in_regime("clips/reply.flac", "f0_mean")
    prosody.assert_in_regime("clips/reply_male.flac", "f0_mean")
    prosody.assert_in_regime("clips/reply.flac", "f0_mean", name="<a & b>")
    assert_no_drift("clips/reply.flac", "clips/reply.flac")
    prosody.assert_no_faults("clips/reply.flac")

@pytest.fixture
def checked_afterwards():
    yield
    assert_in_regime("clips/reply.flac", "f0_sd", name="teardown")

def test_elsewhere(checked_afterwards):
    thread = threading.Thread(target=assert_in_regime, args=("clips/reply.flac", "f0_mean"))
    thread.start()
    thread.join()

def test_unrelated():
    assert 1 + 1 == 2
"""


def run(project, *arguments):
    result = project.runpytest_subprocess("--junitxml=out.xml", *arguments)
    return result, junit_properties(project.path / "out.xml")


@pytest.mark.parametrize(
    "arguments", [[], ["-o", "junit_family=legacy"], ["-n", "2"]], ids=["xunit2", "legacy", "xdist"]
)
def test_every_check_is_in_the_junit_xml(project, arguments):
    project.makepyfile(SUITE)
    result, tests = run(project, "-W", "error", *arguments)
    result.assert_outcomes(passed=4, failed=1)
    assert result.ret == 1
    result.stdout.fnmatch_lines(
        ["*= prosody =*", "*test_failing: *f0_sd low*", "9 checks: 8 passed, 1 failed"]
    )
    passing = tests["test_function"]
    assert sum(name.endswith(".deviation") for name in passing) == 7
    assert float(passing["prosody.regime.f0_mean.value"]) == pytest.approx(204.6, abs=0.1)
    assert float(passing["prosody.regime.f0_mean.deviation"]) == pytest.approx(
        float(passing["prosody.regime.f0_mean.percentile"]) - 50
    )
    assert passing["prosody.regime.f0_mean.stratum"] == "sex=female"
    assert tests["test_failing"]["prosody.regime.f0_sd.status"] == "low"
    several = tests["test_several"]
    assert float(several["prosody.regime-2.f0_mean.value"]) < 130
    assert several["prosody.<a & b>.f0_mean.status"] == "ok"
    assert float(several["prosody.drift.speech_rate.change"]) == 0
    assert several["prosody.faults.dead_air.status"] == "ok"
    assert {"prosody.regime.verdict", "prosody.teardown.verdict"} <= set(tests["test_elsewhere"])
    assert tests["test_unrelated"] == {}


def test_report_only_records_verdicts_and_still_fails_on_errors(project):
    project.makepyfile(SUITE + "\ndef test_missing(): assert_in_regime('missing.wav')")
    result, tests = run(project, "--prosody-report-only")
    result.assert_outcomes(passed=5, failed=1)
    assert tests["test_failing"]["prosody.regime.verdict"] == "failed"
    result.stdout.fnmatch_lines(["E*missing.wav: it cannot be read*Check the path."])
    assert "decoding.py" not in result.stdout.str()
    assert "assertions.py" not in result.stdout.str()


def test_properties_can_be_left_out(project):
    project.makepyfile(SUITE)
    run(project, "--prosody-no-properties")[0].assert_outcomes(passed=4, failed=1)
    assert "<properties" not in (project.path / "out.xml").read_text()


@pytest.mark.parametrize(
    ("arguments", "unmarked"),
    [([], "arousal=S1"), (["--prosody-stratum=arousal=S2"], "arousal=S2")],
)
def test_call_beats_marker_beats_command_line_beats_ini(project, arguments, unmarked):
    project.makeini(
        "[pytest]\nprosody_stratum = arousal=S1\nprosody_metrics = f0_sd\nprosody_band = 1,99"
    )
    project.makepyfile(f"""
        import pytest
        from pytest_prosody import assert_in_regime, evaluate

        def used(**options):
            return assert_in_regime("clips/reply.flac", **options)["f0_sd"]

        def test_unmarked(prosody_stratum):
            assert used().stratum == prosody_stratum["f0_sd"].stratum == "{unmarked}"
            assert used().band_percentiles == (1, 99)
            assert evaluate("clips/reply.flac", "f0_sd")["f0_sd"].stratum == "pooled"

        @pytest.mark.prosody(stratum="male", band=(2, 98))
        class TestMarked:
            @pytest.mark.prosody(stratum="arousal=S3")
            def test_nearest(self, prosody_stratum, prosody_reference):
                assert used(stratum=None).stratum == "arousal=S3"
                assert used().band_percentiles == (2, 98)
                assert used(stratum="pooled").stratum == "pooled"
                assert prosody_stratum["f0_sd"] is prosody_reference.lookup("f0_sd", "arousal=S3")
    """)
    project.runpytest_subprocess("--strict-markers", *arguments).assert_outcomes(passed=2)


def test_a_misspelt_marker_keyword_is_an_error(project):
    project.makepyfile("""
        import pytest
        @pytest.mark.prosody(strata="female")
        def test_it(prosody): prosody.assert_in_regime("clips/reply.flac")
    """)
    result = project.runpytest_subprocess()
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["E*Did you mean 'stratum'*"])


@pytest.mark.parametrize(
    "option",
    [
        "--prosody-metrics=pich",
        "--prosody-band=wide",
        "--prosody-protocol=x",
        "--prosody-html=tox.ini",
    ],
)
def test_a_bad_option_is_a_usage_error(project, option):
    assert project.runpytest_subprocess(option).ret == pytest.ExitCode.USAGE_ERROR


def test_a_run_with_no_check_imports_no_numpy_and_prints_nothing(project):
    project.makepyfile("""
        import sys
        from pytest_prosody import assert_in_regime
        def test_it(prosody): assert "numpy" not in sys.modules
    """)
    result = project.runpytest_subprocess()
    result.assert_outcomes(passed=1)
    result.stdout.no_fnmatch_line("*= prosody =*")


def test_toml_lists_are_read(project):
    project.makepyprojecttoml(
        '[tool.pytest.ini_options]\nprosody_band = [1, 99]\nprosody_metrics = ["f0_sd", "f0_mean"]'
    )
    project.makepyfile("""
        def test_it(prosody):
            report = prosody.assert_in_regime("clips/reply.flac")
            assert (list(report), report["f0_sd"].band_percentiles) == (["f0_sd", "f0_mean"], (1, 99))
    """)
    project.runpytest_subprocess().assert_outcomes(passed=1)


def test_a_failure_is_blamed_on_a_check_only_if_the_check_raised_it(project):
    project.makepyfile("""
        import pytest
        def test_check(prosody): prosody.assert_in_regime("clips/reply_flat.flac", "f0_sd")
        def test_error(prosody): prosody.assert_in_regime("missing.wav")
        def test_crash(prosody):
            with pytest.raises(AssertionError):
                test_check(prosody)
            raise KeyError("no such voice")
    """)
    project.runpytest_subprocess("--prosody-json=r.json").assert_outcomes(failed=3)
    (other,) = json.loads((project.path / "r.json").read_bytes())["other_failures"]
    assert (other["test"][-10:], other["message"]) == ("test_crash", "KeyError: 'no such voice'")
