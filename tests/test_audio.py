"""The same speech gives the same samples in every form, and bad input a clear error."""

import io
import struct
from itertools import pairwise

import numpy as np
import pytest
import soundfile
import soxr
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from audio_files import decoded, through_ffmpeg
from pytest_prosody import Audio, ProsodyError, measure
from speech import MALE, RATE, REPLY, SHORT, encoded, samples, silence

PCM = samples(SHORT[0], "int16")
FLOATS = PCM / np.float32(32768)
WAV = encoded(PCM)
any_pcm = arrays(np.int16, st.integers(20, 3000))


def with_description(text):
    chunk = b"bext" + struct.pack("<I", 602) + text.ljust(602, b"\0")
    return b"RIFF" + struct.pack("<I", len(WAV) + 602) + b"WAVE" + chunk + WAV[12:]


def with_sizes(size):
    packed = struct.pack("<I", size)
    return WAV[:4] + packed + WAV[8:40] + packed + WAV[44:]


def written_buffer():
    buffer = io.BytesIO()
    buffer.write(WAV)
    return buffer


LOSSLESS = {
    "path": lambda: SHORT[0],
    "str": lambda: str(SHORT[0]),
    "bytes": lambda: WAV,
    "memoryview": lambda: memoryview(bytearray(WAV)),
    "buffer at its end": written_buffer,
    "24-bit": lambda: encoded(PCM, subtype="PCM_24"),
    "float WAV": lambda: encoded(FLOATS, subtype="FLOAT"),
    "sizes of 0": lambda: with_sizes(0),
    "sizes of 2**32-1": lambda: with_sizes(0xFFFFFFFF),
    "sizes of 2**31-1": lambda: with_sizes(0x7FFFFFFF),
    "sizes that sox leaves": lambda: with_sizes(0x7FFFF000),
    "sizes of two billion": lambda: with_sizes(2 * 10**9),
    "sizes that count the header": lambda: with_sizes(len(WAV)),
    "big-endian WAV": lambda: encoded(PCM, endian="BIG"),
    "big-endian float WAV": lambda: encoded(FLOATS, endian="BIG", subtype="FLOAT"),
    "a description that ends in data": lambda: with_description(b"made from test data"),
    "sized for the first chunk": lambda: encoded(PCM[:30_000]) + PCM[30_000:].tobytes(),
    "metadata after the samples": lambda: WAV + b"LIST\4\0\0\0INFO",
    "stereo chunks, the last of one frame": lambda: Audio.from_chunks(
        np.split(np.stack([PCM, PCM], 1), [-1]), sample_rate=RATE
    ),
    "joined WAVs": lambda: b"".join(map(encoded, np.array_split(PCM, 7))),
    "joined WAVs, one empty": lambda: encoded(PCM[:0]) + WAV,
    "pair": lambda: (FLOATS, RATE),
    "pair, rate first": lambda: (RATE, PCM),
    "transformers output": lambda: {"audio": FLOATS[None], "sampling_rate": RATE},
    "int32": lambda: (PCM.astype(np.int32) << 16, RATE),
    "16-bit samples in int32": lambda: (PCM.astype(np.int32), RATE),
    "16-bit samples in int64": lambda: (PCM.astype(int), RATE),
    "big-endian": lambda: (PCM.astype(">i2"), RATE),
    "frames by channels": lambda: (np.stack([PCM, PCM], 1), RATE),
    "channels by frames": lambda: (np.stack([PCM, PCM]), RATE),
    "stereo file": lambda: encoded(np.stack([PCM, PCM // 2], 1)),
    "stereo with one side silent": lambda: encoded(np.stack([0 * PCM, PCM], 1)),
    "5.1 with only its centre": lambda: encoded(np.outer(PCM, [0, 0, 1, 0, 0, 0]).astype(np.int16)),
    "tensor with grad": lambda: (torch.tensor(FLOATS[None, None], requires_grad=True), RATE),
    "integer tensor": lambda: (torch.tensor(PCM), RATE),
    "pcm16": lambda: Audio(PCM.tobytes(), sample_rate=RATE, encoding="pcm16"),
    "float32": lambda: Audio(FLOATS.tobytes(), sample_rate=RATE, encoding="float32"),
    "chunks of tensors": lambda: Audio.from_chunks(
        torch.tensor(FLOATS).split(999), sample_rate=RATE
    ),
}


@pytest.mark.parametrize("form", LOSSLESS)
def test_lossless_forms_give_the_same_samples(form):
    np.testing.assert_array_equal(decoded(LOSSLESS[form]()), FLOATS)


@given(any_pcm, st.lists(st.integers(0, 6000)))
def test_bytes_split_anywhere_join_again(pcm, cuts):
    raw = pcm.tobytes()
    edges = [0, *sorted(cuts), len(raw)]
    chunks = (raw[start:stop] for start, stop in pairwise(edges))
    joined = Audio.from_chunks(chunks, sample_rate=8000, encoding="pcm16")
    np.testing.assert_array_equal(decoded(joined) * 32768, pcm)


@given(any_pcm, st.integers(1, 4), st.data())
def test_any_channel_comes_out_of_any_layout(pcm, channels, data):
    frames = np.stack([np.roll(pcm, shift) for shift in range(channels)], 1)
    channel = data.draw(st.integers(0, channels - 1))
    for audio in (
        Audio(frames, sample_rate=RATE, channel=channel),
        Audio(frames.T, sample_rate=RATE, channel=channel),
        Audio(encoded(frames), channel=channel),
        Audio(
            frames.tobytes(),
            sample_rate=RATE,
            encoding="pcm16",
            num_channels=channels,
            channel=channel,
        ),
    ):
        np.testing.assert_array_equal(decoded(audio) * 32768, frames[:, channel])


@pytest.mark.parametrize(("encoding", "subtype"), [("mulaw", "ULAW"), ("alaw", "ALAW")])
def test_telephone_encodings(encoding, subtype):
    raw = encoded(PCM, format="RAW", subtype=subtype)
    expected = soundfile.read(io.BytesIO(encoded(PCM, subtype=subtype)), dtype="float32")[0]
    np.testing.assert_array_equal(
        decoded(Audio(raw, sample_rate=RATE, encoding=encoding)), expected
    )


CLOSE = {
    "MP3": lambda: encoded(samples(), format="MP3"),
    "Ogg": lambda: encoded(samples(), format="OGG"),
    "M4A": lambda: through_ffmpeg(samples(), "ipod", "aac", 44_100),
    "WebM": lambda: through_ffmpeg(samples(), "webm", "libopus", 48_000),
    "8 kHz": lambda: (soxr.resample(samples(), RATE, 8000), 8000),
    "96 kHz": lambda: (soxr.resample(samples(), RATE, 96_000), 96_000),
    "a DC offset": lambda: (samples() / 10 + 0.4, RATE),
    "60 dB down": lambda: (samples() / 1000, RATE),
    "floats in int16's range": lambda: (samples() * 32768, RATE),
    "bfloat16": lambda: (torch.tensor(samples()).bfloat16(), RATE),
}


@pytest.mark.parametrize("form", CLOSE)
def test_lossy_forms_and_levels_give_close_metrics(form):
    expected, measured = measure(REPLY), measure(CLOSE[form]())
    assert measured["f0_mean"] == pytest.approx(expected["f0_mean"], rel=0.01)
    assert measured["speech_rate"] == pytest.approx(expected["speech_rate"], rel=0.025)
    assert measured["pause_ratio"] == pytest.approx(expected["pause_ratio"], abs=0.03)


def test_a_reused_buffer_does_not_change_the_turn():
    buffer = FLOATS.copy()
    audio = Audio(buffer, sample_rate=RATE)
    buffer[:] = 0
    np.testing.assert_array_equal(decoded(audio), FLOATS)


def test_a_call_needs_its_channel_named():
    call = encoded(np.stack([samples(MALE)[: 10 * RATE], samples()[: 10 * RATE]], 1))
    with pytest.raises(ProsodyError, match=r"different signals.*channel="):
        measure(call, "pitch")
    assert measure(Audio(call, channel=0), "pitch")["f0_mean"] < 130
    assert measure(Audio(call, channel="right"), "pitch")["f0_mean"] > 180


BAD = {
    "No such file": lambda: "missing.wav",
    "no samples": lambda: b"",
    "holds no samples": lambda: encoded(PCM[:0]),
    "cannot be decoded": lambda: b"<html>502 Bad Gateway</html>" * 50,
    "for headerless bytes": lambda: PCM.tobytes(),
    "Give a whole WAV": lambda: b"#EXTM3U\n#EXTINF:5,\nother.wav\n#EXT-X-ENDLIST\n",
    "do not say their rate": lambda: FLOATS,
    "not a path": lambda: "UklGR" * 1000,
    "not a stream": lambda: Audio.from_chunks(None),
    "with 'rb'": lambda: io.StringIO("text"),
    "it holds no": lambda: (np.zeros((0, 2)), RATE),
    "NaN": lambda: (np.append(FLOATS, np.float32(np.nan)), RATE),
    "not one turn": lambda: (np.zeros((50, 4000)), RATE),
    "shaped": lambda: (np.zeros((2, 3, 4000)), RATE),
    "complex": lambda: (FLOATS.astype(complex), RATE),
    "from 8000": lambda: (FLOATS, 24),
    "header says 16000": lambda: Audio(WAV, sample_rate=24_000),
    "has a WAV header": lambda: Audio(WAV, sample_rate=RATE, encoding="pcm16"),
    "whole number of": lambda: Audio(b"\0" * 3001, sample_rate=RATE, encoding="pcm16"),
    "Did you mean 'mulaw'": lambda: Audio(b"", sample_rate=8000, encoding="ulaw"),
    "has 1 channel": lambda: Audio(WAV, channel=1),
    "different signals": lambda: (np.stack([FLOATS, FLOATS[::-1]]), RATE),
    "opposite signs": lambda: (np.stack([FLOATS, -FLOATS]), RATE),
    "rate or channel count changes": lambda: WAV + encoded(PCM, 24_000),
    "list of turns is empty": list,
    "NoneType is not audio": lambda: None,
    "from_chunks": lambda: iter([b"\0\0"]),
    "decode base64": lambda: Audio.from_chunks(["AAAA"], sample_rate=RATE, encoding="pcm16"),
    "limit for one turn": lambda: (np.broadcast_to(silence(0.1)[0], 5 * 3600 * RATE), RATE),
}


@pytest.mark.parametrize("message", BAD)
def test_bad_input_names_the_cause(message):
    with pytest.raises(ProsodyError, match=message):
        measure(BAD[message](), "pitch")


def test_a_damaged_file_is_not_measured_in_part():
    whole = REPLY.read_bytes()
    for damaged in (whole[: len(whole) // 2], whole[:100_000] + bytes(5000) + whole[105_000:]):
        with pytest.raises(ProsodyError, match="decoded"):
            measure(damaged, "pitch")


def test_a_file_past_the_limit_is_refused_from_its_header(tmp_path):
    path = tmp_path / "long.wav"
    size = 5 * 3600 * RATE * 2
    with path.open("wb") as file:
        file.write(with_sizes(size)[:44])
        file.truncate(44 + size)
    with pytest.raises(ProsodyError, match=r"5\.0 hours"):
        measure(path)


def test_real_odd_files(data):
    odd = data / "audio" / "odd"
    assert measure(odd / "streamed_header.wav")["speech_rate"] > 100
    np.testing.assert_allclose(
        decoded(odd / "cold_corpus_24bit.wav"),
        decoded(data / "audio/spontaneous/cold_corpus.wav"),
        atol=1e-4,
    )
    assert set(measure(odd / "agent_turn_without_speech.flac").values()) == {None}
    with pytest.raises(ProsodyError, match="no samples"):
        measure(odd / "no_frames.wav")
