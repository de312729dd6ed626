"""What a check says of itself, and what it returns."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self

from pytest_prosody.audio.timings import Span
from pytest_prosody.checks.drift.takes import Take
from pytest_prosody.errors import unknown_name
from pytest_prosody.extraction.turn import Turn
from pytest_prosody.settings import Instrument

Status = Literal["ok", "low", "high", "unmeasured", "not_applicable"]
Limits = tuple[float | None, float | None]
Options = Mapping[str, Any]
NO_VALUE = "-"


class Brief(NamedTuple):
    figure: str
    words: str
    """Plain ones, such as "the pitch is flatter than in the golden audio"."""


@dataclass(frozen=True, kw_only=True)
class Result:
    """The verdict on one measure or one kind of fault. Each check's subclass has its wording."""

    status: Status
    fails: bool
    """Whether this result fails the check. A flag in the bare regime check may not."""
    value: float | None = None
    reason: str | None = None
    """Why it is unmeasured or not applicable, and the way out."""

    @classmethod
    def unjudged(cls, reason: str | None, fails: bool, **known: Any) -> Self:
        status: Status = "unmeasured" if fails else "not_applicable"
        return cls(status=status, fails=fails, reason=reason, **known)

    @classmethod
    def header(cls, results: Sequence[Self]) -> list[str]:
        """The titles of the table's columns, after those of the name and the status."""
        raise NotImplementedError

    def figures(self, name: str) -> list[str]:
        """A cell for each column of the header."""
        raise NotImplementedError

    def meaning(self, name: str) -> str:
        """What the name stands for, to someone who has not read the manual."""
        raise NotImplementedError

    def brief(self, name: str) -> Brief | None:
        """What is amiss. None if nothing is, or where the problems say it."""
        return None

    def properties(self) -> dict[str, str | float | None]:
        """For the JUnit XML."""
        return {"value": self.value, "status": self.status}

    @property
    def is_flagged(self) -> bool:
        return self.status in ("low", "high")

    @property
    def status_text(self) -> str:
        """Capitals for what fails the check."""
        status = self.status.replace("_", " ")
        return status.upper() if self.fails else status


@dataclass(frozen=True, kw_only=True)
class Problem:
    """Something wrong with one turn. Any problem fails the check."""

    turn: str
    message: str
    """Reads on from the turn's name, as in "has no speech"."""


@dataclass(frozen=True, kw_only=True)
class Fault(Problem):
    """A problem with a kind and a time."""

    kind: str
    start: float
    end: float
    value: float | None = None
    limit: float | None = None
    expected: str | None = None
    heard: str | None = None
    count: int = 1
    """How often it recurs between `start` and `end`, every `period` seconds if regularly."""
    period: float | None = None
    cause: str | None = None


@dataclass(frozen=True, kw_only=True)
class Details:
    reference: str | None = None
    model_predicted: dict[str, float] | None = None
    joint_tail: float | None = None


@dataclass(frozen=True, kw_only=True)
class TurnFigures:
    """One turn's own numbers, beside those of the golden takes of the same line."""

    turn: str
    values: dict[str, float | None]
    golden: dict[str, float | None] = field(default_factory=dict)
    moved: tuple[str, ...] = ()
    """The measures in which this turn differs by enough to matter."""


@dataclass(frozen=True, kw_only=True)
class Event:
    """A reply, an interruption or a backchannel in a call."""

    kind: str
    time: float
    seconds: float | None
    call: str


@dataclass(frozen=True, kw_only=True)
class Conversation:
    """When each party of a call speaks."""

    call: str
    duration: float
    user: tuple[Span, ...]
    agent: tuple[Span, ...]


@dataclass(frozen=True, kw_only=True)
class Findings[ResultT: Result]:
    """What a check found, which a Report and a Record share."""

    kind: str
    subject: str
    """What was checked: a turn's name, or "a set of 12 turns"."""
    instrument: Instrument
    results: dict[str, ResultT]
    problems: tuple[Problem, ...] = ()
    """The worst first."""
    notes: tuple[str, ...] = ()
    """Whole sentences that a reader needs in order to trust the verdict."""
    cause: str | None = None
    """The likely cause of a failure, where the pattern is clear."""
    details: Details = field(default=Details(), repr=False)
    by_turn: tuple[TurnFigures, ...] = field(default=(), repr=False)
    """The worst first."""
    events: tuple[Event, ...] = field(default=(), repr=False)
    conversations: tuple[Conversation, ...] = field(default=(), repr=False)
    takes: tuple[Take, ...] = field(default=(), repr=False)

    @property
    def passed(self) -> bool:
        return not self.problems and not any(result.fails for result in self.results.values())

    @property
    def faults(self) -> list[Fault]:
        return [problem for problem in self.problems if isinstance(problem, Fault)]


@dataclass(frozen=True, kw_only=True)
class Report[ResultT: Result](Findings[ResultT]):
    turns: tuple[Turn, ...] = field(default=(), repr=False, compare=False)
    golden_turns: Mapping[str, Turn] = field(default_factory=dict, repr=False, compare=False)
    """By a turn's name, a golden turn of the same line."""

    def __bool__(self) -> bool:
        # Without this, `assert evaluate(...)` could never fail.
        return self.passed

    def __getitem__(self, name: str) -> ResultT:
        if name not in self.results:
            raise KeyError(unknown_name("result", name, self.results))
        return self.results[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.results)


@dataclass(frozen=True, kw_only=True)
class Check[ResultT: Result]:
    name: str
    options: tuple[str, ...]
    """The keywords of `run` that a call, a marker, a suite or a command line may set."""
    kinds: tuple[str, ...] = ()
    """The names that its `kinds` and `limits` take."""
    run: Callable[..., Report[ResultT]]
    result: type[ResultT]
    passed: str
    failed: str
    """Each reads on from the subject, as in "has drifted"."""
    asked_by: Callable[[Options], Options | None]
    """From the keys of a suite's case: None if it does not ask for this check, else overrides."""
    asked_with: str
    """Those keys, for a message."""

    @property
    def takes_golden(self) -> bool:
        """Such a check, given no golden audio, uses the test's baseline."""
        return "golden" in self.options


def status_in(value: float, band: Limits) -> Status:
    low, high = band
    if low is not None and value < low:
        return "low"
    return "high" if high is not None and value > high else "ok"


def subject_of(turns: Sequence[Turn]) -> str:
    if None not in (calls := {turn.audio.call for turn in turns}):
        return f"the agent of {calls.pop() if len(calls) == 1 else f'{len(calls)} calls'}"
    return turns[0].name if len(turns) == 1 else f"a set of {len(turns)} turns"
