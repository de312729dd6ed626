"""What is wrong with the lines of a script, before any number is compared."""

from collections.abc import Callable, Iterator, Sequence
from statistics import median

from pytest_prosody.checks.drift.lines import other_words
from pytest_prosody.checks.drift.pairing import Pairing
from pytest_prosody.checks.drift.takes import Take
from pytest_prosody.checks.report import Problem
from pytest_prosody.extraction.measures import MEASURES

_QUOTED_LETTERS = 60
_SAME_COUNT = 1.25
_BRIEF_SECONDS, _SHARE_LEFT = 1.0, 0.25
_LEAST_BRIEF_TAKES = 3


def wrong_words(pairing: Pairing) -> list[Problem]:
    return [
        Problem(turn=take.name, message=difference)
        for line in pairing.lines
        for take in line.takes
        if pairing.same_text and (difference := other_words(take, line.golden))
    ]


def reworded(pairing: Pairing, wrong: Sequence[Problem]) -> set[str]:
    """Takes that say so much more or less than their line that their pitch and pace are not its."""
    names = {problem.turn for problem in wrong}
    return {
        take.name
        for line in pairing.lines
        for take in line.takes
        if take.name in names
        and not 1 / _SAME_COUNT < take.word_count / max(1, line.golden[0].word_count) < _SAME_COUNT
    }


def new_and_missing(pairing: Pairing, whose: str) -> list[Problem]:
    return [
        *(
            Problem(turn=take.name, message=f"is a new line, with no golden take{_quoted(take)}")
            for take in pairing.added
        ),
        *(
            Problem(turn=f"{whose} {take.name}", message=f"is missing{_quoted(take)}")
            for take in pairing.missing
        ),
    ]


def _quoted(take: Take) -> str:
    words = " ".join((take.text or take.heard or "").split())
    return words and f': "{words[:_QUOTED_LETTERS]}{" ..." * (len(words) > _QUOTED_LETTERS)}"'


def cut_short(pairing: Pairing) -> Iterator[Problem]:
    """Takes of which almost nothing is left. One free reply may be a word, but most may not."""
    for line in pairing.lines:
        usual = median(take.seconds for take in line.golden)
        least = min(_BRIEF_SECONDS, _SHARE_LEFT * usual)
        brief = [take for take in line.takes if take.seconds < least]
        brief = [take for take in brief if pairing.same_text or not take.as_written]
        many = len(brief) >= max(_LEAST_BRIEF_TAKES, len(line.takes) / 2)
        for take in brief if usual > 2 * _BRIEF_SECONDS and (pairing.same_text or many) else ():
            message = f"speaks for {take.seconds:.1f} s, against {usual:.1f} s in the golden audio"
            yield Problem(turn=take.name, message=message)


def lost_values(pairing: Pairing, reason: Callable[[Take, str], str | None]) -> Iterator[Problem]:
    """Takes that lack a value which any take of their line should have."""
    for line in pairing.lines:
        for take in line.takes:
            lacking = (name for name, value in take.values.items() if value is None)
            for name in lacking:
                if _is_expected(name, line.golden, None if pairing.same_text else take):
                    why = f"has no {name}, unlike the golden audio. {reason(take, name)}"
                    yield Problem(turn=take.name, message=why.removesuffix("."))
                    break


def _is_expected(name: str, golden: Sequence[Take], free: Take | None) -> bool:
    """A free reply may be a single word, so it must itself be long enough."""
    ample = MEASURES[name].ample
    held = [take for take in golden if name in take.values]
    if free:
        long = [take for take in held if take.seconds >= 2 * ample]
        return bool(long) and free.seconds >= 2 * ample and all(_has(each, name) for each in long)
    return bool(held) and all(_has(take, name) and take.amount(name) >= ample for take in held)


def _has(take: Take, name: str) -> bool:
    return take.values[name] is not None
