"""Each fault, built from good audio."""

import numpy as np
import pytest

from pytest_prosody import Audio, ProsodyError, assert_no_faults, compare, find_faults
from speech import MALE, RATE, REPLY, SHORT, altered, samples, silence


def joined(*parts):
    return np.concatenate(parts), RATE


def found(audio, *arguments, **options):
    return [
        (each.kind, each.start, each.end)
        for each in find_faults(audio, *arguments, **options).faults
    ]


def call(agent, user):
    length = max(len(agent), len(user))
    sides = [np.pad(side, (0, length - len(side))) for side in (user, agent)]
    return Audio(np.stack(sides), sample_rate=RATE, channel=1)


GOOD = samples(SHORT[2])
WITH_DEAD_AIR = np.concatenate([GOOD, silence(4), GOOD])


def test_good_clips_have_no_fault_and_pace_is_said_to_be_unjudged():
    report = assert_no_faults([REPLY, MALE, *SHORT])
    assert report["pace_drift"].status == "not_applicable"
    assert "needs 40 s" in report["pace_drift"].reason


def test_a_kind_that_is_named_and_cannot_be_judged_fails():
    report = find_faults(REPLY, "pace_drift")
    assert (report.passed, report["pace_drift"].status) == (False, "unmeasured")


def test_no_speech():
    assert found((silence(2), RATE)) == [("no_speech", 0, 2)]
    assert not find_faults([REPLY, (silence(2), RATE)], "dead_air").passed


@pytest.mark.parametrize(
    "audio", [GOOD * 1e-7, np.r_[silence(0.5), 1, silence(0.5)]], ids=["inaudible", "a lone click"]
)
def test_what_nobody_would_hear_as_speech_is_none(audio):
    assert found((audio, RATE), "no_speech") == [
        ("no_speech", 0, pytest.approx(len(audio) / RATE, abs=0.01))
    ]
    assert not compare((audio, RATE), (audio, RATE))


def test_dead_air_and_its_limit():
    ((kind, start, end),) = found((WITH_DEAD_AIR, RATE))
    assert (kind, start, end) == (
        "dead_air",
        pytest.approx(4.8, abs=0.3),
        pytest.approx(8.8, abs=0.3),
    )
    assert not found((WITH_DEAD_AIR, RATE), limits={"dead_air": 5})
    assert not found(joined(silence(2), GOOD, silence(5)))
    with pytest.raises(AssertionError, match=r"^audio has faults: dead_air at 4\.\d s"):
        assert_no_faults((WITH_DEAD_AIR, RATE))


def test_silence_while_the_other_party_speaks_is_no_fault():
    user = np.concatenate([silence(5), samples()[: round(1.7 * RATE)]])
    assert not found(call(WITH_DEAD_AIR, user))
    slow_answer = np.concatenate([GOOD, silence(8), GOOD])
    ((kind, start, _),) = found(call(slow_answer, user))
    assert (kind, start) == ("dead_air", pytest.approx(6.7, abs=0.3))


def test_a_change_of_voice():
    first = samples(SHORT[1])
    ((kind, start, _),) = found(joined(first, samples(MALE)))
    assert (kind, start) == ("pitch_step", pytest.approx(len(first) / RATE, abs=1.5))
    assert not found(joined(first, samples(MALE)), limits={"pitch_step": 14})


@pytest.mark.parametrize(
    ("tempos", "verb", "onset"),
    [((1, 1.15, 1.35, 1.5), "speeds up", (0, 25)), ((1, 1, 0.75, 0.7), "slows", (15, 45))],
)
def test_pace_that_drifts(tempos, verb, onset):
    (fault,) = find_faults(
        joined(*(altered(samples(), tempo=each)[0] for each in tempos)), "pace_drift"
    ).faults
    assert verb in fault.message
    assert onset[0] <= fault.start <= onset[1]
    assert fault.end > 50


def test_steady_pace_is_judged_and_passes():
    assert find_faults(joined(*[samples()] * 3))["pace_drift"].status == "ok"


def test_real_clips(data):
    assert not found(sorted(data.glob("audio/tts/kokoro*")))
    assert [kind for kind, _, _ in found(data / "audio/agent/call05_turn05.flac")] == [
        "dead_air",
        "cut_off",
    ]
    for channel in (0, 1):
        assert not found(Audio(data / "audio/calls/behavior_sd.mp3", channel=channel), "dead_air")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"kinds": ["deadair"]}, "Did you mean 'dead_air'"),
        ({"limits": {"dead_air": -1}}, "0 or more"),
        ({"limits": {"cut_off": 20}}, "dB below 0"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(ProsodyError, match=message):
        find_faults(REPLY, **arguments)


def test_a_slow_first_answer_is_dead_air():
    ((kind, _, end),) = found(call(np.concatenate([silence(10), GOOD]), samples(SHORT[0])))
    assert (kind, end) == ("dead_air", pytest.approx(10, abs=0.2))


def test_a_sudden_slowing_is_placed_where_it_starts():
    slower = altered(samples(), tempo=0.75)[0]
    (fault,) = find_faults(joined(samples(), samples(), slower, slower), "pace_drift").faults
    assert fault.start == pytest.approx(34.8, abs=6)


def test_a_kind_with_a_limit_counts_as_named():
    assert not find_faults(REPLY, limits={"pace_drift": 10}).passed
