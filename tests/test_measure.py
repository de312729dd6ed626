import json
import re
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_prosody import Audio, ProsodyError, Settings, measure
from pytest_prosody.audio.timings import Span
from pytest_prosody.extraction import pitch, speech
from pytest_prosody.extraction.ctc import pieces
from pytest_prosody.extraction.ctc.emissions import listen
from pytest_prosody.extraction.words import transcript as transcript_of
from speech import MALE, RATE, REPLY, SHORT, praat_metrics, python, samples, silence, text_of


def words_of(measurement):
    return transcript_of(measurement.turns[0]).words


@pytest.mark.parametrize("path", [REPLY, MALE, *SHORT], ids=lambda path: path.stem)
def test_pitch_is_praats(path):
    assert dict(measure(path, "pitch")) == pytest.approx(praat_metrics(path), rel=1e-6)


@pytest.mark.parametrize(
    "pattern", ["spontaneous/icc*.wav", "tts/kokoro*", "agent/call0*", "read/1*"]
)
def test_pitch_is_praats_on_real_clips(data, pattern):
    paths = sorted((data / "audio").glob(pattern))
    assert paths
    for path in paths:
        assert dict(measure(path, "pitch")) == pytest.approx(praat_metrics(path), rel=0.005), path


def test_pitch_in_blocks_is_pitch_in_one_piece(monkeypatch):
    loud_then_quiet = np.concatenate([samples(), samples(MALE) / 20])[:-123]
    with Audio(loud_then_quiet, sample_rate=22_050).open() as clip:
        whole = pitch.track_pitch(clip)
        monkeypatch.setattr(pitch, "_BLOCK_SAMPLES", 5 * 22_050)
        in_blocks = pitch.track_pitch(clip)
    assert in_blocks.start == pytest.approx(whole.start)
    assert np.isclose(in_blocks.f0, whole.f0, rtol=0.005).mean() > 0.995


def test_segments_are_sileros():
    code = f"""
import json, soundfile, silero_vad, torch
audio = torch.tensor(soundfile.read({str(MALE)!r}, dtype="float32")[0])
print(json.dumps(silero_vad.get_speech_timestamps(audio, silero_vad.load_silero_vad(onnx=True))))"""
    expected = [(each["start"], each["end"]) for each in json.loads(python(code))]
    audio = samples(MALE)
    found = speech.speech_segments(speech.sounds_at_gain(audio, 1), len(audio) / RATE)
    assert len(expected) > 5
    assert [(round(start * RATE), round(end * RATE)) for start, end in found] == expected


def test_words_are_counted_and_never_touch():
    words = words_of(measure(REPLY))
    assert len(words) == pytest.approx(len(text_of(REPLY).split()), abs=1)
    assert all(before.end < after.start for before, after in pairwise(words))


def test_word_counts_on_real_clips(data):
    kokoro, conversations = (
        sorted(data.glob(f"audio/*/{name}")) for name in ("kokoro*", "icc*.wav")
    )
    assert (len(kokoro), len(conversations)) == (10, 5)
    for path in kokoro:
        assert len(words_of(measure(path, "rhythm"))) == pytest.approx(53, abs=2), path
    for path in conversations:
        expected = len(json.loads(path.with_suffix(".json").read_bytes())["text"].split())
        assert len(words_of(measure(path, "rhythm"))) == pytest.approx(expected, rel=0.1), path


@given(st.lists(st.tuples(st.floats(0.07, 3), st.floats(0.05, 40)), min_size=1, max_size=12))
def test_pieces_are_bounded_and_cover_all_speech_once(gaps_and_lengths):
    edges = np.cumsum(gaps_and_lengths).reshape(-1, 2)
    planned = pieces.plan_pieces([Span(*each) for each in edges.tolist()], edges.max())
    frames = [frame for piece in planned for frame in range(piece.start, piece.stop)]
    assert frames == sorted(set(frames))
    assert all(0 < piece.stop - piece.start <= pieces.LONGEST_PIECE for piece in planned)
    for start, end in (edges * pieces.FRAME_RATE).round().astype(int):
        assert set(range(start, end)) <= set(frames)


@pytest.mark.parametrize("lead", [0.0, 0.3, 0.5, 0.9])
def test_a_cut_in_unbroken_speech_splits_no_word(lead):
    audio = np.concatenate([silence(lead), samples(), samples()])
    heard = listen(audio, [Span(0, len(audio) / RATE)], Settings()).heard()
    assert len(heard) == pytest.approx(2 * len(words_of(measure(REPLY))), abs=1)


def test_numbers_do_not_depend_on_threads_or_on_other_clips():
    alone = measure(REPLY, settings=Settings(cache=False, threads=1))
    among = measure([MALE, REPLY, *SHORT], settings=Settings(cache=False, threads=3))
    assert transcript_of(among.turns[1]) == transcript_of(alone.turns[0])
    np.testing.assert_array_equal(
        pitch.pitch_track(among.turns[1]).f0, pitch.pitch_track(alone.turns[0]).f0
    )


@pytest.mark.parametrize(
    ("audio", "reason"),
    [
        (silence(5), "no .*speech"),
        (samples()[RATE : RATE + 400], "no .*speech"),
        (samples()[:1], "no .*speech"),
        (samples()[: RATE // 2], "longer turn"),
        (np.random.default_rng(0).normal(0, 0.1, 5 * RATE), "no .*speech"),
    ],
    ids=["silence", "25 ms", "one sample", "half a second", "noise"],
)
def test_too_little_speech_has_a_reason_and_no_value(audio, reason):
    measured = measure((audio, RATE))
    assert set(measured.values()) == {None}
    assert all(re.search(reason, measured.reasons[name]) for name in measured)


def test_a_channel_under_5_percent_voiced_is_excluded():
    measured = measure((np.concatenate([samples(SHORT[0]), silence(70)]), RATE), "pitch")
    assert "needs 5%" in measured.reasons["f0_mean"]


def test_an_unreliable_track_says_so(data):
    assert "unreliable" in measure(data / "audio/spontaneous/cold_corpus.wav").reasons["f0_sd"]
    assert "unreliable" in measure(data / "audio/read/1723-141149-0000.flac").caveats["f0_sd"]
    assert not measure(data / "audio/spontaneous/icc1.wav", "pitch").caveats


def test_an_unknown_metric_suggests_the_nearest():
    with pytest.raises(ProsodyError, match="Did you mean 'speech_rate'"):
        measure(REPLY, "speechrate")


@pytest.mark.parametrize(
    ("metrics", "absent"),
    [("'pitch'", {"onnxruntime", "torch"}), ("None", {"torch", "transformers", "pandas"})],
)
def test_only_what_is_needed_is_loaded_and_the_process_is_left_as_found(metrics, absent):
    measure(REPLY)
    code = f"""
import logging, os, random, sys, threading, warnings, numpy, threadpoolctl
from pytest_prosody import Settings, evaluate
def state():
    return (dict(os.environ), random.getstate(), numpy.random.get_state()[1].tolist(),
            threadpoolctl.threadpool_info(), threading.active_count(), list(warnings.filters), logging.root.level, logging.root.handlers[:])
def no_network(event, arguments):
    assert not event.startswith("socket."), event
threadpoolctl.threadpool_limits(2)
before = state()
sys.addaudithook(no_network)
evaluate({list(map(str, SHORT))}, {metrics}, settings=Settings(cache=False))
assert state() == before
print(*sys.modules)"""
    assert not absent & set(python(code).split())
