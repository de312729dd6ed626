"""Model files, from a local folder or from Hugging Face."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from pytest_prosody.errors import ModelError

_UNCAPTURED: list[Callable[[], AbstractContextManager[object]]] = [nullcontext]


@contextmanager
def announcing_through(uncaptured: Callable[[], AbstractContextManager[object]]) -> Iterator[None]:
    """Let slow work reach the terminal while a test runner is capturing output."""
    _UNCAPTURED.append(uncaptured)
    try:
        yield
    finally:
        _UNCAPTURED.remove(uncaptured)


@contextmanager
def announced(message: str) -> Iterator[None]:
    """Around something slow that happens once, so that it and its progress are seen."""
    with _UNCAPTURED[-1]():
        print(f"\npytest-prosody: {message}", file=sys.stderr, flush=True)
        started = time.monotonic()
        yield
        print(f"pytest-prosody: done in {time.monotonic() - started:.0f} s", file=sys.stderr)


def fetch_files(model: str, names: Sequence[str], notice: str, way_out: str) -> Path:
    """The folder that holds `names` for `repository@revision`. Only what is missing is fetched."""
    from huggingface_hub import hf_hub_download

    repository, _, revision = model.partition("@")
    with _asking(repository, way_out):
        paths = [_on_disk(model, name) for name in names]
        if not all(paths):
            with announced(f"downloading {repository} {notice}"):
                paths = [hf_hub_download(repository, name, revision=revision) for name in names]
    return Path(str(paths[0])).parent


def first_present(model: str, names: Sequence[str], way_out: str) -> str | None:
    """The first of `names` that `repository@revision` has. One that is on disk comes first."""
    from huggingface_hub import file_exists

    repository, _, revision = model.partition("@")
    with _asking(repository, way_out):
        on_disk = (name for name in names if _on_disk(model, name))
        on_hub = (name for name in names if file_exists(repository, name, revision=revision))
        return next(on_disk, None) or next(on_hub, None)


def _on_disk(model: str, name: str) -> str | None:
    from huggingface_hub import try_to_load_from_cache

    repository, _, revision = model.partition("@")
    path = try_to_load_from_cache(repository, name, revision=revision)
    # A file that is known to be absent gets a marker, which is true.
    return path if isinstance(path, str) else None


@contextmanager
def _asking(repository: str, way_out: str) -> Iterator[None]:
    from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

    try:
        yield
    except Exception as error:  # The client raises its HTTP library's errors as well as its own.
        if isinstance(error, EntryNotFoundError) and not isinstance(error, LocalEntryNotFoundError):
            name = str(vars(error)["response"].url).rpartition("/")[2]
            raise ModelError(f"{repository} has no {name}. Name a model that has one.") from None
        reason = (str(error).strip().splitlines() or [""])[0][:160]
        raise ModelError(
            f"{repository} cannot be fetched from Hugging Face "
            f"({type(error).__name__}: {reason}). {way_out}"
        ) from None
