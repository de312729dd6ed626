import numpy as np
import pytest

from pytest_prosody import Audio, ProsodyError, Settings, assert_in_regime, evaluate, load_reference
from speech import FLAT, MALE, RATE, REPLY, RUSHED, SHORT, altered, samples, silence


def statuses(report):
    return {name: report[name].status for name in report if report[name].status != "ok"}


def test_a_good_voice_passes_and_each_result_is_consistent():
    report = evaluate(REPLY, stratum="female", band=(5, 95))
    assert report.passed
    assert len(report.results) == 7
    for result in report.results.values():
        assert result.deviation == result.percentile - 50
        assert result.band[0] < result.value < result.band[1]
        assert result.stratum == "sex=female"


def test_spoiled_copies_and_the_wrong_sex_fail():
    assert statuses(evaluate(FLAT, "pitch")) == {"f0_sd": "low", "f0_range": "low"}
    assert evaluate(RUSHED)["speech_rate"].status == "high"
    assert not evaluate(MALE, stratum="female")


def test_failure_text_leads_with_the_verdict():
    with pytest.raises(AssertionError) as failure:
        assert_in_regime(FLAT, ["f0_sd", "speech_rate"], "female")
    lines = [" ".join(line.split()) for line in str(failure.value).splitlines()]
    assert lines[0] == (
        "reply_flat.flac is out of regime: f0_sd low "
        "(3.7 Hz: the pitch is flatter than 99% of women in English conversation)"
    )
    assert lines[2].startswith("f0_sd LOW 3.7 Hz")
    assert lines[2].endswith("0.0 women (sex=female)")


def test_a_lesser_flag_fails_only_when_metrics_or_a_band_are_named():
    low_voice = altered(samples(), semitones=-4.7)
    bare = evaluate(low_voice, stratum="female")
    assert (bare.passed, bare["f0_mean"].status) == (True, "low")
    assert not evaluate(low_voice, "f0_mean", "female").passed
    assert not evaluate(low_voice, stratum="female", band=(5, 95)).passed
    assert not evaluate(low_voice, stratum="female", settings=Settings(protocol="paper")).passed


def test_bounds_replace_the_band_and_always_count():
    report = evaluate(REPLY, bounds={"speech_rate": (150, 190)})
    assert (report.passed, report["speech_rate"].status, report["speech_rate"].band) == (
        False,
        "high",
        (150, 190),
    )
    assert not evaluate(REPLY, "f0_mean", bounds={"speech_rate": (None, 190)}).passed
    assert evaluate(FLAT, "f0_sd", bounds={"f0_sd": (1, None)}).passed


def test_a_one_sided_band():
    assert evaluate(FLAT, "f0_sd", band=(0, 95)).passed


def test_short_speech_gets_a_wider_band_and_says_so():
    report = evaluate(SHORT[0])
    result, plain = report["speech_rate"], load_reference().lookup("speech_rate")
    assert result.band[0] < plain.value_at(5) - 20
    assert result.unadjusted_percentile == plain.percentile_of(result.value) != result.percentile
    assert any("widened" in note for note in report.notes)


def test_the_papers_protocol_to_the_letter():
    paper = Settings(protocol="paper")
    assert "12.1 s" in evaluate(SHORT[0], settings=paper)["speech_rate"].reason
    result = evaluate(REPLY, settings=paper)["speech_rate"]
    assert result.band[0] == load_reference().lookup("speech_rate").value_at(5)


def test_a_turn_too_short_to_expect_a_pause_is_not_failed_for_having_none():
    report = evaluate((samples()[round(15 * RATE) :], RATE), band=(5, 95))
    assert report["pause_ratio"].value == 0
    assert statuses(report) == {"mean_pause_duration": "not_applicable"}
    assert report.passed


def test_long_speech_with_no_pause_is_low():
    words = [("word", step / 3, step / 3 + 0.3) for step in range(51)]
    report = evaluate(Audio(REPLY, words=words))
    assert (report["pause_ratio"].status, report["mean_pause_duration"].status) == ("low", "low")
    assert not report.passed


def test_silence_is_unmeasured_and_fails():
    with pytest.raises(
        AssertionError, match=r"^audio is unmeasured \(all metrics\): There is no voiced"
    ):
        assert_in_regime((silence(3), RATE))


@pytest.mark.parametrize("metrics", [None, "pitch", "rhythm"])
def test_a_silent_turn_is_named(metrics):
    report = evaluate([*SHORT, (silence(2), RATE)], metrics)
    assert [(each.turn, each.message) for each in report.problems] == [("turn 4", "has no speech")]
    assert not report.passed


@pytest.mark.parametrize("stratum", [None, "female"])
def test_three_male_turns_in_ten_are_named(stratum):
    male = [(samples(MALE)[start * RATE : (start + 6) * RATE], RATE) for start in (0, 6, 12)]
    report = evaluate([*SHORT, *SHORT, REPLY, *male], "pitch", stratum)
    assert [each.turn for each in report.problems] == ["turn 8", "turn 9", "turn 10"]
    assert not evaluate([*SHORT, REPLY], "pitch", stratum).problems


def test_a_real_agents_turns_pass_together(data):
    assert evaluate(sorted(data.glob("audio/agent/call[01]*")), stratum="female").passed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"band": (95, 5)}, "rising"),
        ({"band": (0.05, 0.95)}, "run to 100"),
        ({"band": (0, 100)}, "nothing could fail"),
        ({"bounds": {"speech_rate": (190, 150)}}, r"\(low, high\)"),
        ({"bounds": {"speech_rate": (None, None)}}, r"\(low, high\)"),
        ({"bounds": {"speach_rate": (1, 2)}}, "Did you mean"),
        ({"metrics": []}, "empty"),
        ({"stratum": "woman"}, "Unknown stratum"),
        ({"reference": "missing.json"}, "cannot be read"),
    ],
)
def test_bad_arguments_are_refused_before_any_audio_is_read(arguments, message):
    with pytest.raises(ProsodyError, match=message):
        evaluate("missing.wav", **arguments)


def test_a_beep_among_the_turns_is_named():
    beep = np.sin(2 * np.pi * 200 * np.arange(3 * RATE) / RATE)
    (problem,) = evaluate([REPLY, (beep, RATE)], "pitch", "female").problems
    assert problem.message == "is a steady tone at 200 Hz"
