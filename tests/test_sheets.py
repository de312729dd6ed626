"""Manifests as people type them."""

from pytest_prosody.corpus.sheets import read_sheet
from pytest_prosody.corpus.sources import manifest_channels


def test_a_speaker_is_the_same_however_an_accent_is_typed_and_a_path_is_left_alone(tmp_path):
    path = tmp_path / "manifest.csv"
    path.write_text("audio,speaker\nZo\xeb.wav,Zo\xeb\nZoe\u0308.wav,Zoe\u0308\n", encoding="utf-8")
    channels = manifest_channels(read_sheet(path))
    assert [each.speaker for each in channels] == ["Zo\xeb", "Zo\xeb"]
    assert [each.audio.stem for each in channels] == ["Zo\xeb", "Zoe\u0308"]
