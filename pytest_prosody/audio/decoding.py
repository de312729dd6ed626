"""Files, bytes and arrays as blocks of samples."""

import io
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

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
_WAV_HEADER = re.compile(rb"RIFF....WAVE", re.DOTALL)
_WAV_UP_TO_DATA = re.compile(rb"RIFF....WAVE.*?data(....)", re.DOTALL)
_SCAN_BYTES = 2**22


def file_blocks(file: IO[bytes]) -> Iterator[Block]:
    """Audio with a header. Whole WAVs that were joined, one per streamed chunk, play in turn."""
    size = file.seek(0, io.SEEK_END)
    starts = _wav_starts(file, size)
    if len(starts) > 1:
        for start, stop in pairwise([*starts, size]):
            file.seek(start)
            yield from _one_file(io.BytesIO(file.read(stop - start)))
    elif size:
        yield from _one_file(file)


def _one_file(file: IO[bytes]) -> Iterator[Block]:
    """A streamed WAV's header may count only its first chunk, and the rest is audio too."""
    size, options = file.seek(0, io.SEEK_END), {}
    file.seek(0)
    if header := _WAV_UP_TO_DATA.match(file.read(4096)):
        stated = int.from_bytes(header[1], "little")
        end = header.end() + stated + stated % 2
        file.seek(min(end, size))
        if len(after := file.read(8)) == 8 and not _is_metadata(after, size - end):
            options["ignore_length"] = "1"
    file.seek(0)
    return _decode(file, None, **options)


def _is_metadata(start: bytes, size: int) -> bool:
    is_chunk = re.match(rb"[\w ]{4}", start) and int.from_bytes(start[4:], "little") < size
    return bool(is_chunk) or start.startswith((b"ID3", b"TAG"))


def _wav_starts(file: IO[bytes], size: int) -> list[int]:
    starts: list[int] = []
    for offset in range(0, size, _SCAN_BYTES):
        file.seek(offset)
        # 11 more bytes complete a header that starts on the last one.
        found = _WAV_HEADER.finditer(file.read(_SCAN_BYTES + 11))
        starts += [offset + match.start() for match in found]
        if starts[:1] != [0]:
            return []
    return starts


def headerless_blocks(file: IO[bytes], encoding: str, rate: int, channels: int) -> Iterator[Block]:
    if _WAV_HEADER.match(file.read(12)):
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
    file.seek(0)
    if size:
        yield from _decode(file, demuxer, sample_rate=str(rate), ch_layout=f"{channels}C")


def _decode(file: IO[bytes], demuxer: str | None = None, **options: str) -> Iterator[Block]:
    import av

    # Searching a WAV for a codec in disguise costs more than decoding it.
    options |= {"format_whitelist": demuxer or _CONTAINERS, "max_probe_packets": "1"}
    try:
        with av.open(
            file, "r", demuxer, container_options=options, metadata_errors="replace"
        ) as container:
            if len(container.streams.audio) != 1:
                raise AudioError(
                    f"it has {len(container.streams.audio)} audio tracks. Give a file with one."
                )
            refuse_if_too_long((container.duration or 0) / av.time_base)
            # Packets are tiny, and each step in Python costs the same whatever its size.
            queue = av.AudioFifo()
            stream = container.streams.audio[0]
            stream.codec_context.options = {"err_detect": "crccheck+explode"}
            for frame in container.decode(stream):
                frame.pts = None
                queue.write(frame)
                if queue.samples >= BLOCK_FRAMES:
                    yield _block(queue.read())
            # Of these formats only FLAC states its length exactly, and never as a placeholder.
            if container.format.name == "flac" and queue.samples_written < (stream.duration or 0):
                raise ValueError("part of it is missing")
            if queue.samples:
                yield _block(queue.read())
    except (av.FFmpegError, ValueError) as error:
        raise AudioError(
            f"it cannot be decoded ({getattr(error, 'strerror', error)}). Give a whole WAV, FLAC, "
            "MP3, Ogg, M4A or WebM file or, for headerless bytes, `encoding` and `sample_rate`."
        ) from None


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
