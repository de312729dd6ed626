"""CSV, JSON Lines and Parquet files as rows of cells."""

import csv
import io
import json
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from pytest_prosody.errors import StoredDataError, require_extra
from pytest_prosody.metrics import METRICS
from pytest_prosody.reference.strata import LEVELS, label_text

MAX_BYTES = 2_000_000_000
_NEVER_NAMES = {*LEVELS, *METRICS, "channel", "voiced_seconds", "speech_seconds"}
_Pairs = Iterable[tuple[str, Any]]


@dataclass(frozen=True)
class Sheet:
    path: Path
    columns: list[str]
    """In lower case."""
    rows: list[tuple[int, dict[str, Any]]]
    """Each with its line number. Empty cells and empty rows are left out."""


def read_sheet(path: Path) -> Sheet:
    readers = {
        ".csv": _csv,
        ".tsv": _csv,
        ".jsonl": _json_lines,
        ".ndjson": _json_lines,
        ".parquet": _parquet,
    }
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(
                f"it is over {MAX_BYTES // 10**9} GB. Keep word times in files of their own"
            )
        if path.suffix.lower() not in readers:
            raise ValueError(f"give a {', '.join(readers)} file")
        columns: dict[str, None] = {}
        column_of = cache(label_text)  # The same few names come with every row.
        rows = []
        for line, pairs in readers[path.suffix.lower()](path):
            cells = {}
            for name, value in pairs:
                column = column_of(name)
                cell = _tidy(column, value)
                columns[column] = None
                if not _is_missing(column, cell):
                    cells[column] = cell
            if "" in cells:
                raise ValueError(
                    f"line {line} has {cells['']!r} in a column with no name. "
                    "The first row must name the columns"
                )
            if cells:
                rows.append((line, cells))
    except UnicodeError:
        raise StoredDataError(f"{path} is not UTF-8. Save it as 'CSV UTF-8'.") from None
    except (OSError, ValueError, csv.Error) as error:
        raise StoredDataError(f"{path} cannot be read: {error}.") from None
    return Sheet(path, [column for column in columns if column], rows)


def _tidy(column: str, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    # An accent can be typed in two ways, and one speaker must not count as two.
    return unicodedata.normalize("NFC", value.strip()) if column == "speaker" else value.strip()


def _is_missing(column: str, cell: object) -> bool:
    # R and pandas write these for a gap. In any other column, NA may be somebody's name.
    spelled = column in _NEVER_NAMES and str(cell).lower() in ("na", "n/a", "#n/a", "nan")
    return spelled or cell is None or cell == "" or cell != cell


def _csv(path: Path) -> Iterator[tuple[int, _Pairs]]:
    text = path.read_text(encoding="utf-8-sig")
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    first_line = text.lstrip().partition("\n")[0]
    delimiter = max(",;\t|", key=first_line.count)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    header = next((row for row in reader if "".join(row).strip()), [])
    names = Counter(label_text(name) for name in header)
    if repeated := [name for name, count in names.items() if name and count > 1]:
        raise ValueError(f"the column {repeated[0]!r} is there twice. Keep one")
    yield reader.line_num, [(name, None) for name in header]
    for row in reader:
        if "".join(row[len(header) :]).strip():
            raise ValueError(
                f"line {reader.line_num} has more cells than the first row has names. Put the "
                f"column names in the first row, and quote any text that holds {delimiter!r}"
            )
        yield reader.line_num, zip(header, row, strict=False)


def _json_lines(path: Path) -> Iterator[tuple[int, _Pairs]]:
    with path.open(encoding="utf-8-sig") as file:
        for number, line in enumerate(file, 1):
            try:
                yield number, json.loads(line.strip() or "{}").items()
            except json.JSONDecodeError, AttributeError:
                raise ValueError(f"line {number} is not one JSON object") from None


def _parquet(path: Path) -> Iterator[tuple[int, _Pairs]]:
    require_extra("pyarrow", "corpus")
    from pyarrow import parquet

    return enumerate((row.items() for row in parquet.read_table(path).to_pylist()), 1)
