"""Real human speech in short windows, with its speakers divided into two fixed halves."""

import zlib
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from pytest_prosody.audio.timings import Span, Word, read_timings
from pytest_prosody.extraction.rhythm import Stretch, find_stretches, spans_of

WINDOW_SECONDS = (3, 5, 10, 20)


def is_held_out(speaker: object) -> bool:
    """The estimate never sees these speakers, so that it can be checked on them."""
    return zlib.crc32(str(speaker).encode()) % 2 == 1


def recordings(data: Path, held_out: bool) -> Iterator[tuple[Path, str | None]]:
    """Each recording of one half, with its speaker's sex where that is known."""
    read = data / "audio" / "read"
    for row in pd.read_csv(read / "manifest.csv").to_dict("records"):
        if is_held_out(row["speaker"]) == held_out:
            yield read / row["audio"], row["sex"]
    for path in sorted((data / "audio" / "spontaneous").glob("*.wav")):
        if is_held_out(path.stem) == held_out:
            yield path, None


def meeting_channels(data: Path, held_out: bool) -> Iterator[list[Stretch]]:
    """The long stretches of each AMI channel of one half."""
    table = pd.read_csv(data / "timings" / "ami_words.csv.gz", keep_default_na=False)
    for (_, speaker), rows in table.groupby(["channel", "speaker"]):
        if is_held_out(speaker) == held_out:
            words = read_timings(list(zip(rows.word, rows.start, rows.end, strict=True))).words
            if long := [each for each in find_stretches(spans_of(words), words) if each.is_long]:
                yield long


def windows(stretch: Stretch, seconds: float) -> Iterator[Stretch]:
    """Consecutive runs of whole words that last about `seconds`, as short turns do."""
    run: list[Word] = []
    for word in stretch.words:
        run.append(word)
        span = Span(run[0].start, word.end)
        if span.end - span.start >= 0.92 * seconds:
            yield Stretch(*span, tuple(run))
            run = []
