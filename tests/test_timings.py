"""`words=`: the formats, and which times are trusted."""

import json

import pytest

from pytest_prosody import Audio, ProsodyError, Settings, measure
from pytest_prosody.audio.timings import read_timings
from pytest_prosody.extraction.words import transcript as transcript_of
from speech import RATE, REPLY, SHORT, silence, text_of

ROWS = [("Héllo", 0.5, 0.75), ("there", 1.0, 1.5)]
OBJECTS = [{"word": f" {text}", "start": start, "end": end} for text, start, end in ROWS]
SEGMENT = {"id": 0, "text": " Héllo there", "start": 0.5, "end": 1.5}
CTM = ";; a comment\r\ncall A 0.5 0.25 Héllo 1.0\r\n\r\ncall A 0.8 0.1 <sil>\r\ncall\tA\t1.0\t0.5\tthere\r\n"
TEXTGRID = (
    'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n1.5\n<exists>\n2\n'
    '"IntervalTier"\n"phones"\n0\n1.5\n1\n0\n1.5\n"h"\n'
    '"IntervalTier"\n"A - words"\n0\n1.5\n4\n0\n0.5\n""\n0.5\n0.75\n"Héllo"\n0.75\n1\n"sp"\n1\n1.5\n"there"\n'
)
FILES = {
    "whisperx.json": json.dumps({"segments": [{"text": "Héllo there", "words": OBJECTS}]}),
    "words.json": json.dumps({"words": OBJECTS}),
    "openai.json": json.dumps({"segments": [SEGMENT], "words": OBJECTS}),
    "openai_words_only.json": json.dumps({"segments": None, "words": OBJECTS}),
    "rows.json": json.dumps(ROWS),
    "chunks.json": json.dumps({"chunks": [{"text": t, "timestamp": [s, e]} for t, s, e in ROWS]}),
    "seamless.json": json.dumps(
        {"metadata:transcript": [{"words": [*OBJECTS, {"word": "5", "start": None, "end": None}]}]}
    ),
    "call.ctm": CTM,
    "grid.TextGrid": TEXTGRID,
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_words(tmp_path, name, encoding):
    (tmp_path / name).write_bytes(FILES[name].encode(encoding))
    assert list(read_timings(tmp_path / name).words) == ROWS


@pytest.mark.parametrize(
    ("name", "count", "ctc_style"),
    [
        ("whisperx.json", 194, True),
        ("faster_whisper.json", 65, False),
        ("whisper_timestamped.json", 59, False),
        ("kaldi.ctm", 2855, False),
        ("long.TextGrid", 4, False),
        ("short.TextGrid", 4, False),
        ("utf16.TextGrid", 10, False),
    ],
)
def test_real_files(data, name, count, ctc_style):
    timings = read_timings(data / "timings" / name)
    assert (len(timings.words), timings.ctc_style) == (count, ctc_style)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", "{", "not valid JSON"),
        (
            "a.json",
            '{"segments": [{"text": "no word times here", "start": 0, "end": 3}]}',
            "for word times",
        ),
        ("a.json", json.dumps({"segments": [SEGMENT | {"text": "Okay."}]}), "for word times"),
        ("a.json", json.dumps([SEGMENT]), "'Héllo there' is not one word"),
        ("a.TextGrid", TEXTGRID.replace("there", "there and welcome"), "is not one word"),
        ("a.json", '[["hello", 500, 750]]', "lasts 250. Give times in seconds"),
        ("a.json", '[[0.5, 1.0, "hello"]]', "'hello' is not a time"),
        ("a.json", '[{"word": "a", "speaker": 1}, {"word": "b", "speaker": 2}]', "2 speakers"),
        ("a.ctm", "call A 0,5 0,25 hello", "line 1"),
        ("a.ctm", "call A 0 1 hello\ncall B 1 1 there", "2 recordings or channels"),
        ("a.TextGrid", TEXTGRID.replace("A - words", "other"), "needs 'word' in its name"),
        ("a.TextGrid", "nonsense", "Praat cannot read it"),
        ("a.srt", "1", "give a .json"),
    ],
)
def test_a_bad_file_names_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_text(content, encoding="utf-8")
    with pytest.raises(ProsodyError, match=message):
        read_timings(tmp_path / name)


@pytest.fixture
def ctc_words():
    return transcript_of(measure(REPLY).turns[0]).words


def test_ctc_times_are_used_as_they_are_with_no_model(ctc_words):
    no_model = Settings(model="/no/such/model")
    assert dict(measure(Audio(REPLY, words=ctc_words), settings=no_model)) == dict(measure(REPLY))


@pytest.mark.parametrize("gap", [0, 0.01])
def test_touching_times_are_timed_again(ctc_words, gap):
    ends = [word.start - gap for word in ctc_words[1:]] + [ctc_words[-1].end]
    touching = [(word.text, word.start, end) for word, end in zip(ctc_words, ends, strict=True)]
    assert dict(measure(Audio(REPLY, words=touching))) == pytest.approx(dict(measure(REPLY)))


def test_times_of_other_audio_are_never_a_rate(ctc_words):
    assert "audio ends at" in measure(Audio(SHORT[0], words=ctc_words)).reasons["speech_rate"]
    assert "have nothing for" in measure(Audio(REPLY, words=ctc_words[:20])).reasons["speech_rate"]


def test_a_real_forced_alignment_does_not_hide_pauses(data):
    path = data / "audio/spontaneous/acoustic_corpus.wav"
    given = measure(Audio(path, words=path.with_suffix(".TextGrid")))
    assert given["pause_ratio"] == pytest.approx(measure(path)["pause_ratio"], abs=0.03)


def test_given_times_do_not_vouch_for_silence_or_for_other_text(ctc_words):
    seamless = {"metadata:vad": [{"start": 0, "end": 17.4}], "metadata:transcript": ctc_words}
    assert measure(Audio(REPLY, words=seamless)).seconds("rhythm") == 17.4
    assert measure(Audio(silence(18), sample_rate=RATE, words=seamless))["speech_rate"] is None
    assert measure(Audio(REPLY, words=ctc_words, text=text_of(SHORT[0])))["speech_rate"] is None


def test_words_with_no_times_are_dropped_and_that_is_said(ctc_words):
    measured = measure(Audio(REPLY, words=[*ctc_words[:9], ("7", None, None), *ctc_words[10:]]))
    assert measured.word_count == len(ctc_words) - 1
    assert "1 given word(s) have no times" in measured.caveats["pause_ratio"]


def test_vowel_signs_tell_texts_apart_and_the_form_of_an_accent_does_not():
    assert read_timings([("दिन", 0, 1)]).says("दिन।")
    assert not read_timings([("दिन", 0, 1)]).says("दान")
    assert read_timings(ROWS).says("He\u0301llo, there!")
