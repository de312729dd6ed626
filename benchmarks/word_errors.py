"""Hard texts, errors to put into true ones, and ways of turning speech into babble."""

import random
import re

import numpy as np

from benchmarks.texts import TEXTS

HARD = [
    "Saoirse O'Leary and Tadhg Wojciechowski are waiting in Leicester.",
    "Dr. Oluwaseun Adeyemi moved from Schenectady to Albuquerque.",
    "I heard the whole herd passed by the sea, so we'll see it too.",
    "Their flour is here, and the flower you won is over there.",
    "Sign in at https://app.qorvex.com/sign-in?ref=77 and try again.",
    "Write to m.haddad_21@postbox.dev or support@fabrikam.co.uk now.",
    "Your booking code is R4M-8TZ, and your gate is 22A.",
    "The licence plate is K as in kilo, J, 3, 3, W, 0, 6.",
    "Dial +44 20 7946 0958 from 8 a.m. to 6:15 p.m. GMT.",
    "We are at 1600 W. Harbor Pkwy., Apt. 4B, Austin, TX 78701.",
    "We took $2,310.07 on 11/02/2026, and €40 will follow.",
    "Give 0.5 ml every 6 hrs, and never more than 4 doses.",
    "The CSV export needs Python 3.12, an SSH key and 16 GB of RAM.",
    "Expect 18°C with 65% humidity and gusts of 20-30 km/h.",
    "It isn't late, and we won't cancel it unless you don't reply.",
    "Louis XIV ruled for 72 years, about 3/4 of his life.",
    "Oh, um, well... yeah, no, that's totally okay, I s'pose.",
    "Your metoprolol and hydrochlorothiazide refills are on their way.",
    "Flight BA 283 leaves LHR at 09:40 and reaches LAX at 13:00.",
    "Invoice no. 40017 lists 14 parts, not 40, at 50 cents each.",
]
DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_WORDS = sorted({word for text in TEXTS for word in re.findall(r"\b[a-z]{3,}\b(?!')", text)})
# The last word is left alone, since a text that goes on after the audio is `cut_off`.
_INNER_WORD = r"(?<!\S)[a-z]{3,}(?=[,.?!]? \w)"
_VERB = r"\b(?:is|was|are|will|can|should|do|did|have|has|would|could)\b(?!'| not)"
_CONTRACTED = {"will": "won't", "can": "can't"}


def _other(choices, old, draw):
    return draw.choice([choice for choice in choices if choice != old])


# What the audio then has wrong: where in the text, and what is written there instead.
ERRORS = {
    "changed digit": (
        rf"\d|\b(?:{'|'.join(DIGITS)})\b",
        lambda old, draw: _other("0123456789" if old.isdigit() else DIGITS, old, draw),
    ),
    "missing word": (r"(?<= )[A-Za-z]+", lambda old, draw: f"{draw.choice(_WORDS)} {old}"),
    "added word": (_INNER_WORD, lambda old, draw: ""),
    'missing "not"': (rf"{_VERB} ", lambda old, draw: f"{old}not "),
    'added "not"': (r"\bnot ", lambda old, draw: ""),
    'missing "n\'t"': (_VERB, lambda old, draw: _CONTRACTED.get(old, f"{old}n't")),
    "changed word": (_INNER_WORD, lambda old, draw: _other(_WORDS, old, draw)),
}


def with_error(text, error, draw: random.Random):
    """`text` with one such error, or None if it has no place for one."""
    pattern, write = ERRORS[error]
    if not (places := list(re.finditer(pattern, text))):
        return None
    place = draw.choice(places)
    return text[: place.start()] + write(place[0], draw) + text[place.end() :]


def backwards(samples, rate):
    return samples[::-1].copy()


def shuffled(samples, rate, seconds=0.12):
    """Pieces about as long as a sound, in random order, with no click at the joins."""
    size, ramp = round(seconds * rate), np.linspace(0, 1, round(0.005 * rate))
    whole = len(samples) // size * size
    window = np.concatenate([ramp, np.ones(size - 2 * len(ramp)), ramp[::-1]])
    pieces = np.random.default_rng(0).permutation(samples[:whole].reshape(-1, size) * window)
    return np.concatenate([pieces.ravel(), samples[whole:]]).astype(samples.dtype)


def spoiled_inside(samples, rate, spoil, start, seconds=2.0):
    first, stop = round(start * rate), round((start + seconds) * rate)
    return np.concatenate([samples[:first], spoil(samples[first:stop], rate), samples[stop:]])
