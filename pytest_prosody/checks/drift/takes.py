"""A take: the measurements of one clip, which is all that drift needs of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from pytest_prosody.extraction.measurement import summarise
from pytest_prosody.extraction.turn import Turn
from pytest_prosody.metrics import METRICS

_SAME_TEXT_SCORE = 80
_TEXT_KEPT = 2000
_WORTH_OF_UNRELIABLE_PITCH = 0.1


@dataclass(frozen=True, kw_only=True)
class Take:
    name: str
    values: dict[str, float | None]
    """None where the clip is too short to measure alone."""
    voiced_seconds: float
    speech_seconds: float
    pauses: int
    pitch_unreliable: bool
    text: str | None
    heard: str | None

    def amount(self, metric: str) -> float:
        """How much evidence the metric rests on. Noise falls with its square root."""
        if self.pitch_unreliable and METRICS[metric].group == "pitch":
            return self.voiced_seconds * _WORTH_OF_UNRELIABLE_PITCH
        return self.pauses if metric == "mean_pause_duration" else self.seconds(metric)

    def seconds(self, metric: str) -> float:
        return self.voiced_seconds if METRICS[metric].group == "pitch" else self.speech_seconds


def take_of(turn: Turn, metrics: Sequence[str]) -> Take:
    measured = summarise([turn], metrics, "bridged")
    heard = turn.transcript and " ".join(word.text for word in turn.transcript.words)
    return Take(
        name=turn.name,
        values={name: value and float(f"{value:.6g}") for name, value in measured.items()},
        voiced_seconds=round(measured.voiced_seconds, 2),
        speech_seconds=round(measured.speech_seconds, 2),
        pauses=measured.pause_count,
        pitch_unreliable=bool(measured.caveats),
        text=turn.text and turn.text[:_TEXT_KEPT],
        heard=heard[:_TEXT_KEPT] if heard else None,
    )


@dataclass(frozen=True)
class Pairing:
    groups: list[tuple[list[Take], list[Take]]]
    """Takes, with the golden takes that they are compared with."""
    same_text: bool


def pair(takes: Sequence[Take], golden: Sequence[Take]) -> Pairing:
    """By text if every take has a golden one that says the same, else by file stem, else not."""
    sides = (takes, golden)
    texts = [[" ".join((take.text or "").casefold().split()) for take in side] for side in sides]
    if groups := _grouped(sides, texts):
        return Pairing(groups, same_text=True)
    if all(take.heard for side in sides for take in side) and (
        groups := _grouped(sides, _alike_words(takes, golden))
    ):
        return Pairing(groups, same_text=True)
    stems = [[_stem(take.name) for take in side] for side in sides]
    # Where the words are known and differ, a shared name says nothing about prosody.
    words_known = all(take.heard or take.text for side in sides for take in side)
    groups = None if words_known else _grouped(sides, stems)
    return Pairing(groups or [(list(takes), list(golden))], same_text=False)


def _stem(name: str) -> str:
    path = PurePath(name)
    return path.stem if path.suffix else ""


def _alike_words(takes: Sequence[Take], golden: Sequence[Take]) -> list[list[str]]:
    """For each take, the first golden transcript that is the same but for mishearing."""
    from rapidfuzz import fuzz, process

    known = list(dict.fromkeys(take.heard or "" for take in golden))

    def alike(take: Take) -> str:
        found = process.extract_iter(
            take.heard, known, scorer=fuzz.ratio, score_cutoff=_SAME_TEXT_SCORE
        )
        return next((text for text, _, _ in found), "")

    keys = []
    for take in takes:
        keys.append(alike(take))
        if not keys[-1]:
            return [[""] * len(takes), [""] * len(golden)]
    return [keys, [alike(take) for take in golden]]


def _grouped(
    sides: tuple[Sequence[Take], Sequence[Take]], keys: list[list[str]]
) -> list[tuple[list[Take], list[Take]]] | None:
    if not all(keys[0]) or not set(keys[0]) <= set(keys[1]):
        return None
    groups: dict[str, tuple[list[Take], list[Take]]] = {key: ([], []) for key in keys[0]}
    for index, side in enumerate(sides):
        for take, key in zip(side, keys[index], strict=True):
            if key in groups:
                groups[key][index].append(take)
    return list(groups.values())
