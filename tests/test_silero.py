"""The rearranged VAD model against the one that Silero ships."""

import numpy as np
import pytest

from pytest_prosody.extraction.silero import silero
from speech import samples


def heard(session, count):
    state = np.zeros((1, 1, 128), np.float32)
    windows = np.resize(samples(), (count, 576))
    return session.run(["speech_probs", "hn", "cn"], {"input": windows, "h": state, "c": state})


@pytest.mark.parametrize("count", [1, 2, 157, 512])
def test_it_hears_the_same(tmp_path, count):
    rearranged = heard(silero(tmp_path), count)
    assert len(list(tmp_path.glob("models/silero-*/vad.onnx"))) == 1
    for ours, shipped in zip(rearranged, heard(silero(), count), strict=True):
        np.testing.assert_allclose(ours, shipped, rtol=1e-3, atol=1e-4)


def test_it_runs_where_nothing_can_be_stored(tmp_path):
    (tmp_path / "models").touch()
    np.testing.assert_array_equal(heard(silero(tmp_path), 9)[0], heard(silero(), 9)[0])
