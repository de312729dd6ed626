"""Which golden takes say the same line as each take."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from statistics import median_high, median_low

from pytest_prosody.checks.drift.lines import (
    Line,
    Script,
    is_broken_off_or_misheard,
    may_be_one_line,
    other_words,
)
from pytest_prosody.checks.drift.takes import Take
from pytest_prosody.checks.drift.wording import SAME_STRETCH, Wording, stretch

_SAME_LENGTH = 0.2
_TURNS_TO_BE_STUCK = 3
_WORDS = ("heard", "text")


@dataclass(frozen=True)
class Pairing:
    lines: list[Line]
    """Those that both sides say. If the wording is free, all takes are held as one line."""
    by: str | None = None
    """What paired them. None if they are not known to say the same words."""
    added: list[Take] = field(default_factory=list)
    missing: list[Take] = field(default_factory=list)
    """A golden take of each line that is no longer said."""

    @property
    def same_text(self) -> bool:
        return self.by is not None

    @property
    def whole(self) -> Pairing:
        """Without the takes that the user broke into, which are not expected to be alike."""
        if not self.same_text:
            return self
        sides = (
            [[take for take in side if not take.interrupted] for side in (line.takes, line.golden)]
            for line in self.lines
        )
        return replace(self, lines=[Line(*each) for each in sides if all(each)])


def pair(takes: Sequence[Take], golden: Sequence[Take], stored: bool = True) -> Pairing:
    """As a script if half of either side's lines are on the other side, else as free wording.

    `stored` golden takes come from this same test. Others may be a pool of any size.
    """
    free, wording = Pairing([Line(list(takes), list(golden))]), Wording(golden)
    if wording.is_free:
        return free
    return _by_words(takes, wording, stored) or _without_words(takes, wording) or free


def _by_words(takes: Sequence[Take], wording: Wording, stored: bool) -> Pairing | None:
    script = wording.script
    in_place = _in_the_same_place(takes, script.lines)

    def place(rest: list[Take], fits: Callable[[Take, list[Take]], bool]) -> list[Take]:
        left = []
        for take in rest:
            line = in_place.get(take.name)
            if line and not (take.text and line.golden[0].text) and fits(take, line.golden):
                line.takes.append(take)
            else:
                left.append(take)
        return left

    rest = place([take for take in takes if not script.place(take)], is_broken_off_or_misheard)
    shared = sum(bool(line.takes) for line in script.lines)
    is_script = 2 * shared >= min(len(script.lines), shared + len(Script(rest).lines))
    # Where learning has seen the same words in most runs, other words are no free reply.
    proven = any(wording.has_repeated(key) and _all_have(key, takes) for key in _WORDS)
    if not (is_script or proven or (stored and _has_lost_its_lines(takes, wording))):
        return None
    added = place(rest, lambda take, golden: not other_words(take, golden))
    return _pairing(script.lines, "text", added)


def _has_lost_its_lines(takes: Sequence[Take], wording: Wording) -> bool:
    """Without texts, it takes several turns that all say the same to show it."""
    is_known = _all_have("text", wording.takes) or (
        len(takes) >= _TURNS_TO_BE_STUCK and _all_have("heard", [*takes, *wording.takes])
    )
    return is_known and len(wording.script.lines) > 1 and len(Script(takes).lines) == 1


def _all_have(key: str, takes: Sequence[Take]) -> bool:
    return all(getattr(take, key) for take in takes)


def _in_the_same_place(takes: Sequence[Take], lines: Sequence[Line]) -> dict[str, Line]:
    """By a take's name, the line that has that name or, failing that, its number."""
    in_order = zip(takes, lines, strict=True) if len(takes) == len(lines) else ()
    numbered = {take.name: line for take, line in in_order}
    return numbered | {take.name: line for line in lines for take in line.golden}


def _pairing(lines: list[Line], by: str, added: list[Take]) -> Pairing:
    paired = [line for line in lines if line.takes]
    runs = median_high([len(line.golden) for line in paired] or [0])
    # Of several golden runs, some may be heard so differently that they seem another line.
    split = [line for line in paired if len(line.golden) < runs]
    missing = [
        line.golden[0]
        for line in lines
        if not (line.takes or any(may_be_one_line(line, other, runs) for other in split))
    ]
    return Pairing(paired, by, added, missing)


def _without_words(takes: Sequence[Take], wording: Wording) -> Pairing | None:
    """By file stem or order, where the lengths bear that out, in this run or in those learned."""
    if any(_all_have(key, [*takes, *wording.takes]) for key in _WORDS):
        return None
    by_name: dict[str, list[Take]] = {}
    for take in wording.takes:
        by_name.setdefault(take.name, []).append(take)
    stems = {_stem(name) or name: Line([], old) for name, old in by_name.items()}
    for take in takes:
        if _stem(take.name) in stems:
            stems[_stem(take.name)].takes.append(take)
    added = [take for take in takes if _stem(take.name) not in stems]
    same_files = 2 * len(added) <= len(takes)
    guesses = [_pairing(list(stems.values()), "file stem", added)] if same_files else []
    lines = [Line(list(takes[at : at + 1]), old) for at, old in enumerate(by_name.values())]
    in_order = _pairing(lines, "order", list(takes[len(lines) :]))
    if len(takes) == len(lines):
        guesses.append(in_order)
    if agreeing := next((each for each in guesses if _lengths_agree(each.lines)), None):
        return agreeing
    return [*guesses, in_order][0] if wording.has_kept_its_lengths(lines, same_files) else None


def _stem(name: str) -> str:
    path = PurePath(name)
    return path.stem if path.suffix else ""


def _lengths_agree(lines: Sequence[Line]) -> bool:
    """Whether most lines are as long as they were, or are all stretched alike, or are copies."""
    if 2 * sum(line.takes[0].is_the_rendering_of(line.golden[0]) for line in lines) > len(lines):
        return True
    ratios = [stretch(line.takes[0], line.golden[0]) for line in lines]
    usual = median_low(ratios)
    alike = sum(abs(ratio - usual) < SAME_STRETCH for ratio in ratios)
    return median_low(map(abs, ratios)) < _SAME_LENGTH or alike >= max(3, len(ratios) / 2)
