"""Turning a case into the checks that it asks for, when it runs."""

import asyncio
import inspect
from collections.abc import AsyncIterable, Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from pytest_prosody.audio.paths import find_files, paired_by_stem, require_every_output
from pytest_prosody.audio.source import Audio, as_turn, split_turns
from pytest_prosody.checks.report import Kind
from pytest_prosody.errors import SettingsError
from pytest_prosody.suites.schema import Case, FixtureAudio

Check = tuple[Kind, list[Audio], dict[str, Any]]


def checks_of(case: Case, folder: Path, fixture: Callable[[str], Any]) -> Iterator[Check]:
    """`fixture` gives the value of a fixture by its name."""
    sources = [
        source for entry in _listed(case.audio) for source in _sources(entry, folder, fixture)
    ]
    turns = _turns(case, sources, folder)
    options = case.model_dump(
        include={"metrics", "stratum", "band", "bounds", "tolerance", "limits"}
    )
    options["reference"] = case.reference and folder / case.reference
    if case.regime:
        yield "regime", turns, options
    elif case.bounds:
        yield "regime", turns, options | {"metrics": list(case.bounds)}
    if case.faults:
        yield "faults", turns, options | {"kinds": None if case.faults is True else case.faults}
    # Last, so that missing golden files do not stop the other checks.
    if case.golden or case.baseline:
        yield "drift", turns, options | {"golden": _golden(case, sources, folder) or None}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _files(
    patterns: str | list[str] | None, folder: Path, suffixes: Sequence[str] | None = None
) -> list[Path]:
    return [path for pattern in _listed(patterns) for path in find_files(pattern, folder, suffixes)]


def _sources(entry: str | FixtureAudio, folder: Path, fixture: Callable[[str], Any]) -> list[Any]:
    if isinstance(entry, str):
        return _files(entry, folder)
    made = fixture(entry.fixture)
    if callable(made):
        made = made(**entry.args)
    elif entry.args:
        raise SettingsError(f"The fixture {entry.fixture!r} is given `args`, but is not callable.")
    if inspect.isawaitable(made) or isinstance(made, AsyncIterable):
        made = asyncio.run(_awaited(made))
    return split_turns(made) if not isinstance(made, Iterator) else [made]


async def _awaited(made: Any) -> Any:
    if inspect.isawaitable(made):
        made = await made
    return iter([chunk async for chunk in made]) if isinstance(made, AsyncIterable) else made


def _turns(case: Case, sources: list[Any], folder: Path) -> list[Audio]:
    texts: Sequence[Any] = case.text if isinstance(case.text, list) else [case.text] * len(sources)
    words: Sequence[Any] = [None] * len(sources)
    if len(texts) != len(sources):
        raise SettingsError(
            f"There are {len(texts)} texts for {len(sources)} turns. Give one each."
        )
    if case.transcripts:
        texts = paired_by_stem(sources, _files(case.transcripts, folder, [".txt"]))
    if case.words:
        words = paired_by_stem(sources, _files(case.words, folder, [".json", ".textgrid", ".ctm"]))
    return [
        as_turn(source, text=text, words=times, channel=case.channel, **_format(case))
        for source, text, times in zip(sources, texts, words, strict=True)
    ]


def _format(case: Case) -> dict[str, Any]:
    return case.model_dump(include={"sample_rate", "encoding", "num_channels"})


def _golden(case: Case, sources: list[Any], folder: Path) -> list[Audio]:
    """A golden file shares the audio's format only if it is the same kind of file."""
    paths = [source for source in sources if isinstance(source, Path)]
    suffixes = {path.suffix for path in paths} | {".pcm", ".raw"}
    golden = _files(case.golden, folder)
    if not all(
        isinstance(entry, str) and (folder / entry).is_file() for entry in _listed(case.audio)
    ):
        require_every_output(paths, golden)
    return [
        Audio(path, channel=case.channel, **(_format(case) if path.suffix in suffixes else {}))
        for path in golden
    ]
