"""Findings as a headline, a table and remarks: the words that every report format shares."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from pytest_prosody.checks.listing import CHECKS
from pytest_prosody.checks.records import AnyRecord, Record
from pytest_prosody.checks.report import NO_VALUE, Fault, Findings, Problem

_IN_HEADLINE = 2
_STORED = {
    "written": "is accepted as the baseline",
    "withheld": "is not stored in the baseline, as its test did not pass",
}


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def headline(found: Findings[Any]) -> str:
    """The verdict in one line, which is all that many CI pages show."""
    check, subject = CHECKS[found.kind], found.subject
    if isinstance(found, Record) and found.error:
        return f"The check could not be made: {found.error}"
    if isinstance(found, Record) and (use := found.baseline) and use.state in _STORED:
        changes = f" ({'; '.join(_first(use.changes, len(use.changes)))})" * bool(use.changes)
        return f"{subject} {_STORED[use.state]}{changes}"
    if found.passed:
        return f"{subject} {check.passed}"
    unmeasured = [name for name, result in found.results.items() if result.status == "unmeasured"]
    if parts := _failures(found):
        parts += [f"{_some(unmeasured, found)} unmeasured"] * bool(unmeasured)
        return f"{subject} {check.failed}: {', '.join(parts)}"
    reason = found.results[unmeasured[0]].reason
    return f"{subject} is unmeasured ({_some(unmeasured, found)}): {reason}"


def gist(record: AnyRecord) -> str:
    """The headline without its preamble, for where only a few words fit."""
    failures = ", ".join(_failures(record))
    return record.error or failures or headline(record).removeprefix(f"{record.subject} is ")


def _failures(found: Findings[Any]) -> list[str]:
    """Every measure that fails by name, and the first few measures and problems in plain words."""
    briefs = [
        (f"{name} {result.status}", brief)
        for name, result in found.results.items()
        if result.fails and (brief := result.brief(name))
    ]
    measures = [
        f"{name} ({': '.join(brief) if index < _IN_HEADLINE else brief.figure})"
        for index, (name, brief) in enumerate(briefs)
    ]
    problems = [_in_brief(each, found.subject) for each in _varied(found.problems)[:_IN_HEADLINE]]
    return [*measures, *_first(problems, len(found.problems))]


def _varied(problems: Sequence[Problem]) -> list[Problem]:
    """The worst of each kind, before a second of any."""
    seen: Counter[str | None] = Counter()

    def repeats(problem: Problem) -> int:
        kind = problem.kind if isinstance(problem, Fault) else None
        seen[kind] += 1
        return seen[kind]

    return sorted(problems, key=repeats)


def _first(parts: Sequence[str], total: int) -> list[str]:
    return [*parts[:_IN_HEADLINE], *[f"{total - _IN_HEADLINE} more"] * (total > _IN_HEADLINE)]


def _some(names: Sequence[str], found: Findings[Any]) -> str:
    applying = [name for name, each in found.results.items() if each.status != "not_applicable"]
    return "all metrics" if len(names) > 2 and set(names) == set(applying) else ", ".join(names)


def _in_brief(problem: Problem, subject: str) -> str:
    if not isinstance(problem, Fault):
        return f"{problem.turn} {problem.message}"
    where = "" if problem.turn == subject else f" in {problem.turn}"
    return f"{problem.kind} at {problem.start:.1f} s{where} (it {problem.message})"


def span_text(start: float, end: float) -> str:
    return "-".join(dict.fromkeys(f"{each:.1f}" for each in (start, end))) + " s"


def problem_text(problem: Problem) -> str:
    if not isinstance(problem, Fault):
        return f"{problem.turn} {problem.message}."
    what = f"{problem.kind}, {span_text(problem.start, problem.end)}"
    cause = f" Likely cause: {problem.cause}." if problem.cause else ""
    return f"{problem.turn}: at {problem.start:.1f} s it {problem.message} ({what}).{cause}"


def notable(found: Findings[Any]) -> list[str]:
    """The results to lead with: those that fail, then those that are only flagged."""
    names = [name for name, result in found.results.items() if result.fails or result.is_flagged]
    return sorted(names, key=lambda name: not found.results[name].fails)


def notable_first(found: Findings[Any]) -> list[str]:
    return list(dict.fromkeys([*notable(found), *found.results]))


def result_counts(found: Findings[Any]) -> str:
    """Such as "2 failed, 11 passed, 2 not applicable"."""
    results = found.results.values()
    failed = sum(result.fails for result in results)
    aside = sum(result.status == "not_applicable" for result in results)
    passed = len(results) - failed - aside
    counts = {"failed": failed, _passed(found): passed, "not applicable": aside}
    return ", ".join(f"{count} {how}" for how, count in counts.items() if count)


def table(found: Findings[Any], names: Collection[str]) -> list[list[str]]:
    """The header, then a row for each of `names`, without the columns that have nothing."""
    results = {name: found.results[name] for name in names}
    header = ["", "status", *CHECKS[found.kind].result.header(list(results.values()))]
    rows = [[name, result.status_text, *result.figures(name)] for name, result in results.items()]
    columns = [each for each in zip(header, *rows, strict=True) if set(each[1:]) != {NO_VALUE}]
    return [list(row) for row in zip(*columns, strict=True)]


def the_rest(found: Findings[Any]) -> list[str]:
    """The results that are not notable, by name alone."""
    labels = {"ok": _passed(found).capitalize(), "not_applicable": "Not applicable"}
    return [
        f"{label}: {', '.join(names)}."
        for status, label in labels.items()
        if (names := [name for name, each in found.results.items() if each.status == status])
    ]


def _passed(found: Findings[Any]) -> str:
    """A measure can pass for the set while one turn fails for it."""
    return "passed as a set" if len(found.problems) > len(found.faults) else "passed"


def reasons(found: Findings[Any], names: Collection[str]) -> list[str]:
    """Why these results are not judged or not to be trusted, unless that is said elsewhere."""
    said = [headline(found), *found.notes]
    by_reason = defaultdict(list)
    for name in names:
        result = found.results[name]
        if result.reason and not any(result.reason in each for each in said):
            by_reason[" unmeasured" * (result.status == "unmeasured"), result.reason].append(name)
    return [f"{_some(alike, found)}{how}: {why}" for (how, why), alike in by_reason.items()]
