"""A user's tests, whose baselines the release stored."""

from pathlib import Path

from pytest_prosody import Audio, assert_in_regime, assert_no_drift, assert_no_faults

SCRIPT = [Path(f"clips/{name}.flac") for name in ("greeting", "refund", "goodbye")]


def test_script():
    turns = [Audio(path, text=path.with_suffix(".txt")) for path in SCRIPT]
    assert_no_drift(turns)
    assert_no_faults(turns)


def test_one_take():
    assert_no_drift("clips/reply.flac")
    assert_no_drift("clips/reply_male.flac", metrics="pitch", name="pitch only")


def test_own_table():
    assert_in_regime("clips/reply.flac", stratum="team=billing", reference="table.json")
