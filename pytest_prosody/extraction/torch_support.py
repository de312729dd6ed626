"""Using torch and transformers without disturbing a user who uses them too."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from pytest_prosody.errors import ModelError


@contextmanager
def loading(what: object) -> Iterator[None]:
    """Load quietly, and leave logging, warnings and the random state as they were."""
    with warnings.catch_warnings(action="ignore"), torch.random.fork_rng(devices=[]):
        from transformers.utils import logging

        verbosity = logging.get_verbosity()
        logging.set_verbosity_error()
        try:
            yield
        except ModelError:
            raise
        except Exception as error:  # Each file format and each device has its own errors.
            reason = " ".join(str(error).split())[:300]
            raise ModelError(
                f"{what} cannot be loaded ({reason}). Check the model's files and the device."
            ) from None
        finally:
            logging.set_verbosity(verbosity)


@contextmanager
def inferring(device: torch.device) -> Iterator[None]:
    """In float32, even where the test runs its own model under autocast."""
    with torch.inference_mode(), torch.autocast(device.type, enabled=False):
        yield
