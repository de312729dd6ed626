"""The options that pytest and the command line share, as text that users type."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pytest_prosody.errors import SettingsError

BASELINE_FOLDER = "__prosody__"


class Option(NamedTuple):
    name: str
    help: str
    metavar: str | None = None
    """None for a switch."""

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
            if self.metavar == "N":
                return int(text)
            if self.metavar == "LOW,HIGH":
                low, high = map(float, re.split(r"[-,\s]+", text.strip("[]() ")))
                return low, high
        except ValueError:
            raise SettingsError(
                f"{self.flag} is {text!r}. Give {self.metavar}, in numbers."
            ) from None
        if self.metavar in ("FILE", "FOLDER", "MODEL"):
            path = folder / Path(text).expanduser()
            return path if self.metavar != "MODEL" or path.is_dir() else text
        return text


METRICS_OPTION = Option("metrics", "metric names, pitch or rhythm, joined by commas", "NAMES")
REFERENCE_OPTION = Option("reference", "a reference table, in place of the embedded one", "FILE")
STRATUM_OPTION = Option(
    "stratum", "the humans to match, such as sex=female,arousal=high", "STRATUM"
)
BAND_OPTION = Option("band", "the percentiles that count as in regime (default 5,95)", "LOW,HIGH")
CHECK_OPTIONS = (METRICS_OPTION, STRATUM_OPTION, BAND_OPTION, REFERENCE_OPTION)
OUTPUT_OPTIONS = (
    Option("html", "write a page on which to see and hear each check", "FILE"),
    Option("json", "write every result as JSON", "FILE"),
    Option("markdown", "write a summary for a pull request or a CI step", "FILE"),
    Option("keep_audio", "keep the audio of failed checks", "FOLDER"),
)
SETTING_OPTIONS = (
    Option("protocol", "adaptive (default), or paper for the published protocol", "NAME"),
    Option("model", "the CTC model: a folder, or owner/name@revision", "MODEL"),
    Option("device", "cpu (default), or a torch device such as cuda", "DEVICE"),
    Option("threads", "threads for the CTC model (default: all cores)", "N"),
    Option("vox_profile", "a folder with the Vox-Profile weights", "FOLDER"),
    Option("cache_dir", "where models and measurements are kept", "FOLDER"),
    Option("no_cache", "neither reuse nor keep measurements"),
)


def among(options: tuple[Option, ...], given: Mapping[str, Any]) -> dict[str, Any]:
    return {each.name: given[each.name] for each in options if given.get(each.name) is not None}
