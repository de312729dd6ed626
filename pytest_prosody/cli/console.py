"""What the commands share: finding audio, progress, and printing."""

import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from pytest_prosody.audio.paths import find_files
from pytest_prosody.audio.source import Audio
from pytest_prosody.errors import AudioError, ProsodyError, SettingsError
from pytest_prosody.extraction.calls.call import Call
from pytest_prosody.reporting.text import aligned, printable

Given = Mapping[str, Any]
"""The arguments that were given, by name."""
_LOG_EVERY_SECONDS = 10
_AUDIO_KEYS = ("channel", "encoding", "sample_rate", "num_channels", "text", "words")


def is_call(given: Given) -> bool:
    return "call" in given or "agent" in given


def audio_files(patterns: Sequence[str], given: Given) -> list[Audio | Call]:
    options = {key: given[key] for key in _AUDIO_KEYS if key in given}
    paths = dict.fromkeys(path for pattern in patterns for path in find_files(pattern, Path()))
    if is_call(given):
        if misplaced := sorted(options.keys() & {"channel", "text", "words"}):
            raise SettingsError(f"--{misplaced[0]} is not for calls. Leave it out.")
        agent = given.get("agent", "right")
        return [Call(path, agent=agent, name=str(path), **options) for path in paths]
    return [Audio(path, name=str(path), **options) for path in paths]


def subjects(
    patterns: Sequence[str], given: Given
) -> list[tuple[str, Callable[[], list[Audio | Call]]]]:
    """Each file by itself or, with --pool, all as one speaker's turns, with a way to get it.

    A path that matches nothing is a subject too, whose error comes in its turn.
    """
    found: dict[str, Callable[[], list[Audio | Call]]] = {}
    for group in [patterns] if "pool" in given and patterns else [[each] for each in patterns]:
        try:
            files = audio_files(group, given)
        except AudioError:
            files = []
        if files and "pool" not in given:
            found |= {str(file.name): partial(list, [file]) for file in files}
        else:
            found[" ".join(group)] = partial(audio_files, group, given)
    return list(found.items())


def print_table(rows: Sequence[Sequence[str]]) -> None:
    print("\n".join(aligned(rows)))


def warn(message: str | ProsodyError) -> None:
    prefix = "error: " if isinstance(message, ProsodyError) else ""
    print(prefix + printable(str(message)), file=sys.stderr, flush=True)


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal, and a line now and then in a log. Gives the function that advances."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(
            *columns,
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=sys.stdout.isatty(),
        ) as bar:
            task = bar.add_task(label, total=total)
            yield lambda steps: bar.advance(task, steps)
        return
    done, logged = 0, time.monotonic()

    def advance(steps: int) -> None:
        nonlocal done, logged
        done += steps
        if time.monotonic() - logged >= _LOG_EVERY_SECONDS:
            logged = time.monotonic()
            warn(f"{label}: {done} of {total}")

    yield advance
