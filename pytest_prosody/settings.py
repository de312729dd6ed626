"""How measurements are made and where models are kept."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Self

from pytest_prosody.errors import SettingsError, unknown_name
from pytest_prosody.options import SETTING_OPTIONS, among

PROTOCOL_VERSION = 1
DEFAULT_MODEL = "facebook/wav2vec2-base-960h@22aad52d435eb6dbaf354bdad9b0da84ce7d6156"
GIVEN_CTC_TIMES = "given CTC-style word times"
GIVEN_OTHER_TIMES = "given word times that are not CTC-style"
PROTOCOLS = ("adaptive", "paper")
_SWITCH = {"on": True, "true": True, "1": True, "off": False, "false": False, "0": False}

# Taking one of these for a language would switch the word checks off.
_ENGLISH_SPEAKING_COUNTRIES = ("us", "usa", "gb", "gbr", "au", "nz")


def _environment(name: str, default: str = "") -> str:
    return os.environ.get(f"PROSODY_{name}") or default


def _cache_dir() -> Path:
    if folder := _environment("CACHE_DIR"):
        return Path(folder).expanduser()
    from platformdirs import user_cache_path

    return user_cache_path("pytest-prosody")


def _cache() -> bool:
    given = _environment("CACHE", "on").lower()
    if given not in _SWITCH:
        raise SettingsError(unknown_name("PROSODY_CACHE value", given, ["on", "off"]))
    return _SWITCH[given]


@cache
def _cores() -> int:
    """Those that this process may use, within a container's quota."""
    from loky import cpu_count

    return int(cpu_count())


def _threads() -> int:
    if given := _environment("THREADS"):
        if not given.isdecimal():
            raise SettingsError(f"PROSODY_THREADS is {given!r}. Set it to a whole number.")
        return int(given)
    # xdist workers share the machine.
    return max(1, _cores() // int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1")))


def language_code(language: object) -> str:
    """`de` for de, DE, de-AT or de_AT."""
    match = re.fullmatch(r"([a-z]{2,3})([-_][a-z\d]+)*", str(language).strip().lower())
    if match and match[1] not in _ENGLISH_SPEAKING_COUNTRIES:
        return "en" if match[1] == "eng" else match[1]
    raise SettingsError(f"`language` is {language!r}. Give a code, such as 'en', 'de' or 'pt-BR'.")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Each field defaults to the environment variable `PROSODY_<FIELD>`."""

    model: str = field(default_factory=lambda: _environment("MODEL", DEFAULT_MODEL))
    """The CTC model: a local folder, or `name` or `name@revision` on Hugging Face."""
    device: str = field(default_factory=lambda: _environment("DEVICE", "cpu"))
    """`cpu` runs on ONNX Runtime. Anything else is a torch device, such as `cuda`."""
    protocol: str = field(default_factory=lambda: _environment("PROTOCOL", "adaptive"))
    """`adaptive` allows for short speech. `paper` is the published protocol to the letter."""
    language: str | None = field(default_factory=lambda: _environment("LANGUAGE") or None)
    """Of audio that does not give its own. With none, it is English unless its text is not."""
    vox_profile: str = field(default_factory=lambda: _environment("VOX_PROFILE"))
    """A folder with `age-sex/` and `emotion-dim/`, in place of the download."""
    cache: bool = field(default_factory=_cache)
    """Whether measurements are kept on disk and reused."""
    cache_dir: Path = field(default_factory=_cache_dir)
    threads: int = field(default_factory=_threads)

    @classmethod
    def from_options(cls, given: Mapping[str, Any]) -> Self:
        values = among(SETTING_OPTIONS, given)
        if values.pop("no_cache", False):
            values["cache"] = False
        return cls(**values)

    def __post_init__(self) -> None:
        object.__setattr__(self, "cache_dir", Path(self.cache_dir))
        object.__setattr__(self, "model", os.fspath(self.model))
        object.__setattr__(self, "vox_profile", os.fspath(self.vox_profile))
        if self.language is not None:
            object.__setattr__(self, "language", language_code(self.language))
        if self.protocol not in PROTOCOLS:
            raise SettingsError(unknown_name("protocol", self.protocol, PROTOCOLS))
        if self.threads < 1:
            raise SettingsError(f"threads is {self.threads}. Set it to 1 or more.")


@dataclass(frozen=True)
class Instrument:
    """What made a measurement. Numbers compare only between equal instruments."""

    protocol: int
    word_timer: str | None
    """The CTC model as `name@revision`, or a description of given word times. None for pitch."""

    def compares_with(self, other: Instrument) -> bool:
        timers = {self.word_timer, other.word_timer} - {None}
        given_by_ctc = GIVEN_CTC_TIMES in timers and GIVEN_OTHER_TIMES not in timers
        return self.protocol == other.protocol and (len(timers) < 2 or given_by_ctc)

    def __str__(self) -> str:
        return f"protocol {self.protocol}, {self.word_timer or 'no word timer'}"
