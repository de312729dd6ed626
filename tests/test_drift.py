import numpy as np
import pytest
import soxr

from benchmarks.texts import TEXTS
from pytest_prosody import Audio, ProsodyError, assert_no_drift, compare, measure
from speech import (
    FLAT,
    MALE,
    RATE,
    REPLY,
    SHORT,
    altered,
    encoded,
    samples,
    silence,
    synthesised,
    text_of,
)


def drifted(report):
    return {name: report[name].status for name in report if report[name].fails}


def named(report):
    return {each.turn for each in report.problems}


@pytest.fixture(scope="module")
def takes():
    """Two fresh takes of each of six texts."""
    return [synthesised(TEXTS[:6], seed) for seed in (1, 2)]


@pytest.mark.parametrize(
    "form",
    [
        lambda: encoded(samples()),
        lambda: encoded(samples(), format="MP3"),
        lambda: (samples() * 0.8, RATE),
    ],
    ids=["WAV", "MP3", "2 dB quieter"],
)
def test_the_same_audio_never_drifts(form):
    assert compare(form(), REPLY).passed


def test_a_wrong_sample_rate_is_named():
    report = compare((samples(), round(RATE * 24_000 / 22_050)), REPLY, stratum="female")
    result = report["f0_mean"]
    assert result.status == "high"
    assert result.value / result.golden == pytest.approx(24_000 / 22_050, abs=0.01)
    assert 0 < result.interval[0] < result.change < result.interval[1]
    assert result.golden_percentile < result.percentile < 95
    assert "24000/22050" in report.cause
    assert "24000/16000" in compare(REPLY, (samples(), round(RATE / 1.5))).cause


def test_of_two_pairs_of_rates_the_audios_own_is_named():
    at_24k = soxr.resample(samples(), RATE, 24_000)
    assert "22050/24000" in compare((at_24k, 22_050), REPLY).cause
    assert "44100/48000" in compare((soxr.resample(at_24k, 1, 2), 44_100), REPLY).cause


@pytest.mark.parametrize("voice", ["ljspeech", "john"])
def test_padding_is_no_change_of_pace_however_alike_the_golden_takes(voice):
    lines = ["Perfect.", "Just a second.", "No problem.", "Where do you live?"]
    for line, (x, rate) in zip(lines, synthesised(lines, voice=voice), strict=True):
        golden = [Audio(x, sample_rate=rate, text=line) for _ in range(2)]
        for ms in (10, 25, 50):
            padded = Audio(np.pad(x, (ms * rate // 1000, rate // 2)), sample_rate=rate, text=line)
            assert compare(padded, golden, "rhythm duration").passed, (line, ms)


def test_brief_free_replies_that_say_their_text_are_not_cut_short():
    lines = ["Yes.", "Okay.", "Sure."]
    takes = zip(synthesised(lines), lines, strict=True)
    replies = [Audio(x, sample_rate=rate, text=line) for (x, rate), line in takes]
    assert compare(replies, [Audio(path, text=text_of(path)) for path in SHORT]).problems == ()


def test_tempo_and_flattening_are_told_apart():
    assert "Tempo" in compare(altered(samples(), tempo=0.8), REPLY).cause
    with pytest.raises(
        AssertionError, match=r"(?s)^reply_flat.flac has drifted: f0_sd low \(-8.*flatter"
    ):
        assert_no_drift(FLAT, REPLY)


def test_fresh_takes_pair_by_what_is_heard_in_any_order(takes):
    report = compare(takes[0], takes[1][::-1])
    assert report.passed
    assert "paired by text" in report.notes[0]
    assert report.golden_turns["turn 1"].name == "turn 6"
    assert abs(report["speech_rate"].change) < 0.08 * report["speech_rate"].golden


def test_a_shift_of_the_whole_set(takes):
    assert (
        compare([altered(*each, semitones=2) for each in takes[0]], takes[1])["f0_mean"].status
        == "high"
    )
    assert (
        compare([altered(*each, tempo=0.82) for each in takes[0]], takes[1])["speech_rate"].status
        == "low"
    )


def test_pauses_that_vanish(takes):
    joined = synthesised(TEXTS[:6], sentence_pause=0)
    assert compare(joined, takes[1])["pause_ratio"].status == "low"


def test_a_minority_of_bad_takes_is_named(takes):
    mixed = [
        altered(*each, semitones=-5) if index in (1, 4) else each
        for index, each in enumerate(takes[0])
    ]
    report = compare(mixed, takes[1])
    assert named(report) == {"turn 2", "turn 5"}
    assert {each.turn for each in report.by_turn[:2]} == named(report)
    worst = report.by_turn[0]
    assert "f0_mean" in worst.moved
    assert worst.values["f0_mean"] / worst.golden["f0_mean"] == pytest.approx(0.75, abs=0.05)


def test_tolerance_replaces_the_rule_in_units_or_percent():
    slightly_higher = (samples(), round(RATE * 1.02))
    assert compare(slightly_higher, REPLY).passed
    for tolerance, passes in [("1%", False), ("3 %", True), (2, False), (6.0, True)]:
        assert compare(slightly_higher, REPLY, tolerance={"f0_mean": tolerance}).passed == passes
    assert compare(FLAT, REPLY, tolerance={"f0_sd": "90%", "f0_range": 100}).passed
    with pytest.raises(ProsodyError, match="such as '10%'"):
        compare(REPLY, REPLY, tolerance={"f0_mean": "a lot"})


def test_too_little_audio_is_said():
    assert any("too little audio" in note for note in compare(SHORT[0], SHORT[0]).notes)


def test_nothing_unmeasured_passes():
    quiet = (silence(3), RATE)
    for audio, golden in [(quiet, REPLY), (REPLY, quiet), ([REPLY, quiet], REPLY), (quiet, quiet)]:
        assert not compare(audio, golden).passed
    wrong_text = compare(
        [REPLY, Audio(SHORT[0], text="Something else entirely, at length.")], REPLY
    )
    assert drifted(wrong_text)["speech_rate"] == "unmeasured"


def test_having_no_pause_is_a_value():
    unbroken = Audio(REPLY, words=[("word", step / 3, step / 3 + 0.3) for step in range(51)])
    assert drifted(compare(unbroken, REPLY, "mean_pause_duration")) == {
        "mean_pause_duration": "low"
    }


def test_a_real_agent_against_its_other_turns(data):
    turns = sorted(data.glob("audio/agent/*.flac"))[:24]
    assert compare(turns[::2], turns[1::2]).passed


def test_a_new_line_does_not_unpair_the_others(takes):
    higher = [(audio, round(rate * 1.045)) for audio, rate in takes[1]]
    report = compare([*higher, SHORT[2]], takes[1])
    assert report["f0_mean"].status == "high"
    assert "7 against 6 golden, 6 paired by text, 1 new, 0 missing" in report.notes[0]
    assert report.golden_turns["turn 3"].name == "turn 3"
    assert "goodbye.flac" not in report.golden_turns


@pytest.mark.parametrize("metrics", [None, "pitch"])
@pytest.mark.parametrize("count", [1, 4, 6])
def test_turns_cut_to_almost_nothing_fail(takes, metrics, count):
    cut = [(audio[: round(0.45 * rate)], rate) for audio, rate in takes[1][:count]]
    report = compare([*cut, *takes[1][count:]], takes[1], metrics)
    assert named(report) == {f"turn {number + 1}" for number in range(count)}


def test_a_turn_that_is_short_on_both_sides_is_no_problem():
    turns = [*SHORT, (samples()[: RATE // 2], RATE)]
    assert compare(turns, turns).passed


def test_pitch_alone_catches_a_wrong_sample_rate():
    assert not compare((samples(), round(RATE * 24_000 / 22_050)), REPLY, "pitch").passed


@pytest.mark.parametrize("text", [None, text_of(REPLY)], ids=["heard", "with text"])
@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda audio: audio[: round(1.9 * RATE)], "lacks"),
        (lambda audio: np.tile(audio, 2), "adds"),
    ],
    ids=["stopped", "looped"],
)
def test_a_take_that_says_other_words_fails_with_them(spoil, words, text):
    report = compare(Audio(spoil(samples()), sample_rate=RATE, text=text), Audio(REPLY, text=text))
    (problem,) = report.problems
    assert problem.message.startswith(f'{words} "')
    assert report["duration"].fails
    assert not any(report[name].is_flagged for name in ("f0_mean", "speech_rate"))


def test_free_wording_passes_and_is_never_shown_as_a_golden_turn(takes):
    report = compare(takes[0][:3], takes[1][3:])
    assert report.passed
    assert report["duration"].status == "not_applicable"
    assert not report.golden_turns
    assert [each.golden for each in report.by_turn] == [{}] * 3
    assert drifted(compare(takes[0][0], REPLY, "duration")) == {"duration": "unmeasured"}


def test_no_line_slips_out_of_a_script(takes):
    new, golden = takes
    assert named(compare(new[:1], golden)) == {f"golden turn {number}" for number in range(2, 7)}
    assert named(compare(new[:5], golden[:4])) == {"turn 5"}
    assert named(compare([*new[:3], new[5]], golden[:4])) == {"turn 4", "golden turn 4"}
    assert len(compare([*new[:2], new[5]], golden[:5]).problems) == 4


@pytest.mark.parametrize("text", ["Okay.", "What is your date of birth?"])
def test_a_short_line_is_judged_on_what_it_has(text):
    first, second = (
        Audio(each[0], sample_rate=each[1], text=text) for each in synthesised([text] * 2)
    )
    report = compare(first, second)
    assert report.passed
    assert {report[name].status for name in ("f0_mean", "speech_rate", "duration")} == {"ok"}


def test_duration_shows_tempo_in_a_language_that_the_word_timer_does_not_know(takes):
    def german(side, tempo):
        stretched = (altered(*each, tempo=tempo) for each in side)
        return [Audio(audio, sample_rate=rate, language="de") for audio, rate in stretched]

    for tempo in (1.15, 1.5):
        report = compare(german(takes[0][:4], tempo), german(takes[1][:4], 1))
        assert report["speech_rate"].status == "not_applicable"
        assert drifted(report)["duration"] == "low"


@pytest.mark.parametrize("hz", [100, 85, 70])
def test_a_deep_voice_that_falls_is_seen_to_fall(hz):
    def at(hertz):
        return samples(MALE), round(RATE * hertz / measure(MALE, "f0_mean")["f0_mean"])

    result = compare(at(hz * 2 ** (-2 / 12)), at(hz), "f0_mean")["f0_mean"]
    assert result.status == "low"
    assert result.value == pytest.approx(hz * 2 ** (-2 / 12), rel=0.04)


def test_a_value_that_the_floor_has_bent_says_so(data):
    assert (
        "under the protocol's floor"
        in measure(data / "audio/tts/kokoro_bm_lewis.mp3", "pitch").caveats["f0_mean"]
    )
    assert not measure([MALE], "pitch").caveats
