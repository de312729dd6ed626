"""What a few words mean, where timing alone cannot settle a verdict."""

import re

from pytest_prosody.audio.timings import Span
from pytest_prosody.checks.turns.kinds import unanswered
from pytest_prosody.extraction.calls.call import HeardCall
from pytest_prosody.extraction.calls.cuts import CallTurn
from pytest_prosody.extraction.calls.floor import Floor, Wait
from pytest_prosody.extraction.calls.recording import Party
from pytest_prosody.extraction.turn import Turn
from pytest_prosody.extraction.words import transcript
from pytest_prosody.settings import Settings

_LAST_WORDS_SECONDS, _A_FEW_WORDS_SECONDS = 4.0, 1.5
_PATIENCE_AFTER_A_PROMISE = 2
"""Times the limit."""
# The word timer spells by ear.
_GOODBYE = (
    r"\b(good ?)?(b(ye?|uy|ie?))+( now)?$|\btake care|\bsee you"
    r"|\b(good|great|nice|lovely|wonderful) (day|one|evening|night|weekend|rest)"
)
_THANKS = r"\bthank|\byou (too?|two|as well)\b"
_MORE = re.compile(r"\b(and|but|also|what|how|when|where|why|which|can|could|is|are|my|wait)\b")
_PARTING = re.compile(f"({_GOODBYE})(?!.*{_MORE.pattern})")
_FAREWELL = re.compile(f"({_GOODBYE}|{_THANKS})(?!.*{_MORE.pattern})")
_PROMISE = re.compile(
    r"\b(one (moment|sec)|(just|give me) (a|one) (moment|minute|sec)|(hold|hang) on(?! to)"
    r"|please (hold|wait)(?! for)|bear with|let me (\w+ )?(check|look|see|find|pull|get|verify))"
    r"(?!.*\b(what|when|where|which|who|(can|could|would|do|did|are|have) you)\b)"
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
        return bool(_OBJECTION.search(self._words("user", said)))

    def hears_a_farewell(self, floor: Floor, limit: float) -> bool:
        """Whether the call ends in a silence over the limit, and rightly."""
        long = (moment.end for moment in unanswered(floor) if moment.seconds > limit)
        if not floor.turns["agent"] or floor.duration not in long:
            return False
        said = floor.waits[-1].said
        words = self._words("user", said)
        if _FAREWELL.search(words):
            return True
        if said.end - said.start > _A_FEW_WORDS_SECONDS or _MORE.search(words):
            return False
        return bool(_PARTING.search(self._words("agent", floor.turns["agent"][-1])))

    def broken_promises(self, floor: Floor, limit: float) -> list[Wait]:
        """Long silences after the likes of "One moment", as when a tool call hangs."""
        return [
            lull
            for lull in floor.lulls
            if lull.seconds > _PATIENCE_AFTER_A_PROMISE * limit
            and _PROMISE.search(self._words("agent", lull.said))
        ]

    def _words(self, party: Party, said: Span) -> str:
        last_words = Span(max(said.start, said.end - _LAST_WORDS_SECONDS), said.end)
        audio = CallTurn(self._call.around(party, last_words), self._call.name)
        with Turn(audio, self._call.name, self._settings) as turn:
            if not turn.language.startswith("en"):
                return ""
            self.heard.append(turn)
            return " ".join(word.text for word in transcript(turn).words).lower()
