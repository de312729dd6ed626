"""The per-channel rows that a table is built from, and their file format."""

import io
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pytest_prosody.corpus.sheets import Sheet, read_sheet
from pytest_prosody.errors import SettingsError, StoredDataError, require_extra
from pytest_prosody.files import as_spreadsheet_text, holds_data, require_version, save
from pytest_prosody.metrics import METRICS
from pytest_prosody.reference.strata import AUTO, LEVELS, STATES, Variables, label_text
from pytest_prosody.settings import PROTOCOL_VERSION

VERSION = 1
_NUMBERS = (*METRICS, "voiced_seconds", "speech_seconds", "protocol_version", "rows_version")
_TEXTS = ("recording", "speaker", "word_timer", "model_predicted", "unmeasured")
RESERVED_COLUMNS = (*_TEXTS, *_NUMBERS)
_STANDARD = Variables()


def checked_label(column: str, value: Any) -> str | float:
    """A score or an age as a number, and any other label as its level's name."""
    if column not in LEVELS:
        return label_text(value)
    # A decimal comma cannot be a thousands separator in a score or an age.
    written = str(value).replace(",", ".")
    level = _STANDARD.level(column, written)
    if level == AUTO:
        raise SettingsError(f"{column} is 'auto'. Leave it empty, and pass --traits.")
    try:
        return float(written)
    except ValueError:
        return level or written


def label_columns(rows: pd.DataFrame) -> list[str]:
    own = sorted(set(rows.columns) - set(RESERVED_COLUMNS) - set(LEVELS))
    return [name for name in (*LEVELS, *own) if name in rows and rows[name].notna().any()]


def as_frame(rows: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """With every reserved column, in an order that does not depend on how the rows were made."""
    frame = pd.DataFrame(list(rows))
    frame = frame.reindex(columns=[*_TEXTS[:2], *label_columns(frame), *_NUMBERS, *_TEXTS[2:]])
    frame = frame.astype(dict.fromkeys(_NUMBERS, float))
    frame["protocol_version"] = frame["protocol_version"].fillna(PROTOCOL_VERSION).astype(int)
    frame["rows_version"] = VERSION
    return frame.sort_values(["speaker", "recording"], kind="stable", ignore_index=True)


def check_rows_path(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise SettingsError(f"Rows cannot be written as {path.name}. Give a .csv or .parquet file.")
    if path.suffix.lower() == ".parquet":
        require_extra("pyarrow", "corpus")


def refuse_to_overwrite_other_sheet(path: Path) -> None:
    if holds_data(path) and not (path.is_file() and holds_rows(read_sheet(path))):
        raise StoredDataError(
            f"This would overwrite {path}, which holds no rows. Choose another file with --rows."
        )


def write_rows(rows: pd.DataFrame, path: Path) -> None:
    check_rows_path(path)
    text_columns = [name for name in rows if not pd.api.types.is_numeric_dtype(rows[name])]
    as_text = rows.astype(dict.fromkeys(text_columns, "string"))
    if path.suffix.lower() == ".parquet":
        buffer = io.BytesIO()
        as_text.to_parquet(buffer, index=False)
        save(path, buffer.getvalue())
        return
    for name in text_columns:
        as_text[name] = as_text[name].map(as_spreadsheet_text, na_action="ignore")
    save(path, as_text.rename(columns=as_spreadsheet_text).to_csv(index=False, lineterminator="\n"))


def holds_rows(sheet: Sheet) -> bool:
    """Whether the file has measurements, where a manifest has things to measure."""
    columns = set(sheet.columns)
    is_manifest = "rows_version" not in columns and columns & {"audio", "words"}
    return bool(columns & set(METRICS)) and not is_manifest


def read_rows(sheet: Sheet) -> pd.DataFrame:
    if not holds_rows(sheet) or "speaker" not in sheet.columns or not sheet.rows:
        raise StoredDataError(
            f"{sheet.path} does not hold rows with a speaker and a metric. "
            "`pytest-prosody reference build` writes them beside the table."
        )
    escaped = sheet.path.suffix.lower() == ".csv"
    rows = []
    for line, cells in sheet.rows:
        if escaped:
            cells = {name.removeprefix("'"): cell.removeprefix("'") for name, cell in cells.items()}
        try:
            row = {name: _cell(name, cell) for name, cell in cells.items()}
            if "speaker" not in row:
                raise SettingsError("The row has no speaker.")
        except SettingsError as error:
            raise StoredDataError(f"{sheet.path}:{line}: {error}") from None
        require_version(sheet.path, int(row.get("rows_version", VERSION)), VERSION)
        rows.append(row)
    return as_frame(rows)


def _cell(column: str, cell: Any) -> Any:
    if column in _TEXTS:
        return str(cell)
    if column not in _NUMBERS:
        return checked_label(column, cell)
    try:
        number = float(cell)
    except TypeError, ValueError:
        number = -1.0
    if not 0 <= number < math.inf:
        raise SettingsError(f"{column} is {cell!r}. Give a number such as 1.25, or leave it empty.")
    return number


def scores(rows: pd.DataFrame, variable: str) -> pd.Series[float]:
    """A variable's values where they are numbers."""
    return pd.to_numeric(rows[variable], errors="coerce").astype(float)


def stratify(rows: pd.DataFrame) -> tuple[Variables, pd.DataFrame]:
    """The variables, with sextile edges from the data, and each row's level in each."""
    names = label_columns(rows)
    edges = {
        state: np.quantile(values, np.arange(1, 6) / 6).round(6).tolist()
        for state in STATES
        if state in names and len(values := scores(rows, state).dropna())
    }
    variables = Variables(edges)
    levels = rows[names].astype(object)
    for name in set(names) & set(LEVELS):
        levels[name] = levels[name].map(
            {value: variables.level(name, value) for value in levels[name].dropna().unique()}
        )
    own = {name: sorted(levels[name].dropna().unique()) for name in names if name not in LEVELS}
    return Variables(edges, own), levels
