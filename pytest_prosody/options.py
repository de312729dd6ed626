"""The options that pytest and the command line share, as text that users type."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pytest_prosody.errors import SettingsError

BASELINE_FOLDER = "__prosody__"


def split_names(given: Any) -> Any:
    """Names in one text, joined by commas or spaces, as a list. All else is left as it is."""
    return given.replace(",", " ").split() if isinstance(given, str) else given


def whole_number(text: str, folder: Path) -> int:
    return int(text)


def path(text: str, folder: Path) -> Path:
    return folder / Path(text).expanduser()


def _folder_or_name(text: str, folder: Path) -> Path | str:
    return found if (found := path(text, folder)).is_dir() else text


def _two_numbers(text: str, folder: Path) -> tuple[float, float]:
    low, high = map(float, re.split(r"[-,\s]+", text.strip("[]() ")))
    return low, high


class Option(NamedTuple):
    name: str
    help: str
    metavar: str | None = None
    """None for a switch."""
    parse: Callable[[Any, Path], Any] = lambda text, folder: text

    @property
    def flag(self) -> str:
        return self.name.replace("_", "-")

    @property
    def argparse_keywords(self) -> dict[str, Any]:
        kind = {"metavar": self.metavar} if self.metavar else {"action": "store_true"}
        return {"help": self.help, "default": None, **kind}

    def convert(self, text: Any, folder: Path) -> Any:
        """The value of `text`, with a path taken from `folder`."""
        try:
            return self.parse(text, folder)
        except ValueError:
            raise SettingsError(
                f"{self.flag} is {text!r}. Give {self.metavar}, in numbers."
            ) from None


METRICS_OPTION = Option("metrics", "names of metrics or of their groups, joined by commas", "NAMES")
REFERENCE_OPTION = Option(
    "reference", "a reference table, in place of the embedded one", "FILE", path
)
STRATUM_OPTION = Option(
    "stratum", "the humans to match, such as sex=female,arousal=high", "STRATUM"
)
BAND_OPTION = Option(
    "band", "the percentiles that count as in regime (default 5,95)", "LOW,HIGH", _two_numbers
)
CHECK_OPTIONS = (METRICS_OPTION, STRATUM_OPTION, BAND_OPTION, REFERENCE_OPTION)
OUTPUT_OPTIONS = (
    Option("html", "write a page on which to see and hear each check", "FILE", path),
    Option("json", "write every result as JSON", "FILE", path),
    Option("markdown", "write a summary for a pull request or a CI step", "FILE", path),
    Option("keep_audio", "keep the audio of failed checks", "FOLDER", path),
)
SETTING_OPTIONS = (
    Option("protocol", "adaptive (default), or paper for the published protocol", "NAME"),
    Option("language", "what the audio is in, such as de (default English)", "CODE"),
    Option("model", "the CTC model: a folder, or owner/name@revision", "MODEL", _folder_or_name),
    Option("device", "cpu (default), or a torch device such as cuda", "DEVICE"),
    Option("threads", "threads for the CTC model (default: all cores)", "N", whole_number),
    Option("vox_profile", "a folder with the Vox-Profile weights", "FOLDER", path),
    Option("cache_dir", "where models and measurements are kept", "FOLDER", path),
    Option("no_cache", "neither reuse nor keep measurements"),
)


def layered(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Each option from the first layer in which it is not None."""
    return {
        key: value for layer in layers[::-1] for key, value in layer.items() if value is not None
    }


def among(options: tuple[Option, ...], given: Mapping[str, Any]) -> dict[str, Any]:
    return {each.name: given[each.name] for each in options if given.get(each.name) is not None}
