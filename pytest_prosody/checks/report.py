"""What every check returns, and the plain record that every report format renders."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from pytest_prosody.errors import unknown_name

if TYPE_CHECKING:
    from pytest_prosody.extraction.turn import Turn
    from pytest_prosody.settings import Instrument

Status = Literal["ok", "low", "high", "unmeasured", "not_applicable"]
Kind = Literal["regime", "drift", "faults"]
Record = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Result:
    """The verdict on one metric, or on one kind of fault."""

    status: Status
    fails: bool
    """Whether this result fails the check. A flag in the bare regime check may not."""
    value: float | None = None
    reason: str | None = None
    """Why it is unmeasured or not applicable, and the way out."""


@dataclass(frozen=True, kw_only=True)
class PlacedResult(Result):
    """A value that is placed in a human distribution."""

    percentile: float | None = None
    stratum: str | None = None
    provenance: dict[str, Any] | None = None
    """How the distribution is known: `method`, `source` and `channels`."""
    quantiles: tuple[tuple[float, float], ...] = ()
    """A few (percentile, value) pairs of that distribution, enough to draw it."""
    band: tuple[float | None, float | None] | None = None
    """The values that count as `ok`, in the metric's unit. None is an open end."""


@dataclass(frozen=True, kw_only=True)
class RegimeResult(PlacedResult):
    deviation: float | None = None
    """percentile - 50."""
    band_percentiles: tuple[float, float] | None = None
    """None where `bounds` replaced the band."""
    matched_seconds: float | None = None
    """The length that the band was widened for, if it was."""
    unadjusted_percentile: float | None = None


@dataclass(frozen=True, kw_only=True)
class DriftResult(PlacedResult):
    golden: float | None = None
    golden_percentile: float | None = None
    change: float | None = None
    """value - golden, in the metric's unit, as are `interval` and `tolerance`."""
    interval: tuple[float, float] | None = None
    tolerance: float | None = None


@dataclass(frozen=True, kw_only=True)
class FaultResult(Result):
    """`value` is the worst that was seen of this kind."""

    limit: float | None = None
    unit: str = ""


@dataclass(frozen=True, kw_only=True)
class Problem:
    """Something wrong with one turn. Any problem fails the check."""

    turn: str
    message: str
    """Reads on from the turn's name, as in "has no speech"."""


@dataclass(frozen=True, kw_only=True)
class Fault(Problem):
    kind: str
    start: float
    end: float


ResultT = TypeVar("ResultT", bound=Result, covariant=True)


@dataclass(frozen=True, kw_only=True)
class Report(Generic[ResultT]):
    kind: Kind
    subject: str
    """What was checked: a turn's name, or "a set of 12 turns"."""
    instrument: Instrument
    results: Mapping[str, ResultT]
    problems: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()
    """Whole sentences that a reader needs in order to trust the verdict."""
    cause: str | None = None
    """The likely cause of a failure, where the pattern is clear."""
    details: Record = field(default_factory=dict, repr=False)
    """Plain data particular to the kind of check."""
    turns: tuple[Turn, ...] = field(default=(), repr=False, compare=False)
    golden_turns: Mapping[str, Turn] = field(default_factory=dict, repr=False, compare=False)
    """By a turn's name, a golden turn that it was compared with."""

    @property
    def passed(self) -> bool:
        return not self.problems and not any(result.fails for result in self.results.values())

    @property
    def faults(self) -> list[Fault]:
        return [problem for problem in self.problems if isinstance(problem, Fault)]

    def __bool__(self) -> bool:
        # Without this, `assert evaluate(...)` could never fail.
        return self.passed

    def __getitem__(self, name: str) -> ResultT:
        if name not in self.results:
            raise KeyError(unknown_name("result", name, self.results))
        return self.results[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.results)

    def record(self) -> Record:
        """The report as JSON types only, which is all that may cross into pytest's reports."""
        record: Record = plain(
            {
                "kind": self.kind,
                "subject": self.subject,
                "passed": self.passed,
                "instrument": asdict(self.instrument),
                "results": {name: asdict(result) for name, result in self.results.items()},
                "problems": [asdict(problem) for problem in self.problems],
                "notes": self.notes,
                "cause": self.cause,
                "details": self.details,
            }
        )
        return record


def status_in(value: float, band: tuple[float | None, float | None]) -> Status:
    low, high = band
    if low is not None and value < low:
        return "low"
    return "high" if high is not None and value > high else "ok"


def subject_of(turns: Sequence[Turn]) -> str:
    return turns[0].name if len(turns) == 1 else f"a set of {len(turns)} turns"


def plain(value: Any) -> Any:
    """`value` in JSON types."""
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, str):
        # A file name can hold bytes that are not text.
        return value.encode(errors="backslashreplace").decode()
    # One NumPy scalar in a report kills an xdist run, which then exits 0.
    return value.item() if hasattr(value, "item") else value
