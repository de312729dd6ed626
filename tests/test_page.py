"""The HTML report, in Chromium."""

import base64
import io
import re
import shutil

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect, sync_playwright

from benchmarks import damage
from pytest_prosody import Audio, Call, compare, evaluate, find_faults, time_turns
from pytest_prosody.audio.timings import Span
from pytest_prosody.reporting.excerpts import windows
from pytest_prosody.reporting.html import html
from reported import HOSTILE, recorded, results_of
from speech import FLAT, MALE, RATE, REPLY, SHORT, samples, silence, text_of

GREETING, REFUND, GOODBYE = SHORT
PHONE = {"width": 375, "height": 667}
PLAYING = "() => [...document.querySelectorAll('audio')].filter(a => !a.paused).map(a => a.parentElement.id)"


def call():
    """The agent answers 4.5 s late, at about 14.5 s, and goes on over the user from 16.5 s."""
    both, user = np.zeros((25 * RATE, 2), np.float32), samples(MALE)
    for party, speech, at in [
        (1, samples(GREETING), 0.5),
        (0, user[: int(4.2 * RATE)], 6),
        (1, samples(REFUND), 14.5),
        (0, user[int(4.8 * RATE) : 9 * RATE], 16.5),
    ]:
        both[int(at * RATE) :][: len(speech), party] = speech
    return Call(both, sample_rate=RATE, name="support")


@pytest.fixture(scope="module")
def records():
    reply, goodbye = samples(), samples(GOODBYE)
    long = np.r_[goodbye, silence(4), reply, reply, reply, reply, silence(4), goodbye]
    choppy = damage.gaps(goodbye, RATE, damage.every(0.32, goodbye, RATE), 0.02)
    text = text_of(REFUND).replace("42", "62").replace("back", "straight back")
    lines = [Audio(path, text=text_of(path)) for path in SHORT]
    flat, lively = (Audio(path, text=text_of(REPLY), name=HOSTILE) for path in (FLAT, REPLY))
    reports = {
        "long": find_faults((long, RATE), "dead_air"),
        "choppy": find_faults((choppy, RATE), ["dropout", "no_speech"]),
        "words": find_faults(Audio(REFUND, text=f"{text} {HOSTILE}"), "wrong_words"),
        HOSTILE: compare([*lines, flat], [*lines, lively], "pitch"),
        "pool": evaluate([*SHORT, FLAT], "f0_sd", "female", band=(25, 75)),
        "unrelated": compare(FLAT, GREETING, "pitch"),
        "call": time_turns(call()),
        "call's turns": find_faults(call(), "dead_air", limits={"dead_air": 0.3}),
        "good": evaluate(REPLY, "pitch"),
    }
    return {name: recorded(report, f"test_it.py::{name}") for name, report in reports.items()}


@pytest.fixture(scope="module")
def opened(records, tmp_path_factory):
    program = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if not program:
        pytest.skip("needs Chromium or Chrome on PATH")
    path = tmp_path_factory.mktemp("page") / "report.html"
    path.write_text(html(results_of(*records.values())), encoding="utf-8")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-quic"])
        yield browser, browser.new_page(viewport=PHONE), path.as_uri()


@pytest.fixture
def page(opened):
    """Nothing that a test does may raise an error, be blocked by the policy, or fetch anything."""
    _, page, address = opened
    trouble = []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: trouble.append(message.text))
    page.on(
        "request", lambda sent: sent.url.startswith(("data:", address)) or trouble.append(sent.url)
    )
    page.goto("about:blank")
    page.goto(address)
    yield page
    assert not trouble


def card(page, name):
    return page.locator(".card").filter(has=page.get_by_text(f"test_it.py::{name}", exact=True))


def clock(player):
    return float(player.locator(".clock").inner_text().split()[0])


def test_the_first_screen_of_a_phone_has_a_line_and_a_link_for_each_failure(page):
    lines = page.locator("nav li").all()
    assert len(lines) == 8
    for line in lines:
        expect(line).to_be_in_viewport(ratio=1)
    expect(page.locator("time")).to_contain_text("UTC")
    lines[4].get_by_role("link").click()
    expect(card(page, "pool").locator(".finding")).to_be_in_viewport()


def test_a_phone_never_scrolls_sideways_and_shows_each_status(page):
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    for status in page.locator("th:text-is('status')").all():
        box = status.bounding_box()
        assert box["x"] + box["width"] <= PHONE["width"]


def test_one_click_plays_the_place_and_stops_the_other_player(page, records):
    page.locator("nav .play").nth(1).click()
    expect(card(page, "choppy").locator(".playing .track")).to_be_in_viewport()
    late = records["long"].faults[1]
    card(page, "long").locator(".problem .play").nth(1).click()
    player = card(page, "long").locator(".playing")
    expect(player.locator(".track")).to_be_in_viewport()
    assert late.start > 70
    first = clock(player)
    assert late.start - 1.6 < first < late.end
    page.wait_for_function(
        "at => document.querySelector('.playing input').value > at + 0.1", arg=first
    )
    assert page.evaluate(PLAYING) == [player.get_attribute("id")]


def test_what_is_played_at_the_stated_time_is_the_fault(records):
    for fault, excerpt in zip(
        records["long"].faults, records["long"].evidence.playables[0].excerpts, strict=True
    ):
        sound, rate = soundfile.read(io.BytesIO(base64.b64decode(excerpt.sound.mp3)))
        start, end = (round((at - excerpt.start) * rate) for at in (fault.start, fault.end))
        assert np.abs(sound[start + rate // 8 : end - rate // 8]).max() < 0.01
        assert (
            min(sound[start - rate // 2 : start].std(), sound[end : end + rate // 2].std()) > 0.02
        )


@given(st.floats(1, 4000), st.lists(st.tuples(st.floats(0, 1), st.floats(0, 200)), max_size=50))
def test_every_fault_is_in_a_window_of_at_most_a_minute(length, faults):
    places = [Span(at * length, min(length, at * length + seconds)) for at, seconds in faults]
    found = windows(Span(0, length), places)
    assert all(0 <= start < end <= min(length, start + 60.001) for start, end in found)
    assert all(any(start <= place.start <= end for start, end in found) for place in places)


def test_the_keyboard_plays_seeks_and_pauses(page):
    page.locator("nav a").first.focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    player = card(page, "long").locator(".player").first
    expect(player).to_have_class("player playing")
    page.keyboard.press("Space")
    expect(player).to_have_class("player")
    page.keyboard.press("ArrowLeft")
    before = clock(player)
    page.keyboard.press("ArrowRight")
    assert clock(player) == pytest.approx(before + 1, abs=0.11)


def test_the_filter(page):
    page.get_by_role("searchbox").fill("DEAD_AIR test_it")
    assert [page.locator(f"{each}:visible").count() for each in ("nav li", ".card")] == [2, 2]
    page.get_by_role("searchbox").fill("")
    page.get_by_role("combobox").select_option("Passed")
    expect(page.locator(".card:visible")).to_contain_text(["good"])
    expect(page.locator("output")).to_have_text("1 of 9")


def test_wrong_words_are_shown_in_their_sentence(page):
    changed, missing = card(page, "words").locator(".sentence").all()[:2]
    assert changed.inner_text() == "I sent $62.50 (sixty forty) straight back to your card."
    assert [changed.locator(tag).inner_text() for tag in ("del", "ins")] == ["sixty", "forty"]
    assert missing.inner_text() == "I sent $62.50 straight back to your card."
    assert missing.locator("del, ins").all_inner_texts() == ["straight"]


def test_a_recurring_fault_has_its_count_period_and_cause(page):
    said = re.compile(r"\d+ gaps of 2\d ms, one every 34\d ms.*Likely cause: chunks", re.DOTALL)
    expect(card(page, "choppy").locator(".problem")).to_contain_text(said)


@pytest.mark.parametrize(
    ("name", "worst"), [(HOSTILE, HOSTILE), ("pool", FLAT.name)], ids=["drift", "regime"]
)
def test_a_set_plays_its_worst_turns_and_gives_the_numbers_of_all(page, name, worst):
    shown = card(page, name)
    assert shown.locator("h2").first.inner_text() == worst
    played = shown.locator("h2").count()
    assert f"the worst {played} of the 4 can be played" in shown.inner_text()
    rows = shown.locator(".turns tr").all_text_contents()[1:]
    assert len(rows) == 4
    assert rows[0].startswith(f"{worst}3.7 Hz")


def test_golden_is_only_ever_the_same_line(page):
    assert f"Golden: {HOSTILE}" in card(page, HOSTILE).inner_text()
    assert "Golden:" not in card(page, "unrelated").inner_text()


def test_a_call_has_both_parties_with_its_wait_and_overlap(page):
    def seconds(part):
        box = (
            card(page, "call")
            .locator(f".track .{part}")
            .evaluate("each => { const {x, width} = each.getBBox(); return [x, x + width] }")
        )
        return [25 * x / 1000 for x in box]

    assert seconds("user") == pytest.approx([6, 20.7], abs=0.4)
    assert seconds("agent") == pytest.approx([0.5, 22.9], abs=0.4)
    assert seconds("wait") == pytest.approx([10.1, 14.5], abs=0.2)
    assert seconds("overlap") == pytest.approx([16.5, 20.7], abs=0.3)


def test_a_turn_of_a_call_plays_in_the_calls_time(page, records):
    fault = next(each for each in records["call's turns"].faults if each.start > 14.5)
    page.get_by_label(f"Play dead_air at {fault.start:.1f} s").click()
    player = card(page, "call's turns").locator(".playing")
    assert fault.start - 1.6 < clock(player) < fault.end + 1
    assert float(player.locator("input").get_attribute("min")) == pytest.approx(14.3, abs=0.2)


def test_users_text_is_inert(page):
    assert page.locator("img").count() == 0
    assert page.locator("script").count() == 1
    assert page.title() == "Prosody: 9 checks: 1 passed, 8 failed"
    assert HOSTILE in page.locator("nav").text_content()


def test_without_script_and_in_the_dark_it_still_reads_and_plays(opened):
    browser, _, address = opened
    page = browser.new_page(java_script_enabled=False, color_scheme="dark")
    page.goto(address)
    assert page.locator("button:visible, input:visible").count() == 0
    assert card(page, "long").locator("audio[controls]:visible").count() == 2
    assert "This player's 0:00 is at 7" in card(page, "long").inner_text()
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 23, 29)"
