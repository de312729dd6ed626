import os
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from pytest_prosody.extraction import blas
from pytest_prosody.settings import Settings

# Some machines ask the hub's client to wait for years, which overflows when it connects.
os.environ["HF_HUB_ETAG_TIMEOUT"] = "600"
# The idle threads of Piper and torch would spin on the core that the other worker needs.
os.environ |= {"ORT_INTRA_OP_NUM_THREADS": "1", "OMP_WAIT_POLICY": "PASSIVE"}
UNUSED_PLUGINS = ("anyio", "huggingface_hub", "hypothesispytest", "platformdirs")

collect_ignore = ["released"]
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_cache():
    """The user's models, and no measurement from an earlier run of older code."""
    models = Settings().cache_dir / "models"
    models.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        Path(folder, "models").symlink_to(models)
        patch.setenv("PROSODY_CACHE_DIR", folder)
        # pytester moves HOME, and its runs should still find the downloads.
        patch.setenv("HF_HOME", os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface")))
        patch.setenv("ORT_DISABLE_TELEMETRY", "1")
        patch.delenv("PYTEST_XDIST_WORKER_COUNT", raising=False)
        yield


@pytest.fixture(autouse=True)
def _no_turn_is_left_open():
    yield
    assert not blas._users, "a feature read samples outside its turn's `with` block"


@pytest.fixture(scope="session")
def data():
    """The folder of third-party recordings, which the repository may not hold."""
    folder = os.environ.get("PROSODY_TEST_DATA")
    if not folder:
        pytest.skip("needs third-party recordings: set PROSODY_TEST_DATA to their folder")
    return Path(folder).resolve()


@pytest.fixture
def imports_to_keep():
    """pytester forgets what a test imported, and compiled modules cannot be imported twice."""
    modules = {}
    yield modules
    sys.modules.update(modules)


@pytest.fixture
def project(imports_to_keep, pytester, monkeypatch):
    """A user's project, with the committed clips in clips/."""
    (pytester.path / "clips").symlink_to(Path(__file__).parents[1] / "examples" / "clips")
    pytester.makeini("[pytest]\nnorecursedirs = clips")
    monkeypatch.setenv("PYTEST_ADDOPTS", " ".join(f"-p no:{name}" for name in UNUSED_PLUGINS))
    yield pytester
    imports_to_keep.update(sys.modules)
