"""Reading a suite, with the file and line of every mistake."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from pydantic import ValidationError
from yaml.parser import ParserError
from yaml.scanner import ScannerError

from pytest_prosody.checks.faults.check import FAULTS
from pytest_prosody.checks.listing import CHECKS, own_part
from pytest_prosody.checks.turns.check import TURNS
from pytest_prosody.errors import SettingsError, StoredDataError, unknown_name
from pytest_prosody.files import require_version
from pytest_prosody.reference.table import ReferenceSpec, load_reference
from pytest_prosody.suites.schema import Case, FixtureAudio, Suite

MAX_BYTES = 5_000_000
_MAX_NODES = 2_000_000
_MISTAKES_SHOWN = 10
_SOURCES = {"audio", "call"}
_FOR_TURNS = {"text", "transcripts", "words", "channel"}
_SYNTAX = (
    '. Indent with spaces, and quote a value that holds ": " or starts with a sign, as "*.wav".'
)
_Path = Sequence[str | int]


class LocatedCase(NamedTuple):
    case: Case
    """With the suite's defaults filled in."""
    line: int


def load_suite(path: Path, reference: ReferenceSpec = None) -> list[LocatedCase]:
    """`reference` is the table of cases that name none."""
    root, content = _parse(path)
    if isinstance(content, dict):
        require_version(path, content.get("version", 1), 1)
    try:
        suite = Suite.model_validate(content)
    except ValidationError as error:
        mistakes = _schema_mistakes(root, error)
    else:
        cases, mistakes = _complete(suite, root, path.parent, reference)
        if not mistakes:
            return cases
    raise SettingsError(
        "\n".join(f"{path}:{line}: {text}" for line, text in mistakes[:_MISTAKES_SHOWN])
    )


def _parse(path: Path) -> tuple[yaml.Node, Any]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise SettingsError(f"{path} is over {MAX_BYTES // 10**6} MB. Split the suite.")
        loader = yaml.SafeLoader(path.read_bytes())
        if (root := loader.get_single_node()) is None:
            raise SettingsError(f"{path}:1: The suite is empty. List its checks under `cases`.")
        _inspect(root, {})
        return root, loader.construct_document(root)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        context = f" ({error.context})" if error.context else ""
        way_out = _SYNTAX if isinstance(error, ScannerError | ParserError) else ""
        raise SettingsError(f"{path}:{line}: {error.problem}{context}{way_out}") from None
    except yaml.YAMLError as error:
        raise SettingsError(f"{path}: {str(error).splitlines()[0]}. Save it as UTF-8.") from None
    except (OSError, RecursionError, ValueError) as error:
        raise SettingsError(f"{path} cannot be read: {error}") from None


def _inspect(node: yaml.Node, sizes: dict[int, int]) -> int:
    """Refuse repeated keys and runaway aliases, and keep as text what is always text."""
    if id(node) not in sizes:
        children = node.value if isinstance(node, yaml.SequenceNode) else []
        if isinstance(node, yaml.MappingNode):
            children = [child for pair in node.value for child in pair]
            _inspect_keys(node)
        sizes[id(node)] = 1 + sum(_inspect(child, sizes) for child in children)
    if sizes[id(node)] > _MAX_NODES:
        raise yaml.MarkedYAMLError(None, None, "Aliases make this too large.", node.start_mark)
    return sizes[id(node)]


def _inspect_keys(mapping: yaml.MappingNode) -> None:
    pairs = [(key, value) for key, value in mapping.value if isinstance(key, yaml.ScalarNode)]
    seen = set()
    for key, value in pairs:
        if key.value in seen:
            problem = f"The key {key.value!r} is repeated. Keep one."
            raise yaml.MarkedYAMLError(None, None, problem, key.start_mark)
        seen.add(key.value)
        # YAML would read `text: no` as false, `text: 12:30` as 750 and `name: 010` as 8.
        texts = [value] if key.value in ("name", "text", "language") else []
        if key.value == "text" and isinstance(value, yaml.SequenceNode):
            texts = value.value
        if key.value == "stratum" and isinstance(value, yaml.MappingNode):
            texts = [level for _, level in value.value]
        for text in texts:
            if isinstance(text, yaml.ScalarNode) and not text.tag.endswith(":null"):
                text.tag = "tag:yaml.org,2002:str"


def _locate(node: yaml.Node, path: _Path) -> tuple[int, list[str | int]]:
    """The line of the deepest part of `path` that is in the file, and the parts that are."""
    line, found = node.start_mark.line, []
    for part in path:
        if isinstance(node, yaml.SequenceNode) and isinstance(part, int):
            node = node.value[part]
            line = node.start_mark.line
        elif isinstance(node, yaml.MappingNode) and (
            pairs := [each for each in node.value if each[0].value == part]
        ):
            key, node = pairs[-1]
            line = key.start_mark.line
        else:
            continue
        found.append(part)
    return line + 1, found


def _schema_mistakes(root: yaml.Node, error: ValidationError) -> list[tuple[int, str]]:
    """One for each place. A value that fits none of a key's forms has an error for each form."""
    mistakes: dict[tuple[str | int, ...], tuple[int, str]] = {}
    for detail in error.errors():
        line, found = _locate(root, detail["loc"])
        key = next((part for part in reversed(found) if isinstance(part, str)), "the suite")
        if detail["type"] == "extra_forbidden":
            model = Suite if len(found) == 1 else FixtureAudio if _SOURCES & {*found} else Case
            known = [name for name in model.model_fields if name != key]
            message = unknown_name("key", detail["loc"][-1], known)
        elif detail["type"] == "missing":
            message = f"`{detail['loc'][-1]}` is missing."
        elif detail["type"] == "model_type":
            message = f"{key}: Give a mapping of keys and values."
        elif detail["type"] == "list_type" and {"band", "bounds"} & {*found}:
            message = f"{key}: Give its two ends in brackets, as [low, high]."
        else:
            message = f"{key}: {detail['msg'].removeprefix('Value error, ')}"
        mistakes.setdefault(tuple(found), (line, message))
    parents = {place[:length] for place in mistakes for length in range(len(place))}
    return sorted(mistake for place, mistake in mistakes.items() if place not in parents)


def _complete(
    suite: Suite, root: yaml.Node, folder: Path, reference: ReferenceSpec
) -> tuple[list[LocatedCase], list[tuple[int, str]]]:
    defaults = suite.defaults
    inherited = (
        {key: getattr(defaults, key) for key in defaults.model_fields_set} if defaults else {}
    )
    cases: dict[str, LocatedCase] = {}
    mistakes = []
    for index, own in enumerate(suite.cases):
        replaced = own.model_fields_set | (_SOURCES if own.audio or own.call else set())
        case = own.model_copy(update={k: v for k, v in inherited.items() if k not in replaced})
        table = folder / case.reference if case.reference else reference
        if mistake := _mistake(case, own, set(inherited)) or _stratum_mistake(case, table):
            key, message = mistake
            where: _Path = ["cases", index, key]
            if key in inherited and key not in own.model_fields_set:
                where = ["defaults", key]
            mistakes.append((_locate(root, where)[0], message))
        line = _locate(root, ["cases", index])[0]
        if case.name in cases:
            mistakes.append(
                (line, f"The name {case.name!r} is also on line {cases[case.name].line}.")
            )
        cases[case.name] = LocatedCase(case, line)
    return list(cases.values()), list(dict.fromkeys(mistakes))


def _mistake(case: Case, own: Case, inherited: set[str]) -> tuple[str, str] | None:
    """A key that makes no sense among the others, and why."""
    drift = case.golden or case.baseline
    checks = any(check.asked_by(vars(case)) is not None for check in CHECKS.values())
    timed = case.call and case.turns
    keys = ", ".join(check.asked_with for check in CHECKS.values())
    rules = [
        (not (case.audio or case.call), "audio", "has no `audio` or `call`."),
        (case.audio and case.call, "call", "has both `audio` and `call`. Keep one."),
        (not checks, "name", f"checks nothing. Set one of: {keys}."),
        (case.golden and case.baseline, "golden", "has both `golden` and `baseline`. Keep one."),
        (case.text and case.transcripts, "text", "has both `text` and `transcripts`. Keep one."),
        (own.tolerance and not drift, "tolerance", "has a `tolerance`, but checks no drift."),
        (
            own_part(FAULTS, vars(own))["limits"] and not case.faults,
            "limits",
            "has `limits`, but no `faults`.",
        ),
        (
            own_part(TURNS, vars(own))["limits"] and not timed,
            "limits",
            "has `limits` on turn-taking, but checks none.",
        ),
        (own.band and not case.regime, "band", "has a `band`, but `regime` is off."),
    ]
    kind, misplaced = ("call", _FOR_TURNS) if case.call else ("audio", {"agent", "turns"})
    rules += [
        (getattr(own, key) is not None, key, f"has `{key}`, which does not go with `{kind}`.")
        for key in sorted(misplaced & own.model_fields_set)
    ]
    # An empty value switches a default off. With no default, it is a check that was forgotten.
    rules += [
        (not getattr(own, key), key, f"has an empty `{key}`. Fill it in, or delete it.")
        for key in sorted({"golden", "bounds"} & own.model_fields_set - inherited)
    ]
    for broken, key, message in rules:
        if broken:
            return key, f"The case {case.name!r} {message}"
    return None


def _stratum_mistake(case: Case, reference: ReferenceSpec) -> tuple[str, str] | None:
    try:
        load_reference(reference).variables.resolve(case.stratum)
    except (SettingsError, StoredDataError) as error:
        return "stratum" if isinstance(error, SettingsError) else "reference", str(error)
    return None
