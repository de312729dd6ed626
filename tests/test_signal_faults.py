import csv
import re
import warnings

import numpy as np
import pytest
import soundfile
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter

from benchmarks import damage
from benchmarks.signal_cases import CASES, OWN
from pytest_prosody import Audio, find_faults
from pytest_prosody.checks.faults.signal import dropout
from pytest_prosody.checks.faults.signal.recurrence import recurrence
from pytest_prosody.extraction.waveform.gaps import Gap
from speech import (
    CLIPS,
    MALE,
    RATE,
    REPLY,
    ROOT,
    SHORT,
    altered,
    samples,
    silence,
    synthesised,
    text_of,
)

# With those that take damage for something else, and need no word timer.
KINDS = [*OWN, "no_speech", "dead_air", "cut_off"]
GOOD = samples(SHORT[1])
LONG = np.concatenate([samples(REPLY), silence(0.4), samples(MALE)])
CHANNELS = {
    "g711": lambda x: (damage.coded(damage.resampled(x, RATE, 8000), 8000, "mulaw"), 8000),
    "48k": lambda x: (damage.resampled(x, RATE, 48_000), 48_000),
    "quiet": lambda x: (np.round(damage.gain(x, RATE, -40) * 2**15) / 2**15, RATE),
    "mp3": lambda x: (damage.coded(x, RATE, "mp3"), RATE),
    "opus": lambda x: (damage.coded(x, RATE, "opus"), RATE),
}


def faults(audio, rate=RATE, kinds=KINDS, text=None, **options):
    source = Audio(audio.astype(np.float32), sample_rate=rate, text=text)
    return find_faults(source, kinds, **options).faults


def names(*given, **options):
    return [fault.kind for fault in faults(*given, **options)]


def spoiled(case, strength):
    return case.spoil(GOOD, RATE, damage.loud_moments(GOOD, RATE, 3)[1], strength, 1)


@pytest.mark.parametrize("case", [case for case in CASES if case.usual], ids=lambda case: case.name)
def test_a_failure_is_one_fault_with_its_own_name(case):
    assert names(spoiled(case, case.usual[0])) == [case.kind]


@pytest.mark.parametrize("channel", CHANNELS)
def test_names_survive_a_channel(channel):
    one_of_each = {case.kind: case for case in reversed(CASES)}
    assert names(*CHANNELS[channel](GOOD)) == []
    for kind in ("dropout", "click", "clipping", "noise", "repeat", "fade"):
        case = one_of_each[kind]
        assert names(*CHANNELS[channel](spoiled(case, case.usual[0]))) == [kind]


@pytest.mark.parametrize("start", [0, 4])
def test_a_level_that_sinks_for_a_while_is_placed(start):
    level = np.ones(len(LONG))
    level[start * RATE : (start + 3) * RATE] = 10 ** (-25 / 20)
    (fault,) = faults(LONG * level, kinds="fade")
    assert (fault.start, fault.end) == pytest.approx((start, start + 3), abs=0.7)
    assert "sinks by 2" in fault.message


@pytest.mark.parametrize("db", [-20, -25, -30])
def test_chatter_in_a_pause_is_no_fade(db):
    reply = np.concatenate([GOOD, silence(2), samples(SHORT[0])])
    chatter = sum(np.roll(LONG, 3 * RATE * voice)[: len(reply)] for voice in range(6))
    assert not faults(reply + chatter * GOOD.std() / chatter.std() * 10 ** (db / 20), kinds="fade")


@pytest.mark.parametrize("db", [-20, -24])
def test_a_murmur_around_a_short_line_is_no_fade_and_no_noise(db):
    line = damage.padded(samples(SHORT[0])[: round(1.7 * RATE)], RATE, 1, 4)
    murmur = sum(np.roll(LONG, 3 * RATE * voice)[: len(line)] for voice in range(6))
    murmur += murmur.std() * damage.sound("pink", len(line) / RATE, RATE)
    level = damage.loud_rms(samples(SHORT[0]), RATE) * 10 ** (db / 20)
    assert not faults(line + murmur * level / murmur.std(), kinds=["fade", "noise", "click"])


@pytest.mark.parametrize("db", [-20, -30])
@pytest.mark.parametrize("path", [REPLY, *SHORT], ids=lambda path: path.stem)
def test_a_fade_into_hiss_is_found(path, db):
    whole = samples(path)
    hiss = damage.with_noise(whole, RATE, 25) - whole
    assert names(damage.faded(whole, RATE, db) + hiss, kinds="fade") == ["fade"]


def test_loud_audio_in_8_bits_has_no_byte_out_of_step():
    narrow = damage.resampled(LONG, RATE, 8000)
    loud = (4 * narrow / abs(narrow).max()).clip(-1, 127 / 128)
    assert names(np.round(loud * 128) / 128, 8000) == ["clipping"]


def test_ticks_that_pass_are_not_counted_with_a_click():
    ticks = 0.8 * LONG + 0.2 * damage.resampled_in_chunks(LONG, RATE, 0.1)[: len(LONG)]
    assert names(ticks, limits={"click": 12}) == ["click"]
    (fault,) = faults(damage.clicks(ticks, RATE, [3.333], 30))
    assert (fault.count, fault.period) == (1, None)


def test_a_start_inside_a_vowel_is_a_dropout_and_a_tight_one_is_not():
    starts = [round(at * RATE) for at in damage.loud_moments(LONG, RATE, 20, within_db=3)]
    found = [names(LONG[at : at + 3 * RATE], kinds="dropout") for at in starts]
    assert found.count(["dropout"]) >= 16
    for clip in map(samples, [REPLY, MALE, *SHORT]):
        assert not faults(clip[np.argmax(abs(clip) > abs(clip).max() / 100) :], kinds="dropout")


def test_a_stored_digit_may_play_as_often_as_the_text_has_it():
    (intro, rate), (four, _), (seven, _) = synthesised(["Your code is.", "Four.", "Seven."])
    pause = np.zeros(rate // 6, np.float32)
    code = np.concatenate([intro, pause, seven, pause, four, pause, seven, pause])
    assert names(code, rate, "repeat", text="Your code is 7 4 7.") == []
    assert names(code, rate, "repeat", text="Your code is 7 4 1.") == ["repeat"]
    assert names(np.tile(code, 2), rate, "repeat", text="Your code is 7 4 7.") == ["repeat"]


def test_good_speech_is_green():
    assert not find_faults(sorted(CLIPS.glob("*.flac")), OWN).faults


@pytest.mark.parametrize(
    "audio",
    [
        np.round(GOOD * 128) / 128,
        np.round(GOOD * 32) / 32768,
        GOOD / abs(GOOD).max(),
        GOOD + 0.1,
        damage.with_noise(GOOD, RATE, 20),
        damage.with_noise(GOOD, RATE, 22, "hum"),
        np.concatenate([GOOD, silence(4), GOOD]),
    ],
    ids=["8-bit", "few steps", "normalised", "offset", "hiss", "hum", "a second prompt"],
)
def test_what_is_no_fault(audio):
    assert names(audio, kinds=OWN) == []


def test_one_word_in_silence_is_judged_against_that_word():
    word = samples(SHORT[0])[: round(0.25 * RATE)] * np.hanning(round(0.25 * RATE))
    assert names(damage.padded(word, RATE, 1, 1), kinds=OWN[:5]) == []


def test_seams_are_one_finding_with_a_period_and_a_cause():
    (fault,) = faults(damage.gaps(GOOD, RATE, damage.every(0.32, GOOD, RATE), 0.005))
    assert (fault.kind, fault.cause) == ("dropout", "chunks of 320 ms are joined with silence")
    assert fault.period == pytest.approx(0.325, abs=0.001)
    assert 18 <= fault.count <= 26
    assert fault.value == pytest.approx(5, abs=1.5)


@pytest.mark.parametrize("rate", [8000, 16_000])
@pytest.mark.parametrize("period", [0.02, 0.08])
def test_chunks_that_are_resampled_one_by_one_are_clicks_with_their_period(rate, period):
    whole = damage.resampled(LONG, RATE, rate)
    assert not faults(whole, rate)
    (fault,) = faults(damage.resampled_in_chunks(whole, rate, period), rate)
    assert (fault.kind, fault.period) == ("click", pytest.approx(period))
    assert "resampled one by one" in fault.cause


@pytest.mark.parametrize("hertz", [80, 100, 125])
def test_the_pulses_of_one_flat_pitch_are_no_seams(hertz):
    pulses = np.arange(len(GOOD)) % (RATE // hertz) == 0
    vowel = lfilter([1], [1, -1.7, 0.8], pulses) * np.hanning(len(GOOD))
    assert not faults(0.1 * vowel, kinds="click")


def test_headers_are_one_finding_with_a_period_and_a_cause():
    (fault,) = faults(damage.wav_headers(GOOD, RATE, 0.5))
    assert (fault.message, fault.count) == ("has 16 clicks, one every 0.5 s", 16)
    assert fault.cause == "WAV headers are played as samples"


@pytest.mark.parametrize(
    ("audio", "start", "cause"),
    [
        (damage.byte_shifted(GOOD, RATE, 2.6), 2.6, "one byte out of step"),
        (damage.odd_chunks(GOOD, RATE, 0.085), 0.1, "one byte out of step"),
        (damage.misread(GOOD, RATE, "big_endian"), 0, "byte order"),
        (damage.misread(GOOD, RATE, "float32"), 0, "32-bit floats"),
        (damage.misread(GOOD, RATE, "unsigned"), 0, "unsigned"),
    ],
    ids=lambda given: given if isinstance(given, str) else "",
)
def test_noise_says_what_the_bytes_are(audio, start, cause):
    (fault,) = faults(audio)
    assert (fault.kind, fault.start) == ("noise", pytest.approx(start, abs=0.15))
    assert cause in fault.cause


@pytest.mark.parametrize("sound", ["white", "tone", "music"])
def test_sound_without_speech_is_noise_and_a_faint_one_is_no_speech(sound):
    audio = damage.sound(sound, 3, RATE)
    assert names(0.1 * audio) == ["noise"]
    assert names(0.0003 * audio, kinds=["noise", "no_speech"]) == ["no_speech"]


@pytest.mark.parametrize(
    ("audio", "kind"),
    [
        (damage.clipped(GOOD, RATE, 50), "clipping"),
        (damage.holes(GOOD, RATE, damage.every(0.04, GOOD, RATE), 0.02), "dropout"),
        (damage.replayed(GOOD, RATE, 2.2, 0.02, 100), "repeat"),
        (
            np.concatenate(
                [GOOD[:30_000], damage.byte_shifted(GOOD[30_000:33_200], RATE), GOOD[33_200:]]
            ),
            "noise",
        ),
    ],
    ids=["a square wave", "every other packet", "a buzzing buffer", "one chunk out of step"],
)
def test_what_sounds_like_noise_is_named_by_its_cause(audio, kind):
    assert names(audio, kinds=OWN) == [kind]


def test_a_stuck_buffer_has_its_length_and_count():
    (fault,) = faults(damage.replayed(GOOD, RATE, damage.loud_moments(GOOD, RATE, 3)[1], 0.06, 30))
    assert (fault.kind, fault.count, fault.period) == ("repeat", 30, pytest.approx(0.06))


def test_a_replay_is_found_half_a_minute_later():
    (fault,) = faults(np.concatenate([LONG, LONG[RATE : 3 * RATE]]), kinds="repeat")
    assert fault.start == pytest.approx(len(LONG) / RATE, abs=0.1)


def test_a_sentence_that_the_text_has_twice_may_be_the_same_samples():
    twice, text = np.concatenate([GOOD, silence(0.4), GOOD]), text_of(SHORT[1])
    assert names(twice, kinds="repeat", text=text) == ["repeat"]
    assert names(twice, kinds="repeat", text=f"{text} {text}") == []


def test_a_gap_just_after_a_syllable_starts_is_still_a_dropout():
    for at in damage.loud_moments(GOOD, RATE, 6, within_db=3):
        audio = damage.gaps(damage.holes(GOOD, RATE, [at - 0.4], 0.33), RATE, [at], 0.1)
        assert names(audio[max(0, round((at - 0.2) * RATE)) :], kinds=["dropout", "click"]) == [
            "dropout"
        ]


def test_a_cut_is_no_click_and_a_click_is_no_cut():
    for at in damage.loud_moments(GOOD, RATE, 8, within_db=6)[2:]:
        assert names(damage.padded(GOOD[: round(at * RATE)], RATE, after=0.3)) == ["cut_off"]
    assert names(damage.trailer(GOOD, RATE)) == ["click"]


@pytest.mark.parametrize("before", [-0.05, 0.0, 0.05])
def test_a_fault_where_two_pieces_meet_is_counted_once(before):
    at = damage.loud_moments(GOOD, RATE, 3)[1]
    audio = damage.padded(damage.gaps(GOOD, RATE, [at], 0.1), RATE, 32 - at - before)
    (fault,) = faults(audio, kinds=["dropout", "click"])
    assert (fault.count, fault.start) == (1, pytest.approx(32 - before, abs=0.01))


def test_one_side_of_a_call_is_never_late():
    agent, user = damage.padded(GOOD, RATE, 6), samples(MALE)[: 5 * RATE]
    both = np.stack([np.pad(user, (0, len(agent) - len(user))), agent], axis=1)
    report = find_faults(Audio(both, sample_rate=RATE, channel=1), "late_start")
    assert (report.faults, report["late_start"].status) == ([], "unmeasured")
    (fault,) = faults(agent)
    assert (fault.kind, fault.value) == ("late_start", pytest.approx(6, abs=0.1))


@pytest.mark.parametrize("kind", OWN)
def test_a_limit_just_over_the_value_passes(kind):
    case = next(case for case in CASES if case.kind == kind)
    audio = spoiled(case, case.usual[0])
    (fault,) = faults(audio, kinds=kind)
    assert names(audio, kinds=kind, limits={kind: fault.value - 0.01}) == [kind]
    assert names(audio, kinds=kind, limits={kind: fault.value + 0.01}) == []


@settings(max_examples=12)
@given(
    st.integers(0, 999),
    st.floats(0.003, 1.0),
    st.sampled_from([8000, 22_050, 44_100]),
    st.floats(-50, 10),
)
def test_a_gap_is_timed_at_any_rate_and_level(seed, seconds, rate, db):
    audio = damage.gain(damage.resampled(GOOD, RATE, rate), rate, db)
    (at,) = damage.loud_moments(audio, rate, 1, seed, within_db=6)
    (fault,) = faults(damage.gaps(audio, rate, [at], seconds), rate)
    assert (fault.kind, fault.start) == ("dropout", pytest.approx(at, abs=0.011))
    assert fault.value == pytest.approx(1000 * seconds, abs=1.5)


@given(
    st.sampled_from(["zeros", "constant", "spike", "square", "speech"]),
    st.integers(1, 9000),
    st.sampled_from([8000, 11_025, 96_000]),
    st.sampled_from([1e-12, 1.0, 1e4]),
)
def test_odd_audio_gives_finite_values_and_no_warning(shape, length, rate, scale):
    steps = np.arange(length)
    audio = {
        "zeros": 0 * steps,
        "constant": 0 * steps + 1,
        "spike": steps == length // 2,
        "square": steps // 20 % 2,
        "speech": GOOD[:length],
    }[shape]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        report = find_faults(
            Audio(np.float32(scale) * audio.astype(np.float32), sample_rate=rate), OWN
        )
    assert np.isfinite([report[kind].value or 0 for kind in OWN]).all()


@given(st.floats(0.15, 2), st.integers(0, 999))
def test_a_beat_is_found_among_stray_events_and_not_in_them(period, seed):
    rng = np.random.default_rng(seed)
    strays = rng.uniform(0, 30 * period, 10).tolist()
    assume(all(0.001 < stray % period < period - 0.001 for stray in strays))
    beats = [period * beat for beat in range(30) if beat % 7 not in (3, 4)]
    times = sorted(strays + beats)
    members, found = recurrence(times, [False] * len(times), 0.0004)
    assert found == pytest.approx(period, abs=0.0004)
    assert len({times[index] for index in members} ^ set(beats)) <= 2
    assert recurrence(sorted(strays), [False] * 10, 0.0004) == ([], None)


def test_reported_failures_get_the_names_in_their_manifest(data):
    folder = data / "audio/failing"
    with (folder / "manifest.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["audio"] != "extra_words.flac"]
    for row in rows:
        found = [fault.kind for fault in find_faults(folder / row["audio"], KINDS).faults]
        assert found == [row["expected"]] * (row["expected"] in OWN), row["audio"]


def test_the_reported_stray_byte_has_its_cause(data):
    (fault,) = find_faults(data / "audio/failing/byte_shift.flac", KINDS).faults
    assert "one byte out of step" in fault.cause


def test_words_that_are_said_again_are_wrong_words(data):
    folder = data / "audio/failing"
    audio = Audio(folder / "extra_words.flac", text=(folder / "text.txt").read_text())
    assert {fault.kind for fault in find_faults(audio).faults} == {"wrong_words"}


def test_voices_in_other_languages_are_green(data):
    assert not find_faults(sorted(data.glob("audio/voices/*.mp3"))[::4], OWN).faults


def test_a_failing_test_names_the_fault_and_its_cause(project):
    project.makepyfile("""
        import numpy as np, soundfile
        from pytest_prosody import assert_no_faults

        def test_stream():
            audio, rate = soundfile.read("clips/refund.flac")
            chunks = np.split(audio, range(5120, len(audio), 5120))
            assert_no_faults((np.concatenate([np.pad(each, (0, 80)) for each in chunks]), rate), "dropout")
    """)
    result = project.runpytest_subprocess()
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*one every 325 ms*chunks of 320 ms are joined with silence*"])


@pytest.mark.parametrize(("period", "pause"), [(0.25, 0), (0.25, 0.08), (0.4, 0)])
def test_chunks_that_are_faded_in_and_out_are_a_dropout(period, pause):
    (fault,) = faults(damage.faded_chunks(LONG, RATE, period, 0.02, pause))
    assert (fault.kind, fault.cause) == ("dropout", "each chunk is faded in and out")
    assert fault.period == pytest.approx(period + pause, abs=0.002)


@pytest.mark.parametrize(
    ("hertz", "height"), [(3000, 0.02), (3100, 0.03), (6000, 0.02), (7000, 0.05)]
)
def test_a_whine_is_no_repeat(hertz, height):
    speech = np.concatenate([silence(0.3), LONG, silence(0.3)])
    whine = height * np.sin(2 * np.pi * hertz * np.arange(len(speech)) / RATE)
    assert "repeat" not in names(speech + whine)


@settings(max_examples=15)
@given(
    delay=st.floats(0.045, 0.4),
    gain=st.floats(0.3, 0.8),
    channel=st.sampled_from(sorted(CHANNELS)),
)
def test_an_echo_is_a_repeat_with_its_delay_and_level(delay, gain, channel):
    (fault,) = faults(*CHANNELS[channel](damage.echoed(LONG, RATE, delay, gain)))
    late, percent = map(int, re.findall(r"\d+", fault.message))
    assert fault.kind == "repeat"
    assert late == pytest.approx(1000 * delay, abs=1)
    assert percent == pytest.approx(100 * gain, rel=0.25)
    assert fault.end - fault.start > 0.9 * len(LONG) / RATE


def test_a_loop_that_its_limit_allows_does_not_become_an_echo():
    loop = damage.looped(GOOD[: round(1.5 * RATE)], RATE)
    (fault,) = faults(loop, kinds=["repeat"])
    assert not faults(loop, kinds=["repeat"], limits={"repeat": fault.value + 1})


@pytest.mark.parametrize("seconds", [0.02, 0.1, 0.2])
@pytest.mark.parametrize("kind", ["white", "pink", "tone", "hum", "music"])
def test_a_sound_as_brief_as_a_word_is_still_no_reply(kind, seconds):
    blip = 0.1 * damage.sound(kind, seconds, RATE)
    assert names(damage.padded(blip, RATE, 0.5, 0.5), kinds=None)


def test_an_echo_is_not_also_wrong_words():
    echoing = damage.echoed(samples(REPLY), RATE, 0.25, 0.8)
    assert names(echoing, kinds=None, text=text_of(REPLY)) == ["repeat"]


@pytest.mark.parametrize("clip", [REPLY, MALE])
def test_a_voice_on_one_pitch_has_no_echo(clip):
    assert names(*altered(samples(clip), excursions=0), kinds=["repeat"]) == []


@pytest.mark.parametrize("name", ["creaky_yes", "steady_hi", "brief_yep", "level_yes"])
def test_one_odd_word_is_no_fault(name):
    """Takes by Piper's john and ljspeech."""
    word = Audio(ROOT / f"tests/clips/{name}.flac", text=name.partition("_")[2])
    assert not find_faults(word).faults


def test_one_word_can_be_clipped():
    word, rate = soundfile.read(ROOT / "tests/clips/steady_hi.flac")
    assert names(damage.clipped(word, rate, 2), rate) == ["clipping"]


def test_sentences_that_are_trimmed_at_30_db_may_be_joined_with_silence():
    join = Gap(start=0.43, end=0.83, hardness=49.0, depth=39.9, before=-31.5, after=-29.6)
    assert dropout._sure([join]) == [False]
    assert dropout._sure([join._replace(before=-20.0, after=-20.0)]) == [True]


def test_a_sharp_plosive_passes_and_a_gap_as_long_and_empty_does_not():
    closure = Gap(start=0.477, end=0.534, hardness=28.3, depth=23.9, before=-16.0, after=-11.6)
    assert dropout._sure([closure]) == [False]
    assert dropout._sure([closure._replace(depth=40.0)]) == [True]
