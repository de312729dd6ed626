"""A small suite for a voice agent. Run it with: pytest examples/test_agent.py -v

The "agent" plays committed clips, so nothing needs to be synthesised.
"""

from pathlib import Path

import pytest
import soundfile

from pytest_prosody import Audio, assert_in_regime

CLIPS = Path(__file__).parent / "clips"
pytestmark = pytest.mark.prosody(stratum="female")


def stream(reply):
    """Raw 16-bit chunks of 20 ms, as a realtime API sends them."""
    for block in soundfile.blocks(CLIPS / f"{reply}.flac", blocksize=320, dtype="int16"):
        yield block.tobytes()


def test_reply_sounds_human():
    assert_in_regime(CLIPS / "reply.flac")


def test_streamed_call_sounds_human_and_has_no_faults(prosody):
    turns = [
        Audio.from_chunks(
            stream(reply), sample_rate=16_000, encoding="pcm16", text=CLIPS / f"{reply}.txt"
        )
        for reply in ("greeting", "refund", "goodbye")
    ]
    prosody.assert_in_regime(turns)
    prosody.assert_no_faults(turns)


def test_a_flattened_copy_is_caught():
    with pytest.raises(AssertionError, match="f0_sd low"):
        assert_in_regime(CLIPS / "reply_flat.flac")


def test_a_rushed_copy_is_caught():
    with pytest.raises(AssertionError, match="speech_rate high"):
        assert_in_regime(CLIPS / "reply_rushed.flac")
