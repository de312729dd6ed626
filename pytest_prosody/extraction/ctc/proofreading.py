"""Reading a text against what was heard: which words are wrong, garbled or never reached."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from pytest_prosody.extraction.ctc import clarity
from pytest_prosody.extraction.ctc.alignment import Written
from pytest_prosody.extraction.ctc.clarity import Heard
from pytest_prosody.extraction.ctc.differences import LONGEST_COMPARED, Difference, differences
from pytest_prosody.extraction.ctc.emissions import Emissions
from pytest_prosody.extraction.ctc.evidence import is_misspoken
from pytest_prosody.extraction.ctc.passage import Passage
from pytest_prosody.extraction.ctc.pieces import FRAME_RATE
from pytest_prosody.extraction.ctc.transcript import UNSURE, WrongWords

_FAR_IN_SOUNDS, _GARBLED = 12.0, 4.3


@dataclass(frozen=True)
class Proof:
    wrong: tuple[WrongWords, ...]
    garbled: list[slice]
    stops_early: bool
    """Whether the last of `wrong` is an ending that the audio never reaches."""
    said: str
    """The text, with what was heard in place of its wrong words."""

    @property
    def words(self) -> list[str]:
        return self.said.replace(UNSURE, "").split()


def proofread(text: Sequence[Written], speech: Sequence[Heard], emissions: Emissions) -> Proof:
    passages = [
        Passage(difference, text, speech)
        for difference in differences([word.text for word in text], [word.text for word in speech])
    ]
    garbled = _merged(list(_garbled(speech, passages)))
    misspoken = [each.difference for each in passages if is_misspoken(each, emissions)]
    wrong = _merged([*misspoken, *garbled])
    ending = None
    if wrong and not (garbled and garbled[-1].heard.stop == len(speech)):
        ending = _unreached(wrong[-1], text, speech)
    if ending:
        wrong[-1] = ending
    return Proof(
        tuple(_described(each, text, speech) for each in wrong),
        [each.heard for each in garbled],
        bool(ending),
        _corrected(text, speech, wrong),
    )


def _garbled(speech: Sequence[Heard], passages: list[Passage]) -> Iterator[Difference]:
    """Where the model is lost. If it still hears something like the text, that is a hard name.

    The further the speech is from the text, the less lost the model need be.
    """
    starts = [each.difference.heard.start for each in passages]
    stops = [each.difference.heard.stop for each in passages]
    for run, lostness in clarity.unclear_runs(speech):
        inside = passages[bisect_right(stops, run.start) : bisect_left(starts, run.stop)]
        apart = min(sum(max(0.0, each.unexplained) for each in inside), _FAR_IN_SOUNDS)
        if inside and lostness * (1 + apart) > _GARBLED:
            whole = inside[0].difference.through(inside[-1].difference)
            # One mumbled word does not make a clear, wrong sentence garbled.
            if lostness > 1 or 2 * (run.stop - run.start) >= whole.sizes[1]:
                yield whole


def _merged(found: list[Difference]) -> list[Difference]:
    """One word that matches between two wrong ones is likely to do so by chance."""
    merged: list[Difference] = []
    for each in sorted(found, key=lambda each: each.starts):
        if merged and each.heard.start - merged[-1].heard.stop <= (
            not merged[-1].sizes == each.sizes == (1, 1)
        ):
            merged[-1] = merged[-1].through(each)
        else:
            merged.append(each)
    return merged


def _unreached(
    last: Difference, text: Sequence[Written], speech: Sequence[Heard]
) -> Difference | None:
    """The words at the end of the text for which nothing at all was heard."""
    if (last.expected.stop, last.heard.stop) != (len(text), len(speech)) or not speech:
        return None
    heard = "".join(word.text for word in speech[last.heard])
    words = [word.text for word in text[last.expected]]
    distances = [
        Levenshtein.distance("".join(words[:count]), heard)
        for count in range(min(len(words), LONGEST_COMPARED) + 1)
    ]
    # A word that was begun is reached.
    reached = max(distances.index(min(distances)), bool(heard))
    allowed = len(heard) / 2 + bool(last.heard.start)
    broken_off = Levenshtein.distance("".join(words)[: len(heard)], heard)
    if reached >= len(words) or min(broken_off, *distances) > allowed:
        return None
    first = last.expected.start + reached
    return Difference(slice(first, len(text)), slice(len(speech), len(speech)))


def _described(wrong: Difference, text: Sequence[Written], speech: Sequence[Heard]) -> WrongWords:
    if heard := speech[wrong.heard]:
        start, end = heard[0].start, heard[-1].end
    else:
        at = wrong.heard.start
        start = speech[at - 1].end if at else 0.0
        end = max(speech[at].start if at < len(speech) else 0.0, start + 1 / FRAME_RATE)
    expected = " ".join(word.text for word in text[wrong.expected])
    return WrongWords(start, end, expected, " ".join(word.text for word in heard))


def _corrected(text: Sequence[Written], speech: Sequence[Heard], wrong: list[Difference]) -> str:
    words = [word.text for word in text]
    for each in reversed(wrong):
        words[each.expected] = [word.marked for word in speech[each.heard]]
    return " ".join(words)
