"""Changes of tempo that a line's length alone cannot show."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import damage
from hearing import hearing
from pytest_prosody import Audio, ProsodyError, compare
from pytest_prosody.checks.drift.baseline_files import Baseline, BaselineFile
from pytest_prosody.checks.drift.comparison import Comparison, Request
from pytest_prosody.checks.drift.sides import Side
from pytest_prosody.checks.drift.takes import Take
from pytest_prosody.extraction.ctc.cadence import cadence_of, letters_and_onsets
from pytest_prosody.extraction.ctc.pieces import FRAME_RATE
from speech import RATE, SHORT, altered, samples, silence, synthesised, text_of

LINE = (
    "I checked with the warehouse, and they have a few left in blue, but none in green, "
    "so tell me whether you would like me to put one aside for you."
)
LETTERS = LINE.lower().replace(",", "").replace(".", " ")
USUAL = np.random.default_rng(0).uniform(2, 5, len(LETTERS))


def said(random, tempo=1.0, pause=0.0, pitch=200.0, letters=LETTERS):
    """A take whose letters vary by 15%, with a pause in the middle that is often long."""
    steps = USUAL * random.lognormal(0, 0.15, len(LETTERS))
    steps[60] += FRAME_RATE * (pause + random.exponential(0.25))
    frames = np.rint(np.append(0, steps.cumsum()) / tempo).astype(int)
    seconds, words = steps.sum() / tempo / FRAME_RATE, len(LINE.split())
    return Take(
        name="audio",
        text="the line",
        heard=LETTERS.strip(),
        words=words,
        values={"f0_mean": pitch, "speech_rate": 60 * words / seconds},
        voiced_seconds=4,
        speech_seconds=seconds,
        pauses=1,
        pitch_unreliable=False,
        above_floor={},
        cadence="".join(map("{}{}".format, letters, np.diff(frames), strict=False)),
    )


def pace(take, golden):
    found = Comparison(Side([take]), Side(golden), Request(["speech_rate"], (), {}))
    return found.results["speech_rate"]


def share_failing(draws=150, golden=said, timed=True, **change):
    random = np.random.default_rng(1)
    failed = 0
    for _ in range(draws):
        take = said(random, **change)
        take = take if timed else replace(take, cadence="")
        failed += pace(take, [golden(random) for _ in range(6)]).fails
    return failed / draws


def test_a_cadence_gives_back_the_letters_and_when_they_were_heard():
    cadence = cadence_of(hearing("it's ok"))
    assert cadence == "i3t6s3 3o3k3 0"
    letters, onsets = letters_and_onsets(cadence)
    assert (letters, onsets.tolist()) == ("its ok ", [0, 3, 9, 12, 15, 18, 21])


@pytest.mark.parametrize("tempo", [1.1, 0.9])
def test_learned_letter_times_show_what_the_length_hides(tempo):
    assert share_failing(tempo=tempo) > 0.85
    assert share_failing(tempo=tempo, timed=False) < 0.3


def test_chance_and_one_long_pause_are_no_change_of_tempo():
    assert share_failing(400) == share_failing(400, timed=False) < 0.01
    assert share_failing(pause=0.5) <= share_failing(pause=0.5, timed=False)


def test_a_voice_that_picks_a_style_for_each_take_gets_no_narrower_limit():
    def lively(random):
        return said(random, pitch=200 * random.lognormal(0, 0.15))

    assert share_failing(golden=lively, tempo=1.1) < 0.3


def test_a_voice_that_picks_a_pace_for_each_take_seldom_fails_for_it():
    random = np.random.default_rng(2)

    def paced():
        return said(random, tempo=random.lognormal(0, 0.05))

    assert np.mean([pace(paced(), [paced() for _ in range(6)]).fails for _ in range(600)]) < 0.01


def test_a_misheard_word_leaves_the_others_to_be_timed():
    assert share_failing(tempo=1.1, letters=LETTERS.replace("warehouse", "were hows")) > 0.7


@settings(max_examples=40)
@given(seed=st.integers(0, 10**6), step=st.sampled_from([1.02, 0.98]))
def test_a_larger_change_of_tempo_never_turns_a_failure_into_a_pass(seed, step):
    golden = [said(np.random.default_rng([seed, take])) for take in range(6)]
    results = [pace(said(np.random.default_rng(seed), step**n), golden) for n in range(14)]
    verdicts = [each.status == ("high" if step > 1 else "low") for each in results]
    assert verdicts == sorted(verdicts)
    for each in results:
        assert each.fails != (each.band[0] <= each.value <= each.band[1])


def test_six_piper_takes_of_one_line_show_a_change_of_tempo():
    takes = synthesised([LINE] * 9, voice="john")
    golden, fresh = takes[:6], takes[6:]

    def status(samples, rate):
        lines = [Audio(x, sample_rate=rate, text=LINE) for x in (samples, *(x for x, _ in golden))]
        return compare(lines[0], lines[1:])["speech_rate"].status

    assert [status(*take) for take in fresh] == ["ok"] * 3
    for tempo, expected in ((1.12, "high"), (0.88, "low")):
        assert [status(*altered(*take, tempo=tempo)) for take in fresh].count(expected) >= 2


@pytest.mark.parametrize("tempo", [0.87, 1.15, 1.5])
def test_a_stretched_copy_fails_in_any_language_and_without_text(tempo):
    golden = samples(SHORT[1])
    stretched = np.concatenate([altered(golden, tempo=tempo)[0], silence(1)])
    takes = [Audio(each, sample_rate=RATE, language="de") for each in (stretched, golden)]
    assert compare(*takes)["duration"].status == ("low" if tempo > 1 else "high")


def test_a_fresh_take_is_no_copy_and_a_coded_one_has_not_drifted():
    golden, text = samples(SHORT[1]), text_of(SHORT[1])
    stored = Audio(golden, sample_rate=RATE, text=text)
    coded = compare(Audio(damage.coded(golden, RATE, "mp3"), sample_rate=RATE, text=text), stored)
    assert coded.passed
    (copy,) = coded.takes
    assert copy.is_the_rendering_of(compare(stored, stored).takes[0])
    for x, rate in synthesised([text] * 3):
        (fresh,) = compare(Audio(x, sample_rate=rate, text=text), stored).takes
        assert not fresh.is_the_rendering_of(copy)


@pytest.mark.parametrize("damaged", [{"cadence": "y2es4"}, {"contour": "no"}])
def test_a_baseline_with_damaged_timing_is_refused(tmp_path, damaged):
    report, file = compare(SHORT[1], SHORT[1]), BaselineFile(tmp_path / "test_it.py", "t", "drift")
    file.write(Baseline(report.instrument, list(report.takes)))
    assert file.read().takes == list(report.takes)
    content = json.loads(file.path.read_text())
    content["takes"][0] |= damaged
    file.path.write_text(json.dumps(content))
    with pytest.raises(ProsodyError, match=next(iter(damaged))):
        file.read()
