"""`pytest-prosody models fetch`."""

from pytest_prosody.cli.console import Given
from pytest_prosody.cli.main import PASSED
from pytest_prosody.extraction import traits
from pytest_prosody.extraction.ctc.emissions import load_model
from pytest_prosody.extraction.ctc.store import model_identity
from pytest_prosody.extraction.silero import silero
from pytest_prosody.settings import Settings


def fetch_models(given: Given) -> int:
    settings = Settings.from_options(given)
    load_model(settings)
    silero(settings.cache_dir)
    print(f"ready: {model_identity(settings)}")
    for name in traits.MODELS if "traits" in given else ():
        print(f"ready: {traits.weights_file(name, settings)}")
    return PASSED
