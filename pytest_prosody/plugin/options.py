"""The `--prosody-*` options, each with its `prosody_*` ini key."""

from typing import Any, Literal

import pytest

from pytest_prosody.options import CHECK_OPTIONS, OUTPUT_OPTIONS, SETTING_OPTIONS, Option

_OPTIONS = (
    *CHECK_OPTIONS,
    Option("update", "write the baselines that are missing or have drifted"),
    Option("learn", "add this run's takes to the baselines that they pass"),
    Option("prune", "delete the baselines that no test uses, after a whole run that passes"),
    Option("report_only", "record every verdict, and fail no test for one"),
    Option("no_properties", "leave the properties out of the JUnit XML"),
    *OUTPUT_OPTIONS,
    *SETTING_OPTIONS,
)


def add_options(parser: pytest.Parser) -> None:
    group = parser.getgroup("prosody", "speech prosody checks")
    for option in _OPTIONS:
        key = f"prosody_{option.name}"
        group.addoption(f"--prosody-{option.flag}", dest=key, **option.argparse_keywords)
        kind: Literal["string", "bool"] = "string" if option.metavar else "bool"
        parser.addini(key, option.help, kind, default=None)


def given_options(config: pytest.Config) -> dict[str, Any]:
    """The options that were set, with the command line ahead of the ini file."""
    values = {option.name: _value(config, option) for option in _OPTIONS}
    return {name: value for name, value in values.items() if value is not None}


def _value(config: pytest.Config, option: Option) -> Any:
    key = f"prosody_{option.name}"
    if (value := config.getoption(key)) is not None:
        return option.convert(value, config.invocation_params.dir)
    try:
        value = config.getini(key)
    except (TypeError, ValueError) as error:
        raise pytest.UsageError(
            f"{key}: {error}. Write it as on the command line, in quotes."
        ) from None
    if isinstance(value, list):
        value = ",".join(map(str, value))
    folder = config.inipath.parent if config.inipath else config.rootpath
    return option.convert(value, folder) if value else None
