"""One measure's values on both sides, with the noise that each is expected to have.

That noise comes from the defaults and the golden takes alone, so that no bad take can widen the
limit that it is judged by. A take can only show that its own value rests on little, as does the
background of one with no pause.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median

import numpy as np

from pytest_prosody.checks.drift.lines import Line, Script, are_copies
from pytest_prosody.checks.drift.pairing import Pairing
from pytest_prosody.checks.drift.takes import Take
from pytest_prosody.extraction.measures.measure import Measure, Spread
from pytest_prosody.reference.distribution import Floats


@dataclass(frozen=True)
class Values:
    takes: list[Take]
    raw: Floats
    """A row for each take, in the measure's unit. A number is a vector of one."""
    scaled: Floats
    weights: Floats
    """One over the default variance."""

    @cached_property
    def weight(self) -> float:
        return float(self.weights.sum())

    @cached_property
    def mean(self) -> Floats:
        return np.asarray(self.weights @ self.scaled / self.weight)


@dataclass(frozen=True)
class Sample:
    """Of one line, or of all takes where the wording is free."""

    new: Values
    golden: Values
    degrees: int
    """How many times the golden takes show the noise."""
    seconds: float
    """The speech under test, over which a slip is averaged."""
    is_free: bool = False

    @cached_property
    def squares(self) -> float:
        """The golden takes' scatter. It is near `degrees` if they are as noisy as the default."""
        apart = ((self.golden.scaled - self.golden.mean) ** 2).sum(axis=1)
        return float(self.golden.weights @ apart) if self.degrees else 0.0

    @cached_property
    def squares_less_trend(self) -> float:
        """The same from each learned take to the next, in which a slow decline is no noise."""
        if self.is_free or not any(take.learned for take in self.golden.takes):
            return self.squares
        steps, variances = np.diff(self.golden.scaled, axis=0), 1 / self.golden.weights
        return float(((steps**2).sum(axis=1) / (variances[:-1] + variances[1:])).sum())


class Sampler:
    def __init__(self, pairing: Pairing, reworded: Collection[str] = ()) -> None:
        """`reworded` names takes that say much more or less than their line."""
        self.same_text, self._reworded = pairing.same_text, reworded
        self._by_order = pairing.by == "order"
        self._all = Line(
            [take for line in pairing.lines for take in line.takes] + pairing.added,
            [take for line in pairing.lines for take in line.golden] + pairing.missing,
        )
        lines = pairing.whole.lines
        # Copies of one take are no evidence of low noise, unless the system makes only copies.
        self._lines = [Line(line.takes, _distinct(line.golden)) for line in lines]
        copies = [are_copies(line.golden) for line in lines]
        self._exact = [each and 2 * sum(copies) > len(copies) for each in copies]
        self._repeats = {} if self.same_text else _repeats(self._lines[0])
        # A baseline of version 1 has not followed a deep voice under the floor.
        self._keeps_floor = any(take.above_floor is None for take in self._all.golden)

    def samples(self, measure: Measure) -> list[Sample]:
        # Equal lengths only suggest equal words, and a spectrum depends much on the words.
        alike = self.same_text and not (self._by_order and measure.is_distance)
        spread = measure.noise.same_text if alike else measure.noise.other_text
        if spread is None:
            return []
        if measure.ignores_words:
            line = Line(_with(measure, self._all.takes), _with(measure, self._all.golden))
            return (
                [self._of_line(measure, spread, line, False)] if line.takes and line.golden else []
            )
        found = []
        for line, exact in zip(self._lines, self._exact, strict=True):
            takes, golden = _with(measure, line.takes), _with(measure, line.golden)
            if measure.noise.other_text:
                takes = [take for take in takes if take.name not in self._reworded]
            if takes and golden and self.same_text:
                found.append(self._of_line(measure, spread, Line(takes, golden), exact))
            elif takes and golden:
                found.append(self._of_free_wording(measure, spread, Line(takes, golden)))
        return found

    def _of_line(self, measure: Measure, spread: Spread, line: Line, exact: bool) -> Sample:
        usual = sum(take.amount(measure.name) for take in line.golden) / len(line.golden)
        words = line.golden[0].word_count if measure.per_word else 0
        jitter = measure.noise.jitter / max(usual, 0.01) / spread.at(usual)
        share = min(1.0, max(measure.noise.steadiest, jitter)) if exact else 1

        def values(side: list[Take], others: list[Take]) -> Values:
            amounts = [usual] * len(side)
            if measure.noise.unsure_directions and not exact:
                amounts = _own_evidence(measure, side, others)
            weights = [(share * spread.at(amount)) ** -2 for amount in amounts]
            return self._values(measure, side, weights, words)

        new, golden = values(line.takes, line.golden), values(line.golden, line.takes)
        return Sample(new, golden, len(line.golden) - 1, line.seconds)

    def _of_free_wording(self, measure: Measure, spread: Spread, line: Line) -> Sample:
        """Each text counts once, however many takes say it."""

        def values(side: list[Take]) -> Values:
            weights = [
                spread.at(take.amount(measure.name)) ** -2 / self._repeats[id(take)]
                for take in side
            ]
            return self._values(measure, side, weights)

        texts = sum(1 / self._repeats[id(take)] for take in line.golden)
        # A reply of any length can be one odd thing in its pace, such as a code that is spelled.
        seconds = len(line.takes) if measure.per_word else line.seconds
        degrees = max(0, round(texts) - 1)
        return Sample(values(line.takes), values(line.golden), degrees, seconds, is_free=True)

    def _values(
        self, measure: Measure, takes: list[Take], weights: list[float], words: int = 0
    ) -> Values:
        """With `words`, as if every take had that many: a URL is counted anew in each."""
        rows = [take.values[measure.name] for take in takes]
        if self._keeps_floor:
            bent = (take.above_floor or {} for take in takes)
            rows = [each.get(measure.name, row) for each, row in zip(bent, rows, strict=True)]
        raw = np.array(rows, np.float64).reshape(len(takes), -1)
        if words:
            raw *= [[words / (take.word_count or words)] for take in takes]
        scaled = raw if measure.is_distance else np.array([[measure.scale.of(*row)] for row in raw])
        return Values(takes, raw, scaled, np.array(weights))


def _own_evidence(measure: Measure, side: list[Take], others: list[Take]) -> list[float]:
    """A take's want of evidence counts only if it lies the way that this would send it."""
    middle = median(take.number(measure.name) or 0 for take in others)
    ways = (1 if (take.number(measure.name) or 0) >= middle else -1 for take in side)
    return [
        take.amount(measure.name) if way in measure.noise.unsure_directions else 1.0
        for take, way in zip(side, ways, strict=True)
    ]


def _with(measure: Measure, takes: Sequence[Take]) -> list[Take]:
    return [take for take in takes if take.values.get(measure.name) is not None]


def _repeats(line: Line) -> dict[int, int]:
    """For each take, by identity, how many on its side say the same."""
    groups = [each.golden for side in (line.takes, line.golden) for each in Script(side).lines]
    return {id(take): len(group) for group in groups for take in group}


def _distinct(takes: Sequence[Take]) -> list[Take]:
    return list({repr(take.values): take for take in takes}.values())
