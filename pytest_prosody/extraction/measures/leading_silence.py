"""The wait before the first speech."""

import math
from functools import partial

from pytest_prosody.extraction.calls.cuts import CallTurn
from pytest_prosody.extraction.measures.averaging import mean_of_takes
from pytest_prosody.extraction.measures.measure import (
    LOGARITHMIC,
    NO_SPEECH,
    Measure,
    Noise,
    Reading,
    Spread,
    Tolerance,
)
from pytest_prosody.extraction.spectrum import PADDING_DB
from pytest_prosody.extraction.speech import levels, loud_level, seconds_in, sounds
from pytest_prosody.extraction.turn import FRAME_SECONDS, Turn

# A breath or a click is shorter or fainter, and Silero hears it in one take and not in the next.
_SHORTEST_SECONDS, _FAINTEST_DB = 0.1, 15
_ONSET_SECONDS, _LONGEST_PAUSE = 0.15, 1.3
# Some voices now and then open with a pause, in their own room tone. Such a wait shows less than
# padding does, which is never chance.
_MOST_OF_IT, _A_PAUSE = 0.7, 0.07


def _of_take(turn: Turn) -> Reading:
    if isinstance(turn.audio, CallTurn):
        return Reading(reason="A turn cut from a call has reply_latency instead.", applies=False)
    if not (spoken := sounds(turn)):
        return Reading(reason=NO_SPEECH)
    level = levels(turn)
    faintest = loud_level(level) - _FAINTEST_DB
    starts = (
        start
        for start, end in spoken
        if end - start >= _SHORTEST_SECONDS
        and level[int(start / FRAME_SECONDS) : int(end / FRAME_SECONDS)].max() > faintest
    )
    wait = next(starts, spoken[0].start)
    own = level[: int(wait / FRAME_SECONDS)] > loud_level(level) - PADDING_DB
    is_a_pause = _ONSET_SECONDS < wait < _LONGEST_PAUSE and own.mean() > _MOST_OF_IT
    return Reading(value=wait, seconds=seconds_in(spoken), evidence=_A_PAUSE if is_a_pause else 1.0)


LEADING_SILENCE = Measure(
    name="leading_silence",
    group="timing",
    unit="s",
    decimals=2,
    words=("the silence before the speech", "shorter", "longer"),
    features=(sounds, levels),
    pooled=partial(mean_of_takes, _of_take, by_evidence=False),
    of_take=_of_take,
    # Less than this is the onset itself, and more is the fault `late_start`.
    scale=LOGARITHMIC.within(_ONSET_SECONDS, 3.0),
    # Free replies now and then open with a long wait, which a few golden takes will not show.
    noise=Noise(Spread(0.13), Spread(0.75, power=0), steadiest=1.0, unsure_directions=(1,)),
    matters=Tolerance(0.3, relative=False),
    # One free reply may wait for a tool. Too long a wait is the fault `late_start`.
    bad_directions=(),
    bad_take=math.log(3),
)
