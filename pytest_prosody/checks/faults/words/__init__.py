"""Faults of the words."""

from pytest_prosody.checks.faults.words.garbled import GARBLED
from pytest_prosody.checks.faults.words.wrong_words import WRONG_WORDS

KINDS = (WRONG_WORDS, GARBLED)
