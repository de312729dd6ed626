"""Measurements on disk, keyed by content. Nothing that goes wrong here changes a result."""

import hashlib
import os
import random
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from pytest_prosody.files import write_atomically
from pytest_prosody.settings import PROTOCOL_VERSION, Settings

MAX_BYTES = 256 * 2**20
_SWEEPS_PER_FILL = 20
_DISK_BLOCK = 4096
# Raise when the same bytes would decode to other samples, or entries change their form.
_REVISION = 5

version_of = cache(version)


def entry_name(key: list[Any]) -> str:
    return hashlib.sha256(ascii([PROTOCOL_VERSION, _REVISION, key]).encode()).hexdigest()


def cached[T](settings: Settings, key: list[Any], compute: Callable[[], T], kind: Any = Any) -> T:
    """`compute()`, whose result has the type `kind`, or what it gave before for the same key."""
    if not settings.cache:
        return compute()
    name = entry_name(key)
    path = settings.cache_dir / "measurements" / name
    with suppress(OSError, msgspec.DecodeError):
        entry = path.read_bytes()
        if entry[:4] == _checksum(name, entry[4:]):
            value: T = msgspec.msgpack.decode(entry[4:], type=kind, dec_hook=_as_array)
            with suppress(OSError):
                os.utime(path)
            return value
    value = compute()
    # A text may hold what is not Unicode.
    with suppress(OSError, UnicodeError):
        body = msgspec.msgpack.encode(value, enc_hook=_from_numpy)
        write_atomically(path, _checksum(name, body) + body)
        # By chance, so that many short runs share the work without sharing a counter.
        share_of_cache = (len(body) + _DISK_BLOCK) / MAX_BYTES
        if random.SystemRandom().random() < share_of_cache * _SWEEPS_PER_FILL:
            _drop_least_recently_used(path.parent)
    return value


def _checksum(name: str, body: bytes) -> bytes:
    """Finds a damaged entry, and a misplaced one."""
    return zlib.crc32(body, zlib.crc32(name.encode())).to_bytes(4)


def _from_numpy(value: Any) -> Any:
    return (value.dtype.str, value.shape, value.tobytes()) if value.ndim else value.item()


def _as_array(_: type, stored: Any) -> Any:
    dtype, shape, content = stored
    return np.frombuffer(content, dtype).reshape(shape)


def _drop_least_recently_used(folder: Path) -> None:
    entries = [(path.stat(), path) for path in folder.iterdir()]
    total = 0
    for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
        total += status.st_size + _DISK_BLOCK
        if total > 0.8 * MAX_BYTES:
            path.unlink(missing_ok=True)
