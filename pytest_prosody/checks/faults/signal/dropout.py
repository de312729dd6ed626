"""The signal stops and resumes with hard edges in speech, dips on a beat, or lacks its start."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from pytest_prosody.checks.faults.kind import Amount, FaultKind, Finding, Hit
from pytest_prosody.checks.faults.signal.recurrence import length, recurrence, when
from pytest_prosody.checks.faults.signal.symptoms import MISHEARD, MISMEASURED
from pytest_prosody.extraction.calls.in_a_turn import is_of_a_call
from pytest_prosody.extraction.onset import onset
from pytest_prosody.extraction.speech import other_party
from pytest_prosody.extraction.turn import Turn
from pytest_prosody.extraction.waveform.gaps import Gap
from pytest_prosody.extraction.waveform.marks import Marks, marks

_TIMING_SECONDS = 0.0015
# A voice can be nearly still for part of one period, so a shorter gap must be harder.
_PERIOD_SECONDS = 0.008
_HARD_IF_SHORT, _HARD, _FAINTER = 31.0, 27.0, 14.0
# Sentences end and start under these levels, so digital silence between them is no fault.
_LOUD_EDGE, _TRIMMED_EDGE, _QUIET_EDGE, _FAINT_EDGE = -18.0, -28.0, -32.0, -48.0
_WITHIN_A_WORD_SECONDS, _SHORTEST_TURN_SECONDS = 0.15, 0.4
_CLOSURE_SECONDS, _CLOSURE_DEPTH, _LIKE_A_CLOSURE = 0.04, 25.0, 3.0
# A syllable that a gap cuts short looks like a longer burst.
_LONGEST_BURST_SECONDS = 0.045
# A codec softens the edges. Three gaps in ten seconds may each be this much softer.
_SOFTER, _CLUSTER_SECONDS = 5.0, 10.0
# A dip and a lost start have no length to measure, so they count as the shortest gap.
_FEWEST_DIPS, _SHORTEST_MS = 7, 3.0
_HARDEST_ONSET = -5.0
_LOST_START = Hit(
    0.0,
    0.01,
    "starts in mid-speech",
    _SHORTEST_MS,
    cause="the first chunk is lost",
    gives_way_to=("wrong_words", "click", "repeat"),
)


def detect(turn: Turn, limit: float, amount: Amount) -> Finding:
    gaps = [
        gap
        for gap in _apart_from_bursts(marks(turn))
        if _margin(gap) > -_FAINTER and min(gap.before, gap.after) > _FAINT_EDGE
    ]
    gaps = [gap for gap in gaps if not _gives_the_floor(turn, gap)]
    members, period = recurrence([gap.start for gap in gaps], _sure(gaps), _TIMING_SECONDS)
    found = [gaps[index] for index in members]
    longest = max((1000 * (gap.end - gap.start) for gap in found), default=0.0)
    if not period and limit < _SHORTEST_MS and (faded := _faded_chunks(turn, len(found))):
        return Finding(max(longest, _SHORTEST_MS), [faded])
    if longest > limit:
        return Finding(longest, [_hit(turn, found, period, longest)])
    # A call's recording may begin at any moment.
    if limit < _SHORTEST_MS and onset(turn) > _HARDEST_ONSET and not is_of_a_call(turn):
        return Finding(_SHORTEST_MS, [_LOST_START])
    return Finding(longest)


def _faded_chunks(turn: Turn, hard_gaps: int) -> Hit | None:
    """Soft edges show nothing singly, but no voice dips on a beat."""
    dips = marks(turn).dips
    if len(dips) < _FEWEST_DIPS:
        return None
    members, period = recurrence(dips, [False] * len(dips), _TIMING_SECONDS)
    on_beat = [dips[index] for index in members]
    # Chance lines up a few dips in any long turn, but leaves most of the beats empty.
    steps = [later - earlier for earlier, later in pairwise(on_beat)]
    in_a_row = sum(step < 1.5 * period for step in steps) if period else 0
    if len(on_beat) < max(_FEWEST_DIPS, hard_gaps) or in_a_row < len(steps) / 2:
        return None
    message = f"dips {len(on_beat)} times, {when(on_beat, period, turn.audio.offset)}"
    cause = "each chunk is faded in and out"
    start, end = on_beat[0], on_beat[-1]
    return Hit(start, end, message, _SHORTEST_MS, times=len(on_beat), period=period, cause=cause)


def _apart_from_bursts(found: Marks) -> list[Gap]:
    """The quiet next to a burst of noise has a hard edge too."""
    edges = {
        round(100 * time + near)
        for each in found.impulses
        if 0.004 < each.end - each.start < _LONGEST_BURST_SECONDS and each.prominence > 0
        for time in (each.start, each.end)
        for near in (-0.4, 0.4)
    }
    return [gap for gap in found.gaps if edges.isdisjoint(round(100 * time) for time in gap[:2])]


def _gives_the_floor(turn: Turn, gap: Gap) -> bool:
    """An agent stops dead when the other party of a call speaks, and rightly."""
    return gap.end - gap.start > _SHORTEST_TURN_SECONDS and any(
        start < gap.end and gap.start < end for start, end in other_party(turn)
    )


def _sure(gaps: Sequence[Gap]) -> list[bool]:
    likely = [gap for gap in gaps if _margin(gap) > -_SOFTER and _inside_speech(gap)]
    sure = {gap for gap in likely if _margin(gap) > 0}
    for three in zip(likely, likely[1:], likely[2:], strict=False):
        if three[-1].start - three[0].start < _CLUSTER_SECONDS:
            sure.update(three)
    return [gap in sure for gap in gaps]


def _margin(gap: Gap) -> float:
    """By how many dB it is harder than anything that a voice does."""
    hardness = max(min(gap.hardness, gap.depth + 6), gap.hardness - 15)
    edge = min(gap.before, gap.after)
    if gap.end - gap.start < _PERIOD_SECONDS:
        hardness -= _HARD_IF_SHORT - _HARD
    elif edge > _LOUD_EDGE:
        # A codec blurs the edges but leaves the middle emptier than the closure of a plosive.
        hardness += min(max(0.3 * (gap.depth - _CLOSURE_DEPTH), 0.0), 9.0)
    if gap.end - gap.start > _CLOSURE_SECONDS and gap.depth < _CLOSURE_DEPTH:
        hardness -= _LIKE_A_CLOSURE
    return hardness - _HARD - max(0.0, _LOUD_EDGE - edge)


def _inside_speech(gap: Gap) -> bool:
    """Speech may start at once from silence, so it is the stop that must be loud."""
    edge = min(gap.before, gap.after)
    if gap.end - gap.start < _WITHIN_A_WORD_SECONDS:
        return gap.before > _LOUD_EDGE or edge > _QUIET_EDGE
    return edge > _TRIMMED_EDGE


def _hit(turn: Turn, gaps: Sequence[Gap], period: float | None, longest: float) -> Hit:
    lengths = sorted(gap.end - gap.start for gap in gaps)
    message, cause = f"drops out for {length(lengths[0])}", None
    if period:
        message = f"has {len(gaps)} gaps of {length(median(lengths))}"
        cause = f"chunks of {length(period - median(lengths))} are joined with silence"
    elif len(gaps) > 1:
        message = f"has {len(gaps)} gaps of up to {length(lengths[-1])}"
        cause = "a buffer runs dry, or packets are lost"
    if len(gaps) > 1:
        message += f", {when([gap.start for gap in gaps], period, turn.audio.offset)}"
    start, end = gaps[0].start, gaps[-1].end
    return Hit(start, end, message, longest, times=len(gaps), period=period, cause=cause)


DROPOUT = FaultKind(
    name="dropout",
    unit="ms",
    words="a gap inside the speech",
    features=(marks, onset, other_party),
    limit=2.0,
    detect=detect,
    explains=("no_speech", "click", *MISHEARD, *MISMEASURED),
)
