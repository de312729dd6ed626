import os
from pathlib import Path

import pytest
from hypothesis import settings

from pytest_prosody.settings import Settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

# pytester moves HOME, and its runs should still find the models.
os.environ.setdefault("PROSODY_CACHE_DIR", str(Settings().cache_dir))
os.environ.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))


@pytest.fixture(scope="session")
def data():
    """The folder of third-party recordings, which the repository may not hold."""
    folder = os.environ.get("PROSODY_TEST_DATA")
    if not folder:
        pytest.skip("needs third-party recordings: set PROSODY_TEST_DATA to their folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def clips():
    """The committed clips of synthesised speech."""
    return Path(__file__).parents[1] / "examples" / "clips"
