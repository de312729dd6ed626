"""Where baselines are kept, and their format. One file per check, so workers never collide."""

import hashlib
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta

from pytest_prosody.checks.drift.takes import Take
from pytest_prosody.files import plain, read_versioned, safe_file_name, save
from pytest_prosody.options import BASELINE_FOLDER
from pytest_prosody.settings import Instrument

FORMAT, VERSION = "pytest-prosody baseline", 2


@dataclass(frozen=True)
class Baseline:
    instrument: Instrument
    takes: Annotated[list[Take], Meta(min_length=1)]

    def digest(self) -> str:
        return hashlib.sha256(json.dumps(plain(self.takes)).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class _StoredBaseline(Baseline):
    test: str


def read_baseline(path: Path) -> _StoredBaseline:
    return read_versioned(path, FORMAT, VERSION, _StoredBaseline)


@dataclass(frozen=True)
class BaselineFile:
    test_file: Path
    test: str
    """The node id after the file's name."""
    name: str

    @property
    def path(self) -> Path:
        stem = safe_file_name(f"{self.test} {self.name}")
        return self.test_file.parent / BASELINE_FOLDER / self.test_file.name / f"{stem}.json"

    def read(self) -> Baseline | None:
        return read_baseline(self.path) if self.path.exists() else None

    def write(self, baseline: Baseline) -> None:
        header = {"format": FORMAT, "version": VERSION, "test": self.test, "name": self.name}
        save(self.path, _for_review(header | plain(baseline)))


def _for_review(content: dict[str, Any]) -> str:
    """A line for each value, so that a diff shows which moved. What nobody reads takes one line."""
    text = json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False)
    # A string holds no raw line break, so a user's text cannot match.
    unread = r'^ +"evidence": \{\n[^}]*\}|\[\n[-+.,\de\s]*\]'
    return re.sub(unread, lambda found: re.sub(r"\n +", " ", found[0]), text, flags=re.M) + "\n"


State = Literal["kept", "outdated", "written", "learned", "withheld"]
"""`withheld` would have been written or learned, had the test passed."""


@dataclass(frozen=True, kw_only=True)
class BaselineUse:
    """What a check did with its baseline."""

    test_file: str
    """Relative to the root folder."""
    test: str
    state: State
    proposal: Baseline | None = None
    """What is stored, or what an update would store."""
    changes: tuple[str, ...] = ()
    """What the proposal changes, before and after."""
    replaces: str | None = None
    """The digest of the baseline that a proposal was made from, if any. Older results lack it."""

    def file(self, root: Path, name: str) -> BaselineFile:
        return BaselineFile(Path(os.path.normpath(root / self.test_file)), self.test, name)
