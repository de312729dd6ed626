"""The likeliest way in which given letters can lie in the model's frames."""

from collections.abc import Sequence

import numpy as np

from pytest_prosody.extraction.ctc.emissions import Emissions, Indexes

_COST_OF_NO_ROOM = 20.0
"""For each letter, in nats. Frames that are too few for a text speak strongly against it."""


def best_path(log_probabilities: np.ndarray, tokens: Indexes, blank: int) -> Indexes | None:
    """Viterbi: the likeliest token for each frame, among the CTC paths that spell `tokens`."""
    states = np.full(2 * len(tokens) + 1, blank)
    states[1::2] = tokens
    # The blank between two tokens can be skipped unless they are the same.
    skip_cost = np.where(states[2:] != states[:-2], 0.0, -np.inf)
    score = np.full(len(states), -np.inf)
    score[0] = 0.0
    arrivals = np.full((3, len(states)), -np.inf)
    steps = np.empty((len(log_probabilities), len(states)), np.int8)
    for frame, row in enumerate(log_probabilities):
        arrivals[0], arrivals[1, 1:], arrivals[2, 2:] = score, score[:-1], score[:-2] + skip_cost
        steps[frame] = arrivals.argmax(axis=0)
        score = arrivals.max(axis=0) + row[states]
    state = len(states) - 1 - int(score[-2] > score[-1])
    if np.isinf(score[state]):
        return None
    path = np.empty(len(steps), np.intp)
    for frame in reversed(range(len(steps))):
        path[frame] = states[state]
        state -= int(steps[frame, state])
    return path


def cost(words: Sequence[str], emissions: Emissions, frames: slice) -> float:
    """How unlikely the letters of `words` are in `frames`, in nats, wherever words divide."""
    vocabulary = emissions.vocabulary
    indexes = {token: index for index, token in enumerate(vocabulary.tokens) if token != "'"}
    rows = emissions.log_probabilities[frames].copy()
    rows[:, vocabulary.blank] = np.logaddexp.reduce(rows[:, ~emissions.is_letter], axis=1)
    tokens = np.array([indexes[letter] for letter in "".join(words) if letter in indexes], np.intp)
    if not len(tokens):
        return -float(rows[:, vocabulary.blank].sum())
    path = best_path(rows, tokens, vocabulary.blank)
    if path is None:
        return _COST_OF_NO_ROOM * len(tokens)
    return -float(rows[np.arange(len(path)), path].sum())
