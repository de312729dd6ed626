"""The command's arguments. Each command's code is imported only when it runs."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from pytest_prosody.errors import ProsodyError
from pytest_prosody.options import (
    BAND_OPTION,
    METRICS_OPTION,
    OUTPUT_OPTIONS,
    REFERENCE_OPTION,
    SETTING_OPTIONS,
    STRATUM_OPTION,
    Option,
    path,
    whole_number,
)

PASSED, FAILED, ERROR = 0, 1, 2


def _named_numbers(text: str, folder: Path) -> dict[str, float]:
    pairs = (each.partition("=") for each in text.split(","))
    return {name.strip(): float(number) for name, _, number in pairs}


def _channel(text: str, folder: Path) -> int | str:
    return text if text in ("left", "right") else int(text)


_AUDIO_OPTIONS = (
    Option("channel", "the one to measure: left, right, or a number from 0", "N", _channel),
    Option("call", "the files are two-channel calls: take the agent's turns"),
    Option("agent", "the agent's channel in a call: left, or right (default)", "SIDE"),
    Option("encoding", "for headerless audio: pcm16, float32, mulaw or alaw", "NAME"),
    Option("sample_rate", "for headerless audio", "N", whole_number),
    Option("num_channels", "for headerless audio", "N", whole_number),
)
_POOL = Option("pool", "take all the files as turns of one speaker")
_TEXT = Option("text", "what the audio says", "TEXT")
_AS_JSON = Option("as_json", "print JSON")
_MIN_SPEAKERS = Option(
    "min_speakers", "the fewest speakers in a stratum (default 20)", "N", whole_number
)
_CHECKING = (
    METRICS_OPTION,
    STRATUM_OPTION,
    REFERENCE_OPTION,
    *OUTPUT_OPTIONS,
    *_AUDIO_OPTIONS,
    *SETTING_OPTIONS,
)
_PATHS = "files, folders or globs"


def _command(
    commands: argparse._SubParsersAction[argparse.ArgumentParser],
    name: str,
    function: str,
    description: str,
    *options: Option,
) -> argparse.ArgumentParser:
    parser = commands.add_parser(
        name, help=description, description=description, allow_abbrev=False
    )
    for option in options:
        parser.add_argument(
            f"--{option.flag.removeprefix('as-')}", dest=option.name, **option.argparse_keywords
        )
    parser.set_defaults(function=function, options=options)
    return parser


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "pytest-prosody",
        description="Measure and check the pitch and rhythm of speech.",
        epilog="Exit status: 0 if every check passed, 1 if one failed, 2 for an error.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def group(name: str, description: str) -> argparse._SubParsersAction[argparse.ArgumentParser]:
        return commands.add_parser(name, help=description).add_subparsers(
            required=True, metavar="COMMAND"
        )

    _command(
        commands,
        "measure",
        "measuring:measure",
        "print the metrics of audio files",
        METRICS_OPTION,
        _AS_JSON,
        Option("as_csv", "print CSV"),
        _POOL,
        _TEXT,
        Option("words", "word times: JSON, TextGrid or CTM", "FILE", path),
        *_AUDIO_OPTIONS,
        *SETTING_OPTIONS,
    ).add_argument("paths", nargs="+", metavar="PATH", help=_PATHS)

    _command(
        commands,
        "check",
        "checking:check",
        "check audio against human conversation, a call's turn-taking, or a YAML suite",
        BAND_OPTION,
        Option("faults", "look for faults too, and for words that differ from --text"),
        Option("limits", "such as reply_latency=1.2,dead_air=2", "KIND=LIMIT", _named_numbers),
        _POOL,
        _TEXT,
        Option("update", "write a suite's missing or drifted baselines"),
        Option("learn", "add this run's takes to the baselines that they pass"),
        *_CHECKING,
    ).add_argument("paths", nargs="+", metavar="PATH", help=f"{_PATHS}, or *.prosody.yaml")

    compare = _command(
        commands,
        "compare",
        "checking:compare",
        "check audio for drift from golden audio",
        *_CHECKING,
    )
    compare.add_argument("audio", metavar="AUDIO", help="a file, a folder or a quoted glob")
    compare.add_argument("golden", metavar="GOLDEN", help="the same, for the golden audio")
    compare.add_argument(
        "--tolerance", action="append", metavar="METRIC=AMOUNT", help="such as f0_mean=5%%"
    )

    _command(
        group("models", "prepare models ahead of time"),
        "fetch",
        "models:fetch_models",
        "download and convert the CTC model, for offline use",
        Option("traits", "fetch Vox-Profile too (2.5 GB, not for commercial use)"),
        *SETTING_OPTIONS,
    )

    _command(
        group("baselines", "manage stored baselines"),
        "adopt",
        "adopting:adopt_baselines",
        "write the missing or drifted baselines in a CI run's JSON results",
        Option("root", "pytest's root folder (default: this one)", "FOLDER", path),
    ).add_argument("results", type=Path, metavar="RESULTS")

    reference = group("reference", "build and describe reference tables")
    _command(
        reference,
        "show",
        "references:show",
        "print or plot a table's bands",
        METRICS_OPTION,
        STRATUM_OPTION,
        Option("plot", "draw them, as PNG, SVG or PDF", "FILE", path),
    ).add_argument("table", nargs="?", type=Path, metavar="TABLE", help="default: the embedded one")

    build = _command(
        reference,
        "build",
        "references:build",
        "build a table from a corpus or from its rows",
        Option(
            "rows",
            "where to write the rows, as CSV or Parquet (default: beside the table)",
            "FILE",
            path,
        ),
        Option("name", "the table's name in reports (default: its file's stem)", "NAME"),
        Option("workers", "local processes (default: one per core)", "N", whole_number),
        Option("scheduler", "run on this Dask scheduler", "ADDRESS"),
        Option("traits", "predict missing sex, age, arousal and dominance with Vox-Profile"),
        _MIN_SPEAKERS,
        METRICS_OPTION,
        *SETTING_OPTIONS,
    )
    build.add_argument(
        "source",
        type=Path,
        metavar="SOURCE",
        help="a manifest, rows, or a Seamless Interaction folder",
    )
    build.add_argument("--output", type=Path, required=True, metavar="TABLE")

    _command(
        reference,
        "calibrate",
        "references:calibrate",
        "flag rates on held-out speakers",
        _MIN_SPEAKERS,
        _AS_JSON,
    ).add_argument("source", type=Path, metavar="ROWS")
    _command(
        reference,
        "effects",
        "references:effects",
        "spreads and effect sizes",
        Option("plots", "draw them into this folder", "FOLDER", path),
        _AS_JSON,
    ).add_argument("source", type=Path, metavar="ROWS")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    given = vars(_parser().parse_args(arguments))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A file's name may be anything.
    module, function = given.pop("function").split(":")
    try:
        for option in given.pop("options"):
            if given[option.name] is not None:
                given[option.name] = option.convert(given[option.name], Path())
        given = {name: value for name, value in given.items() if value is not None}
        return int(getattr(import_module(f"pytest_prosody.cli.{module}"), function)(given))
    except ProsodyError as error:
        print(f"error: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception:
        # Python's own status would be 1, which here means that a check failed.
        sys.excepthook(*sys.exc_info())
    return ERROR
