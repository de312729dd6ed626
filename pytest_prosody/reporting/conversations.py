"""The stretches of a call that the page marks."""

from collections.abc import Iterable

from pytest_prosody.audio.timings import Span
from pytest_prosody.checks.report import Conversation, Event


def replies_by_call(events: Iterable[Event]) -> dict[str, list[Span]]:
    """From the end of the user's turn to the agent's start, which may come first."""
    found: dict[str, list[Span]] = {}
    for event in events:
        if event.kind == "reply" and event.seconds is not None:
            found.setdefault(event.call, []).append(Span(event.time, event.time + event.seconds))
    return found


def overlaps(conversation: Conversation) -> list[Span]:
    """When both parties speak."""
    found, until = [], 0.0
    for start, end in sorted([*conversation.user, *conversation.agent]):
        if start < until:
            found.append(Span(start, min(end, until)))
        until = max(until, end)
    return found
