"""What a suite may say. `python -m pytest_prosody.suites.schema` prints it as JSON Schema."""

import json
from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from pytest_prosody.checks import arguments
from pytest_prosody.checks.faults.check import FAULTS
from pytest_prosody.checks.faults.kinds import parse_kinds, parse_limits
from pytest_prosody.checks.listing import own_part
from pytest_prosody.checks.turns.check import TURNS
from pytest_prosody.checks.turns.kinds import parse_turn_kinds, parse_turn_limits
from pytest_prosody.errors import SettingsError
from pytest_prosody.extraction.measures import select_metrics
from pytest_prosody.settings import language_code


def _checked_by(parse: Callable[[Any], object]) -> AfterValidator:
    """The same check, and so the same message, as for a call in Python."""

    def validate(value: Any) -> Any:
        try:
            if not isinstance(value, bool):
                parse(value)
        except SettingsError as error:
            raise ValueError(str(error)) from None
        return value

    return AfterValidator(validate)


def _check_name(name: str) -> None:
    if "::" in name or len(name.splitlines()) > 1 or "\0" in name:
        raise SettingsError("Give one line with no '::' in it.")


def _check_limits(limits: dict[str, float] | None) -> None:
    parse_limits(own_part(FAULTS, {"limits": limits})["limits"])
    parse_turn_limits(own_part(TURNS, {"limits": limits})["limits"])


def _check_marks(marks: list[str | dict[str, str]]) -> None:
    for mark in marks:
        with_value = set() if isinstance(mark, str) else set(mark)
        if with_value - {"skip", "xfail"} or mark in ("skipif", "usefixtures", "parametrize"):
            raise SettingsError("Give plain names, or `skip` or `xfail` with a reason.")


_Text = Annotated[str, Field(min_length=1)]
_Files = _Text | Annotated[list[_Text], Field(min_length=1)]
_MarkName = Annotated[str, Field(pattern=r"^[A-Za-z]\w*$")]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)


class FixtureAudio(_Strict):
    fixture: _Text
    """A pytest fixture that gives a callable, which may be async."""
    args: dict[str, Any] = {}
    """Keyword arguments for that callable."""


_Sources = _Text | FixtureAudio | Annotated[list[_Text | FixtureAudio], Field(min_length=1)]


class Defaults(_Strict):
    audio: _Sources | None = None
    """A path or glob relative to this file, a fixture, or a list of these."""
    call: _Sources | None = None
    """Two-channel calls, in place of `audio`. The other checks take the agent's turns."""
    agent: Literal["left", "right"] = "right"
    """The agent's channel in a call."""
    text: str | list[str] | None = None
    """What the audio says: one text for every turn, or a list with one for each."""
    transcripts: _Files | None = None
    """Text files, paired with the audio files by stem."""
    words: _Files | None = None
    """Files of word times, paired with the audio files by stem."""
    channel: Annotated[int, Field(ge=0)] | Literal["left", "right"] | None = None
    """The party to measure in a call, counted from 0."""
    sample_rate: int | None = None
    encoding: Literal["pcm16", "float32", "mulaw", "alaw"] | None = None
    """For headerless audio."""
    num_channels: int | None = None
    language: Annotated[str, _checked_by(language_code)] | None = None
    """A code such as `de`. The default is `en`."""
    regime: bool = True
    """Whether to check against human conversation."""
    metrics: Annotated[str | list[str] | None, _checked_by(select_metrics)] = None
    stratum: str | dict[str, str | float] | None = None
    band: Annotated[list[float] | None, _checked_by(arguments.parse_band)] = None
    """Two percentiles."""
    bounds: Annotated[dict[str, list[float | None]] | None, _checked_by(arguments.parse_bounds)] = (
        None
    )
    """Plain [low, high] values by metric. They apply even with `regime: false`."""
    reference: _Text | None = None
    golden: _Files | None = None
    """Check for drift from these files."""
    baseline: bool = False
    """Check for drift from stored measurements."""
    tolerance: Annotated[dict[str, float | str] | None, _checked_by(arguments.parse_tolerances)] = (
        None
    )
    """By metric: a number in its unit, or a percent."""
    faults: Annotated[bool | str | list[str], _checked_by(parse_kinds)] = False
    """true, or the kinds to look for."""
    turns: Annotated[bool | str | list[str], _checked_by(parse_turn_kinds)] = True
    """Whether to check a call's turn-taking, or the kinds to look for."""
    limits: Annotated[dict[str, float] | None, _checked_by(_check_limits)] = None
    """By kind of fault, of either check, or for reply_latency and reply_latency_p90."""
    marks: Annotated[list[_MarkName | dict[str, str]], _checked_by(_check_marks)] = []
    """pytest marks: `slow`, or `xfail: the reason`."""


class Case(Defaults):
    name: Annotated[_Text, _checked_by(_check_name)]

    @property
    def marked(self) -> dict[str, str | None]:
        """Each mark's reason, by its name."""
        marks = ({mark: None} if isinstance(mark, str) else mark for mark in self.marks)
        return {name: reason for mark in marks for name, reason in mark.items()}


class Suite(_Strict):
    """A pytest-prosody suite."""

    version: Literal[1] = 1
    defaults: Defaults | None = None
    """Each key applies to every case that does not set it."""
    cases: Annotated[list[Case], Field(min_length=1)]


def json_schema() -> str:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | Suite.model_json_schema(), indent=1)


if __name__ == "__main__":
    print(json_schema())
