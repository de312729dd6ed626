"""One decoded turn: the form in which extraction sees all audio."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from tempfile import SpooledTemporaryFile
from threading import Lock
from typing import IO

import numpy as np
import soxr
from numpy.typing import NDArray

from pytest_prosody.errors import AudioError

MODEL_RATE = 16_000
RATES = range(8_000, 192_001)
MAX_CHANNELS = 8
MAX_HOURS = 4
BLOCK_FRAMES = 2**18
_IN_MEMORY_BYTES = 2**26
_SAME_SIGNAL_CORRELATION = 0.98
# 60 dB under the loudest channel there is only dither, or a codec's leak.
_SILENT_SHARE = 1e-6

Samples = NDArray[np.float32]
Block = tuple[NDArray[np.generic], int]
"""Samples of any number type, shaped (frames, channels), and their rate."""


@dataclass(frozen=True, eq=False)
class Clip:
    """One channel at its own rate. Long audio stays on disk and is read in blocks."""

    _file: IO[bytes]
    rate: int
    frames: int
    channels: int
    _mixed: tuple[int, ...]
    _others: tuple[int, ...]
    _reading: Lock

    @property
    def duration(self) -> float:
        return self.frames / self.rate

    @property
    def other_party(self) -> Clip | None:
        """The rest of a call's channels, mixed."""
        return replace(self, _mixed=self._others, _others=()) if self._others else None

    def channel(self, index: int) -> Clip:
        return replace(self, _mixed=(index,), _others=())

    def read(self, start: int, stop: int) -> Samples:
        frame_bytes = 4 * self.channels
        with self._reading:
            self._file.seek(start * frame_bytes)
            block = np.frombuffer(self._file.read((stop - start) * frame_bytes), np.float32)
        first, *rest = (block[channel :: self.channels] for channel in self._mixed)
        return np.ascontiguousarray(sum(rest, start=first))

    def blocks(self) -> Iterator[Samples]:
        for start in range(0, self.frames, BLOCK_FRAMES):
            yield self.read(start, start + BLOCK_FRAMES)

    @cached_property
    def samples(self) -> Samples:
        """The whole clip at MODEL_RATE."""
        return self.at_rate(MODEL_RATE)

    def at_rate(self, rate: int) -> Samples:
        parts = self.blocks() if rate == self.rate else self._resampled(rate)
        samples = np.zeros(self.frames * rate // self.rate + 1, np.float32)
        filled = 0
        for part in parts:
            samples[filled : filled + len(part)] = part
            filled += len(part)
        return samples[:filled]

    def _resampled(self, rate: int) -> Iterator[Samples]:
        stream = soxr.ResampleStream(self.rate, rate, 1)
        yield from map(stream.resample_chunk, self.blocks())
        yield stream.resample_chunk(np.zeros(0, np.float32), last=True)


def refuse_if_too_long(seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise AudioError(
            f"it lasts {seconds / 3600:.1f} hours or more, and the limit for one turn is "
            f"{MAX_HOURS}. Split it, and pass the parts as a list."
        )


@contextmanager
def collect(blocks: Iterable[Block], channel: int | None) -> Iterator[Clip]:
    """Gather decoded blocks and choose the channel to measure."""
    with SpooledTemporaryFile(_IN_MEMORY_BYTES) as file:
        frames = rate = channels = 0
        products: NDArray[np.float64] = np.zeros((1, 1))
        for block, block_rate in blocks:
            if frames and (block_rate, block.shape[1]) != (rate, channels):
                raise AudioError(
                    f"its sample rate or channel count changes at {frames / rate:.1f} s. "
                    "Pass the parts as a list of turns."
                )
            rate, channels = block_rate, block.shape[1]
            samples = _as_float(block)
            frames += len(samples)
            _check(samples, rate)
            refuse_if_too_long(frames / rate)
            if channels > 1:
                rows = samples.T.astype(np.float64, order="C")
                products = products + np.einsum("it,jt->ij", rows, rows)
            file.write(samples.data)
        if not frames:
            raise AudioError("it holds no samples. Check that the system wrote its audio.")
        chosen, others = _choose_channel(products, channel)
        yield Clip(file, rate, frames, channels, (chosen,), others, Lock())


def _as_float(block: NDArray[np.generic]) -> Samples:
    samples = np.ascontiguousarray(block, dtype=np.float32)
    if block.dtype.kind == "f":
        return samples
    full_scale = np.float32(2.0 ** (8 * block.dtype.itemsize - 1))
    return np.asarray(samples / full_scale - np.float32(block.dtype.kind == "u"))


def _check(samples: Samples, rate: int) -> None:
    if rate not in RATES:
        raise AudioError(
            f"its sample rate is {rate} Hz. Give audio at {RATES[0]} to {RATES[-1]} Hz."
        )
    if not np.isfinite(samples).all():
        raise AudioError(
            "it has NaN or infinite samples. Check the system that made it and, for headerless "
            "bytes, `encoding`."
        )


def _choose_channel(
    products: NDArray[np.float64], channel: int | None
) -> tuple[int, tuple[int, ...]]:
    """The channel to measure, and those that carry another signal."""
    count = len(products)
    if channel is not None and channel >= count:
        raise AudioError(
            f"channel={channel} was asked for, but it has {count} channel(s), counted from 0."
        )
    energy = products.diagonal()
    chosen = int(energy.argmax()) if channel is None else channel
    same = abs(products[chosen]) > _SAME_SIGNAL_CORRELATION * np.sqrt(energy[chosen] * energy)
    others = tuple(np.flatnonzero(~same & (energy > _SILENT_SHARE * energy.max())).tolist())
    if others and channel is None:
        raise AudioError(
            f"its {count} channels carry different signals. Choose one with channel= (--channel), "
            "counted from 0. If it is a call, give it as one: Call(...), `call:` or --call."
        )
    if channel is None and (same & (products[chosen] < 0)).any():
        raise AudioError(
            "its channels have opposite signs, so they cancel on a phone or any mono speaker. "
            "Mend the system that wrote it, or choose one with channel= (--channel)."
        )
    return chosen, others
