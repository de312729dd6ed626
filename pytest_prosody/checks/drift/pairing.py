"""Which golden takes each take is compared with."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from statistics import median

from pytest_prosody.checks.drift.takes import Take

_SAME_TEXT_SCORE = 80
_SAME_LENGTH = 0.2

Group = tuple[list[Take], list[Take]]
"""Takes, with the golden takes that they are compared with."""


@dataclass(frozen=True)
class Pairing:
    groups: list[Group]
    by: str | None = None
    """What paired them. None if they are not known to say the same words."""
    unpaired: list[Take] = field(default_factory=list)

    @property
    def same_text(self) -> bool:
        return self.by is not None


def pair(takes: Sequence[Take], golden: Sequence[Take]) -> Pairing:
    """By text if half of the takes have a golden one that says the same, else by stem or order."""
    attempts = [_grouped(takes, golden, "text", _given_text)]
    if attempts[0].unpaired and all(take.heard for take in golden):
        attempts.append(_grouped(takes, golden, "text", _heard_like(golden)))
    best = min(attempts, key=lambda pairing: len(pairing.unpaired))
    if len(best.unpaired) <= len(takes) / 2:
        return best
    sides = (takes, golden)
    if not any(
        all(getattr(take, key) for side in sides for take in side) for key in ("heard", "text")
    ):
        guesses = [_grouped(takes, golden, "file stem", _stem)]
        if len(takes) == len(golden):
            in_order = [([new], [old]) for new, old in zip(takes, golden, strict=True)]
            guesses.append(Pairing(in_order, "order"))
        for guess in guesses:
            if len(guess.unpaired) <= len(takes) / 2 and _lengths_agree(guess.groups):
                return guess
    return Pairing([(list(takes), list(golden))])


def _given_text(take: Take) -> str:
    return " ".join((take.text or "").casefold().split())


def _heard_like(golden: Sequence[Take]) -> Callable[[Take], str]:
    """Gives the first golden transcript that is a take's own but for mishearing."""
    from rapidfuzz import fuzz, process

    known = list(dict.fromkeys(take.heard or "" for take in golden))

    def key(take: Take) -> str:
        found = process.extract_iter(
            take.heard, known, scorer=fuzz.ratio, score_cutoff=_SAME_TEXT_SCORE
        )
        return next((text for text, _, _ in found), "")

    return key


def _stem(take: Take) -> str:
    path = PurePath(take.name)
    return path.stem if path.suffix else ""


def _lengths_agree(groups: Sequence[Group]) -> bool:
    """With no words to go by, equal lengths are the sign of equal texts."""
    ratios = ((new[0].voiced_seconds + 0.1) / (old[0].voiced_seconds + 0.1) for new, old in groups)
    return median(abs(math.log(ratio)) for ratio in ratios) < _SAME_LENGTH


def _grouped(
    takes: Sequence[Take], golden: Sequence[Take], by: str, key: Callable[[Take], str]
) -> Pairing:
    groups: dict[str, Group] = {}
    for take in golden:
        if name := key(take):
            groups.setdefault(name, ([], []))[1].append(take)
    unpaired: list[Take] = []
    for take in takes:
        groups.get(key(take), (unpaired, []))[0].append(take)
    return Pairing([group for group in groups.values() if group[0]], by, unpaired)
