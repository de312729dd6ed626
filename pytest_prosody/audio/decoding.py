"""Files, bytes and arrays as blocks of samples."""

import io
import math
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from pytest_prosody.audio import containers
from pytest_prosody.audio.clip import BLOCK_FRAMES, MAX_CHANNELS, Block, refuse_if_too_long
from pytest_prosody.errors import AudioError

ENCODINGS = {
    "pcm16": ("s16le", 2),
    "float32": ("f32le", 4),
    "mulaw": ("mulaw", 1),
    "alaw": ("alaw", 1),
}
"""FFmpeg's name for each, and its bytes per sample."""
# A list, because FFmpeg would otherwise follow playlists to other files and hosts.
_CONTAINERS = "wav,w64,aiff,au,caf,nistsphere,flac,mp3,aac,ogg,mov,matroska"
_STATE_THEIR_LENGTH = {"au", "caf", "flac", "mov", "nistsphere"}
_TIMED = {"ogg", "matroska"}
# Encoders differ by one MP3 frame in what they count.
_MISCOUNTED_SECONDS = 0.075


def file_blocks(file: IO[bytes]) -> Iterator[Block]:
    """Audio with a header. Whole files that were joined, one per streamed chunk, play in turn."""
    for part in containers.joined_files(file):
        containers.refuse_if_cut_short(part)
        part.seek(0)
        # FFmpeg swaps the bytes of a big-endian WAV, and refuses a streamed AIFF.
        if part.read(4) in (b"RIFX", b"FORM"):
            yield from _decode_with_libsndfile(part)
        elif containers.is_streamed_wav(part):
            yield from _decode(part, ignore_length="1")
        else:
            yield from _decode(part)


def holds_audio(path: Path) -> bool:
    """Whether a file starts as audio that can be decoded, whatever its name."""
    import av

    try:
        with path.open("rb") as file, _open(file) as container:
            return any(container.decode(container.streams.audio[0]))
    except av.FFmpegError, IndexError, OSError, ValueError:
        return False


def headerless_blocks(file: IO[bytes], encoding: str, rate: int, channels: int) -> Iterator[Block]:
    if containers.WAV.match(file.read(12)):
        raise AudioError(
            "it has a WAV header. Leave out `encoding`, which is for headerless bytes."
        )
    demuxer, sample_bytes = ENCODINGS[encoding]
    size = file.seek(0, io.SEEK_END)
    if size % (sample_bytes * channels):
        raise AudioError(
            f"its {size} bytes are not a whole number of {channels}-channel {encoding} frames. "
            "Check `encoding` and `num_channels`, and that no chunk was lost."
        )
    if size:
        yield from _decode(file, demuxer, sample_rate=str(rate), ch_layout=f"{channels}C")


def _open(file: IO[bytes], demuxer: str | None = None, **options: str) -> Any:
    import av

    # Searching a WAV for a codec in disguise costs more than decoding it.
    options |= {"format_whitelist": demuxer or _CONTAINERS, "max_probe_packets": "1"}
    file.seek(0)
    return av.open(file, "r", demuxer, container_options=options)


def _decode(file: IO[bytes], demuxer: str | None = None, **options: str) -> Iterator[Block]:
    import av

    counted = containers.counts_its_frames(file)
    try:
        with _open(file, demuxer, **options) as container:
            if len(container.streams.audio) != 1:
                raise AudioError(
                    f"it has {len(container.streams.audio)} audio tracks. Give a file with one."
                )
            if "ignore_length" not in options:
                refuse_if_too_long((container.duration or 0) / av.time_base)
            stream = container.streams.audio[0]
            # FFmpeg would trim the last packet of ALAC, which is already as short as it should be.
            untrimmed = {"flags2": "+skip_manual"} if stream.codec_context.name == "alac" else {}
            stream.codec_context.options = {"err_detect": "crccheck+explode", **untrimmed}
            # Packets are tiny, and each step in Python costs the same whatever its size.
            queue = av.AudioFifo()
            frames = _frames(container, stream, counted)
            for frame in _with_gaps_filled(frames) if _demuxer(stream) in _TIMED else frames:
                frame.pts = None
                queue.write(frame)
                if queue.samples >= BLOCK_FRAMES:
                    yield _block(queue.read())
            if queue.samples:
                yield _block(queue.read())
    except (av.FFmpegError, ValueError) as error:
        raise _undecodable(getattr(error, "strerror", error)) from None


def _frames(container: Any, stream: Any, counted: bool) -> Iterator[Any]:
    missing, is_mp3 = _stated_length(stream, counted), _demuxer(stream) == "mp3"
    for packet in container.demux(stream):
        missing -= packet.duration or 0
        # A newline or padding may follow an MP3's last frame. The empty packet ends the stream.
        if not (is_mp3 and packet.size and not bytes(packet).strip(b"\0\r\n")):
            yield from packet.decode()
    if missing * stream.time_base > _MISCOUNTED_SECONDS:
        raise AudioError(containers.CUT_SHORT)


def _with_gaps_filled(frames: Iterator[Any]) -> Iterator[Any]:
    """Packets that were lost, or never sent for a silence, still took their time."""
    import av

    due = math.inf
    for frame in frames:
        time = due if frame.time is None else frame.time
        if (gap := time - due) > _MISCOUNTED_SECONDS:
            refuse_if_too_long(gap)
            for left in range(round(gap * frame.sample_rate), 0, -BLOCK_FRAMES):
                silence = av.AudioFrame(frame.format, frame.layout, min(left, BLOCK_FRAMES))
                silence.sample_rate = frame.sample_rate
                for plane in silence.planes:
                    plane.update(bytes(plane.buffer_size))
                yield silence
        due = time + frame.samples / frame.sample_rate
        yield frame


def _demuxer(stream: Any) -> str:
    return str(stream.container.format.name).partition(",")[0]


def _stated_length(stream: Any, counted: bool) -> int:
    """In the stream's time base. It is 0 where FFmpeg's figure may be a guess."""
    demuxer = _demuxer(stream)
    # FFmpeg shortens a plain CAF's duration to fit the file, and leaves its count of frames.
    is_plain_caf = demuxer == "caf" and stream.codec_context.name.startswith("pcm")
    length = stream.frames if is_plain_caf else stream.duration
    return (length or 0) if counted or demuxer in _STATE_THEIR_LENGTH else 0


def _decode_with_libsndfile(file: IO[bytes]) -> Iterator[Block]:
    import soundfile

    file.seek(0)
    try:
        with soundfile.SoundFile(file) as sound:
            refuse_if_too_long(sound.frames / sound.samplerate)
            while len(block := sound.read(BLOCK_FRAMES, "float32", always_2d=True)):
                yield block, sound.samplerate
    except soundfile.LibsndfileError as error:
        raise _undecodable(error.error_string) from None


def _undecodable(reason: object) -> AudioError:
    return AudioError(
        f"it cannot be decoded ({reason}). Give a whole WAV, FLAC, MP3, Ogg, M4A or WebM file or, "
        "for headerless bytes, `encoding` and `sample_rate`."
    )


def _block(frame: Any) -> Block:
    samples = frame.to_ndarray()
    shaped = samples.T if frame.format.is_planar else samples.reshape(frame.samples, -1)
    return shaped, frame.sample_rate


def as_array(source: Any) -> NDArray[np.generic]:
    """An array or a tensor on any device, as a NumPy array of real numbers."""
    if hasattr(source, "detach"):
        source = source.detach().cpu()
        # NumPy has no bfloat16.
        source = (source.float() if source.is_floating_point() else source).numpy()
    array: NDArray[np.generic] = np.asarray(source)
    if array.dtype.kind not in "iuf":
        raise AudioError(f"Samples of type {array.dtype} are not audio. Give integers or floats.")
    return array


def frames_by_channels(array: NDArray[np.generic], channels: int | None) -> NDArray[np.generic]:
    """Samples in either channel order, or interleaved, shaped (frames, channels)."""
    squeezed: NDArray[np.generic] = array.squeeze() if array.size > 1 else array.ravel()
    if squeezed.ndim == 1 and squeezed.size % (channels or 1) == 0:
        return squeezed.reshape(-1, channels or 1)
    if squeezed.ndim == 2:
        shaped = squeezed if squeezed.shape[0] >= squeezed.shape[1] else squeezed.T
        if shaped.shape[1] <= MAX_CHANNELS and channels in (None, shaped.shape[1]):
            return shaped
    raise AudioError(
        f"An array shaped {array.shape} is not one turn of {channels or f'1 to {MAX_CHANNELS}'} "
        "channel(s). Give (frames,), (frames, channels) or (channels, frames), and a batch as a "
        "list of turns."
    )


def array_blocks(array: NDArray[np.generic], rate: int) -> Iterator[Block]:
    for start in range(0, len(array), BLOCK_FRAMES):
        yield array[start : start + BLOCK_FRAMES], rate
