import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_prosody import ProsodyError, load_reference
from pytest_prosody.extraction.rhythm import rhythm_metrics
from pytest_prosody.metrics import METRICS
from pytest_prosody.reference.strata import SEXTILES, STATES
from reference_tables import build, human_speech

TABLE = load_reference()
any_entry = st.sampled_from(TABLE.entries)
any_length = st.none() | st.floats(0.5, 100)


def flag_rate(band, population):
    return (
        population.percentile_of(band.value_at(5))
        + 100
        - population.percentile_of(band.value_at(95))
    )


def test_the_committed_table_is_what_the_script_builds():
    assert build.TABLE.read_text(encoding="utf-8") == build.build().to_text()


@pytest.mark.parametrize("metric", METRICS)
def test_quartiles_are_table_1_and_medians_by_sex_table_2(metric):
    quartiles = [TABLE.lookup(metric).value_at(each) for each in (25, 50, 75)]
    assert quartiles == pytest.approx(
        build.published(metric, "pooled", "p25", "p50", "p75"), rel=0.01
    )
    for sex in ("female", "male"):
        (median,) = build.published(metric, f"sex={sex}", "p50")
        assert TABLE.lookup(metric, sex).value_at(50) == pytest.approx(median, rel=0.01)


def test_quartiles_are_those_of_every_box_plot():
    assert len(build.BOXES) == 36
    for box in build.BOXES.itertuples():
        found = TABLE.lookup(box.metric, box.stratum)
        assert found.stratum == box.stratum.replace(";", ",")
        quartiles = [found.value_at(each) for each in (25, 50, 75)]
        assert quartiles == pytest.approx([box.p25, box.p50, box.p75], abs=1.5 * box.pixel)


@pytest.mark.parametrize("state", STATES)
@pytest.mark.parametrize("metric", ["f0_sd", "f0_range", "speech_rate", "pause_ratio"])
def test_sextiles_mix_back_to_the_pooled_tails(metric, state):
    for tail in (5, 95):
        edge = TABLE.lookup(metric).value_at(tail)
        mixed = np.mean(
            [TABLE.lookup(metric, {state: each}).percentile_of(edge) for each in SEXTILES]
        )
        assert mixed == pytest.approx(tail, abs=1)


@pytest.mark.parametrize("sextile", SEXTILES)
def test_the_two_sexes_mix_back_to_their_sextile(sextile):
    median = TABLE.lookup("f0_sd", {"arousal": sextile}).value_at(50)
    sexes = [TABLE.lookup("f0_sd", {"sex": sex, "arousal": sextile}) for sex in ("female", "male")]
    weights = [each.provenance.channels for each in sexes]
    assert np.average(
        [each.percentile_of(median) for each in sexes], weights=weights
    ) == pytest.approx(50, abs=0.5)


@pytest.mark.parametrize(
    ("metric", "stratum"),
    [
        ("f0_mean", "sex=male"),
        ("f0_mean", "sex=female"),
        ("f0_sd", "arousal=S1"),
        ("f0_sd", "arousal=S6"),
        ("pause_ratio", "arousal=S6"),
    ],
)
def test_the_pooled_flag_rates_of_table_5_are_predicted(metric, stratum):
    (expected,) = build.published(metric, stratum, "pooled_flag_percent")
    assert flag_rate(TABLE.lookup(metric), TABLE.lookup(metric, stratum)) == pytest.approx(
        expected, abs=3
    )


def test_every_distribution_says_how_it_is_known():
    assert {each.provenance.method for _, each in TABLE.entries} == {
        "traced",
        "fitted",
        "shifted",
        "combined",
    }
    assert all(
        "2606.31055" in each.provenance.source and each.provenance.channels > 0
        for _, each in TABLE.entries
    )


@given(
    any_entry,
    any_length,
    st.lists(st.floats(allow_nan=False) | st.floats(0, 400) | st.floats(0, 1), min_size=2),
)
def test_percentiles_are_monotone_and_finite(entry, seconds, values):
    stratum, distribution = entry
    found = TABLE.lookup(distribution.metric, stratum, seconds)
    percentiles = [found.percentile_of(value) for value in sorted(values)]
    assert percentiles == sorted(percentiles)
    assert 0 <= percentiles[0] <= percentiles[-1] <= 100


@given(any_entry, any_length, st.floats(1, 99))
def test_value_at_undoes_percentile_of(entry, seconds, percentile):
    found = TABLE.lookup(entry[1].metric, entry[0], seconds)
    value = found.value_at(percentile)
    assert found.value_at(found.percentile_of(value)) == pytest.approx(value, abs=1e-6)


@pytest.mark.parametrize("metric", METRICS)
def test_widening_grows_as_speech_shortens_and_fades_at_30_seconds(metric):
    lows = [TABLE.lookup(metric, seconds=each).value_at(5) for each in (3, 10, 20, 29.9, 30, None)]
    assert lows[0] < lows[1] < lows[2] < lows[5] == lows[4] == pytest.approx(lows[3], rel=0.005)


def test_held_out_speakers_are_flagged_as_often_at_every_length(data):
    stretches = [each for channel in human_speech.meeting_channels(data, True) for each in channel]
    for seconds in (3, 5, 10, 20):
        band = TABLE.lookup("speech_rate", seconds=seconds)
        cut = (window for each in stretches for window in human_speech.windows(each, seconds))
        rates = np.array([rhythm_metrics([window])["speech_rate"] for window in cut])
        assert np.mean((rates < band.value_at(5)) | (rates > band.value_at(95))) == pytest.approx(
            0.1, abs=0.04
        )


@pytest.mark.parametrize(
    ("metric", "stratum", "used"),
    [
        ("f0_sd", None, "pooled"),
        ("f0_sd", " Pooled", "pooled"),
        ("f0_sd", "FEMALE", "sex=female"),
        ("f0_sd", "Sex = Female, Arousal = HIGH", "sex=female,arousal=S6"),
        ("f0_sd", {"AROUSAL": "s3", "dominance": "low"}, "arousal=S3"),
        ("f0_sd", {"arousal": 0.3769}, "arousal=S1"),
        ("f0_sd", {"arousal": np.float32(0.38)}, "arousal=S2"),
        ("f0_sd", "dominance=0.62", "dominance=S6"),
        ("f0_sd", "age=60+", "pooled"),
        ("f0_mean", "female,arousal=high", "sex=female"),
        ("f0_mean", {"sex": "male", "age": 29}, "sex=male,age=18-29"),
        ("f0_mean", {"sex": "male", "age": 29.5}, "sex=male,age=30-59"),
        ("f0_mean", {"sex": "male", "age": 17}, "sex=male"),
        ("speech_rate", "sex=male,age=59.5", "age=60+"),
        ("speech_rate", "sex=male,age=40,dominance=S2", "dominance=S2"),
        ("articulation_rate", "sex=male,arousal=low", "sex=male"),
    ],
)
def test_the_closest_stratum_is_used_and_named(metric, stratum, used):
    assert TABLE.lookup(metric, stratum).stratum == used


@pytest.mark.parametrize(
    ("stratum", "message"),
    [
        ("femal", "Did you mean 'female'"),
        ("arousel=high", "Did you mean 'arousal'"),
        ("high", "could be arousal or dominance"),
        ("arousal=3", "a score from 0 to 1"),
        ({"arousal": True}, "a score from 0 to 1"),
        ({"age": -1}, "a number of years"),
        ("female,male", "twice"),
        ("auto", "needs audio"),
        (["female"], "not a stratum"),
    ],
)
def test_a_bad_stratum_names_the_way_out(stratum, message):
    with pytest.raises(ProsodyError, match=message):
        TABLE.lookup("f0_sd", stratum)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.update(version=2), "Upgrade"),
        (lambda table: table.update(format="other"), "is not a pytest-prosody reference"),
        (lambda table: table["distributions"][0]["quantiles"].reverse(), "damaged"),
        (lambda table: table.pop("instrument"), "damaged"),
    ],
)
def test_a_bad_table_is_refused(tmp_path, change, message):
    table = json.loads(TABLE.to_text())
    change(table)
    (tmp_path / "table.json").write_text(json.dumps(table))
    with pytest.raises(ProsodyError, match=message):
        load_reference(tmp_path / "table.json")
