"""Every container is read whole, refused when it is cut short, and found in a folder."""

import io
import re
from functools import cache

import av
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from audio_files import decoded, through_ffmpeg
from pytest_prosody import ProsodyError
from pytest_prosody.audio.paths import find_files
from speech import RATE, SHORT, encoded, samples

SPEECH = samples(SHORT[0])[: 3 * RATE]
BY_FFMPEG = {
    "a.wav": ("wav", "pcm_s16le", {}),
    "rf64.wav": ("wav", "pcm_s24le", {"rf64": "always"}),
    "a.aif": ("aiff", "pcm_s16be", {}),
    "a.au": ("au", "pcm_mulaw", {}),
    "a.caf": ("caf", "pcm_s16be", {}),
    "a.flac": ("flac", "flac", {}),
    "a.mp3": ("mp3", "libmp3lame", {}),
    "a.opus": ("ogg", "libopus", {}),
    "a.mka": ("matroska", "pcm_s16le", {}),
    "a.mp4": ("mp4", "aac", {"movflags": "frag_keyframe+empty_moov"}),
}
BY_LIBSNDFILE = {
    "big.wav": {"endian": "BIG"},
    "adpcm.wav": {"subtype": "IMA_ADPCM"},
    "a.w64": {"format": "W64"},
    "a.sph": {"format": "NIST"},
    "untagged.mp3": {"format": "MP3"},
    "a.ogg": {"format": "OGG"},
}
NEVER_PIPED = {"a.mov": ("mov", "pcm_s16le", {}), "alac.caf": ("caf", "alac", {})}
NAMES = [*BY_FFMPEG, *BY_LIBSNDFILE, *NEVER_PIPED]


@cache
def written(name, streamed=False):
    if name in BY_LIBSNDFILE:
        return encoded(SPEECH, **BY_LIBSNDFILE[name])
    container, codec, options = (BY_FFMPEG | NEVER_PIPED)[name]
    return through_ffmpeg(SPEECH, container, codec, streamed=streamed, **options)


def copies_in(audio):
    """Opus is decoded at 48 kHz."""
    rate = 48_000 if b"OpusHead" in audio else RATE
    return len(decoded(audio)) / rate / (len(SPEECH) / RATE)


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("name", NAMES)
def test_whole_and_joined_files_are_read_whole(name, count):
    assert copies_in(written(name) * count) == pytest.approx(count, rel=0.03)


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("name", BY_FFMPEG)
def test_headers_written_to_a_pipe_are_read_whole(name, count):
    assert copies_in(written(name, streamed=True) * count) == pytest.approx(count, rel=0.04)


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.caf"])
def test_a_title_that_windows_saved_in_its_own_encoding_is_no_matter(name):
    container, codec, _ = BY_FFMPEG[name]
    tagged = through_ffmpeg(SPEECH, container, codec, tags={"title": "Cafe menu"})
    assert b"Cafe menu" in tagged
    saved = tagged.replace(b"Cafe menu", "Café menu".encode("cp1252"))
    assert decoded(saved).tolist() == decoded(written(name)).tolist()


@pytest.mark.parametrize("count", [10 * 4096 + 300, 10 * 4096 + 3500])
def test_lossless_caf_keeps_its_last_samples(count):
    data = through_ffmpeg(SPEECH[:count], "caf", "alac")
    assert len(decoded(data)) == count


@pytest.mark.parametrize("after", [b"\n", b"\r\n", bytes(16)])
@pytest.mark.parametrize("name", ["a.mp3", "untagged.mp3"])
def test_a_newline_or_padding_after_an_mp3_is_no_matter(name, after):
    assert decoded(written(name) + after).tolist() == decoded(written(name)).tolist()


@pytest.mark.parametrize("container", ["ogg", "webm"])
def test_packets_that_were_never_sent_take_their_time(container):
    file = io.BytesIO()
    with av.open(io.BytesIO(written("a.opus"))) as whole, av.open(file, "w", container) as gappy:
        stream = gappy.add_stream_from_template(whole.streams.audio[0])
        for packet in whole.demux():
            if packet.size and not 1 < packet.pts * packet.time_base < 2:
                packet.stream = stream
                gappy.mux(packet)
    heard = decoded(file.getvalue())
    assert len(heard) / 48_000 == pytest.approx(3, abs=0.03)
    assert (heard == 0).sum() / 48_000 == pytest.approx(1, abs=0.03)


def test_joined_mp3s_with_any_tags_lose_and_gain_nothing():
    tagged, bare, trailer = written("a.mp3"), written("untagged.mp3"), b"TAG".ljust(128, b"\0")
    joined = bare + tagged + trailer + bare + trailer + tagged
    assert len(decoded(joined)) == 2 * len(decoded(bare)) + 2 * len(decoded(tagged))


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=12)
@given(kept=st.floats(0.1, 0.85), before=st.integers(0, 1))
def test_a_file_that_is_cut_short_is_refused(name, kept, before):
    whole = written(name)
    with pytest.raises(ProsodyError, match="cannot be decoded"):
        decoded(whole * before + whole[: round(kept * len(whole))])


@pytest.mark.parametrize(
    ("name", "unit"), [("a.ogg", b"OggS"), ("a.flac", b"\xff\xf8"), ("a.mka", b"\x1fC\xb6u")]
)
def test_a_cut_between_pages_or_frames_is_refused(name, unit):
    starts = [match.start() for match in re.finditer(re.escape(unit), written(name))]
    with pytest.raises(ProsodyError, match="cut short"):
        decoded(written(name)[: starts[len(starts) // 2]])


def test_a_folder_gives_all_its_audio_and_nothing_else(tmp_path):
    audio = {name: written(name) for name in NAMES}
    audio |= {
        "no_suffix": written("a.wav"),
        "b.bin": written("a.mp3"),
        "cut.x": written("a.wav")[:9000],
    }
    audio |= {"EMPTY.WAV": b"", "headerless.ulaw": bytes(800)}
    others = {"a.txt": b"Hello", "a.json": b"{}", "a.lab": "Hello".encode("utf-16"), "LICENSE": b""}
    others |= {"._a.wav": b"\0\5", "a.png": (SHORT[0].parents[2] / "docs/bands.png").read_bytes()}
    for name, content in (audio | others | {"a.npy": SPEECH.tobytes()}).items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "lost.wav").symlink_to("nowhere")
    assert {path.name for path in find_files(".", tmp_path)} == {*audio, "lost.wav"}


def test_a_glob_leaves_out_the_transcripts_beside_the_audio():
    assert find_files("greeting.*", SHORT[0].parent) == [SHORT[0]]
