"""Measurements on disk, keyed by content. Nothing that goes wrong here changes a result."""

import hashlib
import json
import os
import random
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from pytest_prosody.files import write_atomically
from pytest_prosody.settings import PROTOCOL_VERSION, Settings

MAX_BYTES = 256 * 2**20
_SWEEPS_PER_FILL = 20
_DISK_BLOCK = 4096
# Raise when code changes what is stored for the same input.
_REVISION = 2


def cached(settings: Settings, key: list[Any], compute: Callable[[], Any]) -> Any:
    """`compute()`, which gives JSON types, or what it gave before for the same key."""
    if not settings.cache:
        return compute()
    name = hashlib.sha256(json.dumps([PROTOCOL_VERSION, _REVISION, key]).encode()).hexdigest()
    path = settings.cache_dir / "measurements" / name
    # zlib's checksum finds a damaged entry, and the stored name a misplaced one.
    with suppress(OSError, zlib.error, ValueError, KeyError, TypeError):
        value = json.loads(zlib.decompress(path.read_bytes()))[name]
        with suppress(OSError):
            os.utime(path)
        return value
    value = compute()
    entry = zlib.compress(json.dumps({name: value}).encode(), 1)
    with suppress(OSError):
        write_atomically(path, entry)
        # By chance, so that many short runs share the work without sharing a counter.
        share_of_cache = (len(entry) + _DISK_BLOCK) / MAX_BYTES
        if random.SystemRandom().random() < share_of_cache * _SWEEPS_PER_FILL:
            _drop_least_recently_used(path.parent)
    return value


def _drop_least_recently_used(folder: Path) -> None:
    entries = [(path.stat(), path) for path in folder.iterdir()]
    total = 0
    for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
        total += status.st_size + _DISK_BLOCK
        if total > 0.8 * MAX_BYTES:
            path.unlink(missing_ok=True)
