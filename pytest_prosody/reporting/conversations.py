"""The stretches of a call that the page marks."""

from collections.abc import Iterable

from pytest_prosody.audio.timings import Span
from pytest_prosody.checks.report import Conversation, Event


def waits(events: Iterable[Event], call: str) -> list[Span]:
    replies = (each for each in events if each.call == call and each.kind == "reply")
    return [
        Span(each.time, each.time + each.seconds)
        for each in replies
        if each.seconds and each.seconds > 0
    ]


def overlaps(conversation: Conversation) -> list[Span]:
    """When both parties speak."""
    found, until = [], 0.0
    for start, end in sorted([*conversation.user, *conversation.agent]):
        if start < until:
            found.append(Span(start, min(end, until)))
        until = max(until, end)
    return found
