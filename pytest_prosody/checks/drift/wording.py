"""What runs of learning have shown: that golden takes are a script, or are worded freely."""

import math
from collections.abc import Sequence

from pytest_prosody.checks.drift.lines import Line, Script, are_copies
from pytest_prosody.checks.drift.takes import Take

SAME_STRETCH = 0.1
_RUNS_TO_SHOW_FREE_WORDING = 2
# Free replies can be of one length by chance, and can be written to the same file in each run.
_LENGTHS_TO_RULE_OUT_CHANCE, _LENGTHS_OF_THE_SAME_FILES = 3, 2


class Wording:
    def __init__(self, golden: Sequence[Take]) -> None:
        self.takes = [take for take in golden if take.learned != "other words"] or list(golden)
        """Those of the stored lines."""
        self.script = Script(self.takes)
        others = Script([take for take in golden if take.learned == "other words"])
        # A run adds no more other replies than there are lines, so that it counts once.
        self._other_runs = math.ceil(len(others.lines) / len(self.script.lines))

    @property
    def is_free(self) -> bool:
        repeats = sum(take.learned == "same words" for take in self.takes)
        same_runs = repeats / len(self.script.lines)
        return self._other_runs >= _RUNS_TO_SHOW_FREE_WORDING and self._other_runs > same_runs

    def has_repeated(self, key: str) -> bool:
        """Whether most runs said the stored lines, going by their `text` or by what was `heard`."""
        repeats = sum(bool(take.learned and getattr(take, key)) for take in self.takes)
        return self._is_most_runs(repeats, self.script.lines)

    def has_kept_its_lengths(self, lines: Sequence[Line], same_files: bool) -> bool:
        """Whether takes without words were so alike in most runs that they say the same."""
        repeats = sum(
            abs(stretch(take, line.golden[0])) < SAME_STRETCH
            for line in lines
            for take in line.golden[1:]
        )
        enough = _LENGTHS_OF_THE_SAME_FILES if same_files else _LENGTHS_TO_RULE_OUT_CHANCE
        no_chance = repeats >= enough or all(are_copies(line.golden) for line in lines)
        return no_chance and self._is_most_runs(repeats, lines)

    def _is_most_runs(self, repeats: int, lines: Sequence[Line]) -> bool:
        # A run counts if it has most of the lines: an update may have added some since.
        return repeats / len(lines) > self._other_runs + 0.5


def stretch(take: Take, golden: Take) -> float:
    """The logarithm of how much longer a take is."""
    new, old = ((each.voiced_seconds or each.seconds) + 0.1 for each in (take, golden))
    return math.log(new / old)
