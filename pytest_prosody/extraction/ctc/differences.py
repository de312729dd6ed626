"""Where two runs of words do not sound the same."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from pytest_prosody.extraction.ctc import lexicon

LONGEST_COMPARED = 12
"""In words. A longer difference is not looked into, which keeps the work linear."""
_AROUND = 12
_SPLITS = ((1, 1), (1, 2), (2, 1))
_SAME_WORD = 0.3
"""The share of its sounds by which a word may differ from its own misspelling."""


class Difference(NamedTuple):
    """Indexes into the two runs. Either may be empty."""

    expected: slice
    heard: slice

    @property
    def starts(self) -> tuple[int, int]:
        return self.expected.start, self.heard.start

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(part.stop - part.start for part in self)

    @property
    def is_long(self) -> bool:
        return max(self.sizes) > LONGEST_COMPARED

    def through(self, later: Difference) -> Difference:
        pairs = zip(self, later, strict=True)
        return Difference(*(slice(one.start, max(one.stop, other.stop)) for one, other in pairs))

    def around[T](self, expected: Sequence[T]) -> tuple[Sequence[T], Sequence[T]]:
        """The expected words just before it, and just after."""
        start, stop = self.expected.start, self.expected.stop
        return expected[max(0, start - _AROUND) : start], expected[stop : stop + _AROUND]


def differences(expected: Sequence[str], heard: Sequence[str]) -> list[Difference]:
    """In order. Homophones, and words that are only split in another way, are no difference."""

    def apart(difference: Difference) -> float:
        return lexicon.distance(expected[difference.expected], heard[difference.heard])

    def divided(whole: Difference) -> list[Difference]:
        """Nearly equal words at its edges are differences of their own."""
        for edge, rest in _divisions(whole):
            slight = apart(edge) <= _SAME_WORD * lexicon.length(expected[edge.expected])
            if slight and apart(edge) + apart(rest) <= apart(whole) + 1e-6:
                return sorted([edge, *divided(rest)], key=lambda part: part.starts)
        return [whole]

    found: list[Difference] = []
    for each in _unequal(expected, heard):
        if found and each.expected.start - found[-1].expected.stop <= 1:
            both = found[-1].through(each)
            # A short word between the two may have matched the wrong one of its twins.
            if each.expected.start == found[-1].expected.stop or (
                not both.is_long and apart(both) < apart(found[-1]) + apart(each) - 1e-6
            ):
                found[-1] = both
                continue
        found.append(each)
    return [part for each in found if apart(each) for part in divided(each) if apart(part)]


def _unequal(expected: Sequence[str], heard: Sequence[str]) -> Iterator[Difference]:
    ours, theirs = ([lexicon.pronunciations(word)[0] for word in run] for run in (expected, heard))
    at_ours = at_theirs = 0
    for block in Levenshtein.editops(ours, theirs).as_matching_blocks():
        if (at_ours, at_theirs) != (block.a, block.b):
            # Of words that are said twice the later are the extra ones, and a cut loses the later.
            same = 0
            while same < block.size and ours[at_ours + same] == theirs[at_theirs + same]:
                same += 1
            same *= at_ours == block.a or at_theirs == block.b
            yield Difference(
                slice(at_ours + same, block.a + same), slice(at_theirs + same, block.b + same)
            )
        at_ours, at_theirs = block.a + block.size, block.b + block.size


def _divisions(whole: Difference) -> Iterator[tuple[Difference, Difference]]:
    """Each way of taking a word or two off one end: that end, and the rest."""
    sizes = whole.sizes
    if whole.is_long:
        return
    for split in _SPLITS:
        if split[0] <= sizes[0] and split[1] <= sizes[1] and split != sizes:
            parts = list(zip(whole, split, strict=True))
            yield (
                Difference(*(slice(part.start, part.start + count) for part, count in parts)),
                Difference(*(slice(part.start + count, part.stop) for part, count in parts)),
            )
            yield (
                Difference(*(slice(part.stop - count, part.stop) for part, count in parts)),
                Difference(*(slice(part.start, part.stop - count) for part, count in parts)),
            )
