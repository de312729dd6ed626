import json
import re
import shutil
from dataclasses import fields

import numpy as np
import pytest
import soundfile
from markdown_it import MarkdownIt
from playwright.sync_api import sync_playwright

from pytest_prosody import Settings, evaluate
from pytest_prosody.checks.records import Record
from pytest_prosody.checks.report import Findings
from pytest_prosody.reporting.html import html
from pytest_prosody.reporting.markdown import markdown
from pytest_prosody.reporting.outputs import Outputs
from pytest_prosody.reporting.run_results import RunResults
from speech import FLAT, samples

HOSTILE = "<img src=x onerror=document.title=1>``` | @all [a](b) &amp;"
SUITE = f"""
import numpy as np, pytest, soundfile
from pytest_prosody import Audio

def test_a_passes(prosody):
    prosody.assert_in_regime("clips/reply.flac")

@pytest.mark.parametrize("name", [{HOSTILE!r}])
def test_drifts(prosody, name):
    prosody.assert_no_drift(Audio("clips/reply_flat.flac", name=name), "clips/reply.flac")

def test_dead_air(prosody):
    speech, rate = soundfile.read("clips/goodbye.flac")
    prosody.assert_no_faults((np.r_[speech, np.zeros(4 * rate), speech], rate))

def test_silence(prosody):
    prosody.assert_in_regime((np.zeros(10), 16000))
"""
OPTIONS = ["--prosody-html=out/r.html", "--prosody-json=out/r.json", "--prosody-markdown=out/r.md"]


@pytest.fixture(scope="module")
def browser():
    program = (
        shutil.which("chromium")
        or shutil.which("chromium-browser")
        or shutil.which("google-chrome")
    )
    if not program:
        pytest.skip("needs Chromium or Chrome on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])


@pytest.fixture
def out(project):
    project.makepyfile(SUITE)
    project.runpytest_subprocess(*OPTIONS, "--prosody-keep-audio=out/audio").assert_outcomes(
        passed=1, failed=3
    )
    return project.path / "out"


def test_reports_are_identical_under_xdist(project, out):
    serial = {path: path.read_bytes() for path in out.glob("r.*")}
    shutil.rmtree(out)
    project.runpytest_subprocess(*OPTIONS, "--prosody-keep-audio=out/audio", "-n2")
    assert len(serial) == 3
    assert {path: path.read_bytes() for path in out.glob("r.*")} == serial


def test_json_markdown_and_kept_audio(out):
    results = json.loads((out / "r.json").read_bytes())
    assert (results["format"], results["version"]) == ("pytest-prosody results", 1)
    passing, dead_air, drift, _ = results["checks"]
    assert passing["results"]["f0_sd"]["provenance"]["method"] == "traced"
    assert "kept_audio" not in passing
    assert dead_air["problems"][0]["kind"] == "dead_air"
    np.testing.assert_array_equal(
        soundfile.read(drift["kept_audio"][0], dtype="float32")[0], samples(FLAT)
    )
    rendered = MarkdownIt().render((out / "r.md").read_text(encoding="utf-8"))
    assert set(re.findall(r"<(\w+)", rendered)) == {"h2", "h3", "p", "pre", "code", "ul", "li"}
    assert rendered.index("test_drifts") < rendered.index("test_a_passes")


def test_the_page_in_a_browser(browser, out):
    page = browser.new_page(viewport={"width": 375, "height": 700})
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((out / "r.html").as_uri())
    assert page.locator(".verdict").all_inner_texts() == ["FAILED"] * 3 + ["Passed"]
    assert HOSTILE in page.locator("summary").nth(1).inner_text()
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.locator(".fault-name").text_content() == "dead_air"
    drift = page.locator("details").nth(1)
    assert drift.locator(".metric svg").count() == 7
    assert "monday" in drift.locator("figure svg").first.text_content()
    play = "async player => { await player.play(); return player.duration }"
    page.mouse.click(5, 5)
    assert [each.evaluate(play) for each in drift.locator("audio").all()] == pytest.approx(
        [17.4] * 2, abs=0.2
    )
    assert [url for url in requests if not url.startswith("data:")] == [(out / "r.html").as_uri()]


def test_a_thousand_checks_stay_small(tmp_path):
    report = evaluate(FLAT)
    found = {each.name: getattr(report, each.name) for each in fields(Findings)}
    record = Outputs(html=tmp_path / "r.html").attach(
        Record(**found, test="test", name="regime"), report, Settings()
    )
    results = RunResults([record] * 1000, {}, False, tmp_path)
    page, summary = html(results), markdown(results)
    assert page.count("<details") == 1000
    assert len(page) < 15_000_000
    assert len(summary) < 65_536
    assert "more are in" in summary


def test_a_report_that_cannot_be_written_fails_the_run(project):
    project.makepyfile(
        "def test_it(prosody): prosody.assert_in_regime('clips/reply.flac', 'pitch')"
    )
    result = project.runpytest_subprocess("--prosody-json=tox.ini/r.json")
    assert result.ret != 0
    result.stdout.fnmatch_lines(["ERROR: *cannot be written*"])


def test_a_check_that_could_not_be_made_is_not_green(project):
    project.makepyfile("def test_it(prosody): prosody.assert_in_regime('missing.wav')")
    project.makefile(".prosody.yaml", voices="cases: [{name: a, audio: {fixture: unknown}}]")
    project.runpytest_subprocess(*OPTIONS).assert_outcomes(failed=2)
    for name in ("r.md", "r.html"):
        text = (project.path / "out" / name).read_text(encoding="utf-8")
        assert all(
            part in text for part in ("0 passed, 2 failed", "missing.wav", "There is no fixture")
        )
