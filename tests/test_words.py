"""`wrong_words`, `garbled` and `language`."""

import csv
import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.word_errors import backwards, shuffled, spoiled_inside, with_error
from hearing import hearing
from pytest_prosody import Audio, Settings, find_faults, measure
from pytest_prosody.audio.numerals import cardinal
from pytest_prosody.extraction import words as word_features
from pytest_prosody.extraction.ctc import store
from pytest_prosody.extraction.ctc.meaning import digits
from pytest_prosody.extraction.ctc.retakes import different_words
from pytest_prosody.extraction.ctc.transcribing import transcribe
from pytest_prosody.settings import PROTOCOL_VERSION, Instrument
from speech import RATE, REPLY, SHORT, samples, synthesised, text_of

TEXT = text_of(REPLY)
KINDS = ["wrong_words", "garbled"]


def wrong(text, heard):
    return [(each.expected, each.heard) for each in transcribe(hearing(heard), text).wrong]


@pytest.mark.parametrize(
    ("text", "heard", "found"),
    [
        ("It costs 15 dollars.", "it costs fifty dollars", ("fifteen", "fifty")),
        ("It ends in 4 8 2 6.", "it ends in for eight too nine", ("six", "nine")),
        ("A fee of 15 is due.", "a fee to fifty is due", ("fifteen", "fifty")),
        ("It ends in 4 8 2 6.", "it ends in four two six", ("eight", "")),
        ("The code is 0 0 0 1 today.", "the code is zero zero one today", ("zero", "")),
        ("See you on Tuesday at noon.", "see you on thursday at noon", ("tuesday", "thursday")),
        ("Go to zone K 4 now.", "go to zone r four now", ("k", "r")),
        ("It was not approved.", "it was approved", ("not", "")),
        ("It was NOT approved.", "it was approved", ("not", "")),
        ("It was approved.", "it was not approved", ("", "not")),
        ("We can't ship it.", "we can ship it", ("can't", "can")),
        ("Yes.", "no", ("yes", "no")),
        ("Your alarm is off now.", "your alarm is on now", ("off", "on")),
        ("Please ask Mr. Brown today.", "please ask doctor brown today", ("mister", "doctor")),
        ("It takes 30 to 5 days.", "it takes three to five days", ("thirty", "three")),
        ("See example.org for more.", "see example dot net for more", ("org", "net")),
        ("See garden.com for more.", "see example dot com for more", ("garden", "example")),
        ("It has 4 items, 3 are here.", "it has four items and three are here", ("", "and")),
        ("It was approved today.", "it was declined today", ("approved", "declined")),
        ("Please hold the line.", "please please hold the line", ("", "please")),
        ("Please ask Dr. Okafor about it.", "please ask doctor about it", ("okafor", "")),
    ],
)
def test_one_wrong_word_is_found_and_leaves_the_rest_measured(text, heard, found):
    assert wrong(text, heard) == [found]
    transcript = transcribe(hearing(heard), text)
    assert (transcript.mismatch, transcript.missing_ending, transcript.garbled) == (None, None, ())
    assert len(transcript.words) == len(heard.split())


def test_another_name_or_address_is_found_and_a_hard_one_is_not():
    frames = ["Your train to {} leaves tonight.", "Write to {}@example.com today."]
    said = [(frame, name) for frame in frames for name in ("Manchester", "Guadalajara")]
    takes = synthesised([frame.format(name) for frame, name in said])
    for (frame, name), (x, rate) in zip(said, takes, strict=True):
        for written in (name, "Brisbane"):
            turn = Audio(x, sample_rate=rate, text=frame.format(written))
            assert find_faults(turn, "wrong_words").passed == (written == name)


def test_morning_is_told_from_evening_and_digits_keep_their_order():
    said = "We close at 9:45 p.m., so please call 555-0164."
    ((x, rate),) = synthesised([said])
    for old, new, fails in (("", "", False), ("p.m.", "a.m.", True), ("64", "46", True)):
        turn = Audio(x, sample_rate=rate, text=said.replace(old, new))
        assert find_faults(turn, "wrong_words").passed != fails


def test_a_line_of_one_word_is_told_from_another():
    lines = ["Yes.", "No.", "Okay.", "Stop.", "Hello.", "Thanks."]
    passing = {
        (line, text)
        for line, (x, rate) in zip(lines, synthesised(lines, voice="john"), strict=True)
        for text in lines
        if find_faults(Audio(x, sample_rate=rate, text=text), "wrong_words").passed
    }
    assert passing >= {(line, line) for line in lines}
    assert passing.isdisjoint([("Yes.", "No."), ("No.", "Yes.")])
    # The model makes little of some words, which then fit other texts about as well.
    assert len(passing) - len(lines) < 0.2 * len(lines) * (len(lines) - 1)


@pytest.mark.parametrize(("text", "heard"), [("Hmm.", "come"), ("Tadhg?", "tie"), ("Yep.", "yap")])
def test_a_line_of_one_filler_or_name_may_be_heard_as_anything(text, heard):
    assert not wrong(text, heard)


@pytest.mark.parametrize(
    ("text", "heard"),
    [
        ("It is at 400 Oak St. today.", "it is at four hundred and fifty oaks and today"),
        ("Use RTX 40 for it.", "use artie ex ninety forty for it"),
        ("Give 5 ml at noon.", "give five point five m l at noon"),
        ("Give 5 mg at noon.", "give five micrograms at noon"),
        ("It weighs 5 kg now.", "it weighs five pounds now"),
        ("Wait 5 min for it.", "wait five hours for it"),
        ("You have points and 6 vouchers.", "you have points intwo vouchers"),
        ("The plate has W 0 9 on it.", "the plate has zero six on it"),
    ],
)
def test_a_number_and_its_unit_are_checked_among_abbreviations_and_slurs(text, heard):
    assert wrong(text, heard)


@pytest.mark.parametrize(
    "pair",
    [
        "available unavailable", "valid invalid", "able unable", "possible impossible",
        "legal illegal", "connected disconnected", "refundable nonrefundable", "enabled disabled",
    ],
)  # fmt: skip
def test_a_negating_prefix_is_neither_lost_nor_added(pair):
    for written, heard in (pair.split(), pair.split()[::-1]):
        assert wrong(f"It is {written} today.", f"it is {heard} today") == [(written, heard)]


def test_words_skipped_inside_a_price_are_quoted_from_the_reading_that_was_used():
    assert wrong("I sent $42.50 back.", "i sent dollar five zero back") == [("forty two point", "")]


@pytest.mark.parametrize(
    ("text", "heard"),
    [
        ("No.", "now"),
        ("Okay.", "o qu"),
        ("Their two sons knew the way.", "there to suns new the weigh"),
        ("Your employee ID is ready today.", "your employ ye idee is ready to day"),
        ("I am sure that we do not mind.", "i'm sure that we don't mind"),
        ("Ask Siobhan Przybylski first.", "ask chivon p azza villski first"),
        ("Call 555-0122 now.", "call triple five oh one double two now"),
        ("Quote 305748 to us.", "quote thirty fifty seven forty eight to us"),
        ("We close at 5 p.m. EST daily.", "we close at five p m eastern standard time daily"),
        ("It is 77 N. Elm St., Ste. 3.", "it is seventy seven north elm street suite three"),
        (
            "Open https://acme.io/my-page now.",
            "open acme dot eye oh forward slash my dash page now",
        ),
        ("Mail j_lee@example.org now.", "mail jay underscore lee at example dot ork now"),
        ("Well, um, that is fine.", "well that is uh fine"),
        ("We fly from NY to LA ASAP.", "we fly from new york to los angeles as soon as possible"),
        ("Come at 9 AM to the HQ, OK?", "come at nine in the morning to the head quarters okay"),
        ("It costs 49 dollars.", "it costs forty eight nine dollars"),
        ("It costs 71 dollars.", "it costs seventeen one dollars"),
        ("Take room 555 today.", "take room five his fifty five today"),
    ],
)
def test_mishearing_and_other_readings_accuse_nobody(text, heard):
    assert wrong(text, heard) == []


@pytest.mark.parametrize(
    ("text", "heard", "ending"),
    [
        ("It takes 3 to 5 days.", "it takes three to five", '"days"'),
        ("Take the bus and then the train.", "take the", '"bus and then the train"'),
        ("We have checked your account balance.", "we have checked your acc", '"balance"'),
    ],
)
def test_audio_that_stops_has_only_lost_its_ending(text, heard, ending):
    transcript = transcribe(hearing(heard), text)
    assert (transcript.missing_ending, len(transcript.wrong)) == (ending, 1)


@given(st.integers(0, 10**11))
def test_a_number_has_the_same_digits_however_it_is_grouped(number):
    assert digits(cardinal(number).split()) == str(number)
    assert digits([cardinal(int(digit)) for digit in str(number)]) == str(number)


@settings(max_examples=60)
@given(st.text("123456789", min_size=3, max_size=8), st.data())
def test_any_changed_digit_of_a_code_is_found(code, data):
    at = data.draw(st.integers(0, len(code) - 1))
    other = data.draw(st.sampled_from("123456789").filter(code[at].__ne__))
    heard = f"the code is {' '.join(cardinal(int(digit)) for digit in code)} thank you"
    assert not wrong(f"The code is {code}, thank you.", heard)
    assert wrong(f"The code is {code[:at]}{other}{code[at + 1 :]}, thank you.", heard)


def test_real_speech_with_a_wrong_number_and_a_lost_negation():
    ((take, rate),) = synthesised(["Your payment of fifty dollars was approved this morning."])
    text = "Your payment of $15 was not approved this morning."
    audio = Audio(take, sample_rate=rate, text=text)
    number, negation = find_faults(audio, KINDS).faults
    assert number.message == 'says "fifty" where the text has "fifteen"'
    assert (negation.kind, negation.expected, negation.heard) == ("wrong_words", "not", "")
    assert 0.3 < number.start < number.end < negation.start < negation.end < len(take) / rate
    assert measure(audio)["speech_rate"] is not None
    assert not find_faults(audio, KINDS, limits={"wrong_words": 2}).faults


def test_real_one_word_lines():
    takes = synthesised(["Yes.", "No."])

    def passes(take, text):
        return not find_faults(Audio(take[0], sample_rate=take[1], text=text), KINDS).faults

    assert [passes(take, text) for take in takes for text in ("Yes.", "No.")] == [
        True, False, False, True,
    ]  # fmt: skip


@pytest.mark.parametrize("error", ["missing word", "added word", 'missing "not"'])
def test_errors_put_into_a_true_text_are_found(error):
    texts = [with_error(TEXT, error, random.Random(seed)) for seed in range(10)]
    assert not find_faults(Audio(REPLY, text=TEXT), KINDS).faults
    assert sum(bool(find_faults(Audio(REPLY, text=t), KINDS).faults) for t in texts) >= 9


def test_a_missing_ending_is_cut_off_unless_only_words_are_checked():
    audio = Audio(REPLY, text=f"{TEXT} Have a pleasant evening.")
    assert [fault.kind for fault in find_faults(audio).faults] == ["cut_off"]
    (fault,) = find_faults(audio, "wrong_words").faults
    assert fault.expected == "have a pleasant evening"


def test_wrong_words_needs_a_text():
    assert find_faults(SHORT[0])["wrong_words"].status == "not_applicable"
    assert find_faults(SHORT[0], "wrong_words")["wrong_words"].status == "unmeasured"


@pytest.mark.parametrize("spoil", [backwards, shuffled])
@pytest.mark.parametrize("text", [None, text_of(SHORT[1])], ids=["no text", "text"])
def test_a_whole_turn_of_babble_is_one_garbled_fault(spoil, text):
    audio = Audio(spoil(samples(SHORT[1]), RATE), sample_rate=RATE, text=text)
    (fault,) = find_faults(audio, [*KINDS, "cut_off"] if text else ["garbled", "cut_off"]).faults
    assert fault.kind == "garbled"
    assert fault.end - fault.start > 0.8 * len(samples(SHORT[1])) / RATE
    assert "`language`" in measure(audio, "rhythm").reasons["speech_rate"]


@pytest.mark.parametrize("text", [None, TEXT], ids=["no text", "text"])
def test_two_garbled_seconds_are_found_where_they_are(text):
    audio = Audio(spoiled_inside(samples(), RATE, backwards, 6.0), sample_rate=RATE, text=text)
    (fault,) = find_faults(audio, KINDS if text else "garbled").faults
    assert (fault.kind, fault.start, fault.end) == (
        "garbled", pytest.approx(6, abs=0.8), pytest.approx(8, abs=0.8),
    )  # fmt: skip


def test_an_echo_of_the_other_party_is_not_garbled():
    own, theirs = samples(SHORT[0]), backwards(samples(SHORT[1]), RATE)
    left, right = np.concatenate([0 * own, theirs]), np.concatenate([own, 0.06 * theirs])
    assert find_faults(Audio(right, sample_rate=RATE), "garbled").faults
    call = np.stack([left, right], axis=1)
    assert not find_faults(Audio(call, sample_rate=RATE, channel=1), "garbled").faults


def test_a_declared_language_needs_no_model_and_says_what_it_lacks(monkeypatch):
    monkeypatch.setattr(word_features, "listen", None)
    audio = Audio(samples(SHORT[1]) * 0.9, sample_rate=RATE, text="Guten Tag.", language="de")
    report, measured = find_faults(audio), measure(audio)
    assert not report.faults
    assert report.instrument == Instrument(PROTOCOL_VERSION, None)
    assert measured["f0_mean"] is not None
    for reason in (*(report[kind].reason for kind in KINDS), measured.reasons["speech_rate"]):
        assert "`language` is 'de'" in reason
        assert "`model`" in reason
    assert {report[kind].status for kind in KINDS} == {"not_applicable"}
    assert find_faults(audio, "garbled")["garbled"].status == "unmeasured"


def test_a_declared_language_is_heard_by_any_other_model(monkeypatch):
    """The English model stands in for one that is known by another name."""
    monkeypatch.setattr(word_features, "DEFAULT_MODEL", f"not {store.DEFAULT_MODEL}")
    text = text_of(SHORT[1])
    fresh = Settings(cache=False)
    audio = Audio(SHORT[1], text=f"Entschuldigung, {text}", language="de")
    assert measure(audio, "rhythm", settings=fresh)["speech_rate"] is not None
    (fault,) = find_faults(audio, KINDS, settings=fresh).faults
    assert fault.expected.split()[0] == "entschuldigung"


@pytest.mark.parametrize("voice", ["de-DE-ConradNeural", "ur-PK-UzmaNeural", "es-ES-AlvaroNeural"])
def test_an_undeclared_language_gets_no_rhythm(data, voice):
    with (data / "audio/voices/manifest.csv").open(encoding="utf-8") as file:
        (text,) = (row["text"] for row in csv.DictReader(file) if row["audio"] == f"{voice}.mp3")
    path = data / f"audio/voices/{voice}.mp3"
    assert "`language`" in measure(path, "rhythm").reasons["speech_rate"]
    assert "`language`" in find_faults(path, "garbled").faults[0].message
    # Its text shows that it is no babble.
    report = find_faults(Audio(path, text=text))
    assert {report[kind].status for kind in KINDS} == {"not_applicable"}


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("babble", "garbled"),
        ("skipped_words", "wrong_words"),
        ("extra_words", "wrong_words"),
        ("lost_start", "wrong_words"),
    ],
)
def test_reported_failures_get_their_names(data, name, kind):
    folder = data / "audio/failing"
    audio = Audio(folder / f"{name}.flac", text=(folder / "text.txt").read_text(encoding="utf-8"))
    assert [fault.kind for fault in find_faults(audio, KINDS).faults] == [kind]


@pytest.mark.parametrize(
    ("golden", "take", "text", "difference"),
    [
        ("it is fifteen", "it is fifty", None, 'says "fifty" where the golden take says "fifteen"'),
        ("it was not sent", "it was sent", None, 'lacks "not", which the golden take says'),
        ("yes", "now", None, 'says "now" where the golden take says "yes"'),
        (
            "all done",
            "all done all done",
            "All done.",
            'adds "all done", which the golden take does not say',
        ),
        (
            "your order has been sent",
            "yeu? het? sarfgaset? ash? mol? mita?",
            None,
            'says "yeu het sarfgaset ash mol mita" where the golden take says "your order has been sent"',
        ),
        ("please hold", "leese? hold", None, None),
        ("see you to day at four", "sea you today at for", None, None),
        ("room twelve fifty", "room one thousand two hundred and fifty", None, None),
        ("it is four dollars fifty", "it is dollar four point five zero", None, None),
        ("at two o'clock", "at fourteen hundred", "At 14:00.", None),
        ("go to acme dot io slash reset", "go to actme? datido? slash were set", None, None),
    ],
)
def test_takes_of_one_line_differ_only_by_their_words(golden, take, text, difference):
    assert different_words(golden, take, text) == difference


@pytest.mark.parametrize(
    ("text", "heard", "word"),
    [
        (
            "Write to help@acme.com questions.",
            "write to help at acme dot come with questions",
            "with",
        ),
        ("Your PIN in 4 8 2 6.", "your pea eye an ends in four eight two six", "ends"),
        ("Your leaves today.", "you flight leaves today", "flight"),
        ("Mrs. Okafor call you.", "missus ackafer will call you", "will"),
        ("Give 0.1 ml today.", "give zero point five amel today", "five"),
        ("It costs 40 dollars.", "it costs forty eight dollars", "eight"),
    ],
)
def test_a_wrong_word_is_found_beside_a_code_a_name_or_a_mishearing(text, heard, word):
    ((_, found),) = wrong(text, heard)
    assert word in found.split()


def test_a_take_that_lacks_its_last_two_words_differs_however_short_they_are():
    assert "lacks" in different_words("would that work for you", "would that work")


def test_a_slurred_phrase_that_is_heard_as_other_english_accuses_nobody():
    assert not wrong("Yes, the upgrade is free.", "yes he operated his free")
    assert wrong("Yes, the upgrade is free.", "yes my subscription was free")


def test_a_teen_before_a_nasal_needs_more_evidence():
    def heard_faintly(said):
        heard = hearing(said)
        return replace(heard, log_probabilities=heard.log_probabilities / 2.5)

    for unit, found in (("months", False), ("days", True)):
        heard = heard_faintly(f"it lasts for eighty {unit} now")
        assert bool(transcribe(heard, f"It lasts for 18 {unit} now.").wrong) == found
        assert bool(different_words(f"for eighteen {unit}", f"for eighty {unit}")) == found
    assert wrong("It lasts for 18 months now.", "it lasts for eighty months now")
