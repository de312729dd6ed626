"""The drift verdict on made-up takes, whose noise is known."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pytest_prosody.checks.drift.comparison import Comparison, Request
from pytest_prosody.checks.drift.sides import Side
from pytest_prosody.checks.drift.takes import Take
from pytest_prosody.extraction.measures import MEASURES

USUAL = {"f0_mean": 200, "f0_sd": 30, "speech_rate": 170}


def take(line, seconds=6.0, **values):
    return Take(
        name=f"turn {line}",
        text=f"line {line}",
        heard=None,
        values=values,
        words=17,
        voiced_seconds=0.55 * seconds,
        speech_seconds=seconds,
        pauses=2,
        pitch_unreliable=False,
        above_floor={},
    )


def drawn(random, lines, noisiness=1.0, seconds=6.0, wording="same_text"):
    """A take of each line, as noisy as the default times `noisiness`."""

    def value(name):
        spread = getattr(MEASURES[name].noise, wording).at(take(0, seconds).amount(name))
        return USUAL[name] * math.exp(random.normal(0, noisiness * spread))

    return [take(line, seconds, **{name: value(name) for name in USUAL}) for line in lines]


def spoiled(each, name, ratio):
    faster = ratio if name == "speech_rate" else 1
    return replace(
        each,
        values={**each.values, name: each.values[name] * ratio},
        speech_seconds=each.speech_seconds / faster,
        voiced_seconds=each.voiced_seconds / faster,
    )


def compared(takes, golden):
    return Comparison(Side(takes), Side(golden), Request(list(takes[0].values), (), {}))


def fails(takes, golden):
    found = compared(takes, golden)
    return bool(found.problems) or any(each.fails for each in found.results.values())


def test_short_free_replies_may_be_high_however_steady_the_others_were():
    random = np.random.default_rng(0)
    golden, new = (drawn(random, range(n, n + 12), 0.3, 4, "other_text") for n in (0, 12))
    for seconds, is_named in ((1.5, False), (12, True)):
        high = [take(line, seconds, **USUAL | {"f0_mean": 285}) for line in (30, 31)]
        assert fails(new + high, golden) == is_named


@pytest.mark.parametrize(
    ("lines", "repeats", "noisiness", "paired", "most"),
    [
        (1, 1, 1, True, 2),
        (1, 6, 1, True, 4),
        (1, 10, 3, True, 4),
        (3, 1, 1, True, 6),
        (10, 1, 1, True, 10),
        (10, 3, 3, True, 10),
        (20, 1, 3, False, 10),
    ],
)
def test_false_alarms_are_controlled(lines, repeats, noisiness, paired, most):
    """A voice that is noisier than the default has to show it in the golden takes."""
    random, wording = np.random.default_rng(0), "same_text" if paired else "other_text"
    said = range(lines) if paired else range(lines, 2 * lines)
    alarms = sum(
        fails(
            drawn(random, said, noisiness, wording=wording),
            drawn(random, [*range(lines)] * repeats, noisiness, wording=wording),
        )
        for _ in range(400)
    )
    assert alarms <= most


@settings(max_examples=40)
@given(
    seed=st.integers(0, 10**6),
    lines=st.integers(1, 12),
    repeats=st.integers(1, 4),
    paired=st.booleans(),
    name=st.sampled_from(list(USUAL)),
    step=st.sampled_from([0.03, -0.03, 0.08, -0.08, 0.2, -0.2]),
)
@example(seed=0, lines=10, repeats=1, paired=True, name="speech_rate", step=math.log(1.5))
def test_spoiling_more_takes_or_further_never_turns_a_failure_into_a_pass(
    seed, lines, repeats, paired, name, step
):
    random = np.random.default_rng(seed)
    golden = drawn(random, [*range(lines)] * repeats, 0.6)
    takes = drawn(random, range(lines) if paired else range(lines, 2 * lines), 0.6)

    def verdict(count, steps):
        bad = [spoiled(each, name, math.exp(step * steps)) for each in takes[:count]]
        return fails(bad + takes[count:], golden)

    if verdict(0, 0):
        return  # A false alarm, which a change the other way rightly undoes.
    table = np.array(
        [[verdict(count, steps) for steps in (1, 2, 4)] for count in range(1, lines + 1)], int
    )
    assert (np.diff(table, axis=0) >= 0).all()
    assert (np.diff(table, axis=1) >= 0).all()


@pytest.mark.parametrize(
    ("name", "ratio"),
    [("speech_rate", 1.5), ("articulation_rate", 1.3), ("f0_mean", 2 ** (3 / 12))],
)
def test_any_number_of_bad_takes_in_ten_fails(name, ratio):
    golden = [take(line, **{name: 200 + line}) for line in range(10)]
    for count in range(1, 11):
        takes = [spoiled(each, name, ratio) for each in golden[:count]] + golden[count:]
        named = {each.turn for each in compared(takes, golden).problems}
        assert fails(takes, golden)
        assert named == {each.name for each in takes[: count % 10]}


def test_the_limit_does_not_depend_on_the_takes_under_test():
    random = np.random.default_rng(0)
    golden = drawn(random, [*range(5)] * 2)
    steady, wild = (drawn(random, range(5), noisiness) for noisiness in (0.1, 10))
    assert (
        compared(steady, golden).results["f0_sd"].band
        == compared(wild, golden).results["f0_sd"].band
    )


def test_golden_takes_sharpen_the_gate_and_copies_sharpen_it_most():
    def limit(golden):
        result = compared(golden[:1], golden).results["f0_mean"]
        return result.band[1] / result.golden - 1

    steady = drawn(np.random.default_rng(0), [0] * 10, noisiness=0.3, seconds=3)
    assert limit(steady[:1]) > 1.5 * limit(steady) > 2 * limit(steady[:1] * 2)
    assert limit(steady[:1] * 2) == pytest.approx(0.03)


@pytest.mark.parametrize("name", ["loudness", "f0_mean", "duration"])
@pytest.mark.parametrize("count", [2, 3, 5, 9])
def test_learning_a_decline_or_ordinary_noise_hardly_widens_the_gate(name, count):
    measure, usual = MEASURES[name], {"loudness": -20, "f0_mean": 200, "duration": 3}[name]
    sd = measure.noise.same_text.at(3)

    def lowest(steps):
        values = [measure.scale.moved(usual, -sd * each) for each in (0, *steps)]
        first, *rest = (
            replace(take(0, 3, **{name: value}), evidence={name: 3}) for value in values
        )
        golden = [first, *(replace(each, learned="same words") for each in rest)]
        low = compared([first], golden).results[name].band[0]
        return measure.scale.of(usual) - measure.scale.of(low)

    assert lowest(np.linspace(0, 3, count + 1)[1:]) < 1.3 * lowest([])
    assert lowest([1, -0.5, 0.5, -1, 0, 1, 0, -1, 0.5][:count]) < 1.1 * lowest([])


def test_one_line_that_a_script_repeats_from_a_cache_is_no_sign_of_steadiness():
    golden = drawn(np.random.default_rng(0), range(4))
    bands = [
        compared(golden, each).results["f0_mean"].band for each in (golden, [*golden, golden[0]])
    ]
    assert bands[0] == bands[1]


def test_pace_between_takes_of_one_text_does_not_depend_on_the_count():
    golden, counted_anew = (
        replace(take(0, speech_rate=10 * count), words=count) for count in (13, 18)
    )
    assert compared([counted_anew], [golden]).results["speech_rate"].change == pytest.approx(0)


def test_a_deep_voice_is_held_to_an_old_baseline_as_that_measured_it():
    old = replace(take(0, 20, f0_mean=107), above_floor=None)
    now = replace(take(0, 20, f0_mean=93), above_floor={"f0_mean": 107})
    assert compared([now], [old]).results["f0_mean"].change == 0


def test_waits_are_judged_by_the_scatter_of_all_golden_waits():
    waits = [0.6, 3.0, 0.7, 2.5, 0.8, 0.6]
    golden = [take(line, reply_latency=wait) for line, wait in enumerate(waits)]
    golden = [replace(each, evidence={"reply_latency": 1}) for each in golden]
    assert not fails(
        [take(line, reply_latency=1.2 + 0.5 * wait) for line, wait in enumerate(waits)], golden
    )
    assert fails([take(line, reply_latency=wait + 4) for line, wait in enumerate(waits)], golden)


def test_a_turn_that_the_user_broke_into_is_not_held_to_its_line():
    golden = [take(line, duration=6) for line in range(3)]
    broken_off = take(2, seconds=0.8, duration=0.8)
    assert fails([*golden[:2], broken_off], golden)
    assert not fails([*golden[:2], replace(broken_off, interrupted=True)], golden)


def test_a_take_with_a_narrower_band_is_not_called_another_voice():
    golden = [take(line, bandwidth=8000, timbre=(0.0, 0.0)) for line in range(4)]
    found = compared([*golden[:3], take(3, bandwidth=4000, timbre=(4.0, 3.0))], golden)
    assert [each.message.split()[1] for each in found.problems] == ["bandwidth"]
    assert "timbre" not in found.problems[0].message
    assert not found.results["timbre"].fails
    assert compared([take(0, timbre=(4.0, 3.0))], golden[:1]).results["timbre"].value == 5


def test_lines_that_all_move_one_way_have_drifted_however_noisy_the_default():
    golden = [take(line, seconds=2, f0_mean=200) for line in range(12)]

    def moved(ratios):
        return [spoiled(each, "f0_mean", ratio) for each, ratio in zip(golden, ratios, strict=True)]

    assert fails(moved([1.04] * 12), golden)
    assert not fails(moved([1.02] * 12), golden)
    assert not fails(moved([1.09, 0.99] * 6), golden)


def test_a_line_that_one_golden_run_of_three_mishears_is_not_missing():
    def heard(*lines):
        return [replace(take(at, **USUAL), text=None, heard=line) for at, line in enumerate(lines)]

    script = ["good morning to you", "your parcel has left", "it comes on friday", "anything else"]
    golden = [*heard(*script), *heard(*script), *heard(*script[:3], "many thin elms is")]
    assert not fails(heard(*script), golden)
    assert fails(heard(*script[:3]), golden)
