"""A tight ending is no fault, and an ending inside a word is."""

from functools import cache

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import damage
from benchmarks.cut_off import DELIVERIES, trimmed
from pytest_prosody import Audio, find_faults
from speech import MALE, RATE, REPLY, SHORT, samples, silence, text_of

# Where examples/clips/reply.flac is inside these words.
INSIDE = {"monday": 6.17, "call": 12.02, "away": 14.36}
WHOLE = [REPLY, MALE, *SHORT]


@cache
def cut_in(word):
    return samples()[round((INSIDE[word] - 2) * RATE) : round(INSIDE[word] * RATE)]


def check(audio, limit=None, **options):
    limits = None if limit is None else {"cut_off": limit}
    return find_faults(Audio(audio, sample_rate=RATE, **options), "cut_off", limits=limits)


@pytest.mark.parametrize("delivery", DELIVERIES)
@pytest.mark.parametrize("word", INSIDE)
def test_a_cut_in_a_word_is_found_and_placed_however_it_is_delivered(word, delivery):
    (fault,) = check(DELIVERIES[delivery](cut_in(word), RATE)).faults
    assert (fault.kind, fault.end) == ("cut_off", pytest.approx(2, abs=0.02))
    assert fault.value > fault.limit


@settings(max_examples=25)
@given(gain=st.floats(-50, 20), offset=st.floats(-0.2, 0.2), padding=st.floats(0, 2))
def test_level_offset_and_padding_change_no_verdict(gain, offset, padding):
    def passes(audio):
        shifted = damage.gain(audio + np.float32(offset) / 10, RATE, gain)
        return check(damage.padded(shifted, RATE, after=padding)).passed

    assert not passes(cut_in("away"))
    assert passes(trimmed(samples(SHORT[2]), RATE)[-2 * RATE :])


@pytest.mark.parametrize("path", WHOLE, ids=lambda path: path.stem)
def test_a_whole_turn_passes_trimmed_or_not(path):
    whole = samples(path)[-4 * RATE :]
    assert check(whole).passed
    assert check(trimmed(whole, RATE)).passed


def test_a_last_sound_that_dies_in_30_ms_is_no_cut():
    word = cut_in("monday").copy()
    word[-480:] *= np.geomspace(1, 0.01, 480, dtype=np.float32)
    room = damage.sound("pink", 0.3, RATE) * damage.loud_rms(word, RATE) * 0.005
    assert check(np.concatenate([word, room])).passed
    assert not check(np.concatenate([cut_in("monday"), room])).passed


def test_the_limit_is_the_same_for_any_number_of_turns():
    cut = Audio(cut_in("call"), sample_rate=RATE, name="cut")
    alone, among = (find_faults([cut, *SHORT * count], "cut_off") for count in (0, 7))
    assert among.faults == alone.faults
    assert [fault.turn for fault in among.faults] == ["cut"]


def test_a_given_limit_is_on_the_level_of_the_last_30_ms():
    faded = cut_in("monday").copy()
    faded[-800:] *= damage.loud_rms(faded, RATE) * 10 ** (-22 / 20) / faded[-480:].std()
    assert check(faded, limit=-20).passed
    (fault,) = check(faded, limit=-25).faults
    assert fault.value == pytest.approx(-22, abs=1)
    assert not check(cut_in("monday"), limit=-20).passed


@pytest.mark.parametrize("sound", ["trailer", "beep", "hiss"])
def test_another_sound_at_the_end_is_no_cut(sound):
    whole = samples(SHORT[2])
    beep = 0.2 * np.sin(2 * np.pi * 1000 * np.arange(RATE // 2, dtype=np.float32) / RATE)
    endings = {
        "trailer": lambda: damage.trailer(whole, RATE),
        "beep": lambda: np.concatenate([whole, silence(0.3), beep]),
        "hiss": lambda: damage.with_noise(whole, RATE, 15),
    }
    assert check(endings[sound]()).passed


def test_a_missing_ending_is_found_from_the_text_and_named_once():
    path, text = SHORT[2], text_of(SHORT[2])
    assert find_faults(Audio(path, text=text)).passed
    for ending in ("Goodbye.", "Thanks again for calling, and have a very pleasant evening."):
        (fault,) = find_faults(Audio(path, text=f"{text} {ending}")).faults
        assert fault.kind == "cut_off"
        assert ending[:6].lower() in fault.message


def test_a_cut_is_one_fault_among_all_kinds():
    cut = damage.padded(samples()[: round(INSIDE["call"] * RATE)], RATE, after=0.5)
    for text in (None, text_of(REPLY)):
        faults = find_faults(Audio(cut, sample_rate=RATE, text=text)).faults
        assert [fault.kind for fault in faults] == ["cut_off"]


@pytest.mark.parametrize("at", [6.15, 6.17, 6.19])
def test_a_cut_in_a_quiet_nasal_is_found_with_the_word_timer(at):
    (fault,) = find_faults((samples()[: round(at * RATE)], RATE)).faults
    assert (fault.kind, fault.end) == ("cut_off", pytest.approx(at, abs=0.02))


def test_with_text_a_word_that_the_timer_never_closes_weighs_more():
    cut = samples()[: round(INSIDE["call"] * RATE)]
    text = text_of(REPLY)[: text_of(REPLY).rindex("call") + 4]
    assert check(cut, text=text)["cut_off"].value > check(cut)["cut_off"].value + 3
    whole = trimmed(samples(SHORT[2]), RATE)
    assert check(whole, text=text_of(SHORT[2]))["cut_off"].value == check(whole)["cut_off"].value


def test_another_language_needs_no_words():
    assert not check(cut_in("call"), language="de", text="Guten Tag.").passed
    assert check(samples(SHORT[2]), language="de", text="Guten Tag.").passed


def test_stopping_for_the_other_party_is_no_fault_but_an_echo_is_no_party():
    def in_a_call(user):
        sides = [np.pad(side, (0, 5 * RATE - len(side))) for side in (user, cut_in("monday"))]
        return check(np.stack(sides), channel="right").passed

    assert in_a_call(np.concatenate([silence(1.6), samples(MALE)[: 3 * RATE]]))
    assert not in_a_call(np.concatenate([silence(3.5), samples(MALE)[:RATE]]))
    assert not in_a_call(np.concatenate([silence(0.12), cut_in("monday") / 100]))


def test_production_voices_end_tightly_and_pass(data):
    paths = [*data.glob("audio/scripted/*.flac"), *data.glob("audio/tts/kokoro*")]
    failed = []
    for path in paths:
        audio, rate = soundfile.read(path, dtype="float32")
        tails = [(each[-5 * rate :], rate) for each in (audio, trimmed(audio, rate))]
        failed += find_faults(tails, "cut_off").faults[:1]
    assert len(paths) == 54
    assert len(failed) <= 1
    assert not find_faults(data / "audio/agent/call05_turn05.flac", "cut_off").passed
    assert find_faults(data / "audio/failing/trailer_click.flac", "cut_off").passed
