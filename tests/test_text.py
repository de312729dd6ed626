"""`text=`: how writing is read aloud, and how it is aligned."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hearing import hearing
from pytest_prosody import Audio, measure
from pytest_prosody.audio.spoken import pieces
from pytest_prosody.extraction.ctc.transcribing import transcribe
from pytest_prosody.extraction.words import transcript as transcript_of
from speech import MALE, RATE, REPLY, SHORT, samples, synthesised, text_of


def align(text, emissions):
    return transcribe(emissions, text, english_only=False)


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("$42.50", "forty two dollars and fifty cents"),
        ("$42.50", "forty two fifty"),
        ("£1,200", "one thousand two hundred pounds"),
        ("$1", "one dollar"),
        ("€0.99", "ninety nine cents"),
        ("$2.5M", "two point five million dollars"),
        ("1250", "twelve fifty"),
        ("1250", "one two five zero"),
        ("1250", "one thousand two hundred and fifty"),
        ("in 1984", "in nineteen eighty four"),
        ("the 1990s", "the nineteen nineties"),
        ("555-0107", "five five five oh one oh seven"),
        ("3-5 days", "three to five days"),
        ("-4°F", "minus four degrees fahrenheit"),
        ("at 3:05 p.m.", "at three oh five p m"),
        ("at 14:00", "at two o'clock"),
        ("at 9:45", "at a quarter to ten"),
        ("at 06:05", "at oh six oh five"),
        ("3/4 full", "three quarters full"),
        ("Henry VIII", "henry the eighth"),
        ("No. 5", "number five"),
        ("38 ℃", "thirty eight degree celsius"),
        ("https://a.io", "h t t p s colon slash slash a dot io"),
        ("Jan. 2nd", "january second"),
        ("2027-01-02", "january second twenty twenty seven"),
        ("12.5%", "twelve point five percent"),
        ("Dr. Lee on Elm Dr.", "doctor lee on elm drive"),
        ("e.g., R&D", "for example r and d"),
        ("NASA and the FBI", "nasa and the f b i"),
        ("code ZK3F", "code z k three f"),
        ("jo@example.com", "jo at example dot com"),
        ("a naïve café—well-known", "a naive cafe well known"),
        ("“It\N{RIGHT SINGLE QUOTATION MARK}s fine…” 😀", "it's fine"),
        ("**Sure** [laughs] <break time='1s'/> yes", "sure yes"),
    ],
)
def test_text_is_counted_as_it_is_spoken(written, spoken):
    transcript = align(f"well then {written} thank you", hearing(f"well then {spoken} thank you"))
    assert " ".join(word.text for word in transcript.words) == f"well then {spoken} thank you"
    assert (transcript.mismatch, transcript.missing_ending) == (None, None)


@given(st.text() | st.text("0123456789$€.,:-/%'stk ") | st.text("IVXPa' *[]()<>#\n"))
def test_any_text_can_be_read_and_aligned(text):
    assert all(reading == reading.lower() for piece in pieces(text) for reading in piece.readings)
    assert all(word.start < word.end for word in align(text, hearing("hello there")).words)


@given(
    st.lists(
        st.text("abcdefghou", min_size=3, max_size=8).map(lambda word: word + "ey"),
        min_size=4,
        max_size=40,
        unique=True,
    ),
    st.data(),
)
def test_misheard_words_are_timed_as_if_heard_rightly(words, data):
    heard = list(words)
    for index in data.draw(st.sets(st.integers(0, len(words) - 1), max_size=len(words) // 3)):
        heard[index] = f"{words[index][0]}z{words[index][2:]}"
    expected = [word for word, _, _ in hearing(" ".join(words)).heard()]
    assert list(align(" ".join(words), hearing(" ".join(heard))).words) == expected


def test_a_repeated_word_that_is_misheard_keeps_its_place():
    expected = [word for word, _, _ in hearing("five five five five five five").heard()]
    assert list(align("five " * 6, hearing("fire five five fire five five")).words) == expected


@pytest.mark.parametrize("path", [REPLY, MALE], ids=lambda path: path.stem)
def test_text_gives_the_exact_word_count(path):
    measured = measure(Audio(path, text=text_of(REPLY)))
    assert len(transcript_of(measured.turns[0]).words) == 58
    assert measured["pause_ratio"] == pytest.approx(measure(path)["pause_ratio"], abs=0.02)


def test_real_speech_of_digits_and_abbreviations():
    text = "Dr. Müller paid 25% of 1,200 on the 3rd, at 4:30."
    spoken = "Doctor Muller paid twenty five percent of one thousand two hundred on the third, at four thirty."
    ((take, rate),) = synthesised([spoken])
    audio = Audio(take, sample_rate=rate, text=text)
    assert len(transcript_of(measure(audio, "rhythm").turns[0]).words) == len(spoken.split())


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Tell the customer where the order is.",
        text_of(SHORT[0]),
        text_of(REPLY)[:130],
        text_of(REPLY)[90:],
        text_of(REPLY) + " We also have a special offer on garden furniture this week.",
        text_of(REPLY).replace("So, your", "I have checked with the warehouse, and your"),
        "Bonjour, je voudrais réserver une table pour quatre personnes ce soir. " * 4,
    ],
    ids=["empty", "prompt", "other", "first half", "second half", "longer", "inserted", "French"],
)
def test_text_that_does_not_match_is_never_a_rate(text):
    measured = measure(Audio(REPLY, text=text))
    assert measured["speech_rate"] is None
    assert "do not match" in measured.reasons["speech_rate"]
    assert measured["f0_mean"] is not None


def test_a_long_text_is_aligned():
    audio = Audio(np.tile(samples(), 6), sample_rate=RATE, text=" ".join([text_of(REPLY)] * 6))
    assert len(transcript_of(measure(audio, "rhythm").turns[0]).words) == 6 * 58


def test_machine_transcripts_of_conversation_match(data):
    for number in range(1, 6):
        path = data / f"audio/spontaneous/icc{number}.wav"
        text = json.loads(path.with_suffix(".json").read_bytes())["text"]
        transcript = transcript_of(measure(Audio(path, text=text), "rhythm").turns[0])
        assert transcript.mismatch is None, path
        assert len(transcript.words) == pytest.approx(len(text.split()), rel=0.06)


@pytest.mark.parametrize(
    ("text", "heard", "missing"),
    [
        ("Okay.", "pouquet", None),
        ("Eight.", "a", None),
        ("Thanks for waiting, Mr. Nguyen.", "thanks for waiting mister no e", None),
        ("Your stop is Loughborough.", "your stop is luff bro", None),
        ("See you soon 😊", "see you soon smiling face with smiling eyes", None),
        ("That is all settled then. No?", "that is all settled then", '"no"'),
    ],
)
def test_mishearing_is_neither_a_mismatch_nor_a_missing_ending(text, heard, missing):
    transcript = align(text, hearing(heard))
    assert (transcript.mismatch, transcript.missing_ending) == (None, missing)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("सूरज धीरे धीरे डूब रहा था और खाली मैदान पर लंबी छाया पड़ी थी", "hi"),
        ("சூரியன் மெதுவாக மறைந்தது", "ta"),
        ("غَرَبَتِ الشَّمْسُ بِبُطْءٍ", "ar"),
        ("খালি মাঠে লম্বা ছায়া", "en"),
        ("خورشید غروب می\N{ZERO WIDTH NON-JOINER}کرد", "fa"),
    ],
)
def test_combining_marks_do_not_split_words(text, language):
    assert len(pieces(text, language)) == len(text.split())


def test_another_language_is_not_read_as_english():
    said = [piece.readings[0] for piece in pieces("Dr. Meier hat 21 Katzen", "de")]
    assert said == ["dr", "meier", "hat", "einundzwanzig", "katzen"]
