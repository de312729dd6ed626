"""A whole call: one that goes well, and one whose agent is slow and ignores an interruption."""

from pathlib import Path

import numpy as np
import pytest
import soundfile

from pytest_prosody import Call, assert_no_faults, assert_turn_taking

CLIPS = Path(__file__).parent / "clips"
RATE = 16_000


def clip(name):
    return soundfile.read(CLIPS / f"{name}.flac", dtype="float32")[0]


def track(*placed):
    """Stands in for a recorder: clips at their times, in 26 s of silence."""
    samples = np.zeros(26 * RATE, np.float32)
    for seconds, speech in placed:
        samples[round(seconds * RATE) :][: len(speech)] = speech
    return samples, RATE


QUESTION = clip("reply_male")[: round(2.2 * RATE)]


def test_a_good_call():
    user = track((5.5, QUESTION), (17.5, QUESTION))
    agent = track((0.5, clip("greeting")), (8.4, clip("refund")), (20.5, clip("goodbye")))
    call = Call.from_parties(user, agent, name="good call")

    assert_turn_taking(call, limits={"reply_latency": 1.2})
    assert_no_faults(call)


def test_a_bad_call_is_caught():
    user = track((5.5, QUESTION), (13, QUESTION))
    agent = track((0.5, clip("greeting")), (11.5, clip("refund")))

    with pytest.raises(AssertionError) as failure:
        assert_turn_taking(Call.from_parties(user, agent, name="bad call"))
    assert "slow_reply" in str(failure.value)
    assert "slow_stop" in str(failure.value)
