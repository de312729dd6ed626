import os

import pytest

from pytest_prosody import (
    Audio,
    Settings,
    assert_in_regime,
    assert_no_drift,
    compare,
    evaluate,
    find_faults,
    measure,
)
from pytest_prosody.extraction import cache, pitch, speech, turn
from speech import SHORT, python, text_of


@pytest.fixture
def settings(tmp_path):
    (tmp_path / "models").symlink_to(Settings().cache_dir / "models")
    return Settings(cache_dir=tmp_path)


def entries(settings):
    return sorted((settings.cache_dir / "measurements").glob("*"))


def test_a_rerun_gives_the_same_numbers_and_loads_no_model(settings):
    first = dict(measure(SHORT, settings=settings))
    code = f"""
import sys
from pytest_prosody import measure
assert dict(measure({list(map(str, SHORT))})) == {first}
print(*sys.modules)"""
    loaded = python(code, env={**os.environ, "PROSODY_CACHE_DIR": str(settings.cache_dir)}).split()
    assert not {"onnxruntime", "parselmouth", "torch"} & set(loaded)


def test_the_key_is_the_samples_and_the_text_and_not_the_path(settings, tmp_path):
    path = tmp_path / "out.flac"
    for source in SHORT[:2]:
        path.write_bytes(source.read_bytes())
        assert dict(measure(path, settings=settings)) == dict(measure(source))
    assert measure(Audio(path, text=text_of(SHORT[0])), settings=settings)["speech_rate"] is None


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:40] + b"x" + data[41:]]
)
def test_a_damaged_entry_changes_nothing(settings, damage):
    first = dict(measure(SHORT[0], settings=settings))
    assert entries(settings)
    for path in entries(settings):
        path.write_bytes(damage(path.read_bytes()))
    assert dict(measure(SHORT[0], settings=settings)) == first


def test_a_folder_that_cannot_be_written_changes_nothing(settings):
    (settings.cache_dir / "measurements").write_text("a file, which stops root as well")
    assert dict(measure(SHORT[0], settings=settings)) == dict(measure(SHORT[0]))


def test_it_can_be_switched_off(settings, monkeypatch):
    monkeypatch.setenv("PROSODY_CACHE", "off")
    measure(SHORT[0], settings=Settings(cache_dir=settings.cache_dir))
    assert not entries(settings)


def test_it_stays_bounded_and_keeps_the_newest(settings, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 80_000)
    for number in range(300):
        cache.cached(settings, [number], lambda: "first")
    assert len(entries(settings)) <= 20
    assert cache.cached(settings, [299], lambda: "again") == "first"
    assert cache.cached(settings, [0], lambda: "again") == "again"


@pytest.fixture
def decodes(monkeypatch):
    """The name of each turn, each time that it is decoded."""
    names, open_audio = [], Audio.open
    monkeypatch.setattr(
        Audio, "open", lambda self, name: names.append(name) or open_audio(self, name)
    )
    return names


CHECKS = [evaluate, find_faults, lambda audio, **options: compare(audio, audio, **options)]


def spoken():
    return Audio(SHORT[1], text=text_of(SHORT[1]))


@pytest.mark.parametrize("check", CHECKS)
def test_a_check_decodes_once_and_its_rerun_not_at_all(settings, decodes, check):
    first = check(spoken(), settings=settings)
    assert decodes == ["refund.flac"]
    assert check(spoken(), settings=settings).results == first.results
    assert decodes == ["refund.flac"]


def test_the_assertions_of_one_test_share_their_work_with_the_cache_off(monkeypatch, decodes):
    monkeypatch.setenv("PROSODY_CACHE", "off")
    assert_in_regime(SHORT[0])
    assert_no_drift(SHORT[0], SHORT[0], ["pitch", "rhythm"])
    assert len(decodes) == 1


@pytest.mark.parametrize("library", ["silero-vad", "praat-parselmouth", "av"])
def test_another_version_of_an_instrument_measures_again(settings, decodes, monkeypatch, library):
    measure(SHORT[0], settings=settings)
    for module in (pitch, speech, turn):
        monkeypatch.setattr(
            module, "version_of", lambda name: "next" if name == library else cache.version_of(name)
        )
    measure(SHORT[0], settings=settings)
    assert len(decodes) == 2


def test_a_cached_feature_declares_all_that_it_uses(monkeypatch):
    """Or its key would miss a change in one of them."""
    computing, undeclared, get = [], set(), turn.Turn.get

    def declared(feature):
        return {each for used in feature.uses for each in (used, *declared(used))}

    def watched(self, feature):
        cached = next((each for each in computing[::-1] if each.version), None)
        if cached and feature not in declared(cached) | {turn.duration}:
            undeclared.add((cached.compute.__name__, feature.compute.__name__))
        computing.append(feature)
        try:
            return get(self, feature)
        finally:
            computing.pop()

    monkeypatch.setattr(turn.Turn, "get", watched)
    for check in CHECKS:
        check(spoken(), settings=Settings(cache=False, threads=1))
    assert not undeclared


def test_drift_after_the_faults_decodes_nothing(settings, decodes):
    find_faults(SHORT, settings=settings)
    assert len(decodes) == len(SHORT)
    assert compare(SHORT, SHORT, settings=settings).passed
    assert len(decodes) == len(SHORT)
