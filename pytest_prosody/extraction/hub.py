"""Model files, from a local folder or from Hugging Face."""

import sys
import time
from collections.abc import Callable, Iterator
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


def fetch_files(model: str, names: list[str], notice: str, way_out: str) -> Path:
    """The folder that holds `names` for `repository@revision`. Only what is missing is fetched."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    repository, _, revision = model.partition("@")
    try:
        paths = [try_to_load_from_cache(repository, name, revision=revision) for name in names]
        if not all(isinstance(path, str) for path in paths):
            with announced(f"downloading {repository} {notice}"):
                paths = [hf_hub_download(repository, name, revision=revision) for name in names]
    except Exception as error:  # The client raises its HTTP library's errors as well as its own.
        raise fetch_error(repository, error, way_out) from None
    return Path(str(paths[0])).parent


def fetch_error(repository: str, error: Exception, way_out: str) -> ModelError:
    reason = (str(error).strip().splitlines() or [""])[0][:160]
    return ModelError(
        f"{repository} cannot be fetched from Hugging Face ({type(error).__name__}: {reason}). "
        f"{way_out}"
    )
