"""Model files, from a local folder or from Hugging Face."""

import sys
from pathlib import Path

from pytest_prosody.errors import ModelError


def announce(message: str) -> None:
    """Say that something slow, which happens once, has begun."""
    print(f"pytest-prosody: {message}", file=sys.stderr, flush=True)


def fetch_files(model: str, names: list[str], notice: str, way_out: str) -> Path:
    """The folder that holds `names` for `repository@revision`. Only what is missing is fetched."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    repository, _, revision = model.partition("@")
    try:
        paths = [try_to_load_from_cache(repository, name, revision=revision) for name in names]
        if not all(isinstance(path, str) for path in paths):
            announce(f"downloading {repository} {notice}")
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
