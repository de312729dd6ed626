"""The report files that a run was asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pytest_prosody.checks.report import Record, Report, Result, plain
from pytest_prosody.errors import SettingsError
from pytest_prosody.files import AUDIO_SUFFIXES, read_versioned, save, versioned_text
from pytest_prosody.settings import Settings

FORMAT, VERSION = "pytest-prosody results", 1
_INPUT_SUFFIXES = (*AUDIO_SUFFIXES, ".py", ".yaml", ".yml")


@dataclass(frozen=True, kw_only=True)
class Outputs:
    html: Path | None = None
    json: Path | None = None
    markdown: Path | None = None
    keep_audio: Path | None = None

    def __post_init__(self) -> None:
        for path in filter(None, (self.html, self.json, self.markdown)):
            # An option with its file name forgotten takes the next argument.
            if path.suffix.lower() in _INPUT_SUFFIXES or path.is_dir():
                raise SettingsError(f"A report would overwrite {path}. Give the report a name.")

    def record(self, report: Report[Result], test: str, name: str, settings: Settings) -> Record:
        """The check's record, with whatever these outputs need of its audio."""
        record: Record = {"test": plain(test), "name": name, **report.record()}
        if self.html:
            from pytest_prosody.reporting.evidence import evidence

            record["evidence"] = evidence(report, settings)
        if self.keep_audio and not report.passed:
            from pytest_prosody.reporting.evidence import keep_audio

            record["kept_audio"] = plain(keep_audio(report, self.keep_audio, test, name))
        return record

    def write(self, records: Sequence[Record]) -> list[Path]:
        if self.json:
            checks = [{key: each[key] for key in each if key != "evidence"} for each in records]
            save(self.json, versioned_text(FORMAT, VERSION, {"checks": checks}))
        if self.markdown:
            from pytest_prosody.reporting.markdown import markdown

            save(self.markdown, markdown(records))
        if self.html:
            from pytest_prosody.reporting.html import html

            save(self.html, html(records))
        return [path for path in (self.json, self.markdown, self.html) if path]


def read_results(path: Path) -> list[Record]:
    return list(read_versioned(path, FORMAT, VERSION).get("checks", []))
