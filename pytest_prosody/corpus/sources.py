"""The channels of a manifest or of a Seamless Interaction folder."""

import re
from pathlib import Path
from typing import Any

from pytest_prosody.corpus.channels import Channel
from pytest_prosody.corpus.rows import RESERVED_COLUMNS, checked_label
from pytest_prosody.corpus.sheets import Sheet
from pytest_prosody.errors import SettingsError, StoredDataError

_CHANNEL_COLUMNS = ("audio", "speaker", "channel", "text", "words")
_SEAMLESS_NAME = re.compile(r"V\d+_S\d+_I\d+_(P\w+)")
_SEAMLESS_SUBSETS = {"naturalistic", "improvised"}


def seamless_channels(folder: Path) -> list[Channel]:
    recordings = {
        path.with_suffix("")
        for suffix in ("json", "wav")
        for path in folder.absolute().rglob(f"V*.{suffix}")
        if _SEAMLESS_NAME.fullmatch(path.stem)
    }
    if not recordings:
        raise StoredDataError(
            f"{folder} has no Seamless Interaction files, which are named like "
            "V00_S0644_I00000129_P0799.wav. For any other corpus, give a manifest."
        )
    return [
        Channel(
            name=base.name,
            speaker=base.name.rpartition("_")[2],
            audio=audio if (audio := base.with_suffix(".wav")).exists() else None,
            words=base.with_suffix(".json"),
            own_times=True,
            labels=_subset(base),
        )
        for base in sorted(recordings)
    ]


def _subset(path: Path) -> dict[str, str | float]:
    subsets = [part for part in path.parts if part in _SEAMLESS_SUBSETS]
    return {"subset": subsets[-1]} if subsets else {}


def manifest_channels(sheet: Sheet) -> list[Channel]:
    columns = set(sheet.columns)
    if "speaker" not in columns or not columns & {"audio", "words"}:
        raise StoredDataError(
            f"{sheet.path} needs a first row that names the columns `speaker`, and `audio` or "
            f"`words`. It has: {', '.join(sheet.columns)}."
        )
    if clashing := sorted(columns.intersection(RESERVED_COLUMNS).difference(_CHANNEL_COLUMNS)):
        raise StoredDataError(
            f"{sheet.path}: the rows use the column name {clashing[0]!r}. Rename it."
        )
    channels = []
    lines: dict[str, int] = {}
    for line, cells in sheet.rows:
        try:
            channel = _channel(cells, sheet.path.absolute().parent, line)
        except SettingsError as error:
            raise StoredDataError(f"{sheet.path}:{line}: {error}") from None
        if lines.setdefault(channel.name, line) != line:
            raise StoredDataError(
                f"{sheet.path}:{line}: {channel.name} is also on line {lines[channel.name]}. "
                "Keep one."
            )
        channels.append(channel)
    if not channels:
        raise StoredDataError(f"{sheet.path} has no rows under its header.")
    return channels


def _channel(cells: dict[str, Any], folder: Path, line: int) -> Channel:
    def path(written: object) -> Path:
        return folder / str(written).replace("\\", "/")

    audio, words, number = cells.get("audio"), cells.get("words"), cells.get("channel")
    if "speaker" not in cells or not (audio or words):
        raise SettingsError(
            "The row needs a speaker, and audio or words. Fill it in, or delete it."
        )
    if audio and number is not None and not re.fullmatch(r"\d+([.,]0+)?", str(number)):
        raise SettingsError(f"channel is {number!r}. Give a whole number, counted from 0.")
    channel = int(re.split("[.,]", str(number))[0]) if audio and number is not None else None
    name = str(audio or (words if isinstance(words, str) else f"line {line}")).replace("\\", "/")
    return Channel(
        name=name if channel is None else f"{name} channel {channel}",
        speaker=str(cells["speaker"]),
        audio=path(audio) if audio else None,
        channel=channel,
        text=str(cells["text"]) if "text" in cells else None,
        words=path(words) if isinstance(words, str) else words,
        labels={
            column: checked_label(column, value)
            for column, value in cells.items()
            if column not in _CHANNEL_COLUMNS
        },
    )
