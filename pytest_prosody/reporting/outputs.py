"""The report files that a run was asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pytest_prosody.checks.report import Kind, Record, Report, Result, plain
from pytest_prosody.errors import ProsodyError, SettingsError
from pytest_prosody.files import (
    holds_data,
    read_versioned,
    refuse_to_overwrite_other,
    save,
    versioned_text,
)
from pytest_prosody.settings import PROTOCOL_VERSION, Instrument, Settings

FORMAT, VERSION = "pytest-prosody results", 1


@dataclass(frozen=True, kw_only=True)
class Outputs:
    html: Path | None = None
    json: Path | None = None
    markdown: Path | None = None
    keep_audio: Path | None = None

    def __post_init__(self) -> None:
        paths = [path for path in (self.html, self.json, self.markdown) if path]
        if len({path.resolve() for path in paths}) < len(paths):
            raise SettingsError("Two reports have the same file. Give each its own.")
        # An option whose file name was forgotten takes the next argument.
        for path, suffixes in (
            (self.html, (".html", ".htm")),
            (self.markdown, (".md", ".markdown")),
        ):
            if path and path.suffix.lower() not in suffixes and holds_data(path):
                raise SettingsError(f"A report would overwrite {path}. Name it *{suffixes[0]}.")
        if self.json:
            refuse_to_overwrite_other(self.json, FORMAT)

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

    @staticmethod
    def error_record(error: ProsodyError, kind: Kind, test: str, name: str) -> Record:
        """For a check that could not be made, which must not look like no check at all."""
        empty: Report[Result] = Report(
            kind=kind, subject="", instrument=Instrument(PROTOCOL_VERSION, None), results={}
        )
        return {
            "test": plain(test),
            "name": name,
            **empty.record(),
            "passed": False,
            "error": plain(str(error)),
        }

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
