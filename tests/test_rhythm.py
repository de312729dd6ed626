"""Known answers at every threshold of the protocol."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_prosody import Audio, Settings
from pytest_prosody.audio.timings import Span, Word
from pytest_prosody.extraction import speech
from pytest_prosody.extraction.ctc.transcript import Transcript
from pytest_prosody.extraction.measurement import summarise
from pytest_prosody.extraction.measures import MEASURES
from pytest_prosody.extraction.rhythm import spans_of
from pytest_prosody.extraction.turn import Turn
from pytest_prosody.extraction.words import transcript
from pytest_prosody.metrics import GROUPS


def turn(segments, times, protocol="adaptive"):
    words = tuple(Word("word", *each) for each in times)
    spans = tuple(Span(*each) for each in segments) if segments else spans_of(words)
    given = {speech.segments: spans, transcript: Transcript(words)}
    return Turn(Audio(b""), "turn", Settings(protocol=protocol), given)


def rhythm(segments, times, protocol="paper"):
    return summarise([turn(segments, times, protocol)], GROUPS["rhythm"])


def of_take(segments, times):
    return {name: MEASURES[name].of_take(turn(segments, times)).value for name in GROUPS["rhythm"]}


def test_the_four_formulas():
    measured = rhythm([(0, 15)], [(0, 1), (1.5, 5), (5.1, 9), (10, 15)])
    assert dict(measured) == pytest.approx(
        {
            "speech_rate": 16,
            "articulation_rate": 240 / 13.5,
            "pause_ratio": 0.1,
            "mean_pause_duration": 0.75,
        }
    )


@pytest.mark.parametrize(("next_word", "pause"), [(1.199, 0), (1.2, 0.2), (1.201, 0.201)])
def test_a_pause_is_at_least_200_ms(next_word, pause):
    assert rhythm([(0, 13)], [(0, 1.0), (next_word, 13)])["mean_pause_duration"] == pytest.approx(
        pause
    )


@pytest.mark.parametrize(("second", "seconds"), [(8.299, 15), (8.3, 15), (8.301, 0)])
def test_segments_merge_across_at_most_one_second(second, seconds):
    assert rhythm([(0, 7.3), (second, 15)], [(1, 2), (9, 10)]).seconds("rhythm") == seconds


@pytest.mark.parametrize(("end", "kept"), [(12.399, False), (12.4, True), (12.401, True)])
def test_a_stretch_is_at_least_12_1_seconds(end, kept):
    assert (rhythm([(0.3, end)], [(1, 2), (3, 4)])["speech_rate"] is not None) == kept


def test_words_astride_an_edge_are_dropped_and_words_on_it_kept():
    assert rhythm([(1, 16)], [(0.99, 2), (3, 4), (5, 6), (15, 16.01)]).word_count == 2
    assert rhythm([(1, 16)], [(1, 2), (3, 4), (5, 6), (15, 16)]).word_count == 4


def test_two_words_are_needed_and_empty_ones_do_not_count():
    assert "needs 2" in rhythm([(0, 15)], [(1, 2), (3, 3)]).reasons["speech_rate"]


def test_silence_between_stretches_and_between_turns_is_no_pause():
    assert rhythm([(0, 13), (20, 33)], [(0, 6), (6, 12), (21, 27), (27, 33)])["pause_ratio"] == 0
    short = turn([(1, 4)], [(1, 2), (2.1, 4)])
    pooled = summarise([short, short], GROUPS["rhythm"])
    assert (pooled["speech_rate"], pooled["pause_ratio"]) == (40, 0)


def test_words_stand_in_for_missing_segments():
    assert rhythm(None, [(2, 8), (9, 17), (30, 31)]).seconds("rhythm") == 15


def test_short_stretches_are_used_only_when_long_ones_hold_too_little():
    times = [(1, 2), (3, 4), (21, 22), (41, 42)]
    mostly_long = rhythm([(0, 13), (20, 30)], times, "adaptive")
    mostly_short = rhythm([(0, 13), (20, 30), (40, 50)], times, "adaptive")
    assert (mostly_long.seconds("rhythm"), mostly_long.remarks) == (13, [])
    assert mostly_short.seconds("rhythm") == 33
    assert "hold 39% of the speech" in mostly_short.remarks[0]


@given(st.floats(11.5, 12.7), st.floats(0.5, 1.5))
def test_drift_rhythm_has_no_cliff(length, gap):
    def bridged(first, silence):
        spans = [(0, first), (first + silence, first + silence + 4)]
        return of_take(spans, [(0, 5), (5.5, first), spans[1]])

    assert bridged(length, gap) == pytest.approx(bridged(length + 0.01, gap + 0.01), rel=0.02)


def test_drift_rhythm_ignores_a_breath_and_keeps_a_short_word():
    times = [(0.1, 0.3), (1, 2), (2.5, 4)]
    plain = of_take([(0.1, 0.3), (1, 4)], times)
    assert of_take([(1, 4)], times) == plain
    assert of_take([(0.1, 0.3), (1, 4), (4.8, 5.1)], times) == plain
