"""Loudness, bandwidth, noise floor, leading silence, timbre and question rise."""

import tracemalloc
from itertools import combinations

import numpy as np
import pyloudnorm
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import butter, sosfilt

from benchmarks import damage
from benchmarks.intonation import transposed, with_ending
from pytest_prosody import Audio, compare, evaluate, measure
from pytest_prosody.extraction.bands import band_powers
from speech import MALE, RATE, REPLY, SHORT, samples, silence, synthesised, text_of

SIX = ["loudness", "bandwidth", "noise_floor", "leading_silence", "timbre", "question_rise"]
SPECTRAL = ["loudness", "bandwidth", "noise_floor"]
LINES = ["Yes.", "One moment.", "Let me look that up for you.", "We close at nine on Saturday."]
QUESTIONS = [
    f"{opening} {ending}?"
    for opening in ("Do you mean", "Is it really")
    for ending in ("the morning", "a new one", "the early train", "your own name", "the main line")
]


def value(name, audio, rate=RATE, **options):
    return measure(Audio(audio.astype(np.float32), sample_rate=rate, **options), name)[name]


def named(new, golden, **options):
    """Which of the six fail, for the set or for one take."""
    report = compare(new, golden, **options)
    said = " ".join(problem.message for problem in report.problems)
    failed = {name for name, result in report.results.items() if result.fails}
    return {name for name in SIX if name in failed or f" {name} " in said}


def as_lines(takes, texts):
    pairs = zip(takes, texts, strict=True)
    return [Audio(x.astype(np.float32), sample_rate=rate, text=text) for (x, rate), text in pairs]


@pytest.fixture(scope="module")
def runs():
    """Two fresh takes of each line."""
    takes = synthesised(2 * LINES)
    return takes[: len(LINES)], takes[len(LINES) :]


@pytest.mark.parametrize("rate", [8000, 11_025, 22_050, 44_100, 48_000, 96_000])
def test_a_full_scale_tone_has_the_loudness_that_the_standard_states(rate):
    tone = np.sin(2 * np.pi * 997 * np.arange(2 * rate) / rate)
    assert value("loudness", tone, rate) == pytest.approx(-3.01, abs=0.03)


@pytest.mark.parametrize("path", [REPLY, MALE, *SHORT], ids=lambda path: path.stem)
@pytest.mark.parametrize("rate", [22_050, 48_000])
def test_loudness_agrees_with_pyloudnorm(path, rate):
    # It also counts a last block that is not whole, which the standard leaves out.
    speech = damage.resampled(samples(path), RATE, rate)
    speech = speech[: len(speech) // (rate // 10) * (rate // 10)]
    expected = pyloudnorm.Meter(rate).integrated_loudness(speech)
    assert value("loudness", speech, rate) == pytest.approx(expected, abs=0.1)


def test_loudness_gates_out_silence_and_quiet_turns():
    alone = value("loudness", samples())
    assert value("loudness", np.r_[samples(), silence(30)]) == pytest.approx(alone, abs=0.1)
    turns = [(samples(), RATE), (samples() / 30, RATE)]
    assert measure(turns, "loudness")["loudness"] == pytest.approx(alone, abs=0.2)


@settings(max_examples=15)
@given(st.floats(-90, 6), st.floats(-0.01, 0.01))
def test_gain_moves_loudness_alone_and_an_offset_moves_nothing(db, offset):
    speech = samples(SHORT[1])
    before = measure((speech, RATE), SPECTRAL)
    after = measure((damage.gain(speech + offset, RATE, db), RATE), SPECTRAL)
    # Near its absolute gate, the standard keeps only the loudest blocks.
    assert after["loudness"] == pytest.approx(before["loudness"] + db, abs=0.05 if db > -30 else 5)
    assert after["bandwidth"] == pytest.approx(before["bandwidth"], rel=0.01)
    assert after["noise_floor"] == pytest.approx(before["noise_floor"], abs=0.2)


@given(st.integers(1, 6000), st.sampled_from([8000, 22_050, 48_000]), st.integers(0, 2))
def test_any_scrap_of_audio_has_finite_values_or_a_reason(length, rate, kind):
    scrap = [np.zeros(length), np.eye(1, length)[0], samples()[20_000 : 20_000 + length]][kind]
    found = measure((scrap.astype(np.float32), rate), SPECTRAL)
    assert all(name in found.reasons or np.isfinite(found[name]) for name in SPECTRAL)
    assert kind or set(found.reasons) == set(SPECTRAL)


@pytest.mark.parametrize("hertz", [2000, 4000, 6000])
@pytest.mark.parametrize("rate", [16_000, 48_000])
def test_bandwidth_is_the_speechs_and_not_the_files(hertz, rate):
    narrow = damage.resampled(damage.band_limited(samples(), RATE, hertz), RATE, rate)
    assert value("bandwidth", narrow, rate) == pytest.approx(hertz, rel=0.07)
    hissing = damage.with_noise(narrow, rate, 30)
    assert value("bandwidth", hissing, rate) == pytest.approx(hertz, rel=0.1)


@pytest.mark.parametrize("snr", [10, 20, 30])
def test_noise_floor_is_the_noise_under_the_speech_however_it_is_padded(snr):
    noisy = damage.with_noise(samples(), RATE, snr)
    assert value("noise_floor", noisy) == pytest.approx(snr + 1, abs=2)
    padded = damage.padded(noisy, RATE, 1, 5)
    assert value("noise_floor", padded) == pytest.approx(value("noise_floor", noisy), abs=0.3)
    # Opus fills digital silence with a faint noise of its own.
    coded = [value("noise_floor", damage.coded(each, RATE, "opus")) for each in (padded, noisy)]
    assert coded[0] == pytest.approx(coded[1], abs=1)


@pytest.mark.parametrize("start", [0, 3, 5])
def test_hiss_in_a_part_of_a_turn_is_its_noise_floor(start):
    clean, part = samples(SHORT[1]), np.s_[start * RATE : (start + 4) * RATE]
    noisy = clean.copy()
    noisy[part] = damage.with_noise(clean, RATE, 20)[part]
    assert value("noise_floor", noisy) == pytest.approx(21, abs=3)
    assert named(*(Audio(each, sample_rate=RATE) for each in (noisy, clean))) == {"noise_floor"}


@pytest.mark.parametrize("seconds", [0.4, 2.0])
def test_leading_silence_waits_for_speech_through_hiss_and_a_click(seconds):
    late = damage.with_noise(damage.padded(samples(SHORT[1]), RATE, seconds), RATE, 25)
    late = damage.clicks(late, RATE, [0.1])
    expected = value("leading_silence", samples(SHORT[1])) + seconds
    assert value("leading_silence", late) == pytest.approx(expected, abs=0.07)


def test_a_faint_sound_before_the_speech_does_not_end_the_leading_silence():
    speech = samples(SHORT[1])
    turn = np.r_[speech[: RATE // 2] / 15, silence(0.5), speech]
    assert value("leading_silence", turn) == pytest.approx(1, abs=0.1)


def telephone(x, rate):
    return sosfilt(butter(4, (300, 3400), "bandpass", fs=rate, output="sos"), x)


FAILURES = {
    "quieter": ("loudness", lambda x, rate: x / 4),
    "hiss": ("noise_floor", lambda x, rate: damage.with_noise(x, rate, 18)),
    "hum": ("noise_floor", lambda x, rate: damage.with_noise(x, rate, 15, "hum")),
    "8 kHz": ("bandwidth", damage.band_limited),
    "telephone": ("bandwidth", telephone),
    "late": ("leading_silence", lambda x, rate: damage.padded(x, rate, 0.7)),
}


@pytest.mark.parametrize(("name", "spoil"), FAILURES.values(), ids=FAILURES)
def test_a_failure_gets_its_own_name_in_a_set_and_in_one_take(runs, name, spoil):
    good, golden = (as_lines(run, LINES) for run in runs)
    spoiled = as_lines([(spoil(x, rate), rate) for x, rate in runs[0]], LINES)
    assert named(spoiled, golden, metrics=SIX[:-1]) == {name}
    assert named([*good[:-1], spoiled[-1]], golden, metrics=SIX[:-1]) == {name}


HARMLESS = {
    "nothing": lambda x, rate: (x, rate),
    "mp3": lambda x, rate: (damage.coded(x, rate, "mp3", 48), rate),
    "opus": lambda x, rate: (damage.coded(x, rate, "opus", 24), rate),
    "gain": lambda x, rate: (damage.gain(x, rate, -2), rate),
    "48 kHz": lambda x, rate: (damage.resampled(x, rate, 48_000), 48_000),
    "16 kHz": lambda x, rate: (damage.resampled(x, rate, 16_000), 16_000),
    "inaudible hiss": lambda x, rate: (damage.with_noise(x, rate, 55), rate),
}


@pytest.mark.parametrize("change", HARMLESS.values(), ids=HARMLESS)
def test_a_harmless_change_is_no_drift_either_way(runs, change):
    new, golden = as_lines([change(*take) for take in runs[0]], LINES), as_lines(runs[1], LINES)
    assert not named(new, golden, metrics=SIX[:-1])
    for one, other in zip(new, golden, strict=True):
        assert not named(other, one, metrics=SIX[:-1])


def test_timbre_knows_another_voice_at_the_same_pitch_and_not_another_pitch(runs):
    golden = as_lines(runs[1], LINES)
    higher = [(transposed(x, rate, 3), rate) for x, rate in runs[0]]
    assert not named(as_lines(higher, LINES), golden, metrics="timbre")
    male = synthesised(LINES, voice="john")
    gap = 12 * np.log2(measure(golden, "f0_mean")["f0_mean"] / measure(male, "f0_mean")["f0_mean"])
    other = as_lines([(transposed(x, rate, gap), rate) for x, rate in male], LINES)
    assert named(other, golden, metrics="timbre") == {"timbre"}
    mixed = [*as_lines(runs[0], LINES)[:-1], other[-1]]
    assert named(mixed, golden, metrics="timbre") == {"timbre"}


@pytest.mark.parametrize("spoil", [damage.reverberant, damage.phaseless])
def test_timbre_hears_a_room_and_a_hoarse_vocoder(spoil):
    text = text_of(SHORT[1])
    (golden,) = as_lines([(samples(SHORT[1]), RATE)], [text])
    (spoiled,) = as_lines([(spoil(samples(SHORT[1]), RATE), RATE)], [text])
    assert named(spoiled, golden) == {"timbre"}


@pytest.fixture(scope="module")
def questions():
    return synthesised(2 * QUESTIONS)


def test_questions_that_fall_have_drifted_and_fresh_ones_that_rise_have_not(questions):
    def ending(takes, semitones):
        return as_lines([(with_ending(x, r, semitones), r) for x, r in takes], QUESTIONS)

    golden = ending(questions[:10], 5)
    assert measure(golden, "question_rise")["question_rise"] == pytest.approx(4, abs=1.5)
    assert compare(ending(questions[10:], 5), golden, "question_rise").passed
    assert (
        compare(ending(questions[10:], -5), golden, "question_rise")["question_rise"].status
        == "low"
    )


@pytest.mark.parametrize("semitones", [-6, 6])
def test_a_question_inside_a_turn_is_found_after_a_number(semitones):
    texts = ["Is $1,250 the right amount of money?", "I can change it."]
    (question, rate), (rest, _) = synthesised(texts)
    question = with_ending(question, rate, semitones)
    whole = np.r_[question, np.zeros(rate // 3), with_ending(rest, rate, -semitones)]
    alone = value("question_rise", question, rate, text=texts[0])
    assert alone * semitones > 12
    assert value("question_rise", whole, rate, text=" ".join(texts)) == pytest.approx(alone, abs=1)


@pytest.mark.parametrize(
    ("text", "asks"),
    [
        ('He said "really?"', True),
        ("Really?! [laughs]", True),
        ('<?xml version="1.0"?><speak>Really.</speak>', False),
        ("本当\N{FULLWIDTH QUESTION MARK}", True),
        ("حقا\N{ARABIC QUESTION MARK}", True),
        ("See acme.io/reset?id=4", False),
        ("?", False),
        (None, False),
    ],
)
def test_which_texts_end_in_a_question(text, asks):
    assert (value("question_rise", samples(SHORT[0]), text=text, language="de") is not None) == asks


def test_without_a_question_only_naming_the_measure_fails():
    statement = Audio(REPLY, text=text_of(REPLY).replace("?", "."))
    assert compare(statement, statement)["question_rise"].status == "not_applicable"
    assert compare(statement, statement, "question_rise")["question_rise"].status == "unmeasured"


def test_the_measures_are_taken_by_name():
    quieter = (damage.gain(samples(), RATE, -2), RATE)
    assert named(quieter, REPLY, metrics="signal", tolerance={"loudness": 1}) == {"loudness"}
    level = measure(REPLY, "loudness")["loudness"]
    bounds = {"loudness": (level - 1, level + 1), "bandwidth": (7000, None)}
    assert evaluate(REPLY, "f0_mean", "female", bounds=bounds).passed
    assert evaluate(quieter, "f0_mean", "female", bounds=bounds)["loudness"].status == "low"
    assert "drift" in measure(REPLY, "timbre").reasons["timbre"]


def test_memory_grows_far_slower_than_the_audio(tmp_path):
    speech = damage.resampled(samples(), RATE, 48_000)
    with soundfile.SoundFile(tmp_path / "long.wav", "w", 48_000, 1) as file:
        for _ in range(round(300 * 48_000 / len(speech))):
            file.write(speech)
    with Audio(tmp_path / "long.wav").open("long") as clip:
        tracemalloc.start()
        band_powers(clip)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < clip.frames * 4 / 3


@pytest.mark.parametrize(
    ("stem", "name"),
    [("quieter", "loudness"), ("hiss", "noise_floor"), ("narrow_band", "bandwidth")],
)
def test_the_reported_failures_get_their_names_and_no_other(data, stem, name):
    folder = data / "audio" / "failing"
    report = compare(folder / f"{stem}.flac", folder / "clean.flac")
    assert [each for each, result in report.results.items() if result.fails] == [name]


def test_an_expressive_voice_keeps_its_sound(data):
    paths = sorted((data / "audio" / "greeting").glob("*.flac"))[1::2]
    takes = [Audio(path, text="Hello! How can I help you today?") for path in paths]
    assert np.mean([bool(named(*pair, metrics=SIX)) for pair in combinations(takes, 2)]) <= 0.01


def test_one_opening_pause_in_room_tone_is_chance_and_padding_is_not():
    speech = samples(SHORT[1])
    tone = damage.sound("white", 2, RATE) * damage.loud_rms(speech, RATE) * 10 ** (-58 / 20)

    def fails(lead, lines=1):
        late = np.concatenate([lead, speech])
        takes = (as_lines([(each, RATE)] * lines, "abcdefghij"[:lines]) for each in (late, speech))
        return not compare(*takes, "leading_silence").passed

    assert not fails(tone[: round(0.9 * RATE)])
    assert fails(silence(0.5))
    assert fails(tone[: round(1.5 * RATE)])
    assert fails(tone[: round(0.5 * RATE)], lines=10)


def test_a_loud_sibilant_does_not_make_one_word_another_voice():
    takes = as_lines(synthesised(["Yes."] * 16, voice="john", noise_scale=1.0), ["Yes."] * 16)
    assert all(compare(*pair, "timbre").passed for pair in combinations(takes, 2))


def test_the_background_of_a_line_with_no_pause_is_not_held_against_it():
    text = "Are you ready?"
    takes = synthesised([text] * 12, noise_scale=1.0, noise_w_scale=1.0)
    lines = as_lines(takes, [text] * 12)
    assert all(compare(*pair, "noise_floor").passed for pair in combinations(lines, 2))
    (hissing,) = as_lines([(damage.with_noise(*takes[0], 20), takes[0][1])], [text])
    assert not compare(hissing, lines[0], "noise_floor").passed


@pytest.mark.parametrize("hertz", [60, 120])
def test_a_loud_hum_is_no_change_of_pitch(hertz):
    clean = samples()
    hummed = clean + 2 * clean.std() * np.sin(2 * np.pi * hertz * np.arange(len(clean)) / RATE)
    report = compare((0.5 * hummed, RATE), (0.5 * clean, RATE))
    assert [name for name in report if report[name].fails] == ["noise_floor"]
