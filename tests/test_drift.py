from dataclasses import replace

import numpy as np
import pytest

from benchmarks.texts import TEXTS
from pytest_prosody import Audio, ProsodyError, assert_no_drift, compare
from pytest_prosody.checks.drift import statistics
from pytest_prosody.checks.drift.pairing import pair
from pytest_prosody.checks.drift.takes import Take
from pytest_prosody.extraction.measures import MEASURES
from speech import FLAT, MALE, RATE, REPLY, SHORT, altered, encoded, samples, silence, synthesised


def drifted(report):
    return {name: report[name].status for name in report if report[name].fails}


@pytest.fixture(scope="module")
def takes():
    """Two fresh takes of each of six texts."""
    return [synthesised(TEXTS[:6], seed) for seed in (1, 2)]


@pytest.mark.parametrize(
    "form",
    [
        lambda: encoded(samples()),
        lambda: encoded(samples(), format="MP3"),
        lambda: (samples() / 2, RATE),
    ],
    ids=["WAV", "MP3", "6 dB quieter"],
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


def test_tempo_and_flattening_are_told_apart():
    assert "Tempo" in compare(altered(samples(), tempo=0.8), REPLY).cause
    with pytest.raises(
        AssertionError, match=r"(?s)^reply_flat.flac has drifted: f0_sd low \(-8.*flatter"
    ):
        assert_no_drift(FLAT, REPLY)


def test_fresh_takes_pair_by_what_is_heard_in_any_order(takes):
    report = compare(takes[0], takes[1][::-1])
    assert "paired by text" in report.notes[0]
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
    assert {each.turn for each in compare(mixed, takes[1]).problems} >= {"turn 2", "turn 5"}


def test_too_little_voice_is_not_called_another_voice():
    assert not compare(
        [*SHORT, REPLY, (samples(MALE)[: 2 * RATE], RATE)], [*SHORT, REPLY], "pitch"
    ).problems
    assert compare([*SHORT, REPLY, MALE], [*SHORT, REPLY], "pitch").problems[0].turn == MALE.name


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
    turns = sorted(data.glob("audio/agent/*.flac"))[:40]
    assert compare(turns[::2], turns[1::2]).passed


TAKE = Take(
    name="",
    values={},
    voiced_seconds=4,
    speech_seconds=7,
    pauses=3,
    pitch_unreliable=False,
    text=None,
    heard=None,
)


@pytest.mark.parametrize(
    ("count", "paired", "noisiness"), [(1, True, 1), (3, True, 1), (10, True, 3), (20, False, 3)]
)
def test_false_alarms_are_controlled_even_for_a_voice_noisier_than_the_default(
    count, paired, noisiness
):
    random = np.random.default_rng(0)
    sd = noisiness * MEASURES["f0_mean"].noise.same_text / 2

    def draw(levels):
        values = 200 * np.exp(levels + random.normal(0, sd, count))
        return [
            replace(TAKE, values={"f0_mean": value}, text=str(index if paired else value))
            for index, value in enumerate(values)
        ]

    shifts = outliers = 0
    for _ in range(500):
        levels = random.normal(0, 0.05 * paired, count)
        pairing = pair(draw(levels), draw(levels))
        assert pairing.same_text == paired
        shift = statistics.estimate_shift(pairing, "f0_mean", 0.02)
        shifts += abs(shift.value - shift.golden) > shift.margin
        outliers += bool(statistics.outlying_takes(pairing, "f0_mean", 0.005))
    assert shifts <= 20
    assert outliers <= 35


def test_a_new_line_does_not_unpair_the_others(takes):
    higher = [(audio, round(rate * 1.045)) for audio, rate in takes[1]]
    report = compare([*higher, SHORT[2]], takes[1])
    assert report["f0_mean"].status == "high"
    assert any("only screened: goodbye.flac" in note for note in report.notes)
    assert report.golden_turns["turn 3"].name == "turn 3"
    assert [each.turn for each in compare([*takes[1], MALE], takes[1]).problems] == [MALE.name]


@pytest.mark.parametrize("metrics", [None, "pitch"])
def test_turns_cut_too_short_to_measure_fail(takes, metrics):
    cut = [(audio[: round(0.45 * rate)], rate) for audio, rate in takes[1][:4]]
    assert len(compare([*cut, *takes[1][4:]], takes[1], metrics).problems) == 4


def test_a_turn_that_is_short_on_both_sides_is_no_problem():
    turns = [*SHORT, (samples()[: RATE // 2], RATE)]
    assert compare(turns, turns).passed


def test_pitch_alone_catches_a_wrong_sample_rate():
    assert not compare((samples(), round(RATE * 24_000 / 22_050)), REPLY, "pitch").passed
