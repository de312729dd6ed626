"""Lines: takes that say the same thing, by their text or by what was heard."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from pytest_prosody.checks.drift.takes import TEXT_KEPT, Take
from pytest_prosody.extraction.ctc.retakes import different_words

_ALIKE = 80
# Fewer letters than this open or close many a different reply.
_A_PHRASE = 15
_SAME_VALUE = 0.002
_TAKES_TO_RULE_OUT_CHANCE = 4


@dataclass(frozen=True)
class Line:
    takes: list[Take]
    golden: list[Take]

    @property
    def seconds(self) -> float:
        """How long its takes should speak in all, going by the golden ones."""
        return len(self.takes) * sum(take.seconds for take in self.golden) / len(self.golden)


class Script:
    """Golden takes sorted into lines, in which other takes can then be placed."""

    def __init__(self, golden: Sequence[Take]) -> None:
        self.lines: list[Line] = []
        self._by_text: dict[str, Line] = {}
        self._by_heard: dict[str, Line] = {}
        self._by_end: dict[str, list[str]] = defaultdict(list)
        by_name: dict[str, Line] = {}
        for take in golden:
            line = self._by_text.get(_text(take))
            if line is None and take.learned == "same words":
                line = by_name.get(take.name)
            if line is None and not take.text:
                line = self._like(take)
            if line is None:
                self.lines.append(line := Line([], []))
            line.golden.append(take)
            # A merge can leave two lines of one name. Learned takes follow their own.
            by_name[take.name] = line
            self._index(take, line)

    def place(self, take: Take) -> bool:
        """Add the take to its line, if there is one."""
        line = self._by_text.get(_text(take)) or self._by_heard.get(take.heard or "")
        if line is None:
            line = self._like(take) or self._part_of(take)
            # Texts that differ are different lines, however alike they sound.
            if line is None or (take.text and line.golden[0].text):
                return False
        line.takes.append(take)
        return True

    def _index(self, take: Take, line: Line) -> None:
        if take.text:
            self._by_text.setdefault(_text(take), line)
        if take.heard and take.heard not in self._by_heard:
            self._by_heard[take.heard] = line
            for end in _ends(take.heard):
                self._by_end[end].append(take.heard)

    def _like(self, take: Take) -> Line | None:
        """The line that is the take's own but for a word or two."""
        if not take.heard or take.heard in self._by_heard:
            return self._by_heard.get(take.heard or "")
        from rapidfuzz import fuzz, process

        found = process.extractOne(
            take.heard, self._by_heard.keys(), scorer=fuzz.ratio, score_cutoff=_ALIKE
        )
        return self._by_heard[found[0]] if found else None

    def _part_of(self, take: Take) -> Line | None:
        """The line of which the take is the start or the end, or which it loops or runs on from."""
        heard = take.heard or ""
        candidates = (other for end in _ends(heard) for other in self._by_end.get(end, ()))
        return next((self._by_heard[each] for each in candidates if _holds(heard, each)), None)


def _text(take: Take) -> str:
    return " ".join((take.text or "").casefold().split())


def _ends(heard: str) -> set[str]:
    words = heard.split()
    return {*words[:1], *words[-1:]}


def _holds(one: str, other: str) -> bool:
    from rapidfuzz import fuzz

    short, long = sorted((one, other), key=len)
    if len(short) < _A_PHRASE:
        return set(short.split()) == set(long.split())
    # Stricter than a whole line, since free replies often open and close alike.
    ends = (long[: len(short)], long[-len(short) :])
    return any(fuzz.ratio(short, end) >= _ALIKE + 10 for end in ends)


def is_broken_off_or_misheard(take: Take, golden: Sequence[Take]) -> bool:
    """Whether a take that stands in a line's place may be that line, though it was not heard so."""
    from rapidfuzz import fuzz

    heard, expected = take.heard or "", golden[0].heard
    if not expected or take.said is None:
        return False
    if max(len(heard), len(expected)) < _A_PHRASE:
        return not other_words(take, golden)
    if len(heard) >= _A_PHRASE:
        return False
    return not heard or fuzz.ratio(heard, expected[: len(heard)]) >= _ALIKE - 10


def may_be_one_line(one: Line, other: Line, runs: int) -> bool:
    """Whether they have no text, sound much alike, and together have only one take a run."""
    from rapidfuzz import fuzz

    takes = [*one.golden, *other.golden]
    if len(takes) > runs or any(take.text or take.learned or not take.heard for take in takes):
        return False
    return fuzz.ratio(takes[0].heard or "", takes[-1].heard or "") >= _ALIKE - 20


def other_words(take: Take, golden: Sequence[Take]) -> str | None:
    """How the take's words differ from those of every golden take of its line, if they do."""
    said, known = _said(take), list(dict.fromkeys(filter(None, map(_said, golden))))
    # If it says the line's text, a difference is the golden take's slip.
    if not (said and known) or (take.as_written and _text(take) == _text(golden[0])):
        return None
    text = take.text or golden[0].text
    differences = [different_words(each, said, text) for each in known]
    return differences[0] if all(differences) else None


def _said(take: Take) -> str:
    said = (take.heard or "") if take.said is None else take.said
    # What is kept of a long take ends at a different word each time.
    return said if len(said) < TEXT_KEPT else ""


def are_copies(takes: Sequence[Take]) -> bool:
    """Lengths are counted in frames and can agree by chance. Pitch cannot."""
    first, *others = takes
    enough = first.number("f0_mean") or len(takes) >= _TAKES_TO_RULE_OUT_CHANCE
    pairs = ((first.number(name), take.number(name)) for take in others for name in first.values)
    return bool(others and enough) and all(
        math.isclose(one, other, rel_tol=_SAME_VALUE, abs_tol=_SAME_VALUE)
        for one, other in pairs
        if one is not None and other is not None
    )
