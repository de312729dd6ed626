"""`Audio`: one turn, however the user holds it."""

import hashlib
import inspect
import io
import os
from collections.abc import AsyncIterable, Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from numbers import Real
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pytest_prosody.audio import decoding
from pytest_prosody.audio.clip import MAX_CHANNELS, RATES, Block, Clip, collect, refuse_if_too_long
from pytest_prosody.audio.timings import Span, read_timings
from pytest_prosody.errors import AudioError, unknown_name
from pytest_prosody.settings import language_code

MAX_TEXT_CHARACTERS = 1_000_000
BYTES = (bytes, bytearray, memoryview)
_LONGEST_PATH = 1024
_SIDES = {"left": 0, "right": 1}


class Audio:
    """One turn of one speaker.

    `source` is a path, bytes, a file object, an array or a tensor. `encoding` (`pcm16`,
    `float32`, `mulaw` or `alaw`) marks headerless bytes, interleaved if `num_channels` > 1.
    `channel` picks one party of a call. `text` is what the audio says, or a `Path` to that.
    `words` are word times: rows, or a JSON, TextGrid or CTM file. `language` is a code such as
    `de`. `name` is shown in reports.
    """

    offset = 0.0
    """When the turn starts, in the recording that it was cut from."""
    call: str | None = None
    """The name of that recording, if it is a call."""
    interrupted = False
    """Whether a call's user, or the end of its recording, may have stopped it short."""
    excused: tuple[Span, ...] = ()
    """Where, in its own time, a fault is not the speaker's doing."""

    def __init__(
        self,
        source: Any,
        *,
        sample_rate: int | None = None,
        encoding: str | None = None,
        num_channels: int | None = None,
        channel: int | str | None = None,
        text: str | os.PathLike[str] | None = None,
        words: Any = None,
        language: str | None = None,
        name: str | None = None,
    ) -> None:
        self.sample_rate = _whole_number("sample_rate", sample_rate, RATES)
        self.num_channels = _whole_number("num_channels", num_channels, range(1, MAX_CHANNELS + 1))
        self.channel = _channel(channel)
        self.encoding = encoding
        if encoding is not None and str(encoding) not in decoding.ENCODINGS:
            raise AudioError(unknown_name("encoding", encoding, decoding.ENCODINGS))
        self.text = _read_text(text)
        self.timings = None if words is None else read_timings(words)
        self.language = None if language is None else language_code(language)
        self.memory: dict[str, Any] = {}
        """What has been measured of it, by cache key."""
        self._source = self._hold(source)
        if self.sample_rate is None and (encoding or isinstance(self._source, np.ndarray)):
            raise AudioError(
                "Bare samples do not say their rate. Pass Audio(..., sample_rate=24_000), with "
                "the rate that the system produces."
            )
        self.path = self._source if isinstance(self._source, Path) else None
        self.name = str(name) if name else self.path.name if self.path else None

    @classmethod
    def from_chunks(cls, chunks: Iterable[Any], **options: Any) -> Self:
        """Join a stream of bytes, arrays or tensors into one turn. Takes `Audio`'s options."""
        if isinstance(chunks, AsyncIterable):
            raise AudioError("Collect an async stream first: [chunk async for chunk in stream].")
        if not isinstance(chunks, Iterable):
            raise AudioError(
                f"A {type(chunks).__name__} is not a stream. Give an iterable of chunks."
            )
        # Each is copied as it comes, since a stream may reuse its buffer.
        parts = [_copy_chunk(chunk) for chunk in chunks]
        raw = [part for part in parts if isinstance(part, bytes)]
        if len(raw) == len(parts):
            return cls(b"".join(raw), **options)
        arrays = [part for part in parts if not isinstance(part, bytes) and part.size]
        # The longest chunk shows which axis is time. A last chunk of one frame cannot.
        axis = int(np.argmax(max(arrays, key=np.size).shape)) if arrays else 0
        kinds = {(part.dtype, part.shape[:axis], part.shape[axis + 1 :]) for part in arrays}
        if any(raw) or len(kinds) != 1:
            raise AudioError("The chunks are empty, or differ in type or channel count.")
        return cls(np.concatenate(arrays, axis), **options)

    def filled_in(self, text: Any, words: Any, channel: Any) -> Self:
        """A copy that has these where this has none."""
        given = {"text": _read_text(text), "channel": _channel(channel)}
        turn = copy(self)
        for key, value in {**given, "timings": words and read_timings(words)}.items():
            if getattr(turn, key) is None:
                setattr(turn, key, value)
        return turn

    def __repr__(self) -> str:
        return f"<Audio {self.name or type(self._source).__name__}>"

    @property
    def stated_channels(self) -> int | None:
        """None where only a header can tell."""
        if isinstance(self._source, np.ndarray):
            return int(self._source.shape[1])
        return (self.num_channels or 1) if self.encoding else None

    def fingerprint(self) -> str:
        """A digest of the bytes and of how they are read, which costs far less than decoding."""
        source, layout = self._source, None
        if isinstance(source, np.ndarray):
            digest, layout = hashlib.sha256(source.data), (source.dtype.str, source.shape)
        else:
            with self._named_in_errors(None), self._file(source) as file:
                digest = hashlib.file_digest(file, "sha256")
        reading = self.sample_rate, self.encoding, self.num_channels, self.channel, layout
        return f"{digest.hexdigest()} {reading}"

    @contextmanager
    def open(self, name: str | None = None) -> Iterator[Clip]:
        """Decode the audio. `name` stands for it in errors."""
        with self._named_in_errors(name), collect(self._blocks(), self.channel) as clip:
            if self.sample_rate not in (None, clip.rate):
                raise AudioError(
                    f"its header says {clip.rate} Hz, and sample_rate says {self.sample_rate}. "
                    "Leave out `sample_rate`, or mend the header."
                )
            yield clip

    @contextmanager
    def _named_in_errors(self, name: str | None) -> Iterator[None]:
        try:
            yield
        except AudioError as error:
            raise AudioError(f"{self.path or name or self.name or 'audio'}: {error}") from None

    @staticmethod
    @contextmanager
    def _file(source: Path | bytes) -> Iterator[io.BufferedReader | io.BytesIO]:
        try:
            with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as file:
                yield file
        except OSError as error:
            raise AudioError(f"it cannot be read ({error.strerror}). Check the path.") from None

    def _hold(self, source: Any) -> Path | bytes | NDArray[np.generic]:
        """Files and arrays are copied now, as the caller may close or reuse them."""
        if isinstance(source, str | os.PathLike):
            if len(os.fspath(source)) > _LONGEST_PATH or "\0" in os.fspath(source):
                raise AudioError("This text is not a path. If it is base64, decode it to bytes.")
            return Path(source).absolute()
        if isinstance(source, BYTES):
            return bytes(source)
        if hasattr(source, "read") and not inspect.iscoroutinefunction(source.read):
            return _read_file_object(source)
        if not hasattr(source, "__array__"):
            hint = "Give a path, bytes, a file, an array or a tensor, or use Audio.from_chunks()."
            if inspect.isawaitable(source):
                hint = "Await it first."
            raise AudioError(f"A {type(source).__name__} is not audio. {hint}")
        if self.encoding is not None:
            raise AudioError("`encoding` is for bytes. Leave it out, or pass array.tobytes().")
        array = decoding.frames_by_channels(decoding.as_array(source), self.num_channels)
        try:
            refuse_if_too_long(len(array) / (self.sample_rate or RATES[-1]))
        except AudioError as error:
            raise AudioError(f"The array: {error}") from None
        return array.astype(_sample_type(array), order="C")

    def _blocks(self) -> Iterator[Block]:
        source, rate = self._source, self.sample_rate or 0
        if isinstance(source, np.ndarray):
            yield from decoding.array_blocks(source, rate)
            return
        with self._file(source) as file:
            if self.encoding is None:
                yield from decoding.file_blocks(file)
            else:
                channels = self.num_channels or 1
                yield from decoding.headerless_blocks(file, self.encoding, rate, channels)


def _sample_type(array: NDArray[Any]) -> np.dtype[Any]:
    """Integers that were only widened, as by astype(int), keep the scale that they had."""
    if array.dtype.kind == "i" and array.size:
        for narrow in (np.iinfo(np.int16), np.iinfo(np.int32)):
            fits = narrow.min <= array.min() and array.max() <= narrow.max
            if fits and narrow.bits < 8 * array.itemsize:
                return narrow.dtype
    return array.dtype


def _channel(channel: object) -> int | None:
    side = _SIDES.get(channel.lower(), channel) if isinstance(channel, str) else channel
    return _whole_number("channel", side, range(64))


def _copy_chunk(chunk: Any) -> bytes | NDArray[np.generic]:
    if isinstance(chunk, BYTES):
        return bytes(chunk)
    if not hasattr(chunk, "__array__"):
        raise AudioError(
            f"A {type(chunk).__name__} is not a chunk of audio. Give bytes, arrays or tensors, "
            "and decode base64 first."
        )
    return np.array(decoding.as_array(chunk), ndmin=1)


def _read_file_object(file: Any) -> bytes:
    try:
        if hasattr(file, "seekable") and file.seekable():
            file.seek(0)  # A buffer that was just written is at its end.
        return bytes(file.read())
    except OSError, ValueError, TypeError:
        raise AudioError("The file cannot be read. Open it with 'rb', or give its path.") from None


def _read_text(text: object) -> str | None:
    if isinstance(text, os.PathLike):
        try:
            text = Path(text).read_text(encoding="utf-8-sig")
        except (OSError, UnicodeError) as error:
            raise AudioError(f"{text} cannot be read ({error}). Give a UTF-8 text file.") from None
    if text is not None and not isinstance(text, str):
        raise AudioError(f"`text` is a {type(text).__name__}. Give what the audio says, as a str.")
    if text and len(text) > MAX_TEXT_CHARACTERS:
        raise AudioError(f"`text` is over {MAX_TEXT_CHARACTERS:,} characters. Split the turn.")
    return text


def _whole_number(name: str, value: Any, allowed: range) -> int | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, Real) or value not in allowed:
        raise AudioError(
            f"{name} is {value!r}. Give a whole number from {allowed[0]} to {allowed[-1]}."
        )
    return int(float(value))
