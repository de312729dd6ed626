"""Every format tells the story of its run, in plain words."""

import json
import re
import shutil
import subprocess
from html import unescape

import numpy as np
import pytest
import soundfile
from markdown_it import MarkdownIt

from pytest_prosody import Audio, compare, evaluate, find_faults
from pytest_prosody.cli.main import main
from pytest_prosody.reporting.html import html
from pytest_prosody.reporting.markdown import markdown
from pytest_prosody.reporting.outputs import Outputs
from pytest_prosody.reporting.stamp import commit_of
from pytest_prosody.reporting.text import report_text
from reported import HOSTILE, OPTIONS, recorded, results_of, run_pytest
from speech import FLAT, MALE, RATE, REPLY, SHORT, samples, silence

SUITE = f"""
import pytest
from pytest_prosody import Audio, assert_in_regime, assert_no_drift

def check(clip):
    assert_in_regime(f"clips/{{clip}}.flac", "f0_sd")

def test_a_passes():
    check("reply")

@pytest.mark.parametrize("name", [{HOSTILE!r}])
def test_fails(name):
    assert_no_drift(Audio("clips/reply_flat.flac", name=name), "clips/reply.flac", "pitch")

def test_error():
    check("missing")

def test_expects():
    with pytest.raises(AssertionError):
        check("reply_flat")

@pytest.mark.xfail
def test_xfail():
    check("reply_flat")

def test_crashes():
    with pytest.raises(AssertionError):
        check("reply_flat")
    raise ConnectionError("no server")

attempts = iter(["reply_flat", "reply"])

@pytest.mark.flaky(reruns=1)
def test_rerun():
    check(next(attempts))
"""
BASELINES = """
import soundfile
from pytest_prosody import Audio, assert_no_drift

def check():
    audio = Audio(soundfile.read("clips/reply.flac")[0], sample_rate={rate}, text="the same")
    assert_no_drift(audio, metrics="f0_mean")

def test_stores():
    check()

def test_then_fails():
    check()
    assert {rate} == 16_000
"""


def formats(folder, run):
    """The terminal's summary, the Markdown and the page, as plain text."""
    page = (folder / "out/r.html").read_text(encoding="utf-8")
    return (
        run.stdout.partition("= prosody =")[2].partition("\n===")[0],
        (folder / "out/r.md").read_text(encoding="utf-8"),
        unescape(re.sub(r"<[^>]*>", "", page.partition("</style>")[2].partition("<script>")[0])),
    )


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixed")
    return folder, run_pytest(folder, SUITE, "-v", "--prosody-keep-audio=out/audio")


def test_every_format_agrees_with_pytest(mixed):
    assert "3 failed, 3 passed, 1 xfailed, 1 rerun" in mixed[1].stdout
    terminal, summary, page = formats(*mixed)
    tally = (
        "7 checks: 2 passed, 1 failed, 1 error, 3 expected failures; 1 test failed outside a check"
    )
    assert all(tally in text for text in (terminal, summary, page))
    for test in ("test_expects", "test_xfail", "test_crashes"):
        assert f"{test}: [expected failure] reply_flat.flac is out of regime" in terminal
        assert f"Expected failure: ` test_it.py::{test} `" in summary
        assert f"Expected failure test_it.py::{test}" in page
    assert "Error: ` test_it.py::test_error `" in summary
    assert "Error test_it.py::test_error" in page
    assert "Passed test_it.py::test_rerun" in page
    assert all("ConnectionError: no server" in text for text in (summary, page))


def test_reports_are_identical_under_xdist(mixed):
    def written():
        paths = sorted(mixed[0].glob("out/r.*"))
        return [re.sub(rb"<time.*?</time>", b"", path.read_bytes()) for path in paths]

    serial = written()
    shutil.rmtree(mixed[0] / "out")
    run_pytest(mixed[0], SUITE, "--prosody-keep-audio=out/audio", "-n2")
    assert len(serial) == 3
    assert written() == serial


def test_json_markdown_and_kept_audio(mixed):
    out = mixed[0] / "out"
    results = json.loads((out / "r.json").read_bytes())
    assert (results["format"], results["version"]) == ("pytest-prosody results", 1)
    passing, drift = results["checks"][0], results["checks"][4]
    assert passing["results"]["f0_sd"]["provenance"]["method"] == "traced"
    assert not {"kept_audio", "evidence"} & set(passing)
    np.testing.assert_array_equal(
        soundfile.read(drift["kept_audio"][0], dtype="float32")[0], samples(FLAT)
    )
    rendered = MarkdownIt().render((out / "r.md").read_text(encoding="utf-8"))
    tags = {"h2", "h3", "p", "pre", "code", "ul", "li", "details", "summary"}
    assert set(re.findall(r"<(\w+)", rendered)) == tags
    assert rendered.index("test_fails") < rendered.index("<details>") < rendered.index("a_passes")


def test_under_report_only_an_error_still_fails(tmp_path):
    run = run_pytest(tmp_path, SUITE, "--prosody-report-only", "-k", "test_fails or test_error")
    assert "1 failed, 1 passed" in run.stdout
    for text in formats(tmp_path, run):
        assert "2 checks: 0 passed, 1 error, 1 would fail (report only)" in text
        assert "Failed" not in text


def test_an_update_says_what_it_accepted_and_what_it_withheld(tmp_path):
    first = run_pytest(tmp_path, BASELINES.format(rate=16_000), "--prosody-update")
    assert "2 checks: 0 passed, 0 failed, 2 baselines accepted" in first.stdout
    run = run_pytest(tmp_path, BASELINES.format(rate=19_200), "--prosody-update", "-v")
    texts = formats(tmp_path, run)
    for text in texts:
        assert "1 baseline not stored, 1 baseline accepted; 1 test failed outside a check" in text
        before, after = re.search(
            r"accepted as the baseline \(f0_mean: (\S+) Hz -> (\S+) Hz", text
        ).groups()
        assert float(after) / float(before) == pytest.approx(1.2, abs=0.02)
        assert "is not stored in the baseline, as its test did not pass" in text
        assert "has not drifted" not in text
    assert re.search(r"higher than in the golden audio.*\s.*change \+(19|20)\.\d%", texts[2])


def test_the_command_marks_what_a_suite_expects(project, capsys):
    case = "{name: flat, audio: clips/reply_flat.flac, metrics: f0_sd, marks: [xfail]}"
    project.makefile(".prosody.yaml", voices=f"cases: [{case}]")
    assert main(["check", "voices.prosody.yaml"]) == 0
    out = capsys.readouterr().out
    assert "flat: [expected failure] reply_flat.flac is out of regime" in out
    assert "1 check: 0 passed, 0 failed, 1 expected failure" in out


@pytest.mark.parametrize(
    ("clip", "options", "words"),
    [
        (FLAT, {"stratum": "female"}, "the pitch is flatter than 99% of women in English conversation"),
        (REPLY, {"stratum": "male,age=70"}, "the pitch is higher than 98% of men aged 60+ in English"),
        (FLAT, {}, "flatter than 99% of people in English conversation"),
        (FLAT, {"stratum": "arousal=high"}, "of people with the highest arousal in English"),
        (MALE, {"bounds": {"f0_mean": (150, None)}}, "the pitch is lower than the bounds allow, 150.0 or more"),
    ],
)  # fmt: skip
def test_the_first_line_is_in_plain_words(clip, options, words):
    assert words in report_text(evaluate(clip, "pitch", **options)).splitlines()[0]


def test_a_failure_leads_with_what_failed_and_only_names_the_rest():
    speech = samples(SHORT[2])
    report = find_faults(
        (np.r_[speech, silence(4), speech], RATE), ["no_speech", "dead_air", "fade"]
    )
    lines = [" ".join(line.split()) for line in report_text(report).splitlines()]
    assert re.fullmatch(
        r"audio has faults: dead_air at 4\.\d s \(it is silent for 4\.\d s\)", lines[0]
    )
    assert lines[1].startswith("audio: at 4.")
    assert re.fullmatch(r"dead_air FOUND 4(\.\d)? s up to 3 s", lines[3])
    assert lines[4:] == ["Passed: no_speech, fade."]
    assert "no_speech ok - -" in " ".join(report_text(report, full=True).split())


def test_a_change_that_has_no_human_band_or_is_a_distance():
    quieter = report_text(compare((samples() / 4, RATE), REPLY, "loudness"))
    assert "loudness low (-12.0 dB: the level is quieter than in the golden audio)" in quieter
    assert "percentile" not in quieter
    other = report_text(compare(MALE, REPLY, "timbre"))
    assert re.search(r"timbre high \([\d.]+ away: the voice is not the golden audio's\)", other)


def test_odd_audio_and_an_odd_name_still_get_a_page(tmp_path):
    odd = Audio(np.zeros(1), sample_rate=192_000, name="\udcff\0\x1b[2J")
    Outputs(html=tmp_path / "r.html").write(results_of(recorded(find_faults(odd, "no_speech"))))
    assert "it has no speech" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_a_thousand_checks_stay_small():
    failed, passed = (recorded(evaluate(clip, "pitch")) for clip in (FLAT, REPLY))
    for record, most in ((failed, 10_000_000), (passed, 4_000_000)):
        results = results_of(*[record] * 1000)
        page, summary = html(results), markdown(results)
        assert page.count('class="card') == 1000
        assert "Its audio is left out" in page
        assert len(page) < most
        assert len(summary) < 65_536
    assert "more are in" in markdown(results_of(*[failed] * 1000))


def test_each_failure_gets_its_worst_turn_before_any_gets_a_second(monkeypatch):
    record = recorded(evaluate([Audio(FLAT, name=name) for name in "abc"], "f0_sd"))
    one = len(record.evidence.playables[0].excerpts[0].sound.mp3)
    monkeypatch.setattr("pytest_prosody.reporting.cards.AUDIO_BUDGET", 4 * one)
    cards = html(results_of(*[record] * 3)).split('class="card')[1:]
    assert [card.count("<audio") for card in cards] == [2, 1, 1]


def test_the_commit_is_from_git_or_the_ci_or_is_unknown(tmp_path, monkeypatch):
    monkeypatch.setattr("os.environ", {})
    assert commit_of(tmp_path) is None
    monkeypatch.setattr("os.environ", {"GITHUB_SHA": "0123456789abcdef"})
    assert commit_of(tmp_path) == "0123456789"
    git = ["git", "-C", tmp_path, "-c", "user.name=a", "-c", "user.email=a@example.com"]
    for command in (["init"], ["commit", "--allow-empty", "--no-gpg-sign", "-m", "a"]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    assert subprocess.check_output([*git, "log"], text=True).split()[1][:10] == commit_of(tmp_path)


def test_a_report_that_cannot_be_written_fails_the_run(project):
    project.makepyfile(
        "def test_it(prosody): prosody.assert_in_regime('clips/reply.flac', 'pitch')"
    )
    result = project.runpytest_subprocess("--prosody-json=tox.ini/r.json")
    assert result.ret != 0
    result.stdout.fnmatch_lines(["ERROR: *cannot be written*"])


def test_a_run_that_only_crashed_is_not_green(project):
    project.makepyfile("import no_such_module")
    project.runpytest_subprocess(*OPTIONS).assert_outcomes(errors=1)
    for name in ("r.md", "r.html"):
        text = (project.path / "out" / name).read_text(encoding="utf-8")
        assert "0 checks: 0 passed; 1 test failed outside a check" in text
        assert "no_such_module" in text


GATHERS_THEN_STOPS = """
from pytest_prosody import assert_in_regime

def test_gathers():
    failures = []
    try:
        assert_in_regime("clips/reply_flat.flac", "f0_sd")
    except AssertionError as error:
        failures.append(error)
    assert not failures

def test_is_interrupted():
    raise KeyboardInterrupt
"""


def test_a_gathered_failure_and_an_interruption_are_not_shown_as_good(tmp_path):
    terminal, summary, page = formats(tmp_path, run_pytest(tmp_path, GATHERS_THEN_STOPS))
    assert "1 check: 0 passed, 1 failed; 2 tests failed outside a check" in terminal
    assert all("The run was interrupted" in text for text in (summary, page))
