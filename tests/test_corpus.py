"""Reading corpora, and the statistics made from their rows."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from benchmarks.simulated_rows import simulated_rows
from pytest_prosody import ProsodyError, evaluate, load_reference, measure
from pytest_prosody.cli.main import main
from pytest_prosody.corpus import calibration, effects, rows, sheets, sources, tabulation
from speech import MALE, REPLY, SHORT, encoded, samples


def build(source, *options):
    return main(["reference", "build", str(source), "--output=table.json", *options])


def built_rows():
    return rows.read_rows(sheets.read_sheet(Path("table.rows.csv")))


def pooled_rates(frame):
    return {
        each.metric: each.pooled for each in calibration.calibrate(frame) if each.group == "pooled"
    }


@pytest.fixture(scope="module")
def simulated():
    return simulated_rows(130_000)


def test_the_papers_effects_are_recovered(simulated):
    found = {
        (each.metric, each.variable): each.value
        for each in effects.effects(simulated, effects.groupings(simulated))
    }
    assert found["f0_mean", "sex"] == pytest.approx(-0.957, abs=0.01)
    assert found["f0_sd", "sex"] == pytest.approx(-0.635, abs=0.03)
    assert found["f0_sd", "arousal"] == pytest.approx(0.544, abs=0.03)
    assert found["speech_rate", "arousal"] == pytest.approx(0.187, abs=0.02)
    assert found["pause_ratio", "arousal"] == pytest.approx(-0.17, abs=0.02)
    assert found["speech_rate", "age"] == pytest.approx(0.016, abs=0.006)


def test_pooled_bands_over_flag_the_outer_sextiles_and_matched_ones_do_not(simulated):
    found = {(each.metric, each.group): each for each in calibration.calibrate(simulated)}
    assert found["f0_sd", "arousal=S1"].pooled.low > 15
    assert found["f0_sd", "arousal=S6"].pooled.high > 15
    for each in found.values():
        assert 9 <= each.matched.total <= 11
        assert each.matched.interval[0] < each.matched.total < each.matched.interval[1]


def test_a_table_has_edges_from_the_data_and_every_cross(simulated):
    table = tabulation.tabulate(simulated, "simulated")
    assert table.variables.edges["arousal"][2] == pytest.approx(simulated.arousal.median())
    stratum = "sex=female,age=30-59,arousal=S6,dominance=S5"
    assert table.lookup("speech_rate", stratum).stratum == stratum
    women = simulated.f0_mean[simulated.sex == "female"]
    assert table.lookup("f0_mean", "female").value_at(5) == pytest.approx(
        women.quantile(0.05), rel=0.002
    )


def test_the_split_holds_out_whole_speakers_whatever_the_row_order(simulated):
    speakers = simulated.speaker[:5000]
    folds = pd.Series(calibration.folds_of(speakers), speakers.index)
    assert folds.groupby(speakers).nunique().max() == 1
    assert list(calibration.folds_of(speakers[::-1])) == list(folds[::-1])


def test_bands_from_twenty_speakers_flag_ten_percent_of_others():
    bands = np.array(
        [
            tabulation.quantiles(each)
            for each in np.random.default_rng(0).normal(100, 10, (2000, 20))
        ]
    )
    low, high = bands[:, calibration._BAND].T
    assert np.mean(norm.cdf(low, 100, 10) + norm.sf(high, 100, 10)) == pytest.approx(0.1, abs=0.01)


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_rows_come_back_as_they_were_and_text_stays_text(tmp_path, suffix):
    texts = ["=1+1", "007", "'quoted", "NA", "-x", 'a,b"c']
    frame = rows.as_frame(
        [
            {
                "speaker": text,
                "recording": text,
                "accent": text.lower(),
                "age": age,
                "f0_mean": 100 / 3,
            }
            for text, age in zip(texts, [20.5, "60+"] * 3, strict=True)
        ]
    )
    rows.write_rows(frame, tmp_path / f"rows{suffix}")
    again = rows.read_rows(sheets.read_sheet(tmp_path / f"rows{suffix}"))
    columns = ["speaker", "recording", "accent", "age", "f0_mean"]
    assert again[columns].to_numpy().tolist() == frame[columns].to_numpy().tolist()
    assert suffix != ".csv" or "\n'=1+1,'=1+1," in (tmp_path / "rows.csv").read_text()


@pytest.mark.parametrize(
    "content",
    [
        "audio,speaker,sex,arousal\nclips/é.wav,007,female,0.5\n",
        "audio,speaker,sex,arousal,age\nclips/é.wav,007,female\xa0,0.5,NA\n",
        "\ufeffAudio ; SPEAKER;Sex;Arousal;;\r\n;;;;;\r\nclips\\é.wav ; 007;F;0,5;;\r\n\r\n",
        '\n"audio"\t"speaker"\t"sex"\t"arousal"\n"clips/é.wav"\t"007"\t"Female"\t".50"',
    ],
)
def test_manifests_as_spreadsheets_save_them(tmp_path, content):
    (tmp_path / "m.csv").write_bytes(content.encode())
    (channel,) = sources.manifest_channels(sheets.read_sheet(tmp_path / "m.csv"))
    assert (channel.audio, channel.speaker) == (tmp_path / "clips/é.wav", "007")
    assert channel.labels == {"sex": "female", "arousal": 0.5}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"Our corpus\naudio,speaker\na.wav,1", "first row"),
        (b"file,speaker\na.wav,1", "`audio` or `words`"),
        (b"audio,speaker\na.wav,", "m.csv:2: The row needs a speaker"),
        (b"audio,speaker\na.wav,1\na.wav,2", "m.csv:3: a.wav is also on line 2"),
        (b"audio,speaker,arousal\na.wav,1,45%", "m.csv:2: .*from 0 to 1"),
        (b"audio,speaker,text\na.wav,1,Hi, there", "line 2 has more cells"),
        (b"audio,speaker,Speaker\na.wav,1,2", "twice"),
        (b"audio,speaker\n\xe9.wav,1", "CSV UTF-8"),
    ],
)
def test_a_bad_manifest_names_the_cause(tmp_path, content, message):
    (tmp_path / "m.csv").write_bytes(content)
    with pytest.raises(ProsodyError, match=message):
        sources.manifest_channels(sheets.read_sheet(tmp_path / "m.csv"))


def test_a_seamless_folder_is_measured_with_its_own_times(project):
    folder = project.path / "seamless/improvised/dev/0000"
    folder.mkdir(parents=True)
    for number in range(1, 5):
        words = [
            {"word": "a", "start": step / 2, "end": step / 2 + 0.25} for step in range(20 + number)
        ]
        content = {
            "metadata:vad": [
                {"start": 0, "end": 7},
                {"start": 7.5, "end": 15},
                {"start": 16.5, "end": 17},
            ],
            "metadata:transcript": [{"words": [*words, {"word": "1", "start": None, "end": None}]}],
        }
        base = folder / f"V00_S0644_I0000012{number}_P079{min(number, 3)}"
        base.with_suffix(".json").write_text(json.dumps(content))
        if number < 4:
            base.with_suffix(".wav").write_bytes(encoded(samples()))
    assert build("seamless", "--min-speakers=3", "--workers=1", "--model=/no/model/is/needed") == 0
    frame = built_rows()
    assert list(frame.speaker) == ["P0791", "P0792", "P0793", "P0793"]
    assert list(frame.speech_rate) == [84, 88, 92, 96]
    assert list(frame.f0_mean.isna()) == [False, False, False, True]
    assert (
        load_reference("table.json").lookup("speech_rate", "subset=improvised").stratum
        == "subset=improvised"
    )


def test_a_built_table_is_selected_everywhere_and_own_labels_are_strata(project, capsys):
    lines = [f"{path},{index},Call Centre" for index, path in enumerate([REPLY, *SHORT])]
    Path("m.csv").write_text(
        "\n".join(["audio,speaker,Team", *lines, f"{MALE},9,other", "gone.wav,8,other"])
    )
    assert build("m.csv", "--workers=1") == 2
    assert "needs 20 measured speakers" in capsys.readouterr().err
    assert build("m.csv", "--workers=1", "--min-speakers=3") == 0
    out, err = capsys.readouterr()
    assert "5 resumed, 1 skipped" in out
    assert "skipped gone.wav" in err
    assert built_rows().f0_sd[0] == measure(REPLY)["f0_sd"]
    table = Path("table.json").read_bytes()
    assert build("table.rows.csv", "--min-speakers=3") == 0
    assert Path("table.json").read_bytes() == table
    project.makeini("[pytest]\nprosody_reference = table.json\nprosody_stratum = team=call centre")
    project.makefile(
        ".prosody.yaml",
        own="cases: [{name: a, audio: clips/reply.flac, stratum: {team: other}, reference: table.json}]",
    )
    project.makepyfile("""
        import pytest
        def test_ini(prosody):
            assert prosody.assert_in_regime("clips/reply.flac")["f0_sd"].stratum == "team=call centre"
        @pytest.mark.prosody(reference="table.json", stratum="team=other")
        def test_marker(prosody_stratum):
            assert prosody_stratum["f0_sd"].provenance.channels == 5
    """)
    project.runpytest_subprocess().assert_outcomes(passed=3)


def test_missing_traits_are_predicted_on_request(project, data):
    Path("m.csv").write_text(
        "\n".join(["audio,speaker,sex", *(f"{p},{p.stem},male" for p in SHORT)])
    )
    tiny = f"--vox-profile={data / 'vox-profile-tiny'}"
    assert (
        build("m.csv", "--traits", tiny, "--metrics=pitch", "--workers=1", "--min-speakers=3") == 0
    )
    frame = built_rows()
    assert set(frame.sex) == {"male"}
    assert frame.arousal.between(0, 1).all()
    assert set(frame.model_predicted) == {"age arousal dominance"}


def test_real_read_speech_is_calibrated(project, data):
    readers = pd.read_csv(data / "audio/read/manifest.csv")[::2]
    readers["audio"] = [data / "audio/read" / name for name in readers["audio"]]
    readers.to_csv("manifest.csv", index=False)
    assert build("manifest.csv", "--min-speakers=10") == 0
    rates = pooled_rates(built_rows())
    assert len(rates) == 7
    assert all(rate.interval[0] < 10 < rate.interval[1] for rate in rates.values())
    assert main(["reference", "effects", "table.rows.csv", "--plots=plots"]) == 0
    assert Path("plots/sex.png").read_bytes().startswith(b"\x89PNG")


def test_real_meeting_times_are_calibrated_and_their_pauses_are_not_compared(project, data):
    words = pd.read_csv(data / "timings/ami_words.csv.gz", keep_default_na=False)
    with Path("ami.jsonl").open("w") as manifest:
        for (_, speaker, sex), part in words.groupby(["channel", "speaker", "sex"]):
            timed = part[["word", "start", "end"]].to_numpy().tolist()
            print(json.dumps({"speaker": speaker, "sex": sex, "words": timed}), file=manifest)
    assert build("ami.jsonl", "--protocol=paper", "--workers=1") == 0
    rates = pooled_rates(built_rows())
    assert set(rates) == {"speech_rate", "articulation_rate", "pause_ratio", "mean_pause_duration"}
    for name in ("speech_rate", "articulation_rate"):
        assert rates[name].interval[0] < 10 < rates[name].interval[1]
    # Over 5% of the channels have no pause by these times, so nothing can lie below the band.
    for name in ("pause_ratio", "mean_pause_duration"):
        assert (rates[name].low, rates[name].high) == (0, pytest.approx(5, abs=2))
    report = evaluate(REPLY, reference="table.json")
    assert (report["speech_rate"].status, report["pause_ratio"].status) == ("ok", "unmeasured")
    assert "do not compare" in report["pause_ratio"].reason
    assert not report.passed


def test_own_labels_may_be_numbers_or_the_word_auto(project, simulated):
    labelled = simulated[::300][:400].assign(line=["auto", "home"] * 200, tier=["1", "2"] * 200)
    Path("table.json").write_text(tabulation.tabulate(labelled, "own").to_text())
    assert (
        evaluate(REPLY, "f0_sd", "line=auto", reference="table.json")["f0_sd"].stratum
        == "line=auto"
    )
    project.makefile(
        ".prosody.yaml", own="cases: [{name: a, audio: clips/reply.flac, stratum: {tier: 1}}]"
    )
    assert main(["check", "own.prosody.yaml", "--reference=table.json", "--metrics=f0_sd"]) == 0


def test_a_setting_named_like_a_metric_is_not_taken_for_a_measurement(project, capsys):
    Path("m.csv").write_text("audio,speaker,speech_rate\nclips/reply.flac,a,1.1")
    assert build("m.csv") == 2
    assert "'speech_rate'. Rename it" in capsys.readouterr().err


def test_a_row_with_an_impossible_path_does_not_stop_the_rest(project, capsys):
    lines = [f"{path},{path.stem}," for path in SHORT] + [f"{REPLY},a,{'word ' * 40_000}"]
    Path("m.csv").write_text("\n".join(["audio,speaker,words", *lines]))
    assert build("m.csv", "--workers=1", "--min-speakers=3") == 0
    assert "3 channels, 0 resumed, 1 skipped" in capsys.readouterr().out
