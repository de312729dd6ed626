"""`pytest-prosody models fetch` and `pytest-prosody baselines adopt`."""

from pathlib import Path

from pytest_prosody.checks.drift.baseline_files import adopt
from pytest_prosody.cli.console import Given
from pytest_prosody.cli.main import PASSED
from pytest_prosody.errors import StoredDataError
from pytest_prosody.extraction import traits
from pytest_prosody.extraction.ctc.emissions import load_model
from pytest_prosody.extraction.ctc.store import model_identity
from pytest_prosody.reporting.outputs import read_results
from pytest_prosody.settings import Settings


def fetch_models(given: Given) -> int:
    settings = Settings.from_options(given)
    load_model(settings)
    print(f"ready: {model_identity(settings)}")
    for name in traits.MODELS if "traits" in given else ():
        print(f"ready: {traits.weights_file(name, settings)}")
    return PASSED


def adopt_baselines(given: Given) -> int:
    try:
        paths = adopt(read_results(given["results"]), given.get("root", Path()))
    except (KeyError, TypeError) as error:
        raise StoredDataError(
            f"{given['results']} is damaged ({error!r}). Fetch it again."
        ) from None
    print(
        "\n".join(f"baseline written: {path}" for path in paths)
        or "No baseline was missing or drifted, with audio fit to store."
    )
    return PASSED
