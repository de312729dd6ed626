"""The report files that a run was asked for."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pytest_prosody.checks.records import AnyRecord
from pytest_prosody.checks.report import Report
from pytest_prosody.errors import SettingsError
from pytest_prosody.files import holds_data, refuse_to_overwrite_other, save
from pytest_prosody.reporting.results_file import FORMAT, results_text
from pytest_prosody.reporting.run_results import RunResults
from pytest_prosody.settings import Settings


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

    def attach(self, record: AnyRecord, report: Report[Any], settings: Settings) -> AnyRecord:
        """The record, with whatever these outputs need of its audio."""
        if self.html:
            from pytest_prosody.reporting.gathering import gather

            record = replace(record, evidence=gather(report))
        if self.keep_audio and not report.passed:
            from pytest_prosody.reporting.kept_audio import keep_audio

            kept = keep_audio(report, self.keep_audio, record.test, record.name)
            record = replace(record, kept_audio=tuple(kept))
        return record

    def write(self, results: RunResults) -> list[Path]:
        if self.json:
            save(self.json, results_text(results.records, results.other_failures))
        if self.markdown:
            from pytest_prosody.reporting.markdown import markdown

            save(self.markdown, markdown(results))
        if self.html:
            from pytest_prosody.reporting.html import html

            save(self.html, html(results))
        return [path for path in (self.json, self.markdown, self.html) if path]
