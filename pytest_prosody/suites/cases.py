"""Turning a case into the checks that it asks for, when it runs."""

import asyncio
import inspect
from collections.abc import AsyncIterable, Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from pytest_prosody.audio.arguments import as_turn, split_turns
from pytest_prosody.audio.paths import find_files, paired_by_stem, require_every_output
from pytest_prosody.audio.source import Audio
from pytest_prosody.checks.listing import CHECKS, own_part
from pytest_prosody.checks.report import Check, Options
from pytest_prosody.checks.runner import Planned
from pytest_prosody.errors import ProsodyError, SettingsError
from pytest_prosody.extraction.calls.call import Call
from pytest_prosody.suites.schema import Case, FixtureAudio


def checks_of(case: Case, folder: Path, fixture: Callable[[str], Any]) -> list[Planned]:
    """`fixture` gives the value of a fixture by its name. It is called once, by the first check."""

    @cache
    def made() -> tuple[list[Any], list[Audio | Call]] | ProsodyError:
        try:
            entries = (
                _sources(entry, folder, fixture) for entry in _listed(case.call or case.audio)
            )
            sources = [source for entry in entries for source in entry]
            return sources, _turns(case, sources, folder)
        except ProsodyError as error:
            return error

    def inputs(check: Check[Any], overrides: Options) -> tuple[list[Audio | Call], Options]:
        if isinstance(audio := made(), ProsodyError):
            raise audio
        sources, turns = audio
        golden = _golden(case, sources, folder) if check.takes_golden else None
        files = {"golden": golden or None, "reference": case.reference and folder / case.reference}
        return turns, {**own_part(check, vars(case)), **files, **overrides}

    asked = [(check, check.asked_by(vars(case))) for check in CHECKS.values()]
    return [(check, partial(inputs, check, own)) for check, own in asked if own is not None]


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
        made = _called(made, entry)
    elif entry.args:
        raise SettingsError(f"The fixture {entry.fixture!r} is given `args`, but is not callable.")
    if inspect.isawaitable(made) or isinstance(made, AsyncIterable):
        made = asyncio.run(_awaited(made))
    return split_turns(made) if not isinstance(made, Iterator) else [made]


def _called(function: Callable[..., Any], entry: FixtureAudio) -> Any:
    try:
        return function(**entry.args)
    except TypeError as error:
        if error.__traceback__ and error.__traceback__.tb_next:
            raise  # It comes from inside the function.
        raise SettingsError(
            f"The `args` do not fit the fixture {entry.fixture!r}: {error}."
        ) from None


async def _awaited(made: Any) -> Any:
    if inspect.isawaitable(made):
        made = await made
    return iter([chunk async for chunk in made]) if isinstance(made, AsyncIterable) else made


def _turns(case: Case, sources: list[Any], folder: Path) -> list[Audio | Call]:
    if case.call:
        return [
            each if isinstance(each, Call) else Call(each, agent=case.agent, **_format(case))
            for each in sources
        ]
    if any(isinstance(each, Call) for each in sources):
        raise SettingsError("The fixture gives a Call. Put it under `call`, in place of `audio`.")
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


def _golden(case: Case, sources: list[Any], folder: Path) -> list[Audio | Call]:
    """A golden file shares the audio's format only if it is the same kind of file."""
    paths = [source for source in sources if isinstance(source, Path)]
    suffixes = {path.suffix for path in paths} | {".pcm", ".raw"}
    golden = _files(case.golden, folder)
    if not all(
        isinstance(entry, str) and (folder / entry).is_file()
        for entry in _listed(case.call or case.audio)
    ):
        require_every_output(paths, golden)
    formats = [(path, _format(case) if path.suffix in suffixes else {}) for path in golden]
    if case.call:
        return [Call(path, agent=case.agent, **options) for path, options in formats]
    return [Audio(path, channel=case.channel, **options) for path, options in formats]
