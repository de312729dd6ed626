"""Where baselines are kept, and their format. One file per check, so workers never collide."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_prosody.checks.report import Record
from pytest_prosody.errors import StoredDataError
from pytest_prosody.files import read_versioned, safe_file_name, save, versioned_text
from pytest_prosody.options import BASELINE_FOLDER

FORMAT, VERSION = "pytest-prosody baseline", 1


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

    def read(self) -> dict[str, Any] | None:
        return read_versioned(self.path, FORMAT, VERSION) if self.path.exists() else None

    def write(self, record: Record) -> None:
        """Store the takes of a drift check's record."""
        content = {
            "test": self.test,
            "name": self.name,
            "instrument": record["instrument"],
            "takes": record["details"]["takes"],
        }
        save(self.path, versioned_text(FORMAT, VERSION, content))


def adopt(records: Iterable[Record], root: Path) -> list[Path]:
    """Write the baselines that --prosody-update would have written in the run that gave these."""
    wanted = []
    for record in records:
        baseline = record["details"].get("baseline")
        if baseline and baseline["state"] in ("outdated", "written"):
            test_file = root.absolute() / baseline["test_file"]
            if not (test_file.is_file() and test_file.resolve().is_relative_to(root.resolve())):
                raise StoredDataError(
                    f"{baseline['test_file']} is not a file in {root.absolute()}. "
                    "Give pytest's root folder with --root."
                )
            file = BaselineFile(test_file, baseline["test"], record["name"])
            file.read()  # One in a newer format must not be replaced.
            wanted.append((file, record))
    for file, record in wanted:
        file.write(record)
    return [file.path for file, _ in wanted]


def unused(
    outcomes: Mapping[Path, Mapping[str, bool]], used: set[Path], whole_files: bool
) -> list[Path]:
    """Baselines that no test needs, given whether each test of each file passed.

    A test that did not run is taken to be gone only if `whole_files` were run.
    """
    found = []
    for folder in sorted({file.parent / BASELINE_FOLDER for file in outcomes}):
        for path in sorted(set(folder.glob("*/*.json")) - used):
            test_file = folder.parent / path.parent.name
            try:
                test = str(read_versioned(path, FORMAT, VERSION).get("test"))
            except StoredDataError:
                continue
            gone = whole_files and test_file in outcomes
            if not test_file.exists() or outcomes.get(test_file, {}).get(test, gone):
                found.append(path)
    return found
