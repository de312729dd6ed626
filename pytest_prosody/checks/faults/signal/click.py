"""An impulse or a short burst that speech does not make."""

from collections import Counter
from collections.abc import Iterable, Sequence

from pytest_prosody.checks.faults.kind import Amount, FaultKind, Finding, Hit
from pytest_prosody.checks.faults.signal.recurrence import length, recurrence, when
from pytest_prosody.extraction.turn import Turn
from pytest_prosody.extraction.waveform.impulses import Impulse
from pytest_prosody.extraction.waveform.marks import marks

_TIMING_SECONDS = 0.0004
_SAME_CLICK_SECONDS = 0.005
# A steady beat is worth this many dB of prominence.
_BEAT_DB = 26.0
_CAUSES = {
    "header": "WAV headers are played as samples",
    "overflow": "samples overflow and wrap round to the other sign",
}


def detect(turn: Turn, limit: float, amount: Amount) -> Finding:
    impulses = _distinct(marks(turn).impulses)
    sure = [each.prominence > limit for each in impulses]
    members, period = recurrence([each.start for each in impulses], sure, _TIMING_SECONDS)
    clicks = [impulses[index] for index in members]
    worst = max((each.prominence for each in clicks or impulses), default=0.0)
    worst = max(0.0, worst + _BEAT_DB * bool(period))
    if seams := [each for each in marks(turn).seams if each.prominence + _BEAT_DB > limit]:
        clicks, period = _distinct([*clicks, *seams]), seams[0].period
        worst = max(worst, *(each.prominence + _BEAT_DB for each in seams))
    return Finding(worst, [_hit(turn, clicks, period, worst)] if clicks and worst > limit else [])


def _distinct(impulses: Iterable[Impulse]) -> list[Impulse]:
    """A burst's edges and peaks are one click."""
    kept: list[Impulse] = []
    for each in sorted(impulses, key=lambda impulse: impulse.start):
        if kept and each.start < kept[-1].end + _SAME_CLICK_SECONDS:
            each = max(kept.pop(), each, key=lambda impulse: impulse.prominence)
        kept.append(each)
    return kept


def _hit(turn: Turn, clicks: Sequence[Impulse], period: float | None, worst: float) -> Hit:
    first, last = clicks[0], clicks[-1]
    if len(clicks) > 1:
        times = when([each.start for each in clicks], period, turn.audio.offset)
        message = f"has {len(clicks)} clicks, {times}"
    elif first.end - first.start > _SAME_CLICK_SECONDS:
        message = f"has a burst of noise {length(first.end - first.start)} long"
    else:
        message = "has a click"
    start, end = first.start, last.end
    cause = _cause(turn, clicks, period)
    return Hit(start, end, message, worst, times=len(clicks), period=period, cause=cause)


def _cause(turn: Turn, clicks: Sequence[Impulse], period: float | None) -> str | None:
    strays = Counter(each.stray for each in clicks if each.stray)
    if strays.total() >= len(clicks) / 3:
        return _CAUSES[strays.most_common()[0][0]]
    if period:
        return "chunks are resampled one by one or do not join, or each has a header that is played"
    at_an_end = min(clicks[0].start, turn.duration - clicks[0].end) < _SAME_CLICK_SECONDS
    if len(clicks) == 1 and at_an_end:
        return "a header or metadata is played as samples"
    return None


CLICK = FaultKind(
    name="click",
    unit="dB",
    words="a click or a pop",
    features=(marks,),
    limit=18.0,
    detect=detect,
    between_turns=True,
    explains=("cut_off",),
)
