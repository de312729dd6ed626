"""What a few words of the user's mean, where timing alone cannot settle a verdict."""

import re

from pytest_prosody.audio.timings import Span
from pytest_prosody.extraction.calls.call import HeardCall
from pytest_prosody.extraction.calls.cuts import CallTurn
from pytest_prosody.extraction.turn import Turn
from pytest_prosody.extraction.words import transcript
from pytest_prosody.settings import Settings

_LONGEST_FAREWELL = 2.5
# The word timer spells by ear.
_FAREWELL = re.compile(
    r"\b(good ?)?(b(ye?|uy|ie?))+$|\bthank|\byou (too?|two|as well)\b|\btake care|\bsee you"
)
_OBJECTION = re.compile(
    r"\b(st[aou]+p+|wait|weight|no|hold on|hang on|sorry|excuse me|pardon|what|actually"
    r"|wrong|cancel|enough)\b"
)


class Listener:
    """Each question loads the word timer, so none is asked that need not be."""

    def __init__(self, call: HeardCall, settings: Settings) -> None:
        self._call, self._settings = call, settings
        self.heard: list[Turn] = []

    def objects(self, said: Span) -> bool:
        return bool(_OBJECTION.search(self._words(said)))

    def takes_leave(self, said: Span) -> bool:
        is_short = said.end - said.start < _LONGEST_FAREWELL
        return is_short and bool(_FAREWELL.search(self._words(said)))

    def _words(self, said: Span) -> str:
        audio = CallTurn(self._call.around("user", said), self._call.name)
        with Turn(audio, self._call.name, self._settings) as turn:
            if not turn.language.startswith("en"):
                return ""
            self.heard.append(turn)
            return " ".join(word.text for word in transcript(turn).words).lower()
