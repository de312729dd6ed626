"""Whole calls, composed from the committed clips at known times."""

import asyncio
import csv
import json
import re
import shlex
import sys
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import example, given
from hypothesis import strategies as st

from benchmarks import composed_calls as composed
from benchmarks.composed_calls import AGENT, USER, Script
from pytest_prosody import Audio, Call, Settings, compare, find_faults, measure, time_turns
from pytest_prosody.audio import decoding
from pytest_prosody.checks.turns.kinds import TURN_KINDS, unanswered
from pytest_prosody.cli.main import main
from pytest_prosody.errors import AudioError, SettingsError
from pytest_prosody.extraction.calls.floor import follow_floor
from pytest_prosody.extraction.calls.voice import Burst, Voice
from pytest_prosody.extraction.calls.voices import Voices
from speech import MALE, RATE, REPLY, ROOT, SHORT, altered, encoded, samples, synthesised

SAID = composed.phrases(samples(MALE), doubt=9)
QUESTIONS, WORD = [each for each in SAID if each.seconds > 2], min(SAID, key=lambda p: p.seconds)
ANSWERS = [each for each in composed.phrases(samples(REPLY), doubt=9) if each.seconds > 1.7]
WHOLE = [composed.phrases(samples(path), pause=1, doubt=9)[0] for path in SHORT]
LONG = WHOLE[0]
CAST = composed.Cast([QUESTIONS], [[*ANSWERS, LONG]], [WORD])
DOCS = (ROOT / "docs/calls.md").read_text(encoding="utf-8")


def dialogue(*waits, answers=ANSWERS):
    script = Script()
    for number, wait in enumerate(waits):
        asked = script.say(USER, QUESTIONS[number % len(QUESTIONS)], script.end + 0.6)
        script.reply(answers[number % len(answers)], asked, wait)
    return script


def call_of(script, tail=1.0, **options):
    return Call(script.render(tail), sample_rate=RATE, **options)


def events(report, kind):
    return [(each.time, each.seconds) for each in report.events if each.kind == kind]


def kinds_in(report):
    return [fault.kind for fault in report.faults]


@cache
def spoken(text):
    ((audio, rate),) = synthesised([text])
    return composed.phrases(soxr.resample(audio, rate, RATE), pause=1, doubt=9)[0]


@pytest.mark.parametrize(("phone", "within"), [(False, 0.05), (True, 0.1)])
def test_waits_are_timed_in_a_good_call(phone, within):
    rng = np.random.default_rng(0)
    script = composed.good_call(CAST, rng)
    call = Call(composed.over_the_phone(script.render(), rng)) if phone else call_of(script)
    report = time_turns(call)
    assert report.passed
    assert np.array(events(report, "reply")) == pytest.approx(np.array(script.waits), abs=within)
    waits = [wait for _, wait in script.waits]
    assert report["reply_latency"].value == pytest.approx(np.median(waits), abs=within)
    assert report["reply_latency_p90"].value == pytest.approx(np.percentile(waits, 90), abs=within)
    assert (len(call.agent_turns), len(call.user_turns)) == (len(waits) + 1, len(waits))
    assert report.instrument.word_timer is None


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", TURN_KINDS)
def test_each_kind_is_called_by_its_name(kind, seed):
    script, time = composed.faulty_call(CAST, np.random.default_rng(seed), kind)
    call = call_of(script)
    report = time_turns(call, limits={"false_stop": 0.5} if kind == "false_stop" else None)
    assert kinds_in(report) == [kind]
    assert report.faults[0].start == pytest.approx(time, abs=0.1)
    assert time_turns(call).passed == (kind == "false_stop")
    assert time_turns(call, limits={kind: 30}).passed


def test_what_is_not_speech_takes_no_turn():
    rng, script = np.random.default_rng(1), dialogue(2.5)
    script.add(USER, composed.cough(rng), script.waits[0][0] + 1)
    script.add(AGENT, 0.2 * np.sin(np.arange(6000) / 4, dtype="f4"), script.waits[0][0] + 1.5)
    script.add(AGENT, composed.music(rng, 6), script.end + 0.2)
    start = script.end + 6.5
    script.say(AGENT, LONG, start)
    script.say(USER, WORD, start + 1)
    call = call_of(script)
    report = time_turns(call)
    assert events(report, "reply") == [pytest.approx(script.waits[0], abs=0.05)]
    assert events(report, "backchannel") == [(pytest.approx(start + 1, abs=0.05), None)]
    assert (len(call.agent_turns), len(call.user_turns)) == (2, 1)
    assert find_faults(call).faults == []


@pytest.mark.parametrize("party", ["user", "agent"])
def test_an_echo_does_not_stand_in_for_a_party_that_never_speaks(party):
    audio = dialogue(0.7, 0.7).render()
    audio[:, int(party == "agent")] = 0
    call = Call(composed.over_the_phone(audio, np.random.default_rng(0), echo_db=-15))
    assert f"the {party} never speaks" in time_turns(call).problems[0].message
    assert kinds_in(find_faults(call, "no_speech")) == ["no_speech"] * (party == "agent")


def test_what_is_named_and_cannot_be_judged_fails():
    call = call_of(dialogue(0.7))
    assert time_turns(call)["slow_stop"].status == "not_applicable"
    report = time_turns(call, "slow_stop")
    assert (report.passed, report["slow_stop"].status) == (False, "unmeasured")
    assert "never answers" in time_turns(call_of(dialogue(0.7), agent="left")).problems[0].message


def test_the_ends_of_the_recording_are_not_held_against_the_agent():
    script = dialogue(0.7, 0.7)
    audio, (first, _), (last, _) = script.render(), *script.waits
    in_mid_word = Call(
        audio[round((first + 1.2) * RATE) : round((last + 1.2) * RATE)], sample_rate=RATE
    )
    assert time_turns(in_mid_word).passed
    assert find_faults(in_mid_word).passed
    padded = np.pad(audio[: round((last + 0.2) * RATE)], ((20 * RATE, 0), (0, 0)))
    assert time_turns(Call(padded, sample_rate=RATE)).passed


@pytest.mark.parametrize(
    ("answer", "words", "found"),
    [
        ("It is on its way.", "Thank you, goodbye.", []),
        ("It is on its way.", "That is all I needed today, thank you very much for your help.", []),
        ("Have a nice day.", "Okay.", []),
        ("It is on its way.", "Is it paid?", ["no_reply"]),
        ("It is on its way.", "Okay.", ["no_reply"]),
        ("It is on its way.", "Thanks, and my refund?", ["no_reply"]),
        ("Have a nice day.", "Wait, my bill?", ["no_reply"]),
        ("Have a nice day.", "Just tell me whether the bill is paid.", ["no_reply"]),
    ],
)
def test_only_a_farewell_needs_no_reply(answer, words, found):
    script = dialogue(0.7, answers=[spoken(answer)])
    script.say(USER, spoken(words), script.end + 0.6)
    assert kinds_in(time_turns(call_of(script, tail=5))) == found


@pytest.mark.parametrize(
    ("answer", "found"),
    [
        ("One moment, please.", ["no_reply"]),
        ("Let me check that.", ["no_reply"]),
        ("Hold on to your receipt.", []),
        ("Let me see, do you have the number?", []),
        ("It is on its way.", []),
    ],
)
def test_silence_after_a_promise_is_no_reply(answer, found):
    script = dialogue(0.7, answers=[spoken(answer)])
    assert kinds_in(time_turns(call_of(script, tail=8))) == found
    assert time_turns(call_of(script, tail=5)).passed
    script.add(AGENT, composed.music(np.random.default_rng(0), 7), script.end + 0.5)
    assert time_turns(call_of(script, tail=8)).passed


@pytest.mark.parametrize("stop_after", [None, 2.0])
@pytest.mark.parametrize(("goes_on", "found"), [(True, "slow_reply"), (False, "no_reply")])
def test_a_word_over_the_agents_last_ones_hides_no_silence(stop_after, goes_on, found):
    script = Script()
    end = script.reply(LONG, script.say(USER, QUESTIONS[0], 0.5), 0.7, stop_after)
    script.say(USER, WORD, end - 0.6)
    if goes_on:
        script.say(AGENT, ANSWERS[0], script.end + 6)
    report = time_turns(call_of(script, tail=1 if goes_on else 6))
    assert [(each.kind, each.value) for each in report.faults] == [
        (found, pytest.approx(6, abs=0.2))
    ]
    assert stop_after or report["reply_latency"].count == 1


@pytest.mark.parametrize(("pause", "found"), [(2.5, [7.5]), (1.5, [])])
def test_a_nudge_does_not_restart_the_clock(pause, found):
    script = dialogue(0.7)
    script.say(USER, QUESTIONS[1], script.end + 0.6)
    for _ in range(3):
        script.say(USER, WORD, script.end + pause)
    script.reply(ANSWERS[1], script.end, 0.7)
    faults = time_turns(call_of(script)).faults
    assert [each.value for each in faults] == pytest.approx(found, abs=0.2)


def test_a_call_with_nothing_to_judge_fails_in_a_list_too():
    ignored = Script()
    ignored.say(USER, QUESTIONS[0], ignored.say(AGENT, LONG, 0.5) + 0.6)
    (problem,) = time_turns([call_of(dialogue(0.7)), call_of(ignored)]).problems
    assert (problem.turn, problem.message[:20]) == ("call 2", "has nothing to judge")


def test_the_margins_of_a_turn_do_not_stand_for_the_ends_of_its_call():
    report = find_faults(call_of(dialogue(0.7), tail=20), ["late_start", "late_end"])
    assert [each.status for each in report.results.values()] == ["unmeasured"] * 2


def tones(seconds, *hertz):
    time = np.arange(round(seconds * RATE)) / RATE
    return sum(0.07 * np.sin(2 * np.pi * each * time) for each in hertz).astype("f4")


@pytest.mark.parametrize("phone", [False, True])
def test_keys_are_the_users_turn(phone):
    script = dialogue(0.7)
    presses = script.end + np.array([1, 1.4, 3.6, 4, 6.3, 6.6])
    for at, low, high in zip(presses, [697, 770, 941] * 2, [1209, 1477] * 3, strict=True):
        script.add(USER, tones(0.08, low, high), at)
    script.reply(ANSWERS[1], presses[-1] + 0.08, 0.9)
    audio = script.render()
    call = Call(
        composed.over_the_phone(audio, np.random.default_rng(0)) if phone else encoded(audio)
    )
    report = time_turns(call)
    assert report.passed
    assert np.array(events(report, "reply")) == pytest.approx(np.array(script.waits), abs=0.2)
    assert find_faults(call, "dead_air").passed


def test_a_ringing_phone_is_not_dead_air_or_noise():
    script = dialogue(0.7)
    for start in (0.5, 6.5):
        script.add(AGENT, tones(2, 440, 480), script.end + start)
    script.say(AGENT, LONG, script.end + 11)
    assert find_faults(call_of(script)).faults == []


@pytest.mark.parametrize("under_db", [22, 28])
def test_a_television_behind_the_user_hides_no_wait(under_db):
    script = dialogue(5, 5)
    for at in np.arange(0.2, script.end - 1, LONG.seconds + 0.3):
        script.add(USER, WHOLE[2].samples * 10 ** (-under_db / 20), at)
    faults = time_turns(call_of(script)).faults
    assert [(each.kind, each.value) for each in faults] == [
        ("slow_reply", pytest.approx(5, abs=0.3))
    ] * 2


def test_a_brief_objection_is_an_interruption_once_slow_stop_is_named():
    script = Script()
    script.say(AGENT, LONG, 0.5)
    script.say(USER, spoken("Stop!"), 1.5)
    assert kinds_in(time_turns(call_of(script), "slow_stop")) == ["slow_stop"]


def test_a_list_is_pooled_and_its_worst_call_comes_first():
    calls = [call_of(dialogue(*waits)) for waits in ([0.5, 0.5], [3.5], [0.5, 4.5])]
    report = time_turns(calls, limits={"reply_latency": 1, "reply_latency_p90": 2})
    assert [fault.turn for fault in report.faults] == ["call 3", "call 2"]
    assert (report["reply_latency"].status, report["reply_latency_p90"].status) == ("ok", "high")


def test_every_form_of_a_call_gives_the_same_times(tmp_path):
    script = dialogue(0.8, 1.4)
    audio = script.render()
    user, agent = audio.T
    soundfile.write(tmp_path / "call.ogg", soxr.resample(audio, RATE, 48_000), 48_000, "OPUS")
    pcm = (audio * 32767).astype("<i2").tobytes()
    for call in (
        Call(tmp_path / "call.ogg"),
        Call((audio[:, ::-1].T, RATE), agent="left"),
        Call(pcm, encoding="pcm16", sample_rate=RATE, num_channels=2),
        Call(Audio(encoded(audio), channel="right")),
        Call.from_parties(
            encoded(user), (soxr.resample(agent[2 * RATE :], RATE, 22_050), 22_050), agent_starts=2
        ),
    ):
        found = np.array(events(time_turns(call), "reply"))
        assert found == pytest.approx(np.array(script.waits), abs=0.06)


def test_a_file_that_is_written_again_is_heard_again(tmp_path):
    call = Call(tmp_path / "call.wav")
    for wait in (0.5, 1.5):
        soundfile.write(tmp_path / "call.wav", dialogue(wait).render(), RATE)
        assert time_turns(call)["reply_latency"].value == pytest.approx(wait, abs=0.05)


def test_what_is_no_call_is_refused_with_the_way_out():
    mix = dialogue(0.7).render().sum(axis=1)
    late = np.stack([mix, 0.5 * np.roll(mix, 20)], axis=1)
    for make, message in (
        (lambda: Call(mix, sample_rate=RATE), "mono.*from_parties"),
        (lambda: Call(encoded(mix)), "mono.*from_parties"),
        (lambda: Call(np.stack([mix, mix]), sample_rate=RATE), "same signal.*from_parties"),
        (lambda: Call(encoded(late, format="MP3")), "same signal"),
        (lambda: Call.from_parties((mix, RATE), encoded(mix)), "same signal"),
        (lambda: Call(encoded(np.stack([mix] * 3, 1))), "3 channels"),
        (lambda: Call(REPLY, agent="top"), "'left' or 'right'"),
        (lambda: Call.from_parties(MALE, REPLY, agent_starts=np.nan), "agent_starts"),
        (lambda: REPLY, "Give Call"),
    ):
        with pytest.raises(AudioError, match=message):
            time_turns(make())
    with pytest.raises(SettingsError, match="slow_reply"):
        time_turns(call_of(dialogue(0.7)), limits={"slow_replies": 2})


def test_faults_are_the_agents_and_in_the_calls_time():
    script = dialogue(0.7, 0.7)
    paused = script.end
    script.say(AGENT, ANSWERS[2], paused + 4)
    interrupted = script.reply(
        ANSWERS[3], script.say(USER, QUESTIONS[0], script.end + 4.5), 0.7, 1.2
    )
    asked = script.say(USER, QUESTIONS[1], interrupted - 0.5)
    cut = script.reply(LONG, asked, 0.7, stop_after=2.2)
    audio = script.render(tail=2)
    for source in (Call(audio, sample_rate=RATE), Audio(audio, sample_rate=RATE, channel="right")):
        found = {each.kind: each.start for each in find_faults(source).faults}
        assert found == pytest.approx({"dead_air": paused, "cut_off": cut}, abs=0.2)
    until_interrupted = audio[: round(asked * RATE)]
    assert find_faults(Audio(until_interrupted, sample_rate=RATE, channel=1), "cut_off").passed


def test_a_call_is_decoded_once_and_then_not_at_all(monkeypatch):
    wav, decoded, blocks = encoded(dialogue(0.6, 0.9, 0.7).render()), [], decoding.file_blocks
    monkeypatch.setattr(decoding, "file_blocks", lambda file: decoded.append(1) or blocks(file))
    for call in (Call(wav), Call(wav)):
        assert time_turns(call).passed
        assert measure(call, "f0_mean")["f0_mean"] > 180
        assert find_faults(call, ["cut_off", "dead_air"]).passed
        assert len(decoded) == 1


def test_drift_catches_slower_replies():
    rng = np.random.default_rng(0)
    golden, same, slow = (call_of(dialogue(*rng.normal(mean, 0.2, 14))) for mean in (0.9, 0.9, 1.5))
    assert compare(same, golden, "reply_latency").passed
    result = compare(slow, golden, "reply_latency")["reply_latency"]
    assert (result.status, result.change) == ("high", pytest.approx(0.6, abs=0.2))
    assert compare(SHORT, SHORT, "reply_latency")["reply_latency"].status == "unmeasured"


bursts = st.lists(st.tuples(st.floats(0.17, 4), st.floats(0.06, 4), st.booleans()), max_size=12)


def voice(steps):
    times = np.cumsum([step[:2] for step in steps]).reshape(-1, 2).round(2).tolist()
    return Voice(tuple(Burst(*span, step[2]) for span, step in zip(times, steps, strict=True)))


@given(bursts, bursts)
def test_any_pattern_of_speech_gives_turns_in_order(user, agent):
    voices = Voices(voice(user), voice(agent), 100.0, {})
    floor = follow_floor(voices)
    for party, own in (("user", voices.user), ("agent", voices.agent)):
        edges = [time for turn in floor.turns[party] for time in turn]
        assert edges == sorted(set(edges))
        for burst in (each for each in own.bursts if each.end - each.start > 1.01):
            assert any(a <= burst.start and burst.end <= b for a, b in floor.turns[party])
    assert {reply.end for reply in floor.replies} <= {turn.start for turn in floor.turns["agent"]}


@given(bursts, bursts)
@example([(1.24, 0.3, False), (0.4, 0.3, False)], [(0.38, 0.1, False), (1.46, 0.1, False)])
@example([(2.76, 0.6, False), (0.61, 0.1, False)], [(1.03, 3.0, True)])
def test_no_long_silence_after_the_users_words_goes_unjudged(user, agent):
    voices = Voices(voice(user), voice(agent), 120.0, {})
    ends = [
        max((each.end for each in side.bursts), default=0) for side in (voices.user, voices.agent)
    ]
    if user and ends[0] > ends[1]:
        assert max(each.seconds for each in unanswered(follow_floor(voices))) > 20


def test_recorded_barge_ins_agree_with_their_manifest(data):
    folder = data / "audio/barge_in"
    rows = csv.DictReader((folder / "manifest.csv").read_text(encoding="utf-8").splitlines())
    stops = [row for row in rows if row["seconds_to_stop"]]
    assert len(stops) == 4
    for row in stops:
        report = time_turns(Call(folder / row["audio"]), settings=Settings(cache=False))
        expected = float(row["caller_onset"]), float(row["seconds_to_stop"])
        assert events(report, row["event"]) == [pytest.approx(expected, abs=0.3)]


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", DOCS, re.DOTALL)


@pytest.fixture
def workspace(project):
    for folder in ("calls", "golden"):
        (project.path / folder).mkdir()
        soundfile.write(f"{folder}/refund.wav", dialogue(0.7, 0.8, answers=WHOLE).render(), RATE)
    return project


def test_the_manual_and_the_example_run(workspace):
    workspace.makepyfile(test_page=blocks("python")[0])
    workspace.makefile(".prosody.yaml", page=blocks("yaml")[0])
    workspace.runpytest_subprocess("--prosody-update").assert_outcomes(passed=2)
    assert [main(shlex.split(line)[1:]) for line in blocks("sh")[0].splitlines()] == [0, 0]
    example = (ROOT / "examples/test_call.py").read_text(encoding="utf-8")
    workspace.runpytest_subprocess(workspace.makepyfile(test_example=example)).assert_outcomes(
        passed=2
    )

    soundfile.write("calls/refund.wav", dialogue(2.0, 2.1, answers=WHOLE).render(), RATE)
    reports = ["--prosody-json=r.json", "--prosody-html=r.html", "--prosody-markdown=r.md"]
    result = workspace.runpytest_subprocess(
        "test_page.py", "page.prosody.yaml", "--junitxml=r.xml", *reports
    )
    result.assert_outcomes(failed=2)
    for name in ("r.json", "r.html", "r.md", "r.xml"):
        assert "reply_latency" in (workspace.path / name).read_text(encoding="utf-8")
    assert '"kind": "reply"' in json.dumps(json.loads((workspace.path / "r.json").read_bytes()))
    assert [main(shlex.split(line)[1:]) for line in blocks("sh")[0].splitlines()] == [1, 1]


def test_one_rushed_reply_is_named():
    faster, _ = altered(WHOLE[1].samples, tempo=1.35)
    answers = [WHOLE[0], composed.phrases(faster, pause=1, doubt=9)[0], WHOLE[2]]
    new, golden = (call_of(dialogue(0.7, 0.7, 0.7, answers=each)) for each in (answers, WHOLE))
    assert [each.turn for each in compare(new, golden).problems] == ["call, agent turn 2"]


def test_static_after_a_sentence_stays_in_the_agents_turn():
    script = dialogue(0.7)
    start = script.end + 0.4
    script.add(AGENT, np.random.default_rng(0).uniform(-1, 1, 6 * RATE).astype("f4"), start)
    (fault,) = find_faults(call_of(script, tail=8)).faults
    assert (fault.kind, fault.start) == ("noise", pytest.approx(start, abs=0.3))


def static(seconds):
    return np.random.default_rng(0).uniform(-0.9, 0.9, round(seconds * RATE)).astype("f4")


@pytest.mark.parametrize("phone", [False, True])
@pytest.mark.parametrize(
    ("kind", "where", "sound"),
    [
        ("noise", "for a reply", static(2)),
        ("noise", "after the end", static(16)),
        ("noise", "after the end", 0.3 * np.sin(np.arange(4 * RATE, dtype="f4") / 4)),
        ("noise", "under the user", static(1.5)),
        ("click", "under the user", np.tile(np.r_[0.9, np.zeros(RATE // 2 - 1)], 4)),
        ("click", "after the end", np.array([0.9])),
    ],
)
def test_damage_between_the_agents_turns_is_found(kind, where, sound, phone):
    script = dialogue(2.5)
    if where == "for a reply":
        script.say(USER, QUESTIONS[1], script.end + 0.6)
    start = {"for a reply": script.end + 0.7, "after the end": script.end + 2.5}.get(where, 0.7)
    script.add(AGENT, sound, start)
    audio = script.render(tail=4 + len(sound) / RATE)
    line = composed.over_the_phone(audio, np.random.default_rng(0)) if phone else encoded(audio)
    call = Call(line)
    (fault,) = find_faults(call).faults
    assert (fault.kind, fault.start) == (kind, pytest.approx(start, abs=0.2))
    (turn,) = call.agent_turns
    (measured,) = measure(call, "duration").turns
    assert measured.audio.offset == turn.offset
    assert measured.duration < ANSWERS[0].seconds + 1


@pytest.mark.parametrize("seconds", [0.03, 0.2])
def test_a_burst_between_turns_is_found(seconds):
    script = dialogue(0.7)
    script.add(AGENT, static(seconds), script.end + 2.5)
    assert kinds_in(find_faults(call_of(script, tail=4))) == ["click"]


def test_music_and_echo_on_the_way_to_a_click_are_not_blamed():
    rng, script = np.random.default_rng(0), dialogue(0.7)
    script.add(AGENT, composed.music(rng, 16), script.end + 0.5)
    asked = script.say(USER, QUESTIONS[1], script.end + 17)
    audio = script.render(tail=2)
    assert find_faults(Call(composed.over_the_phone(audio, rng, echo_db=-15))).passed
    audio[round((asked + 1) * RATE), AGENT] = 0.9
    (fault,) = find_faults(Call(composed.over_the_phone(audio, rng, echo_db=-15))).faults
    assert (fault.kind, fault.start) == ("click", pytest.approx(asked + 1, abs=0.02))


@pytest.mark.parametrize(("user_starts", "found"), [(0.8, ["cut_off"]), (-0.3, [])])
def test_a_cut_just_after_a_pause_is_found_unless_interrupted(user_starts, found):
    script = dialogue(0.7)
    vowel = int(abs(ANSWERS[1].samples).argmax())
    cut = script.end + 0.65
    script.add(AGENT, ANSWERS[1].samples[vowel - 400 : vowel + 400], cut - 0.05)
    script.say(USER, QUESTIONS[1], cut + user_starts)
    assert kinds_in(find_faults(call_of(script), "cut_off")) == found


def test_a_recorded_greeting_that_is_cut_after_its_pause_is_found(data):
    greeting = composed.load(data / "audio/greeting/take03.flac")
    script = Script()
    start = script.say(USER, QUESTIONS[0], 0.5) + 0.7
    script.add(AGENT, greeting[np.argmax(abs(greeting) > 0.01) :][:RATE], start)
    script.say(USER, QUESTIONS[1], start + 1.8)
    (fault,) = find_faults(call_of(script)).faults
    assert (fault.kind, fault.end) == ("cut_off", pytest.approx(start + 1, abs=0.05))


def test_a_turn_too_brief_to_judge_is_not_called_speechless():
    script = dialogue(0.7)
    script.reply(ANSWERS[2], script.say(USER, QUESTIONS[1], script.end + 1), 0.7, stop_after=0.14)
    call = call_of(script)
    assert len(call.agent_turns) == 2
    assert find_faults(call, "no_speech").passed


def test_a_marker_gives_each_check_its_own_names(workspace):
    workspace.makepyfile("""
        import pytest
        from pytest_prosody import Call

        @pytest.mark.prosody(kinds=["dead_air", "slow_reply"], limits={"slow_reply": 0.5, "dead_air": 2})
        def test_call(prosody):
            call = Call("calls/refund.wav")
            assert prosody.assert_no_faults(call)["dead_air"].limit == 2
            with pytest.raises(AssertionError, match="slow_reply"):
                prosody.assert_turn_taking(call)
    """)
    workspace.runpytest_subprocess().assert_outcomes(passed=1)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("call: a.wav, audio: a.wav", "both `audio` and `call`"),
        ("call: a.wav, channel: left", "`channel`, which does not go with `call`"),
        ("audio: a.wav, agent: left", "`agent`, which does not go with `audio`"),
        ("audio: a.wav, faults: true, limits: {slow_reply: 2}", "on turn-taking, but checks none"),
        ("call: a.wav, limits: {dead_air: 2}", "but no `faults`"),
        ("call: a.wav, turns: [slow_replies]", "slow_reply"),
    ],
)
def test_a_suites_mistakes_are_named(tmp_path, capsys, keys, message):
    (tmp_path / "a.prosody.yaml").write_text(f"cases: [{{name: a, {keys}}}]")
    assert main(["check", str(tmp_path / "a.prosody.yaml")]) == 2
    assert message in capsys.readouterr().err


def test_the_recipes(workspace, monkeypatch):
    audio, handlers = dialogue(0.9).render(), {}

    def get(url, params, auth):
        wav = encoded(audio if params == {"RequestedChannels": 2} else audio.mean(axis=1))
        return SimpleNamespace(content=wav, raise_for_status=lambda: None)

    monkeypatch.setitem(sys.modules, "requests", SimpleNamespace(get=get))
    recipes = {}
    exec("\n".join(blocks("python")), recipes)

    soundfile.write("audio.ogg", soxr.resample(audio, RATE, 48_000), 48_000, "OPUS")
    session = SimpleNamespace(audio_recording_path="audio.ogg")
    job = SimpleNamespace(job=SimpleNamespace(id="1"), make_session_report=lambda: session)
    asyncio.run(recipes["keep_livekit_call"](job))

    recorder = SimpleNamespace(event_handler=lambda name: lambda to: handlers.update({name: to}))
    calls = recipes["collect_pipecat_calls"](recorder)
    asyncio.run(
        handlers["on_audio_data"](recorder, (audio * 32767).astype("<i2").tobytes(), RATE, 2)
    )

    calls += [Call("calls/1.ogg"), recipes["from_twilio"]("recording", "sid", "token")]
    assert [wait for _, wait in events(time_turns(calls), "reply")] == pytest.approx(
        [0.9] * 3, abs=0.06
    )
