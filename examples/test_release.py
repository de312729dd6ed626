"""A drift gate on fresh takes of a real voice, against the baseline in __prosody__/.

After an intended change of voice, run: pytest examples --prosody-update
"""

import pytest

from pytest_prosody import Audio, compare

SCRIPT = [
    "Good morning, and welcome back. You have two new messages. Shall I read them out?",
    "The first is from your dentist. She can see you on Friday. It would be just before noon.",
    "The second is from the garage. Your car is ready. They close early today, so don't be late.",
    "That's all for now. I'll let you know if anything else comes in. Have a lovely day.",
    "Before you go, one more thing. It may snow tonight. Leave a little extra time tomorrow.",
]


@pytest.fixture(scope="module")
def takes(synthesize):
    return [synthesize(line) for line in SCRIPT]


def turns(takes, rate=None):
    return [
        Audio(samples, sample_rate=rate or true_rate, text=line)
        for (samples, true_rate), line in zip(takes, SCRIPT, strict=True)
    ]


@pytest.mark.prosody(stratum="female")
def test_voice_has_not_drifted(prosody, takes):
    prosody.assert_no_drift(turns(takes))


def test_a_wrong_sample_rate_is_caught(takes):
    report = compare(turns(takes, rate=24_000), turns(takes))
    assert not report.passed
    assert "24000/22050" in report.cause
