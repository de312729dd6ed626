"""A record as a headline, a table and remarks: the words that every report format shares."""

from collections.abc import Sequence
from typing import Any

from pytest_prosody.checks.report import Record
from pytest_prosody.metrics import METRICS

_PASSED = {"regime": "is in regime", "drift": "has not drifted", "faults": "has no faults"}
_FAILED = {"regime": "is out of regime", "drift": "has drifted", "faults": "has faults"}
_PROBLEMS_IN_HEADLINE, _PROBLEMS_LISTED = 2, 20
_NONE = "-"


def headline(record: Record) -> str:
    """The verdict in one line, which is all that many CI pages show."""
    kind, subject = record["kind"], record["subject"]
    if "error" in record:
        return f"The check could not be made: {record['error']}"
    if record["passed"]:
        return f"{subject} {_PASSED[kind]}"
    failing = {name: result for name, result in record["results"].items() if result["fails"]}
    unmeasured = {
        name: result for name, result in failing.items() if result["status"] == "unmeasured"
    }
    parts = [
        f"{name} {result['status']}{_how_far(name, result)}"
        for name, result in failing.items()
        if name not in unmeasured and kind != "faults"
    ]
    problems = record["problems"]
    parts += [_problem(problem, subject) for problem in problems[:_PROBLEMS_IN_HEADLINE]]
    if len(problems) > _PROBLEMS_IN_HEADLINE:
        parts.append(f"{len(problems) - _PROBLEMS_IN_HEADLINE} more")
    if not parts:
        reason = next(iter(unmeasured.values()))["reason"]
        return f"{subject} is unmeasured ({_some(list(unmeasured), record)}): {reason}"
    if unmeasured:
        parts.append(f"{_some(list(unmeasured), record)} unmeasured")
    return f"{subject} {_FAILED[kind]}: {', '.join(parts)}"


def _some(names: Sequence[str], record: Record) -> str:
    return "all metrics" if len(names) == len(record["results"]) > 2 else ", ".join(names)


def _how_far(name: str, result: Record) -> str:
    if result.get("change") is not None:
        return f" ({_change(name, result)})"
    if result["band_percentiles"] is None:
        return f" ({METRICS[name].format(result['value'])}, bounds {band_text(name, result)})"
    return f" (p{result['percentile']:.1f})"


def _change(name: str, result: Record) -> str:
    if name == "pause_ratio" or not result["golden"]:
        return f"{result['change']:+.{METRICS[name].decimals}f}"
    return f"{result['change'] / result['golden']:+.1%}"


def _problem(problem: Record, subject: str) -> str:
    if "kind" not in problem:
        return f"{problem['turn']} {problem['message']}"
    where = "" if problem["turn"] == subject else f" in {problem['turn']}"
    return f"{problem['kind']}{where} at {problem['start']:.1f} s"


def band_text(name: str, result: Record) -> str:
    low, high = (
        end if end is None else METRICS[name].number(end) for end in result["band"] or (None, None)
    )
    if low and high:
        return f"{low} - {high}"
    return f"{low} or more" if low else f"up to {high}" if high else _NONE


def status_text(result: Record) -> str:
    """Capitals for what fails the check."""
    status = str(result["status"]).replace("_", " ")
    return status.upper() if result["fails"] else status


def table(record: Record) -> list[list[str]]:
    """The header, then a row for each result."""
    results = record["results"]
    if record["kind"] == "faults":
        return [
            ["fault", "worst", "limit", "status"],
            *(_fault_row(*each) for each in results.items()),
        ]
    if record["kind"] == "drift":
        header = ["metric", "value", "golden", "change", "interval", "human percentile", "status"]
        return [header, *(_drift_row(*each) for each in results.items())]
    bands = [
        result["band_percentiles"] for result in results.values() if result["band_percentiles"]
    ]
    band = "band ({:g}-{:g}%)".format(*bands[0]) if bands else "band"
    header = ["metric", "value", band, "percentile", "", "stratum"]
    return [header, *(_regime_row(*each) for each in results.items())]


def _value(name: str, value: float | None) -> str:
    return _NONE if value is None else METRICS[name].format(value)


def _percentile(value: float | None) -> str:
    return _NONE if value is None else f"{value:.1f}"


def _regime_row(name: str, result: Record) -> list[str]:
    bounds = " (bounds)" * (bool(result["band"]) and not result["band_percentiles"])
    return [
        name,
        _value(name, result["value"]),
        band_text(name, result) + bounds,
        _percentile(result["percentile"]),
        "" if result["status"] == "ok" else status_text(result),
        result["stratum"] or _NONE,
    ]


def _drift_row(name: str, result: Record) -> list[str]:
    ends = [_change(name, {**result, "change": end}) for end in result["interval"] or ()]
    return [
        name,
        _value(name, result["value"]),
        _value(name, result["golden"]),
        _NONE if result["change"] is None else _change(name, result),
        " to ".join(ends) or _NONE,
        f"{_percentile(result['percentile'])} (was {_percentile(result['golden_percentile'])})",
        status_text(result),
    ]


def _fault_row(name: str, result: Record) -> list[str]:
    def amount(value: Any) -> str:
        return _NONE if value is None else f"{value:.1f} {result['unit']}"

    status = "FOUND" if result["status"] in ("low", "high") else status_text(result)
    return [name, amount(result["value"]), amount(result["limit"]), status]


def remarks(record: Record) -> list[str]:
    """What the table leaves out: bad turns, the likely cause, reasons and notes."""
    lines = [
        f"{each['turn']} {each['message']}"
        + (
            f" ({each['kind']}, {each['start']:.1f}-{each['end']:.1f} s)."
            if "kind" in each
            else "."
        )
        for each in record["problems"][:_PROBLEMS_LISTED]
    ]
    if (more := len(record["problems"]) - _PROBLEMS_LISTED) > 0:
        lines.append(f"{more} more are in the JSON results.")
    if record["cause"]:
        lines.append(f"Likely cause: {record['cause']}")
    said = [headline(record), *record["notes"]]
    by_reason: dict[str, list[str]] = {}
    for name, result in record["results"].items():
        unjudged_fault = record["kind"] == "faults" and not result["fails"]
        if (
            result["reason"]
            and not unjudged_fault
            and not any(result["reason"] in each for each in said)
        ):
            by_reason.setdefault(result["reason"], []).append(name)
    lines += [f"{_some(names, record)}: {reason}" for reason, names in by_reason.items()]
    return lines + list(record["notes"])


def tally(records: Sequence[Record]) -> str:
    failed = sum(not record["passed"] for record in records)
    checks = f"{len(records)} check{'s' * (len(records) != 1)}"
    return f"{checks}: {len(records) - failed} passed, {failed} failed"


def failures_first(records: Sequence[Record]) -> list[Record]:
    return sorted(records, key=lambda record: bool(record["passed"]))
