"""The files that users keep: versioned, readable, and never half written."""

import hashlib
import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from pytest_prosody.errors import StoredDataError


def write_atomically(path: Path, content: str | bytes) -> None:
    """Leave `path` with its old content or all of the new, even if the process is killed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.urandom(8).hex()}.partial")
    try:
        # A file name that is not valid Unicode may be part of the text.
        encoded = content.encode(errors="backslashreplace") if isinstance(content, str) else content
        partial.write_bytes(encoded)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def save(path: Path, content: str | bytes) -> None:
    """Write a file that the user asked for."""
    try:
        write_atomically(path, content)
    except OSError as error:
        raise StoredDataError(
            f"{path} cannot be written ({error.strerror}). Choose another place."
        ) from None


def plain(value: Any) -> Any:
    """`value` in JSON types, which is all that may cross into a file or pytest's reports."""
    # One NumPy scalar in a report kills an xdist run, which then exits 0.
    builtins = msgspec.to_builtins(value, enc_hook=lambda scalar: scalar.item())
    # A file's name can hold bytes that are not text.
    return json.loads(json.dumps(builtins, ensure_ascii=False).encode(errors="replace"))


def versioned_text(format_name: str, version: int, content: Mapping[str, Any]) -> str:
    """JSON with a line for each key, and for each row of a list of rows, so that it diffs well."""

    def line(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)

    def entry(key: str, value: Any) -> str:
        if value and isinstance(value, list) and isinstance(value[0], dict):
            rows = ",\n".join(f"    {line(row)}" for row in value)
            return f"  {line(key)}: [\n{rows}\n  ]"
        return f"  {line(key)}: {line(value)}"

    entries = {"format": format_name, "version": version, **content}
    return "{\n" + ",\n".join(entry(*each) for each in entries.items()) + "\n}\n"


def read_versioned[T](path: Path, format_name: str, version: int, kind: type[T]) -> T:
    """The file as a `kind`, if it is of this format, in `version` or an earlier one."""
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise StoredDataError(
            f"{path} cannot be read ({error.strerror}). Check the path."
        ) from None
    except (ValueError, RecursionError) as error:
        raise StoredDataError(
            f"{path} is not valid JSON ({error}). Restore it, or delete it and make it again."
        ) from None
    if not isinstance(content, dict) or content.get("format") != format_name:
        raise StoredDataError(f"{path} is not a {format_name} file. Check the path.")
    require_version(path, content.get("version"), version)
    try:
        return msgspec.convert(content, kind)
    except msgspec.ValidationError as error:
        raise StoredDataError(
            f"{path} is damaged ({error}). Restore it, or delete it and make it again."
        ) from None


def holds_data(path: Path) -> bool:
    return path.is_dir() or (path.is_file() and path.stat().st_size > 0)


def refuse_to_overwrite_other(path: Path, format_name: str) -> None:
    """A file of this format may replace only another one."""
    if holds_data(path):
        if path.is_file():
            with path.open("rb") as file:
                if f'"{format_name}"'.encode() in file.read(100):
                    return
        raise StoredDataError(
            f"This would overwrite {path}, which is not a {format_name} file. Choose another name."
        )


def require_version(path: Path, found: object, version: int) -> None:
    if found not in range(1, version + 1):
        raise StoredDataError(
            f"{path} has format version {found}, and this release reads up to {version}. "
            "Upgrade pytest-prosody."
        )


def safe_file_name(text: str) -> str:
    """A short name that is valid everywhere, and differs for texts that differ even in case."""
    digest = hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:8]
    return f"{re.sub(r'[^A-Za-z0-9_]+', '-', text).strip('-')[:60]}-{digest}".lstrip("-")


def as_spreadsheet_text(text: str) -> str:
    """A CSV cell that no spreadsheet runs as a formula."""
    return f"'{text}" if re.match(r"['\t\r\n]|\s*[-=+@]", text) else text
