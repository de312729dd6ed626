"""`pytest-prosody measure`."""

import csv
import sys
from collections.abc import Sequence
from typing import Any

from pytest_prosody.cli.console import Given, print_table, progress, subjects, warn
from pytest_prosody.cli.main import ERROR, PASSED
from pytest_prosody.errors import AudioError, SettingsError
from pytest_prosody.extraction import measurement
from pytest_prosody.extraction.measures import MEASURES, select_metrics
from pytest_prosody.files import as_spreadsheet_text, plain, versioned_text
from pytest_prosody.settings import Settings

FORMAT, VERSION = "pytest-prosody measurements", 1
Row = dict[str, Any]


def measure(given: Given) -> int:
    if "as_json" in given and "as_csv" in given:
        raise SettingsError("Choose one of --json and --csv.")
    names, settings = select_metrics(given.get("metrics")), Settings.from_options(given)
    work = subjects(given["paths"], given)
    rows: list[Row] = []
    with progress("measuring", len(work)) as advance:
        for name, turns in work:
            try:
                measured = measurement.measure(turns(), names, settings=settings)
            except AudioError as error:
                warn(error)
            else:
                extras = {
                    "word_count": measured.word_count or None,
                    "reasons": measured.reasons,
                    "notes": measured.remarks,
                }
                rows.append(plain({"audio": name, **measured, **extras}))
            advance(1)
    if "as_json" in given:
        print(versioned_text(FORMAT, VERSION, {"measurements": rows}), end="")
    elif "as_csv" in given:
        _print_csv(rows, names)
    elif rows:
        _print_for_people(rows, names)
    return PASSED if len(rows) == len(work) else ERROR


def _remarks(row: Row) -> list[str]:
    return [*dict.fromkeys(row["reasons"].values()), *row["notes"]]


def _print_csv(rows: Sequence[Row], names: Sequence[str]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["audio", *names, "notes"])
    for row in rows:
        texts = [as_spreadsheet_text(text) for text in (row["audio"], " ".join(_remarks(row)))]
        writer.writerow([texts[0], *(row[name] for name in names), texts[1]])


def _print_for_people(rows: Sequence[Row], names: Sequence[str]) -> None:
    cells = [
        [
            row["audio"],
            *("-" if row[name] is None else MEASURES[name].format(row[name]) for name in names),
        ]
        for row in rows
    ]
    print_table([["audio", *names], *cells])
    sys.stdout.flush()
    for row in rows:
        for remark in _remarks(row):
            warn(f"{row['audio']}: {remark}")
