"""Texts as users send them: the readings that pass, and the near misses that do not."""

import pytest

from benchmarks.word_errors import backwards
from hearing import hearing
from pytest_prosody import Audio, ProsodyError, Settings, find_faults
from pytest_prosody.extraction.ctc.retakes import different_words
from pytest_prosody.extraction.ctc.transcribing import transcribe
from speech import synthesised


def wrong(written, heard):
    return transcribe(hearing(f"it is {heard} for now"), f"It is {written} for now.").wrong


@pytest.mark.parametrize(
    ("written", "heard"),
    [
        ("$10-20", "ten to twenty dollars"),
        ("$10-20", "dollar ten dash twenty"),
        ("$50-60k", "fifty to sixty thousand dollars"),
        ("USD 45.50", "forty five dollars and fifty cents"),
        ("USD 45.50", "u s d forty five point five zero"),
        ("₹1,50,000", "one lakh fifty thousand rupees"),
        ("3-5 days", "three through five days"),
        ("3-5 days", "three dash five days"),
        ("17:45", "five forty five p m"),
        ("1:05:30", "one hour five minutes and thirty seconds"),
        ("09/27", "september twenty twenty seven"),
        ("09/27", "september twenty seventh"),
        ("09/2027", "september twenty twenty seven"),
        ("Wed, 15.03.2025", "wednesday the fifteenth of march twenty twenty five"),
        ("2x faster", "two times faster"),
        ("10x12 ft", "ten by twelve feet"),
        ("5'11\"", "five foot eleven"),
        ("5 mcg", "five micrograms"),
        ("5*3", "five times three"),
        ("*67 or *69", "star sixty seven or star sixty nine"),
        ("URGENT", "urgent"),
        ("VIP or VISA", "v i p or visa"),
        ("Monday-Friday", "monday through friday"),
        ("03/15", "march fifteenth"),
        ("15/03", "march fifteenth"),
        ("03-04-1990", "march fourth nineteen ninety"),
        ("$50k-$70k", "fifty to seventy thousand dollars"),
        ("$1M-$2M", "one to two million dollars"),
        ("45,50 €", "forty five euros fifty"),
        ("$5M", "dollar five m"),
        ("USD 20", "twenty u s dollars"),
        ("Jo <jo@example.com>", "jo jo at example dot com"),
        ("<Enter>", "enter"),
        ("this:\n# of guests", "this number of guests"),
        ("this:\n**1. Open it**\n**2. Close it**", "this open it close it"),
        ('[our page](https://acme.io/a_(b) "Help")', "our page"),
        ("[our page](https://acme.io/help)", "our page"),
        ('<?xml version="1.0"?><!-- a note --><speak>fine</speak>', "fine"),
        ('<sub alias="very good">VG</sub>', "very good"),
        ("what&nbsp;we can&#39;t do", "what we can't do"),
        ("(laughs) fine *sighs*", "fine"),
        ("[speaking slowly, in a warm and reassuring voice] fine", "fine"),
        ("this:\n1. Open it\n2. Close it", "this open it close it"),
        ("this:\n1. Open it\n2. Close it", "this one open it two close it"),
        ("$1.50", "a dollar fifty"),
        ("$1.50", "one fifty"),
        ("$1.05", "one oh five"),
        ("$42.50", "dollar forty two point five zero"),
        ("$1,250.25", "twelve hundred and fifty dollars and twenty five cents"),
        ("$63.20", "dollar sixty three poitu zuro"),
        ("$5.00", "five dollars"),
        ("4.99", "four ninety nine"),
        ("2.50%", "two point five percent"),
        ("2.5", "two dot five"),
        ("1.5 hours", "one and a half hours"),
        ("0.5 mg", "point five milligrams"),
        ("version 2.5", "version two five"),
        ("Python 3.11", "python three eleven"),
        ("1.2.3", "one two three"),
        ("10.0.0.1", "ten dot zero dot zero dot one"),
        ("9.30 am", "nine thirty a m"),
        ("at 9.30", "at half past nine"),
        ("555.867.5309", "five five five eight six seven five three oh nine"),
        ("555 -0107", "five five five oh one oh seven"),
        ("1.5-2.5", "one point five to two point five"),
        ("$10-$20", "ten dollars to twenty dollars"),
        ("9 am -5 pm", "nine a m to five p m"),
        ("this - 5 of them", "this five of them"),
        ("this:\n- 2 eggs", "this two eggs"),
        ("this:\n-2 eggs\n-3 pears", "this two eggs three pears"),
        ("-$20", "negative twenty dollars"),
        ("-5", "minus five"),
        ("(555) 867-5309", "area code five five five eight six seven five three oh nine"),
        ("great <3,", "great"),
        ("June 3-5", "june third to fifth"),
        ("Acme Corp", "acme corporation"),
    ],
)
def test_an_ordinary_reading_accuses_nobody(written, heard):
    assert not wrong(written, heard)


@pytest.mark.parametrize(
    ("written", "heard"),
    [
        ("3-5 days", "thirty five days"),
        ("3-5 days", "three minus five days"),
        ("$2.5M", "two point five billion dollars"),
        ("$2.5M", "two point five thousand dollars"),
        ("$15", "fifteen uros"),
        ("5 mg", "five my crograms"),
        ("5 mg", "five millilitters"),
        ("70°F", "seventy degrees selsius"),
        ("DENIED", "approved"),
        ("Wed, Jan 5", "friday january fifth"),
        ("2 tsp", "two tablespoons"),
        ("$20/mo", "twenty dollars per year"),
        ("¥500", "five hundred dollars"),
        ("6'2\"", "sixty two"),
        ("this:\n25. Thanks", "this thanks"),
        ("PAID", "overdue"),
        ("OFF", "on"),
        ("STOP", "start"),
        ("**very** good", "asterisk asterisk very asterisk asterisk good"),
        ("this:\n## Summary", "this hash hash summary"),
        ("[our help page](https://acme.io/help)", ""),
        ("2.5%", "twenty five percent"),
        ("2.5%", "two five percent"),
        ("2.5%", "twenty point five percent"),
        ("25%", "two point five percent"),
        ("0.5%", "five percent"),
        ("1.25", "twelve point five"),
        ("1.25 mg", "one twenty five milligrams"),
        ("1.5 milligrams", "fifteen milligrams"),
        ("$1.50", "one hundred fifty dollars"),
        ("$1.50", "one hundred and fifty dollars"),
        ("$1.50", "one hundred fifty"),
        ("$42.50", "four thousand two hundred fifty dollars"),
        ("$2.5M", "twenty five million dollars"),
        ("-$20", "twenty dollars"),
        ("-$20", "dullar twenty"),
        ("-5 degrees", "five degrees"),
        ("\N{MINUS SIGN}0.5", "zero point five"),
        ("5 degrees", "minus five degrees"),
        ("+5", "minus five"),
    ],
)
def test_another_amount_unit_or_word_is_found_and_so_is_markup_that_is_read_out(written, heard):
    assert wrong(written, heard)


def test_real_speech_tells_a_billion_from_a_million_and_fifty_from_fifteen():
    for said, right, other in (
        ("We expect two billion people in all.", "billion", "million"),
        ("Your total is fifty dollars today.", "fifty", "fifteen"),
    ):
        ((x, rate),) = synthesised([said])
        for word in (right, other):
            turn = Audio(x, sample_rate=rate, text=said.replace(right, word))
            assert find_faults(turn, "wrong_words").passed == (word == right)


def test_english_that_is_full_of_jargon_is_still_judged():
    text = "Refill: metoprolol succinate 50 mg, hydrochlorothiazide 25 mg."
    (true, rate), (other, _) = synthesised([text, text.replace("50", "80").replace("25", "95")])
    reports = [
        find_faults(Audio(x, sample_rate=rate, text=text), ["wrong_words", "garbled"])
        for x in (true, other, backwards(true, rate))
    ]
    assert [bool(report.faults) for report in reports] == [False, True, True]


def test_hard_words_do_not_fit_just_any_sound():
    text = "Numpy, scipy, pytest, mypy, uvicorn."
    assert not transcribe(hearing("numpee sipee pietest mipie yuvicorn"), text, "en").garbled
    assert transcribe(hearing("olorash wusha fronlaw heshel dowlarush"), text, "en").garbled


def test_only_an_undeclared_language_is_taken_from_its_text():
    heard, text = hearing("ira bestelung vird morgan gelifut"), "Ihre Bestellung wird geliefert."
    assert transcribe(heard, f"Vielen Dank. {text}").other_language
    assert not transcribe(heard, f"Vielen Dank. {text}", "en").other_language


def test_a_country_is_no_language():
    with pytest.raises(ProsodyError, match="such as 'en'"):
        Settings(language="US")


@pytest.mark.parametrize(
    ("golden", "take", "differs"),
    [
        ("the alarm is off now", "the alarm is on now", True),
        ("it is dollar forty to day", "it is dull or ninety to day", True),
        ("it is dollar forty to day", "it is dull or forty to day", False),
        ("i found you? booking", "i found you were bolking?", False),
        ("i found you booking", "i found you were booking", False),
    ],
)
def test_takes_differ_by_a_number_or_a_switch_and_not_by_a_weak_word(golden, take, differs):
    assert bool(different_words(golden, take)) == differs
