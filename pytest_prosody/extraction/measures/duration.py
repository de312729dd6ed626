"""How long a line takes to say, which shows its tempo in any language."""

import math
from functools import partial

from pytest_prosody.extraction.contour import contour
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
from pytest_prosody.extraction.speech import segments
from pytest_prosody.extraction.turn import Turn

DURATION_SPREAD = Spread(0.18, floor=0.007, power=0.7, most=0.15)
EDGE_JITTER = 0.08
"""In seconds. The VAD takes in a breath or a last consonant, or not, as its windows fall."""


def _of_take(turn: Turn) -> Reading:
    if not (spoken := segments(turn)):
        return Reading(reason=NO_SPEECH)
    seconds = spoken[-1].end - spoken[0].start
    return Reading(value=seconds, seconds=seconds, evidence=seconds)


DURATION = Measure(
    name="duration",
    group="timing",
    unit="s",
    decimals=2,
    words=("the speech", "shorter", "longer"),
    features=(segments, contour),
    pooled=partial(mean_of_takes, _of_take, by_evidence=False),
    of_take=_of_take,
    scale=LOGARITHMIC,
    noise=Noise(
        DURATION_SPREAD, other_text=None, steadiest=0.1, jitter=EDGE_JITTER, has_strays=True
    ),
    matters=Tolerance(0.08, relative=True),
    bad_take=math.log(1.25),
    # Where words are counted it moves with the speech rate, so the two share their false alarms.
    alarm_share=7,
)
