"""Errors that are not verdicts. Each message names the cause and the way out."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec


class ProsodyError(Exception):
    """Base of every error that is not a verdict."""


class AudioError(ProsodyError):
    """Audio, or the text or word times given with it, cannot be read."""


class SettingsError(ProsodyError):
    """An argument, option or suite asks for something that makes no sense."""


class ModelError(ProsodyError):
    """A model cannot be fetched or loaded."""


class StoredDataError(ProsodyError):
    """A reference table, baseline, manifest or results file cannot be used."""


def unknown_name(what: str, given: object, known: Iterable[str]) -> str:
    """The message for a name that is not one of `known`, with the nearest suggested."""
    choices = list(known)
    by_lower_case = {choice.lower(): choice for choice in choices}
    nearest = get_close_matches(str(given).lower(), by_lower_case, n=1, cutoff=0.5)
    hint = f" Did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""
    return f"Unknown {what} {given!r}.{hint} Choose from: {', '.join(choices)}."


def require_extra(module: str, extra: str) -> None:
    if find_spec(module) is None:
        raise SettingsError(
            f"This needs {module}. Install pytest-prosody with its [{extra}] extra."
        )
