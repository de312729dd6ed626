"""Whether another recogniser, Whisper small, also hears other words than a take's text."""

import re
from functools import cache

import soundfile
import soxr
from rapidfuzz.fuzz import ratio
from transformers import WhisperForConditionalGeneration, WhisperProcessor
from transformers.models.whisper.english_normalizer import EnglishNumberNormalizer

from benchmarks.material import made

MODEL, RATE = "openai/whisper-small", 16_000
_SAME_WORDS = 95


@cache
def _whisper():
    return WhisperProcessor.from_pretrained(MODEL), WhisperForConditionalGeneration.from_pretrained(
        MODEL
    )


def heard(path):
    def listen(to):
        processor, model = _whisper()
        samples = soxr.resample(*soundfile.read(path, dtype="float32"), RATE)
        features = processor(samples, sampling_rate=RATE, return_tensors="pt").input_features
        (tokens,) = model.generate(features, language="en", max_new_tokens=100)
        to.write_text(processor.decode(tokens, skip_special_tokens=True), encoding="utf-8")

    return made(f"whisper/{path.stem}.txt", listen).read_text(encoding="utf-8").strip()


def _only(characters, text):
    normal = EnglishNumberNormalizer()(text.lower().replace(",", ""))
    # The normaliser spells this one out.
    return re.sub(f"[^{characters}]", "", re.sub(r"\bone\b", "1", normal))


def has_other_digits(path, text):
    return _only("0-9", text) != _only("0-9", heard(path))


def is_misspoken(path, text):
    """Whether it hears other digits, or over 5% of other letters."""
    letters = (_only("a-z", each) for each in (text, heard(path)))
    return has_other_digits(path, text) or ratio(*letters) < _SAME_WORDS
